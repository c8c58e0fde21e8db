DROP TYPE IF EXISTS claimed_turn, finished_turn CASCADE;

CREATE TYPE claimed_turn AS (
    conversation_id uuid, lease uuid, tenant_id uuid, assistant_id uuid, platform_id uuid, contact_id uuid,
    customer_id text, user_id uuid, thread text, attempts integer, due_seq integer, through_seq integer,
    more_before timestamptz, is_read_back_in_flight boolean, unsure boolean,
    called_at timestamptz, reminded_at timestamptz, replies_sent integer,
    replies_this_hour integer, customer_wrote_at timestamptz, reply_context jsonb, referral jsonb, name text,
    language text, customer_profile jsonb, pinned_facts jsonb, assistant_updated_at timestamptz,
    knowledge_version bigint, sales_version bigint, order_draft jsonb, summaries jsonb, unanswered jsonb,
    -- The history, column by column: arrays are read far faster than JSON, and it is most of the row.
    history_ids uuid[], history_senders text[], history_types text[], history_texts text[], history_media text[],
    shown_cards jsonb
);

-- What was seen in a message's photos, or heard in its voice note.
CREATE OR REPLACE FUNCTION media_text(message uuid) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT string_agg(coalesce(ai_description, ai_transcript), ' ' ORDER BY position)
            FROM attachments WHERE message_id = message);
END $$;

