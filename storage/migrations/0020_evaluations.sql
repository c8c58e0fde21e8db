-- An owner's tests of an assistant: questions, and what it made of each.

CREATE TABLE evaluations (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    assistant_id uuid NOT NULL REFERENCES ai_assistants ON DELETE CASCADE,
    source text NOT NULL CHECK (source IN ('file', 'text', 'chats')),
    filename text,
    notes jsonb NOT NULL, -- on what the reader left out
    status text NOT NULL DEFAULT 'running' CHECK (status IN ('running', 'done', 'stopped', 'failed')),
    step integer NOT NULL DEFAULT 0, -- which of its jobs is due, so that one which is run twice does nothing
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON evaluations (assistant_id, created_at);
CREATE UNIQUE INDEX ON evaluations (tenant_id) WHERE status = 'running';

CREATE TABLE evaluation_rows (
    evaluation_id uuid NOT NULL REFERENCES evaluations ON DELETE CASCADE,
    tenant_id uuid NOT NULL,
    place integer NOT NULL,
    asked jsonb NOT NULL,
    -- The imported message that it comes from. Erasing or ageing out that message takes this row too.
    message_id uuid,
    message_time timestamptz,
    result text CHECK (result IN ('right', 'answered', 'handed_over', 'wrong')), -- NULL until it has been asked
    tokens integer NOT NULL DEFAULT 0,
    outcome jsonb,
    PRIMARY KEY (evaluation_id, place),
    FOREIGN KEY (message_id, message_time) REFERENCES messages (id, created_at) ON DELETE CASCADE
);
CREATE INDEX ON evaluation_rows (message_id) WHERE message_id IS NOT NULL;
CREATE INDEX ON evaluation_rows (tenant_id);
