DROP TYPE IF EXISTS arrival CASCADE;
CREATE TYPE arrival AS (
    platform_id uuid, key uuid, thread text,
    customer_id text, name text, avatar_url text, phone text, email text, language text, customer_metadata jsonb,
    sender_type sender_type, external_id text, reply_to text, content_type text, content text, token_count integer,
    metadata jsonb, raw jsonb, sent_at timestamptz, needs_answer boolean, is_urgent boolean, opens_window boolean,
    reply_context jsonb, referral jsonb, attachments jsonb, follow_up jsonb, needs_profile boolean
);

-- Some platforms report their own greetings and away messages just as a reply typed by staff. A text is taken for one
-- if it comes too soon to have been typed, and two other customers got it so. Only its end counts: a greeting starts
-- with the customer's name. Staff who are already in a conversation do answer at once, so those teach nothing.
CREATE OR REPLACE FUNCTION proves_automatic(conversation uuid, words text, sent_at timestamptz) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    c conversations;
    mark uuid := md5(right(words, 30))::uuid;
BEGIN
    SELECT * INTO c FROM conversations WHERE id = conversation;
    -- An ad's greeting comes before the customer has written at all.
    IF length(words) < 30 OR abs(extract(epoch FROM sent_at - c.customer_wrote_at)) > 10 THEN
        RETURN false;
    END IF;
    IF (SELECT count(*) >= 2 FROM instant_replies
        WHERE platform_id = c.platform_id AND ending = mark AND contact_id <> c.contact_id) THEN
        RETURN true;
    END IF;
    IF coalesce(c.paused_until <= now(), true) THEN
        INSERT INTO instant_replies VALUES (c.contact_id, c.platform_id, mark) ON CONFLICT DO NOTHING;
    END IF;
    RETURN false;
END $$;

-- Stores the messages that are new, with their contacts and conversations, and makes their turns due.
-- Gives the platforms that are connected: nothing is stored for any other.
DROP FUNCTION IF EXISTS store_messages;
CREATE FUNCTION store_messages(platform_ids uuid[], batch jsonb) RETURNS uuid[] LANGUAGE plpgsql
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    extra record;
    connected uuid[];
