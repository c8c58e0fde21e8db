DROP TYPE IF EXISTS claimed_send, settled_send CASCADE;

CREATE TYPE claimed_send AS (
    conversation_id uuid, seq integer, lease uuid, message_id uuid, attempts integer, unknown_outcomes integer,
    maybe_sent boolean, is_settled boolean, is_withdrawn boolean, by_staff boolean, content_type text, content text,
    metadata jsonb, attachment jsonb, customer_id text, thread text, reply_context jsonb, customer_wrote_at timestamptz,
    waited float -- if asked for, and this begins an answer: the seconds since the customer's message was stored
);

-- Leases the first waiting message of each conversation, if it is due, and looks once more at whether it should go.
CREATE OR REPLACE FUNCTION claim_sends(token uuid, conversation_ids uuid[], lease_for interval, timed boolean)
RETURNS SETOF claimed_send LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY
    WITH leased AS (
        UPDATE outbox SET lease = token, due_at = now() + lease_for, attempts = attempts + 1,
                          maybe_sent = maybe_sent OR lease IS NOT NULL
        WHERE ctid = ANY (ARRAY(
            SELECT due.ctid FROM unnest(conversation_ids) wanted (id), LATERAL (
                SELECT o.ctid FROM outbox o
                WHERE o.conversation_id = wanted.id AND o.due_at <= now()
                  AND o.seq = (SELECT min(seq) FROM outbox WHERE conversation_id = wanted.id)
                  -- After a restart, a sender who waited it out gets a moment to record its result.
                  AND (o.lease IS NULL OR now() > pg_postmaster_start_time() + interval '2s')
                  AND (SELECT status FROM platforms WHERE id = o.platform_id) = 'active'
                FOR UPDATE SKIP LOCKED) due))
        RETURNING *
    )
    SELECT o.conversation_id, o.seq, o.lease, o.message_id, o.attempts, o.unknown_outcomes, o.maybe_sent,
           m.status <> 'pending',
           o.automatic AND NOT (SELECT may_send(c, p, o.seq + 1, m.sender_type <> 'ai', o.message_time)
                                FROM platforms p WHERE p.id = o.platform_id),
           m.sender_type = 'agent', m.content_type, m.content, m.metadata,
           CASE WHEN m.content_type <> 'text' THEN
               (SELECT to_jsonb(a) FROM attachments a WHERE a.message_id = o.message_id LIMIT 1) END,
           (SELECT external_id FROM contacts WHERE id = c.contact_id), c.thread, c.reply_context, c.customer_wrote_at,
           CASE WHEN timed AND o.automatic THEN (
               SELECT extract(epoch FROM now() - created_at)::float FROM messages
               WHERE conversation_id = o.conversation_id AND seq = o.seq - 1 AND direction = 'inbound'
                 AND created_at BETWEEN now() - interval '1 day' AND now() LIMIT 1) END
    FROM leased o JOIN conversations c ON c.id = o.conversation_id,
         LATERAL (SELECT * FROM messages WHERE id = o.message_id AND created_at = o.message_time
                                           AND created_at <= now() + interval '1 hour' LIMIT 1) m;
END $$;

CREATE TYPE settled_send AS (
    conversation_id uuid, seq integer, lease uuid,
    status message_status, -- 'sent' or 'failed'; 'pending' to try again
    external_id text, error_code text, error_message text, retry_in float, is_bare boolean
);

-- Records each attempt's result, and gives the conversations that have another message due.
CREATE OR REPLACE FUNCTION settle_sends(batch jsonb) RETURNS uuid[] LANGUAGE plpgsql
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    s settled_send;
    o outbox;
    m record;
    settled uuid[] := '{}';
BEGIN
    FOR s IN SELECT * FROM jsonb_populate_recordset(NULL::settled_send, batch) ORDER BY conversation_id LOOP
        IF s.status = 'pending' THEN
            UPDATE outbox SET lease = NULL, due_at = now() + s.retry_in * interval '1 second',
                              maybe_sent = maybe_sent OR s.error_code = 'unknown_outcome',
                              unknown_outcomes = unknown_outcomes + (s.error_code = 'unknown_outcome')::integer
            WHERE conversation_id = s.conversation_id AND seq = s.seq AND lease = s.lease;
            CONTINUE;
        END IF;

        -- A send that got through counts even if its lease ran out meanwhile.
        DELETE FROM outbox
        WHERE conversation_id = s.conversation_id AND seq = s.seq AND (lease = s.lease OR s.status = 'sent')
        RETURNING * INTO o;
        CONTINUE WHEN NOT FOUND;
        settled := settled || s.conversation_id;

        IF s.status = 'sent' THEN
            UPDATE messages SET status = greatest(status, 'sent'), external_id = coalesce(s.external_id, external_id),
                                metadata = CASE WHEN s.is_bare THEN metadata - 'cards' - 'choices' ELSE metadata END
            WHERE id = o.message_id AND created_at = o.message_time;
            CONTINUE;
        END IF;

        UPDATE messages SET status = 'failed', error_code = s.error_code, error_message = s.error_message
        WHERE id = o.message_id AND created_at = o.message_time AND status = 'pending'
        RETURNING tenant_id, assistant_id, sender_type, content_type, content, handled_by, ai_confidence INTO m;
        CONTINUE WHEN m.content_type = 'cards'; -- the reply is complete without them
        IF FOUND AND s.error_code = 'withdrawn' AND m.sender_type = 'ai' AND m.content <> '' THEN
            INSERT INTO ai_suggestions (tenant_id, assistant_id, conversation_id, trigger_message_id,
                                        trigger_message_time, suggestions, confidence)
            SELECT m.tenant_id, m.assistant_id, s.conversation_id, id, created_at, jsonb_build_array(m.content),
                   m.ai_confidence
            FROM messages WHERE conversation_id = s.conversation_id AND seq < s.seq AND direction = 'inbound'
            ORDER BY seq DESC LIMIT 1;
        ELSIF FOUND AND s.error_code <> 'withdrawn' AND m.handled_by <> 'command' THEN
            INSERT INTO alerts (tenant_id, kind, platform_id, conversation_id, detail)
            VALUES (m.tenant_id, 'failed_send', o.platform_id, s.conversation_id, s.error_message);
        END IF;
    END LOOP;
    RETURN ARRAY(SELECT DISTINCT conversation_id FROM outbox WHERE conversation_id = ANY (settled));
END $$;
