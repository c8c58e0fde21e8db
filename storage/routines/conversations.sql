-- The hot routines each run a whole batch in one round trip. Their plans are cached, often while tables are still
-- empty, so they forbid the scans that would later grow with the table.
--
-- Locks are always taken in this order: platforms, contacts (by platform and external id), conversations (by contact
-- and thread), and only then the rows that hang on those.

-- The send rule: whether the assistant may send now. It is here because the second look and a send's claim must judge
-- in the statement that writes. What no table holds is in gateway/services/messages/send_rule.py.
-- Staff must not have dealt with message `from_seq` or a later one. A notice, the word that a person will follow, is
-- sent although the hand-over has paused the assistant.
CREATE OR REPLACE FUNCTION may_send(
    c conversations, p platforms, from_seq integer, is_notice boolean DEFAULT false, written_at timestamptz DEFAULT now()
) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT p.ai_mode_enabled AND c.staff_seq < from_seq AND written_at >= now() - interval '1 hour'
       AND (is_notice OR p.status <> 'disconnected' AND NOT p.is_suspended AND p.ai_mode_config -> 'auto_reply' = 'true'
                         AND c.status = 'open' AND coalesce(c.paused_until <= now(), true))
$$;

CREATE OR REPLACE FUNCTION pause_end(assistant uuid) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT now() + (config ->> 'pause_minutes')::float * interval '1 minute' FROM ai_assistants WHERE id = assistant
$$;

DROP TYPE IF EXISTS new_attachment, reply_part, placed_reply CASCADE;
CREATE TYPE new_attachment AS (
    id uuid, kind text, source text, filename text, mime_type text, size bigint, bucket text, path text, status text
);
CREATE TYPE reply_part AS (
    id uuid, content_type text, content text, token_count integer, metadata jsonb, attachments jsonb
);
-- The parts of one reply, numbered from after_seq + 1 by a caller who holds the conversation's lock.
CREATE TYPE placed_reply AS (
    tenant_id uuid, assistant_id uuid, conversation_id uuid, platform_id uuid, after_seq integer,
    sender_type sender_type, sender_id uuid, handled_by text, confidence numeric, language text, parts jsonb
);

CREATE OR REPLACE FUNCTION add_attachments(tenant uuid, assistant uuid, message uuid, files jsonb) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO attachments (id, tenant_id, assistant_id, message_id, message_time, position, kind, source, filename,
                             mime_type, size, bucket, path, status)
    SELECT f.id, tenant, assistant, message, now(), f.ordinality, f.kind, f.source, f.filename,
           f.mime_type, f.size, f.bucket, f.path, f.status
    FROM jsonb_populate_recordset(NULL::new_attachment, files) WITH ORDINALITY f;

    PERFORM enqueue_job('fetch_media', tenant, jsonb_build_object('attachment_id', f.id))
    FROM jsonb_populate_recordset(NULL::new_attachment, files) f WHERE f.status = 'pending';
END $$;

-- The one way into the outbox, for the assistant, staff and the gateway itself.
CREATE OR REPLACE FUNCTION queue_replies(replies placed_reply[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH stored AS (
        INSERT INTO messages (id, tenant_id, assistant_id, conversation_id, platform_id, seq, direction, content_type,
                              content, token_count, metadata, sender_type, sender_id, status, handled_by,
                              ai_confidence, language)
        SELECT p.id, r.tenant_id, r.assistant_id, r.conversation_id, r.platform_id, r.after_seq + p.ordinality,
               'outbound', p.content_type, p.content, p.token_count, coalesce(p.metadata, '{}'), r.sender_type,
               r.sender_id, 'pending', r.handled_by, r.confidence, r.language
        FROM unnest(replies) r, jsonb_populate_recordset(NULL::reply_part, r.parts) WITH ORDINALITY p
        RETURNING conversation_id, seq, platform_id, id, created_at, handled_by = 'ai'
    )
    INSERT INTO outbox (conversation_id, seq, platform_id, message_id, message_time, automatic) SELECT * FROM stored;

    PERFORM add_attachments(r.tenant_id, r.assistant_id, p.id, p.attachments)
    FROM unnest(replies) r, jsonb_populate_recordset(NULL::reply_part, r.parts) p
    WHERE r.parts @? '$[*].attachments' AND p.attachments IS NOT NULL;
END $$;

-- A reply from staff (with their user id), which pauses the assistant, or a word from the gateway to staff.
CREATE OR REPLACE FUNCTION send_reply(conversation uuid, staff uuid, parts jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    c conversations;
    size integer := jsonb_array_length(parts);
BEGIN
    UPDATE conversations SET message_count = message_count + size, last_message_at = now(), updated_at = now(),
                             last_message_preview = left(parts -> -1 ->> 'content', 160)
    WHERE id = conversation RETURNING * INTO STRICT c;

    PERFORM queue_replies(ARRAY[(
        c.tenant_id, c.assistant_id, c.id, c.platform_id, c.message_count - size,
        CASE WHEN staff IS NULL THEN 'system' ELSE 'agent' END::sender_type, staff,
        CASE WHEN staff IS NULL THEN 'command' ELSE 'human' END, NULL, NULL, parts
    )::placed_reply]);
    IF staff IS NOT NULL THEN
        PERFORM note_staff_reply(conversation, c.message_count);
    END IF;
END $$;

CREATE OR REPLACE FUNCTION note_staff_reply(conversation uuid, reply_seq integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE conversations
    SET staff_seq = greatest(staff_seq, reply_seq), paused_until = greatest(paused_until, pause_end(assistant_id)),
        human_handled_count = human_handled_count + 1, unread_count = 0, priority = 0,
        handoff_reason = NULL, handoff_at = NULL, unsure = false
    WHERE id = conversation;
    -- Staff do not wait out the back-off of an assistant's reply that will now be withdrawn.
    UPDATE outbox SET due_at = now()
    WHERE conversation_id = conversation AND automatic AND lease IS NULL AND due_at > now();
END $$;

-- An id may come more than once. No version rises, since a count changes no answer.
CREATE OR REPLACE FUNCTION note_templates_sent(sent uuid[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE templates SET use_count = use_count + cardinality(array_positions(sent, id)), last_used = now()
    WHERE id = ANY (ARRAY(SELECT id FROM templates WHERE id = ANY (sent) ORDER BY id FOR NO KEY UPDATE));
END $$;