-- Leases due turns, each tenant's oldest first and the tenants in rotation, with all that the brain needs.
CREATE OR REPLACE FUNCTION claim_turns(token uuid, most integer, lease_for interval, crowded uuid[])
RETURNS SETOF claimed_turn LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    chosen uuid[];
BEGIN
    -- A lease that a crash loses only fails its token check, so this commit need not wait for the disk.
    SET LOCAL synchronous_commit = off;

    WITH RECURSIVE busy (tenant_id) AS (
        (SELECT tenant_id FROM turns ORDER BY tenant_id LIMIT 1)
        UNION ALL
        SELECT (SELECT tenant_id FROM turns WHERE tenant_id > busy.tenant_id ORDER BY tenant_id LIMIT 1)
        FROM busy WHERE tenant_id IS NOT NULL
    )
    SELECT array_agg(conversation_id) INTO chosen FROM (
        SELECT conversation_id FROM busy, LATERAL (
            SELECT conversation_id, due_at, row_number() OVER (ORDER BY due_at) AS place FROM turns
            WHERE tenant_id = busy.tenant_id AND due_at <= now() ORDER BY due_at LIMIT most
        ) oldest
        WHERE busy.tenant_id <> ALL (crowded) ORDER BY place, due_at LIMIT most
    ) fair;

    WITH leased AS (
        UPDATE turns SET lease = token, due_at = now() + lease_for, attempts = attempts + 1
        WHERE conversation_id = ANY (ARRAY(
            SELECT conversation_id FROM turns WHERE conversation_id = ANY (chosen) AND due_at <= now()
            FOR UPDATE SKIP LOCKED))
        RETURNING conversation_id
    )
    SELECT array_agg(conversation_id) INTO chosen FROM leased;
    IF chosen IS NULL THEN
        RETURN;
    END IF;

    RETURN QUERY
    SELECT c.id, token, c.tenant_id, c.assistant_id, c.platform_id, k.id, k.external_id, k.user_id, c.thread,
           t.attempts, t.due_seq, span.through,
           CASE WHEN span.after > 0 THEN said.since END,
           -- A quick yes can overtake the record that the read-back was sent. It waits for that, but only so long.
           CASE WHEN c.order_draft IS NOT NULL AND t.quiet_until > now() - interval '2s' THEN (
               SELECT count(*) > 0 FROM outbox o WHERE o.conversation_id = c.id AND o.lease IS NOT NULL
                  AND c.order_draft -> 'read_back' ? o.message_id::text) ELSE false END,
           c.unsure, CASE WHEN c.handoff_at IS NOT NULL THEN greatest(c.called_at, c.handoff_at) END, c.reminded_at,
           c.ai_handled_count + c.human_handled_count,
           (SELECT coalesce(sum(replies_in_hour), 0)::integer FROM conversations
            WHERE contact_id = k.id AND hour_started_at > now() - interval '1 hour'),
           c.customer_wrote_at, c.reply_context, c.referral, k.name, k.language, k.customer_profile, k.pinned_facts,
           a.updated_at, a.knowledge_version, a.sales_version, c.order_draft,
           CASE WHEN c.summarised_seq > 0 THEN (
               SELECT jsonb_agg(jsonb_build_array(id, summary) ORDER BY chunk_index)
               FROM (SELECT * FROM conversation_summaries WHERE conversation_id = c.id
                     ORDER BY chunk_index DESC LIMIT 3) newest) END,
           said.unanswered, said.ids, said.senders, said.types, said.texts, said.media, said.cards
    FROM unnest(chosen) wanted (id)
    JOIN turns t ON t.conversation_id = wanted.id
    JOIN conversations c ON c.id = wanted.id
    JOIN contacts k ON k.id = c.contact_id
    JOIN platforms p ON p.id = c.platform_id
    JOIN ai_assistants a ON a.id = c.assistant_id,
    -- History goes back to the last summary, and ten messages into it.
    LATERAL (SELECT greatest(c.summarised_seq - 10, c.answered_seq - 50) AS after,
                    least(c.message_count, c.answered_seq + 100) AS through) span,
    LATERAL (
        SELECT jsonb_agg(jsonb_build_array(seq, id, content_type, content, created_at, media, CASE WHEN has_media THEN
                   EXISTS (SELECT FROM attachments WHERE message_id = m.id AND status = 'pending'
                                                     AND created_at > now() - interval '25s') END,
                   may_send(c, p, seq)))
                   FILTER (WHERE is_new) AS unanswered,
               array_agg(id) FILTER (WHERE is_history) AS ids,
               array_agg(sender_type::text) FILTER (WHERE is_history) AS senders,
               array_agg(content_type) FILTER (WHERE is_history) AS types,
               array_agg(content) FILTER (WHERE is_history) AS texts,
               array_agg(media) FILTER (WHERE is_history) AS media, min(created_at) AS since,
               jsonb_agg(cards) FILTER (WHERE cards IS NOT NULL) AS cards
        FROM (SELECT seq, id, sender_type, content_type, content, created_at,
                     needs_answer AND seq > c.answered_seq AS is_new, content_type IN ('image', 'audio') AS has_media,
                     CASE WHEN content_type IN ('image', 'audio') THEN media_text(id) END AS media,
                     NOT (needs_answer AND seq > c.answered_seq) AND content_type <> 'cards' AS is_history,
                     CASE WHEN seq > c.answered_seq - 6 THEN metadata -> 'cards' END AS cards
              FROM messages
              WHERE conversation_id = c.id AND seq > span.after AND seq <= span.through
                -- These two bounds only spare the other months' partitions.
                AND created_at BETWEEN c.created_at - interval '1 day' AND now() + interval '1 day'
                AND status <> 'failed' AND handled_by IS DISTINCT FROM 'command'
                AND (needs_answer OR content_type NOT IN ('reaction', 'notice'))
              ORDER BY seq) m
    ) said;
END $$;

CREATE TYPE finished_turn AS (
    conversation_id uuid, lease uuid, tenant_id uuid, assistant_id uuid, contact_id uuid,
    seen_seq integer, -- the newest message that needed an answer when the turn began
    through_seq integer, -- the turn deals with all up to here
    trigger_seq integer, trigger_id uuid, trigger_time timestamptz,
    plan text, -- 'reply', 'suggest', 'command' or 'nothing'
    order_draft jsonb, -- in an array, so that [null] can drop it
    parts jsonb, suggestions jsonb, handoff text, is_notice boolean, calls_staff boolean, pauses boolean,
    flag text, intent text, topic text,
    sentiment numeric, emotions jsonb, confidence numeric, language text, sources jsonb, question text, knowledge_version bigint,
    model text, generation_ms integer, contact_changes jsonb,
    context_id uuid, context text, context_tokens integer, message_ids uuid[], summary_ids uuid[], chunk_ids uuid[],
    contact_context jsonb, vector_index integer, embedding_model text, patterns_used jsonb, template_ids uuid[],
    suggestion_id uuid, reply_id uuid -- these two are set in finish_turns
);

