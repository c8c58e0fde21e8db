-- Customers, their messages, and the work that waits on them.

CREATE TABLE contacts (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    platform_id uuid NOT NULL REFERENCES platforms ON DELETE CASCADE,
    external_id text NOT NULL,
    name text,
    avatar_url text,
    email text,
    phone text,
    metadata jsonb NOT NULL DEFAULT '{}',
    language text,
    timezone text,
    customer_profile jsonb NOT NULL DEFAULT '{}',
    pinned_facts jsonb NOT NULL DEFAULT '{}',
    user_id uuid REFERENCES users ON DELETE SET NULL, -- staff who linked this chat account
    first_contact timestamptz NOT NULL DEFAULT now(),
    last_contact timestamptz NOT NULL DEFAULT now(),
    message_count integer NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (platform_id, external_id)
) WITH (fillfactor = 85);
CREATE INDEX ON contacts (tenant_id);
CREATE INDEX ON contacts (user_id) WHERE user_id IS NOT NULL;

CREATE TABLE conversations (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL,
    assistant_id uuid NOT NULL,
    platform_id uuid NOT NULL, -- the contact's
    contact_id uuid NOT NULL REFERENCES contacts ON DELETE CASCADE,
    thread text NOT NULL DEFAULT '',
    status text NOT NULL DEFAULT 'open', -- or 'closed'
    assigned_to uuid REFERENCES users ON DELETE SET NULL,
    topic text,
    intent text,
    priority integer NOT NULL DEFAULT 0,
    avg_sentiment numeric(3, 2),
    sentiment_count integer NOT NULL DEFAULT 0,
    message_count integer NOT NULL DEFAULT 0, -- also the newest message's seq
    unread_count integer NOT NULL DEFAULT 0,
    last_message_at timestamptz NOT NULL DEFAULT now(),
    last_message_preview text,
    ai_mode_active boolean NOT NULL DEFAULT false, -- whether the assistant itself answered the latest turn
    ai_handled_count integer NOT NULL DEFAULT 0,
    human_handled_count integer NOT NULL DEFAULT 0,

    answered_seq integer NOT NULL DEFAULT 0,
    staff_seq integer NOT NULL DEFAULT 0, -- the newest staff reply
    summarised_seq integer NOT NULL DEFAULT 0,
    paused_until timestamptz,
    handoff_reason text, -- set while the customer waits for a person
    handoff_at timestamptz,
    unsure boolean NOT NULL DEFAULT false, -- the latest question went unanswered
    hour_started_at timestamptz, -- with the next column, counts towards the cap on replies
    replies_in_hour integer NOT NULL DEFAULT 0,
    context_id uuid, -- the current row of ai_contexts

    customer_wrote_at timestamptz, -- starts the platform's reply window
    reply_context jsonb, -- what the adapter needs in order to answer
    referral jsonb,

    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    closed_at timestamptz,
    FOREIGN KEY (tenant_id, assistant_id) REFERENCES ai_assistants (tenant_id, id) ON DELETE CASCADE
) WITH (fillfactor = 85);
CREATE UNIQUE INDEX one_open_conversation ON conversations (contact_id, thread) WHERE status = 'open';
CREATE INDEX ON conversations (contact_id);
CREATE INDEX ON conversations (assistant_id, last_message_at, id);
CREATE INDEX ON conversations (handoff_at) WHERE handoff_at IS NOT NULL;

-- In the order in which a status may move. A message that had gone out can still be reported as failed.
CREATE TYPE message_status AS ENUM ('received', 'pending', 'sent', 'failed', 'delivered', 'read');
CREATE TYPE direction AS ENUM ('inbound', 'outbound');
CREATE TYPE sender_type AS ENUM ('contact', 'ai', 'agent', 'system');

CREATE TABLE messages (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL,
    assistant_id uuid NOT NULL,
    conversation_id uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
    platform_id uuid NOT NULL,
    seq integer NOT NULL, -- its place in the conversation, given under that row's lock
    external_id text,
    reply_to_external_id text,
    direction direction NOT NULL,
    content_type text NOT NULL,
    content text NOT NULL,
    metadata jsonb NOT NULL DEFAULT '{}',
    raw_payload jsonb,
    sender_type sender_type NOT NULL,
    sender_id uuid,
    needs_answer boolean NOT NULL DEFAULT false,
    status message_status NOT NULL,
    error_code text,
    error_message text,
    token_count integer,
    language text,
    handled_by text, -- 'ai', 'human', or 'command' for what passes between staff and the gateway
    ai_confidence numeric(3, 2),
    platform_time timestamptz,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (id, created_at)
) PARTITION BY RANGE (created_at);
CREATE INDEX ON messages (conversation_id, seq);
CREATE INDEX ON messages (platform_id, external_id) WHERE external_id IS NOT NULL;

-- Dedupe. It is apart from messages because a unique key there would have to include the time.
CREATE TABLE event_keys (
    platform_id uuid NOT NULL,
    key uuid NOT NULL, -- a 128-bit hash of the adapter's key
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (platform_id, key)
);
CREATE INDEX ON event_keys USING brin (created_at);

-- Texts that reached a customer from the platform's own app too soon to have been typed.
CREATE TABLE instant_replies (
    contact_id uuid NOT NULL REFERENCES contacts ON DELETE CASCADE,
    platform_id uuid NOT NULL, -- the contact's
    ending uuid NOT NULL, -- a hash of the text's end
    PRIMARY KEY (contact_id, ending)
);
CREATE INDEX ON instant_replies (platform_id, ending);

