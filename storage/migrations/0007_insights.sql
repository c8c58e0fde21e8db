-- Figures for the dashboard, and the questions that knowledge does not cover. Nothing here is written by a turn.

-- How far an assistant's conversations have been read. NULL: not yet at all.
CREATE TABLE insight_marks (
    assistant_id uuid PRIMARY KEY REFERENCES ai_assistants ON DELETE CASCADE,
    timezone text, -- that of its rows in conversation_days
    counted_until timestamptz,
    questions_until timestamptz
);

CREATE TABLE conversation_days (
    conversation_id uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
    assistant_id uuid NOT NULL,
    day date NOT NULL,
    received integer NOT NULL,
    by_assistant integer NOT NULL,
    by_staff integer NOT NULL,
    turns integer NOT NULL,
    unanswered integer NOT NULL,
    auto_replies integer NOT NULL,
    handoffs integer NOT NULL,
    first_response real, -- seconds waited for the day's first reply
    first_by_staff boolean,
    is_pleased boolean, -- the day's last feeling; NULL where none was voiced
    PRIMARY KEY (conversation_id, day)
);
CREATE INDEX ON conversation_days (assistant_id, day);

-- Verdicts can change after their day, so they are counted when asked for. Automatic replies stay out of the index.
CREATE INDEX ON ai_feedback (assistant_id, created_at) INCLUDE (action) WHERE NOT is_auto;

-- model_usage has days in UTC. Quarters of an hour add up to the days of any time zone.
CREATE TABLE usage_quarters (
    tenant_id uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    quarter timestamptz NOT NULL,
    tokens bigint NOT NULL,
    cost numeric(16, 8) NOT NULL,
    PRIMARY KEY (tenant_id, quarter)
);

CREATE FUNCTION add_usage_quarter() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO usage_quarters AS u
    VALUES (NEW.tenant_id, date_bin('15 minutes', now(), '2000-01-01 00:00+00'),
            NEW.input_tokens + NEW.output_tokens - coalesce(OLD.input_tokens + OLD.output_tokens, 0),
            NEW.cost - coalesce(OLD.cost, 0))
    ON CONFLICT (tenant_id, quarter) DO UPDATE SET tokens = u.tokens + excluded.tokens, cost = u.cost + excluded.cost;
    RETURN NULL;
END $$;
CREATE TRIGGER add_usage_quarter AFTER INSERT OR UPDATE ON model_usage
FOR EACH ROW EXECUTE FUNCTION add_usage_quarter();

-- Questions that ask the same. Their text stays in `messages`, so that erasing or unsending one takes it from here too.
CREATE TABLE gaps (
    id uuid PRIMARY KEY,
    tenant_id uuid NOT NULL,
    assistant_id uuid NOT NULL REFERENCES ai_assistants ON DELETE CASCADE,
    terms text[] NOT NULL, -- the topic words of its first question
    -- 'answered': by the knowledge of checked_version. It opens again if that knowledge goes.
    status text NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'answered', 'approved', 'dismissed')),
    checked_version bigint,
    passages text, -- a digest of what the model was last given for it
    is_answered_by_model boolean NOT NULL DEFAULT false, -- from those passages
    shown text, -- a digest of the proposal as last listed
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON gaps (assistant_id);

CREATE TABLE gap_questions (
    message_id uuid PRIMARY KEY,
    message_time timestamptz NOT NULL,
    assistant_id uuid NOT NULL,
    conversation_id uuid NOT NULL,
    is_trigger boolean NOT NULL DEFAULT false, -- the assistant tried to answer this very message
    gap_id uuid REFERENCES gaps ON DELETE CASCADE, -- NULL until it has been read
    FOREIGN KEY (message_id, message_time) REFERENCES messages (id, created_at) ON DELETE CASCADE
);
CREATE INDEX ON gap_questions (gap_id, message_time) WHERE gap_id IS NOT NULL;
CREATE INDEX ON gap_questions (assistant_id, message_time) WHERE gap_id IS NULL;
