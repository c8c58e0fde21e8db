-- What staff add to conversations, the first run's checklist, and the index that the inbox searches.

-- Never in `messages`, which the widget's visitors read.
CREATE TABLE conversation_notes (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL,
    conversation_id uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
    user_id uuid REFERENCES users ON DELETE SET NULL,
    text text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON conversation_notes (conversation_id, created_at);
CREATE INDEX ON conversation_notes (user_id);

CREATE TABLE staff_typing (
    user_id uuid PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    conversation_id uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
    until timestamptz NOT NULL
);

CREATE INDEX ON conversation_tags (tag_id);
CREATE INDEX ON conversation_tags (created_by);
-- Partial, so that the conversations which the assistant handles alone never pay for it.
CREATE INDEX ON conversations (assigned_to, status) WHERE assigned_to IS NOT NULL;

ALTER TABLE templates ADD image jsonb;

-- The steps of the checklist that leave no other trace.
CREATE TABLE setup_steps (
    assistant_id uuid NOT NULL REFERENCES ai_assistants ON DELETE CASCADE,
    step text NOT NULL CHECK (step IN ('try', 'model')),
    PRIMARY KEY (assistant_id, step)
);

-- Filled in the background, once a conversation has gone quiet: see routines/search.sql.
CREATE TABLE conversation_words (
    conversation_id uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
    part integer NOT NULL, -- a message's is its seq / 32; -1 is the contact
    assistant_id uuid NOT NULL,
    through_seq integer NOT NULL,
    active_at timestamptz NOT NULL,
    words tsvector NOT NULL,
    PRIMARY KEY (conversation_id, part)
);
CREATE INDEX ON conversation_words (assistant_id, active_at) WHERE part < 0;
CREATE INDEX ON conversation_words (assistant_id, active_at) WHERE part >= 0;
CREATE INDEX ON conversation_words USING gin (words) WHERE part < 0;
CREATE INDEX ON conversation_words USING gin (words) WHERE part >= 0;

-- The assistant's conversations are indexed up to this one, in the order of their last message.
CREATE TABLE search_marks (
    assistant_id uuid PRIMARY KEY REFERENCES ai_assistants ON DELETE CASCADE,
    last_message_at timestamptz NOT NULL DEFAULT '-infinity',
    last_id uuid NOT NULL DEFAULT '00000000-0000-0000-0000-000000000000'
);