-- A row for each conversation that is owed a turn. The three tables of waiting work stay small and are vacuumed early.
CREATE TABLE turns (
    conversation_id uuid PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    tenant_id uuid NOT NULL,
    due_seq integer NOT NULL, -- the newest message that needs an answer
    due_at timestamptz NOT NULL, -- when a worker may claim it: the end of the quiet time, or of the lease
    quiet_until timestamptz NOT NULL,
    latest_at timestamptz NOT NULL, -- the quiet time slides no further than this
    lease uuid,
    attempts integer NOT NULL DEFAULT 0,
    redos integer NOT NULL DEFAULT 0
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000, vacuum_truncate = false);
CREATE INDEX ON turns (tenant_id, due_at);

-- A row for each pending message. Readers see it as 'sending' while leased, and 'failed' while its platform is dead.
CREATE TABLE outbox (
    conversation_id uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
    seq integer NOT NULL,
    platform_id uuid NOT NULL,
    message_id uuid NOT NULL,
    message_time timestamptz NOT NULL,
    automatic boolean NOT NULL, -- the assistant's words, which give way to staff
    due_at timestamptz NOT NULL DEFAULT now(), -- the end of the back-off, or of the lease
    lease uuid,
    attempts integer NOT NULL DEFAULT 0,
    unknown_outcomes integer NOT NULL DEFAULT 0,
    maybe_sent boolean NOT NULL DEFAULT false,
    PRIMARY KEY (conversation_id, seq)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000, vacuum_truncate = false);
CREATE INDEX ON outbox (platform_id, due_at);

-- Receipts, edits and unsends. One that comes before its message is known waits here.
CREATE TABLE message_updates (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    platform_id uuid NOT NULL,
    kind text NOT NULL, -- 'edit', 'unsend', or a message_status
    message_id uuid,
    target text,
    customer_id text,
    until timestamptz,
    text text,
    error_code text,
    created_at timestamptz NOT NULL DEFAULT now()
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000, vacuum_truncate = false);

CREATE TABLE attachments (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL,
    assistant_id uuid NOT NULL,
    message_id uuid NOT NULL,
    message_time timestamptz NOT NULL,
    position integer NOT NULL DEFAULT 0,
    kind text NOT NULL,
    source text, -- the platform's URL or id, until the file is fetched
    filename text NOT NULL,
    mime_type text NOT NULL,
    size bigint NOT NULL DEFAULT 0,
    bucket text,
    path text,
    status text NOT NULL CHECK (status IN ('pending', 'ready', 'failed')),
    error_message text,
    ai_description text,
    ai_transcript text,
    created_at timestamptz NOT NULL DEFAULT now(),
    FOREIGN KEY (message_id, message_time) REFERENCES messages (id, created_at) ON DELETE CASCADE
);
CREATE INDEX ON attachments (message_id);

CREATE TABLE message_embeddings (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL,
    assistant_id uuid NOT NULL,
    message_id uuid NOT NULL,
    message_time timestamptz NOT NULL,
    conversation_id uuid NOT NULL,
    contact_id uuid NOT NULL,
    embedding halfvec STORAGE MAIN NOT NULL,
    model_used text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (message_id, assistant_id),
    FOREIGN KEY (message_id, message_time) REFERENCES messages (id, created_at) ON DELETE CASCADE
) PARTITION BY HASH (assistant_id);
CREATE INDEX ON message_embeddings (contact_id, message_time);

DO $$ BEGIN
    FOR part IN 0..31 LOOP
        EXECUTE format('CREATE TABLE %I PARTITION OF message_embeddings FOR VALUES WITH (MODULUS 32, REMAINDER %s)',
                       'message_embeddings_p' || lpad(part::text, 2, '0'), part);
    END LOOP;
END $$;
ALTER TABLE message_embeddings ALTER embedding SET STATISTICS 0;

CREATE TABLE tags (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    name text NOT NULL,
    color text NOT NULL DEFAULT '#6c757d',
    description text,
    usage_count integer NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (tenant_id, name)
);

CREATE TABLE conversation_tags (
    conversation_id uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
    tag_id uuid NOT NULL REFERENCES tags ON DELETE CASCADE,
    created_by uuid REFERENCES users ON DELETE SET NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (conversation_id, tag_id)
);

CREATE TABLE templates (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    assistant_id uuid REFERENCES ai_assistants ON DELETE CASCADE,
    name text NOT NULL,
    content text NOT NULL,
    category text,
    keywords text[] NOT NULL DEFAULT '{}',
    intent_tags text[] NOT NULL DEFAULT '{}',
    variables jsonb NOT NULL DEFAULT '{}',
    use_count integer NOT NULL DEFAULT 0,
    last_used timestamptz,
    created_by uuid REFERENCES users ON DELETE SET NULL,
    is_shared boolean NOT NULL DEFAULT true,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON templates (tenant_id);

-- What staff should hear of. Those that wait are sent together.
CREATE TABLE alerts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant_id uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    kind text NOT NULL CHECK (kind IN ('handoff', 'window_closing', 'failed_send', 'dead_platform', 'budget')),
    platform_id uuid,
    conversation_id uuid REFERENCES conversations ON DELETE CASCADE,
    detail text NOT NULL,
    once text, -- names an alert that is raised only one time
    created_at timestamptz NOT NULL DEFAULT now(),
    sent_at timestamptz
);
CREATE INDEX ON alerts (tenant_id, sent_at);
CREATE INDEX ON alerts (tenant_id) WHERE sent_at IS NULL;
CREATE INDEX ON alerts (conversation_id);
CREATE UNIQUE INDEX ON alerts (tenant_id, once) WHERE once IS NOT NULL;
