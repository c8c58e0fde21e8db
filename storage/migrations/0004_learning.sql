-- What the brain decided and why, and what is learned from it.

CREATE TABLE ai_contexts (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL,
    assistant_id uuid NOT NULL,
    conversation_id uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
    context text NOT NULL,
    token_count integer NOT NULL,
    summaries_used uuid[],
    message_ids uuid[],
    kb_chunks_used uuid[],
    contact_context jsonb,
    valid_until_message_id uuid,
    is_current boolean NOT NULL DEFAULT true,
    created_at timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 90);
CREATE INDEX ON ai_contexts (conversation_id);
-- No plan depends on the wide columns here and below, and analysing them is most of autovacuum's work.
ALTER TABLE ai_contexts ALTER summaries_used SET STATISTICS 0, ALTER message_ids SET STATISTICS 0,
                        ALTER kb_chunks_used SET STATISTICS 0, ALTER contact_context SET STATISTICS 0;

-- A row for each decision, whether the assistant sent its reply or left the choice to staff.
CREATE TABLE ai_suggestions (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL,
    assistant_id uuid NOT NULL,
    conversation_id uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
    trigger_message_id uuid NOT NULL,
    trigger_message_time timestamptz NOT NULL,
    suggestions jsonb NOT NULL,
    auto_sent boolean NOT NULL DEFAULT false,
    handoff_reason text,
    flag text,
    intent text,
    confidence numeric(3, 2),
    sources jsonb NOT NULL DEFAULT '[]',
    context_id uuid,
    patterns_used jsonb NOT NULL DEFAULT '[]', -- the 'intent:strategy' of each suggestion, in the same order
    seen_at timestamptz, -- when staff first fetched it
    selected_index integer,
    was_edited boolean NOT NULL DEFAULT false,
    final_response text,
    model_used text,
    context_tokens integer,
    generation_ms integer,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON ai_suggestions (conversation_id, created_at);
CREATE INDEX ON ai_suggestions (assistant_id, seen_at) WHERE seen_at IS NOT NULL;
ALTER TABLE ai_suggestions ALTER suggestions SET STATISTICS 0, ALTER sources SET STATISTICS 0;

CREATE TABLE conversation_summaries (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL,
    assistant_id uuid NOT NULL,
    conversation_id uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
    chunk_index integer NOT NULL,
    message_start_id uuid NOT NULL,
    message_start_time timestamptz NOT NULL,
    message_end_id uuid NOT NULL,
    message_end_time timestamptz NOT NULL,
    message_count integer NOT NULL,
    summary text NOT NULL,
    key_points jsonb,
    action_items jsonb,
    entities jsonb,
    model_used text NOT NULL,
    input_tokens integer,
    output_tokens integer,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (conversation_id, chunk_index)
);

CREATE TABLE sentiment_scores (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL,
    assistant_id uuid NOT NULL,
    conversation_id uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
    entity_type text NOT NULL,
    entity_id uuid NOT NULL,
    entity_time timestamptz,
    sentiment numeric(3, 2) NOT NULL,
    confidence numeric(3, 2) NOT NULL,
    emotions jsonb,
    model_used text,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (entity_id, entity_type)
);
CREATE INDEX ON sentiment_scores (conversation_id);

-- In the order in which an outcome may move, so that a late report never takes it backwards.
CREATE TYPE outcome_type AS ENUM (
    'issue_resolved', 'lead_converted', 'order_created', 'order_completed', 'order_cancelled', 'order_returned'
);

-- One row for each order, lead or issue, in its present state. Only record_outcome() writes it.
-- Revenue is sum(value) over type = 'order_completed'; the assistant's part of it is that with replies <> '{}'.
CREATE TABLE outcomes (
    assistant_id uuid NOT NULL REFERENCES ai_assistants ON DELETE CASCADE,
    outcome_id text NOT NULL, -- the reporter's own
    tenant_id uuid NOT NULL,
    conversation_id uuid REFERENCES conversations ON DELETE SET NULL, -- the first that reported it; NULL once erased
    type outcome_type NOT NULL,
    value numeric(15, 2) CHECK (value >= 0), -- NULL if never given; it stays after a cancellation or return
    replies uuid[] NOT NULL DEFAULT '{}', -- ai_feedback.suggestion_id of the replies that led to it, oldest first
    created_at timestamptz NOT NULL DEFAULT now(), -- first reported
    updated_at timestamptz NOT NULL DEFAULT now(), -- reached its present type
    -- Issues, leads and orders are numbered apart: ticket 1001 is not order 1001.
    series outcome_type GENERATED ALWAYS AS (least(type, 'order_created')) STORED,
    PRIMARY KEY (assistant_id, outcome_id, series)
);
CREATE INDEX ON outcomes (assistant_id, created_at);
CREATE INDEX ON outcomes (conversation_id);

-- What became of a row of ai_suggestions: at most one verdict each, and none while it waits or if nobody saw it.
-- Every automatic reply adds a row, so it has few indexes and one foreign key that is checked.
CREATE TABLE ai_feedback (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL,
    assistant_id uuid NOT NULL,
    suggestion_id uuid PRIMARY KEY REFERENCES ai_suggestions ON DELETE CASCADE,
    suggestion_text text, -- the one that was judged; NULL for an automatic reply, which is the first suggestion
    -- 'accepted' and 'edited' were sent. 'ignored': staff saw the suggestions and wrote something else.
    action text NOT NULL CHECK (action IN ('accepted', 'edited', 'rejected', 'ignored')),
    is_auto boolean NOT NULL DEFAULT false, -- 'accepted' by nobody: leave these out of staff's acceptance rate
    edited_text text,
    pattern_key text NOT NULL DEFAULT 'other:direct_answer', -- 'intent:strategy', as in ai_learning_patterns
    conversation_id uuid,
    message_id uuid, -- the first part of what was sent
    user_id uuid REFERENCES users ON DELETE SET NULL,
    -- A digest of the rows of `outcomes` that this reply led to. Of several, completed orders are shown first, then
    -- whatever else still stands. To count orders, read `outcomes`.
    outcome_type outcome_type,
    outcome_id text,
    outcome_value numeric(15, 2), -- this reply's equal share, so that a sum counts each order once
    outcome_share real, -- the same share, in orders: 0.25 for one of four replies
    outcome_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON ai_feedback (assistant_id, created_at);
CREATE INDEX ON ai_feedback (user_id) WHERE user_id IS NOT NULL;

-- Starter patterns, and what is pooled from shops that opt in.
CREATE TABLE global_patterns (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    pattern_type text NOT NULL,
    pattern_key text NOT NULL,
    pattern_data jsonb NOT NULL,
    is_pooled boolean NOT NULL DEFAULT false, -- then it holds only keys and figures
    confidence numeric(3, 2) NOT NULL DEFAULT 0,
    sample_count integer NOT NULL DEFAULT 0,
    usage_count integer NOT NULL DEFAULT 0,
    success_rate numeric(3, 2),
    industries text[],
    avg_revenue_impact numeric(15, 2),
    lift real, -- how far it does better than a shop's other replies to the same intent
    verified_lift real, -- the figure that the operator saw; the only one that assistants use
    is_verified boolean NOT NULL DEFAULT false,
    is_active boolean NOT NULL DEFAULT true,
    contributor_count integer NOT NULL DEFAULT 0,
    last_aggregated_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (pattern_type, pattern_key),
    CHECK (NOT is_pooled OR contributor_count >= 5)
);

CREATE TABLE industry_templates (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    industry_id text NOT NULL REFERENCES industries,
    template_type text NOT NULL,
    template_key text NOT NULL,
    template_data jsonb NOT NULL,
    usage_count integer NOT NULL DEFAULT 0,
    success_rate numeric(3, 2),
    is_active boolean NOT NULL DEFAULT true,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (industry_id, template_type, template_key)
);

-- An assistant's own layer. A key is 'intent:strategy' for what was measured, a bare strategy for the owner's changes
-- to an inherited pattern, or 'general_style'.
CREATE TABLE ai_learning_patterns (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    assistant_id uuid NOT NULL REFERENCES ai_assistants ON DELETE CASCADE,
    pattern_type text NOT NULL,
    pattern_key text NOT NULL,
    pattern_data jsonb NOT NULL DEFAULT '{}', -- written by the learning job
    edits jsonb NOT NULL DEFAULT '{}', -- written by the owner, and laid over it
    is_pinned boolean NOT NULL DEFAULT false,
    is_active boolean NOT NULL DEFAULT true,
    confidence numeric(3, 2) NOT NULL DEFAULT 0,
    sample_count integer NOT NULL DEFAULT 0,
    success_rate numeric(3, 2), -- the share of samples that led to an outcome that stands; NULL with none
    total_revenue numeric(15, 2) NOT NULL DEFAULT 0, -- of completed orders, each counted once across all patterns
    avg_order_value numeric(15, 2),
    source text NOT NULL DEFAULT 'assistant' CHECK (source IN ('assistant', 'industry', 'global')),
    global_pattern_id uuid REFERENCES global_patterns ON DELETE SET NULL,
    is_override boolean NOT NULL DEFAULT false, -- it takes the place of an inherited pattern
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (assistant_id, pattern_key)
);