-- The second look. Gives each turn's verdict: its plan, or 'suggest' in place of 'reply', or 'redo', or 'lost'.
CREATE OR REPLACE FUNCTION finish_turns(batch jsonb, vectors halfvec[]) RETURNS text[] LANGUAGE plpgsql
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    given finished_turn[] := ARRAY(SELECT f FROM jsonb_populate_recordset(NULL::finished_turn, batch) f);
    f finished_turn;
    now_is record;
    size integer;
    verdicts text[] := '{}';
    replies placed_reply[] := '{}';
    decided finished_turn[] := '{}';
    old_contexts uuid[] := '{}';
    templates_sent uuid[];
BEGIN
    PERFORM FROM contacts
    WHERE id = ANY (ARRAY(SELECT g.contact_id FROM unnest(given) g WHERE g.contact_changes IS NOT NULL))
    ORDER BY platform_id, external_id FOR NO KEY UPDATE;
    PERFORM FROM conversations WHERE id = ANY (ARRAY(SELECT g.conversation_id FROM unnest(given) g))
    ORDER BY contact_id, thread FOR NO KEY UPDATE;

    FOREACH f IN ARRAY given LOOP
        SELECT t.due_seq, t.redos, c.platform_id, c.message_count, c.answered_seq, c.context_id,
               (SELECT may_send(c, p, f.trigger_seq) FROM platforms p WHERE p.id = c.platform_id) AS may_send,
               CASE WHEN f.chunk_ids <> '{}' THEN
                   (SELECT knowledge_version FROM ai_assistants WHERE id = c.assistant_id) <> f.knowledge_version
               END AS knows_more
        INTO now_is FROM turns t JOIN conversations c ON c.id = t.conversation_id
        WHERE t.conversation_id = f.conversation_id AND t.lease = f.lease FOR UPDATE OF t;

        IF NOT FOUND THEN
            verdicts := verdicts || 'lost'::text;
            CONTINUE;
        ELSIF f.plan = 'reply' AND NOT now_is.may_send THEN
            f.plan := 'suggest';
        ELSIF f.plan = 'reply' AND now_is.redos < 2 AND (now_is.due_seq > f.seen_seq OR now_is.knows_more) THEN
            IF now_is.due_seq > f.seen_seq
               OR cardinality(f.chunk_ids) > (SELECT count(*) FROM document_chunks WHERE id = ANY (f.chunk_ids)) THEN
                UPDATE turns SET lease = NULL, due_at = quiet_until, attempts = 0, redos = redos + 1
                WHERE conversation_id = f.conversation_id;
                verdicts := verdicts || 'redo'::text;
                CONTINUE;
            END IF;
        END IF;
        verdicts := verdicts || f.plan;

        IF now_is.due_seq <= f.through_seq THEN
            DELETE FROM turns WHERE conversation_id = f.conversation_id;
        ELSE
            UPDATE turns SET lease = NULL, due_at = quiet_until, attempts = 0, redos = 0
            WHERE conversation_id = f.conversation_id;
        END IF;

        size := CASE WHEN f.plan IN ('reply', 'command') THEN jsonb_array_length(f.parts) ELSE 0 END;
        IF size > 0 THEN
            replies := replies || (
                f.tenant_id, f.assistant_id, f.conversation_id, now_is.platform_id, now_is.message_count,
                CASE WHEN f.plan = 'reply' AND f.is_notice IS NOT TRUE THEN 'ai' ELSE 'system' END::sender_type, NULL,
                CASE f.plan WHEN 'reply' THEN 'ai' ELSE 'command' END, f.confidence, f.language, f.parts
            )::placed_reply;
        END IF;

        IF f.plan IN ('command', 'nothing') THEN
            UPDATE conversations SET answered_seq = f.through_seq, message_count = message_count + size
            WHERE id = f.conversation_id;
            UPDATE messages SET handled_by = 'command' WHERE id = f.trigger_id AND created_at = f.trigger_time;
            CONTINUE;
        END IF;

        UPDATE conversations SET
            answered_seq = f.through_seq, message_count = message_count + size, updated_at = now(),
            last_message_at = CASE WHEN size > 0 THEN now() ELSE last_message_at END,
            last_message_preview =
                CASE WHEN size = 0 THEN last_message_preview
                     WHEN f.parts -> -1 ->> 'content_type' = 'cards' THEN left(f.parts -> -2 ->> 'content', 160)
                     ELSE left(f.parts -> -1 ->> 'content', 160) END,
            ai_mode_active = f.plan = 'reply', ai_handled_count = ai_handled_count + sign(size),
            unsure = f.plan = 'reply' AND (f.is_notice AND f.handoff IN ('unknown', 'unsure_twice')) IS TRUE,
            reminded_at = CASE WHEN size = 0 THEN reminded_at WHEN f.is_notice AND NOT f.calls_staff THEN now() END,
            replies_in_hour =
                sign(size) + CASE WHEN hour_started_at > now() - interval '1 hour' THEN replies_in_hour ELSE 0 END,
            hour_started_at =
                CASE WHEN hour_started_at > now() - interval '1 hour' THEN hour_started_at ELSE now() END,
            intent = f.intent, topic = coalesce(f.topic, topic), context_id = f.context_id,
            avg_sentiment = (coalesce(avg_sentiment, 0) * sentiment_count + f.sentiment) / (sentiment_count + 1),
            sentiment_count = sentiment_count + 1,
            priority = greatest(priority, CASE WHEN f.sentiment < -0.5 THEN 3 WHEN f.handoff <> 'unknown' THEN 2
                                               WHEN f.handoff = 'unknown' THEN 1 ELSE 0 END)
        WHERE id = f.conversation_id;

        IF f.plan = 'reply' AND f.handoff IS NOT NULL THEN
            PERFORM hand_over(f);
        END IF;
        IF f.template_ids IS NOT NULL AND f.plan = 'reply' THEN
            templates_sent := templates_sent || f.template_ids;
        END IF;
        IF f.order_draft IS NOT NULL THEN
            PERFORM keep_order_draft(f.conversation_id, f.order_draft -> 0);
        END IF;
        IF f.contact_changes IS NOT NULL THEN
            UPDATE contacts SET pinned_facts = pinned_facts || (f.contact_changes -> 'facts'),
                                phone = coalesce(f.contact_changes #>> '{facts,phone}', phone),
                                email = coalesce(f.contact_changes #>> '{facts,email}', email),
                                name = coalesce(name, f.contact_changes #>> '{facts,name}'),
                                language = f.language, updated_at = now()
            WHERE id = f.contact_id;
        END IF;
        IF f.through_seq / 50 > now_is.answered_seq / 50 THEN
            PERFORM enqueue_job('summarise', f.tenant_id, jsonb_build_object('conversation_id', f.conversation_id),
                                f.conversation_id::text);
        END IF;
        f.suggestion_id := gen_random_uuid();
        f.reply_id := f.parts -> 0 ->> 'id';
        f.parts := NULL;
        decided := decided || f;
        old_contexts := old_contexts || now_is.context_id;
    END LOOP;

    IF replies <> '{}' THEN
        PERFORM queue_replies(replies);
    END IF;
    IF cardinality(decided) > 0 THEN
        PERFORM record_decisions(decided, old_contexts, vectors);
    END IF;
    IF templates_sent IS NOT NULL THEN
        PERFORM note_templates_sent(templates_sent);
    END IF;
    RETURN verdicts;
END $$;

-- Leaves the conversation waiting for staff, and alerts them unless the turn only joins a call that is open.
CREATE OR REPLACE FUNCTION hand_over(f finished_turn) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT f.calls_staff AND (SELECT handoff_at IS NOT NULL FROM conversations WHERE id = f.conversation_id) THEN
        -- A customer who still waits after a pause has run out waits for the graver reason.
        UPDATE conversations SET handoff_reason = f.handoff
        WHERE id = f.conversation_id AND handoff_reason NOT IN ('requested', 'negative', 'reply_cap');
        RETURN;
    END IF;
    WITH handed AS (
        UPDATE conversations c SET
            handoff_reason = f.handoff, handoff_at = coalesce(handoff_at, now()), called_at = now(),
            paused_until = CASE WHEN f.pauses THEN pause_end(assistant_id) ELSE paused_until END,
            assigned_to = coalesce(assigned_to, (
                SELECT u.id FROM platforms p JOIN users u ON u.tenant_id = p.tenant_id AND u.status = 'active'
                WHERE p.id = c.platform_id AND p.ai_mode_config -> 'auto_assign' = 'true'
                ORDER BY (SELECT count(*) FROM conversations WHERE handoff_at IS NOT NULL AND assigned_to = u.id),
                         u.role = 'agent' DESC, u.created_at
                LIMIT 1))
        WHERE id = f.conversation_id RETURNING tenant_id, platform_id
    )
    INSERT INTO alerts (tenant_id, kind, platform_id, conversation_id, detail)
    SELECT tenant_id, 'handoff', platform_id, f.conversation_id, f.question FROM handed;
    PERFORM queue_handoff_webhooks(f.conversation_id, f.handoff, f.question);
END $$;

-- What was decided and from what: enough to answer "why did it say that?".
CREATE OR REPLACE FUNCTION record_decisions(decided finished_turn[], old_contexts uuid[], vectors halfvec[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE ai_contexts SET is_current = false WHERE id = ANY (old_contexts);
    INSERT INTO ai_contexts (id, tenant_id, assistant_id, conversation_id, context, token_count, summaries_used,
                             message_ids, kb_chunks_used, contact_context, valid_until_message_id)
    SELECT context_id, tenant_id, assistant_id, conversation_id, context, context_tokens, summary_ids, message_ids,
           chunk_ids, contact_context, trigger_id
    FROM unnest(decided) WHERE context_id IS NOT NULL;

    INSERT INTO ai_suggestions (tenant_id, assistant_id, conversation_id, trigger_message_id, trigger_message_time,
                                suggestions, auto_sent, handoff_reason, flag, intent, confidence, sources, context_id,
                                model_used, context_tokens, generation_ms, id, patterns_used)
    SELECT tenant_id, assistant_id, conversation_id, trigger_id, trigger_time, suggestions,
           plan = 'reply' AND handoff IS NULL, handoff, flag, intent, confidence, sources, context_id, model,
           context_tokens, generation_ms, suggestion_id, patterns_used
    FROM unnest(decided);

    INSERT INTO ai_feedback (id, tenant_id, assistant_id, conversation_id, suggestion_id, action, is_auto, pattern_key,
                             message_id)
    SELECT suggestion_id, tenant_id, assistant_id, conversation_id, suggestion_id, 'accepted', true,
           patterns_used ->> 0, reply_id
    FROM unnest(decided) WHERE plan = 'reply' AND handoff IS NULL AND patterns_used <> '[]';

    INSERT INTO sentiment_scores (tenant_id, assistant_id, conversation_id, entity_type, entity_id, entity_time,
                                  sentiment, confidence, emotions, model_used)
    SELECT tenant_id, assistant_id, conversation_id, 'message', trigger_id, trigger_time, sentiment, confidence,
           emotions, model
    FROM unnest(decided) ON CONFLICT DO NOTHING;

    IF vectors <> '{}' THEN
        INSERT INTO message_embeddings (tenant_id, assistant_id, message_id, message_time, conversation_id, contact_id,
                                        embedding, model_used)
        SELECT tenant_id, assistant_id, trigger_id, trigger_time, conversation_id, contact_id, vectors[vector_index],
               embedding_model
        FROM unnest(decided) WHERE vector_index IS NOT NULL ON CONFLICT DO NOTHING;
    END IF;
END $$;