BEGIN
    -- Waits for a move or a disconnect under way, so that the statement below sees its result.
    SELECT coalesce(array_agg(id) FILTER (WHERE status <> 'disconnected'), '{}') INTO connected
    FROM (SELECT id, status FROM platforms WHERE id = ANY (platform_ids) ORDER BY id FOR KEY SHARE) locked;

    FOR extra IN
        WITH given AS (
            SELECT DISTINCT ON (g.platform_id, g.key) g.*, gen_random_uuid() AS id, p.tenant_id, p.assistant_id, p.quiet
            FROM jsonb_populate_recordset(NULL::arrival, batch) WITH ORDINALITY g,
                 LATERAL (SELECT p.tenant_id, p.assistant_id,
                                 (a.config ->> 'auto_reply_delay_ms')::integer * interval '1 ms' AS quiet
                          FROM platforms p JOIN ai_assistants a ON a.id = p.assistant_id
                          WHERE p.id = g.platform_id AND p.status <> 'disconnected' LIMIT 1) p
            ORDER BY g.platform_id, g.key, g.ordinality
        ), new_keys AS (
            INSERT INTO event_keys (platform_id, key) SELECT platform_id, key FROM given
            ON CONFLICT DO NOTHING RETURNING platform_id, key
        ), fresh AS (
            SELECT * FROM given JOIN new_keys USING (platform_id, key) ORDER BY ordinality
        ), people AS (
            INSERT INTO contacts AS c (tenant_id, platform_id, external_id, name, avatar_url, phone, email, language,
                                       metadata, message_count)
            SELECT tenant_id, platform_id, customer_id, max(name), max(avatar_url), max(phone), max(email),
                   max(language), coalesce(any_value(customer_metadata), '{}'), count(*)
            FROM fresh GROUP BY platform_id, customer_id, tenant_id ORDER BY platform_id, customer_id
            ON CONFLICT (platform_id, external_id) DO UPDATE SET
                name = coalesce(excluded.name, c.name), avatar_url = coalesce(excluded.avatar_url, c.avatar_url),
                phone = coalesce(excluded.phone, c.phone), email = coalesce(excluded.email, c.email),
                language = coalesce(c.language, excluded.language), metadata = c.metadata || excluded.metadata,
                message_count = c.message_count + excluded.message_count, last_contact = now(), updated_at = now()
            RETURNING id AS contact_id, platform_id, external_id AS customer_id, name IS NULL AS is_nameless,
                      message_count AS contact_messages
        ), placed AS (
            SELECT * FROM fresh JOIN people USING (platform_id, customer_id) ORDER BY ordinality
        ), threads AS (
            INSERT INTO conversations AS c (tenant_id, assistant_id, platform_id, contact_id, thread, message_count,
                                            unread_count, last_message_preview, customer_wrote_at, reply_context,
                                            referral)
            SELECT tenant_id, assistant_id, platform_id, contact_id, thread, count(*),
                   count(*) FILTER (WHERE sender_type = 'contact'),
                   (array_agg(left(content, 160) ORDER BY ordinality DESC))[1],
                   max(least(sent_at, now())) FILTER (WHERE opens_window),
                   (array_agg(reply_context ORDER BY ordinality DESC) FILTER (WHERE reply_context IS NOT NULL))[1],
                   (array_agg(referral ORDER BY ordinality DESC) FILTER (WHERE referral IS NOT NULL))[1]
            FROM placed GROUP BY contact_id, thread, tenant_id, assistant_id, platform_id ORDER BY contact_id, thread
            ON CONFLICT (contact_id, thread) WHERE status = 'open' DO UPDATE SET
                message_count = c.message_count + excluded.message_count,
                unread_count = c.unread_count + excluded.unread_count,
                last_message_preview = excluded.last_message_preview, last_message_at = now(), updated_at = now(),
                customer_wrote_at = greatest(c.customer_wrote_at, excluded.customer_wrote_at),
                reply_context = coalesce(excluded.reply_context, c.reply_context),
                referral = coalesce(excluded.referral, c.referral)
            RETURNING id AS conversation_id, contact_id, thread, message_count
        ), numbered AS (
            SELECT *, (message_count + 1
                       - row_number() OVER (PARTITION BY conversation_id ORDER BY ordinality DESC))::integer AS seq
            FROM placed JOIN threads USING (contact_id, thread)
        ), stored AS (
            INSERT INTO messages (id, tenant_id, assistant_id, conversation_id, platform_id, seq, external_id,
                                  reply_to_external_id, direction, content_type, content, token_count, metadata,
                                  raw_payload, sender_type, sender_id, needs_answer, status, handled_by, platform_time)
            SELECT id, tenant_id, assistant_id, conversation_id, platform_id, seq, external_id, reply_to,
                   CASE sender_type WHEN 'contact' THEN 'inbound' ELSE 'outbound' END::direction,
                   content_type, content, token_count, coalesce(metadata, '{}'), raw, sender_type,
                   CASE sender_type WHEN 'contact' THEN contact_id END, needs_answer,
                   CASE sender_type WHEN 'contact' THEN 'received' ELSE 'sent' END::message_status,
                   CASE sender_type WHEN 'agent' THEN 'human' END, sent_at
            FROM numbered
        ), due AS (
            INSERT INTO turns AS t (conversation_id, tenant_id, due_seq, due_at, quiet_until, latest_at)
            SELECT conversation_id, tenant_id, due_seq, now() + wait, now() + wait, now() + 5 * quiet
            FROM (SELECT conversation_id, tenant_id, quiet, max(seq) AS due_seq,
                         CASE WHEN bool_or(is_urgent) THEN '0' ELSE quiet END AS wait
                  FROM numbered WHERE needs_answer GROUP BY conversation_id, tenant_id, quiet) owed
            ON CONFLICT (conversation_id) DO UPDATE SET
                due_seq = excluded.due_seq, quiet_until = least(excluded.quiet_until, t.latest_at),
                due_at = CASE WHEN t.lease IS NULL THEN least(excluded.quiet_until, t.latest_at) ELSE t.due_at END
        )
        SELECT id, tenant_id, assistant_id, platform_id, conversation_id, contact_id, thread, seq, sender_type,
               content, sent_at, attachments, follow_up, wants_profile
        FROM numbered, LATERAL (SELECT needs_profile AND is_nameless AND seq % 20 = 1 AS wants_profile) profile
        WHERE sender_type = 'agent' OR attachments IS NOT NULL OR follow_up IS NOT NULL OR wants_profile
    LOOP
        IF extra.sender_type = 'agent' THEN
            IF proves_automatic(extra.conversation_id, extra.content, extra.sent_at) THEN
                UPDATE messages SET sender_type = 'system', handled_by = NULL WHERE id = extra.id AND created_at = now();
            ELSE
                PERFORM note_staff_reply(extra.conversation_id, extra.seq);
            END IF;
        END IF;
        IF extra.attachments IS NOT NULL THEN
            PERFORM add_attachments(extra.tenant_id, extra.assistant_id, extra.id, extra.attachments);
        END IF;
        IF extra.follow_up IS NOT NULL THEN
            PERFORM enqueue_job('follow_up', extra.tenant_id,
                                jsonb_build_object('platform_id', extra.platform_id, 'task', extra.follow_up));
        END IF;
        IF extra.wants_profile THEN
            PERFORM enqueue_job('fetch_profile', extra.tenant_id,
                                jsonb_build_object('contact_id', extra.contact_id, 'thread', extra.thread),
                                extra.contact_id::text);
        END IF;
    END LOOP;
    RETURN connected;
END $$;

-- For each echo, our own message that it repeats, or NULL. One snapshot sees a send either under way or with its id.
CREATE OR REPLACE FUNCTION match_echoes(platform uuid, echoes jsonb) RETURNS uuid[] LANGUAGE sql STABLE AS $$
    SELECT array_agg(coalesce(
        (SELECT id FROM messages
         WHERE id = e.outbox_id AND platform_id = platform AND created_at BETWEEN now() - interval '8 days' AND now()),
        (SELECT id FROM messages
         WHERE platform_id = platform AND external_id = e.external_id AND direction = 'outbound'
           AND created_at BETWEEN now() - interval '31 days' AND now() LIMIT 1),
        (SELECT m.id FROM contacts k
         JOIN conversations c ON c.contact_id = k.id
         JOIN outbox o ON o.conversation_id = c.id AND (o.lease IS NOT NULL OR o.maybe_sent)
         JOIN messages m ON m.id = o.message_id AND m.created_at = o.message_time
         WHERE k.platform_id = platform AND k.external_id = e.customer_id AND m.content = e.content LIMIT 1),
        -- One that was erased with its contact leaves only this mark.
        (SELECT key FROM event_keys WHERE platform_id = platform AND key = md5('erased ' || e.external_id)::uuid)
    ) ORDER BY e.ordinality)
    FROM ROWS FROM (jsonb_to_recordset(echoes) AS (outbox_id uuid, external_id text, customer_id text, content text))
         WITH ORDINALITY e
$$;
