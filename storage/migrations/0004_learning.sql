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
    selected_index integer,
    was_edited boolean NOT NULL DEFAULT false,
    final_response text,
    model_used text,
    context_tokens integer,
    generation_ms integer,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON ai_suggestions (conversation_id, created_at);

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

CREATE TABLE ai_feedback (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL,
    assistant_id uuid NOT NULL REFERENCES ai_assistants ON DELETE CASCADE,
    suggestion_id uuid REFERENCES ai_suggestions ON DELETE CASCADE,
    suggestion_text text,
    action text NOT NULL CHECK (action IN ('accepted', 'edited', 'rejected', 'ignored')),
    edited_text text,
    conversation_id uuid,
    message_id uuid,
    user_id uuid REFERENCES users ON DELETE SET NULL,
    outcome_type text,
    outcome_id uuid,
    outcome_value numeric(15, 2),
    outcome_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON ai_feedback (assistant_id, created_at);
CREATE INDEX ON ai_feedback (suggestion_id);

CREATE TABLE global_patterns (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    pattern_type text NOT NULL,
    pattern_key text NOT NULL,
    pattern_data jsonb NOT NULL,
    confidence numeric(3, 2) NOT NULL,
    sample_count integer NOT NULL,
    success_rate numeric(3, 2),
    industries text[],
    avg_revenue_impact numeric(15, 2),
    is_verified boolean NOT NULL DEFAULT false,
    is_active boolean NOT NULL DEFAULT true,
    contributor_count integer NOT NULL DEFAULT 0,
    last_aggregated_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (pattern_type, pattern_key)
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

CREATE TABLE ai_learning_patterns (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    assistant_id uuid NOT NULL REFERENCES ai_assistants ON DELETE CASCADE,
    pattern_type text NOT NULL,
    pattern_key text NOT NULL,
    pattern_data jsonb NOT NULL,
    confidence numeric(3, 2) NOT NULL,
    sample_count integer NOT NULL DEFAULT 0,
    success_rate numeric(3, 2),
    total_revenue numeric(15, 2) NOT NULL DEFAULT 0,
    avg_order_value numeric(15, 2),
    source text NOT NULL DEFAULT 'assistant' CHECK (source IN ('assistant', 'industry', 'global')),
    global_pattern_id uuid REFERENCES global_patterns ON DELETE SET NULL,
    is_override boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (assistant_id, pattern_type, pattern_key)
);
