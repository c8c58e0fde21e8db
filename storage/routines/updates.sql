-- Applies one receipt, edit or unsend, and says whether that was the end of it. It never waits for a message's
-- lock: a batch of sends may hold several, and the update can be tried again.
CREATE OR REPLACE FUNCTION apply_update(u message_updates) RETURNS boolean LANGUAGE plpgsql
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    m messages;
    under_way boolean;
BEGIN
    IF u.message_id IS NULL AND u.target IS NULL THEN
        -- All that was sent up to a time. Our clock starts a message before the platform's does.
        UPDATE messages SET status = u.kind::message_status
        WHERE (id, created_at) IN (
            SELECT s.id, s.created_at FROM contacts k
            JOIN conversations c ON c.contact_id = k.id
            JOIN messages s ON s.conversation_id = c.id AND s.seq > c.message_count - 200
            WHERE k.platform_id = u.platform_id AND k.external_id = u.customer_id AND s.created_at <= u.until
              AND coalesce(s.platform_time, s.created_at) <= u.until
              AND s.status IN ('sent', 'delivered') AND s.status < u.kind::message_status
            FOR NO KEY UPDATE OF s SKIP LOCKED);
        SELECT count(*) > 0 INTO under_way FROM contacts k
        JOIN conversations c ON c.contact_id = k.id JOIN outbox o ON o.conversation_id = c.id
        WHERE k.platform_id = u.platform_id AND k.external_id = u.customer_id AND o.lease IS NOT NULL;
        RETURN NOT under_way;
    END IF;

    IF u.message_id IS NOT NULL THEN
        SELECT * INTO m FROM messages WHERE id = u.message_id AND platform_id = u.platform_id AND created_at <= now()
        FOR NO KEY UPDATE SKIP LOCKED;
    ELSE
        SELECT * INTO m FROM messages
        WHERE platform_id = u.platform_id AND external_id = u.target AND created_at <= now()
        LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED;
    END IF;
    IF NOT FOUND THEN
        RETURN false;
    END IF;

    IF u.kind IN ('edit', 'unsend') THEN
        IF m.metadata ? 'unsent' OR (u.kind = 'edit' AND (m.metadata ->> 'edit')::bigint > u.id) THEN
            RETURN true;
        END IF;
        -- SKIP LOCKED again, since the conversation comes before its messages in the order of locks.
        UPDATE conversations SET last_message_preview = left(u.text, 160)
        WHERE id = (SELECT id FROM conversations WHERE id = m.conversation_id AND message_count = m.seq
                    FOR NO KEY UPDATE SKIP LOCKED);
    END IF;

    IF u.kind = 'edit' THEN
        UPDATE messages SET content = u.text, metadata = metadata || jsonb_build_object('edit', u.id)
        WHERE id = m.id AND created_at = m.created_at;
    ELSIF u.kind = 'unsend' THEN
        UPDATE messages SET content = u.text, content_type = 'notice', metadata = '{"unsent": true}',
                            raw_payload = NULL, needs_answer = false
        WHERE id = m.id AND created_at = m.created_at;
        DELETE FROM message_embeddings WHERE assistant_id = m.assistant_id AND message_id = m.id;
        PERFORM enqueue_job('delete_file', m.tenant_id, jsonb_build_object('path', path))
        FROM attachments WHERE message_id = m.id AND path IS NOT NULL;
        DELETE FROM attachments WHERE message_id = m.id;
    ELSIF m.direction = 'outbound' AND u.kind::message_status > m.status THEN
        UPDATE messages SET status = u.kind::message_status, external_id = coalesce(external_id, u.target),
                            error_code = u.error_code, error_message = u.text
        WHERE id = m.id AND created_at = m.created_at;
        IF u.kind = 'failed' AND m.handled_by <> 'command' AND m.content_type <> 'cards' THEN
            INSERT INTO alerts (tenant_id, kind, platform_id, conversation_id, detail)
            VALUES (m.tenant_id, 'failed_send', m.platform_id, m.conversation_id, coalesce(u.text, ''));
        END IF;
    END IF;
    RETURN true;
END $$;

CREATE OR REPLACE FUNCTION store_updates(batch jsonb) RETURNS void LANGUAGE plpgsql
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    u message_updates;
BEGIN
    FOR u IN
        WITH given AS (
            SELECT DISTINCT ON (platform_id, key) *
            FROM ROWS FROM (jsonb_to_recordset(batch) AS (
                     platform_id uuid, key uuid, kind text, message_id uuid, target text, customer_id text,
                     until timestamptz, text text, error_code text)) WITH ORDINALITY g
            ORDER BY platform_id, key
        ), new_keys AS (
            INSERT INTO event_keys (platform_id, key) SELECT platform_id, key FROM given
            ON CONFLICT DO NOTHING RETURNING platform_id, key
        )
        SELECT nextval('message_updates_id_seq'), platform_id, kind, message_id, target, customer_id, until, text,
               error_code, now()
        FROM given JOIN new_keys USING (platform_id, key) ORDER BY ordinality
    LOOP
        IF NOT apply_update(u) THEN
            INSERT INTO message_updates OVERRIDING SYSTEM VALUE SELECT u.*;
        END IF;
    END LOOP;
END $$;

-- Tries the waiting updates again, less often as they age, and gives up after two minutes.
CREATE OR REPLACE FUNCTION retry_updates() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    u message_updates;
BEGIN
    FOR u IN
        SELECT * FROM message_updates
        WHERE now() - created_at < '5s' OR extract(epoch FROM now() - created_at)::integer % 15 < 2
           OR now() - created_at > '2 min'
        ORDER BY id LIMIT 2000 FOR UPDATE SKIP LOCKED
    LOOP
        IF apply_update(u) OR now() - u.created_at > '2 min' THEN
            DELETE FROM message_updates WHERE id = u.id;
        END IF;
    END LOOP;
END $$;
