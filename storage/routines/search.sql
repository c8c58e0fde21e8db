-- The inbox's search. Intake does nothing for it: quiet conversations are indexed later, and the rest are read through.

-- Words without accents or punctuation.
CREATE OR REPLACE FUNCTION plain_words(given text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT regexp_replace(
        replace(replace(regexp_replace(normalize(given, NFD), '[\u0300-\u036f]+', '', 'g'), 'đ', 'd'), 'Đ', 'd'),
        '[!-/:-@[-`{-~]+', ' ', 'g')
$$;

-- A phone number is found by its start, with or without Vietnam's prefix, or by its last four digits.
CREATE OR REPLACE FUNCTION contact_words(k contacts) RETURNS tsvector LANGUAGE sql STABLE AS $$
    SELECT to_tsvector('simple', plain_words(concat_ws(
        ' ', k.name, k.pinned_facts ->> 'name', k.email, k.pinned_facts ->> 'email', k.external_id,
        regexp_replace(regexp_replace(coalesce(k.pinned_facts ->> 'phone', k.phone), '\D', '', 'g'),
                       '^(?:84|0)?(\d*(\d{4}))$', '0\1 84\1 \2'))))
$$;

-- The bounds on time leave out the months in which the conversation cannot have messages.
CREATE OR REPLACE FUNCTION messages_between(conversation uuid, began timestamptz, ended timestamptz, low integer,
                                            high integer)
RETURNS TABLE (seq integer, content text) LANGUAGE sql STABLE AS $$
    SELECT seq, left(content, 8000) FROM messages
    WHERE conversation_id = conversation AND seq BETWEEN low AND high
      AND created_at BETWEEN began - interval '1 day' AND ended + interval '1 day'
$$;

CREATE OR REPLACE FUNCTION part_words(c conversations, part integer) RETURNS SETOF tsvector LANGUAGE sql STABLE AS $$
    SELECT to_tsvector('simple', plain_words(coalesce(string_agg(content, ' ' ORDER BY seq), '')))
    FROM messages_between(c.id, c.created_at, c.last_message_at, part * 32, part * 32 + 31)
$$;

-- Indexes the next conversations that have been quiet for so long, and says how many.
CREATE OR REPLACE FUNCTION index_conversations(assistant uuid, quiet interval, most integer) RETURNS integer
LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    mark search_marks;
    due conversations[];
BEGIN
    SET LOCAL synchronous_commit = off;
    INSERT INTO search_marks VALUES (assistant) ON CONFLICT DO NOTHING;
    SELECT * INTO mark FROM search_marks WHERE assistant_id = assistant FOR UPDATE;
    due := ARRAY(SELECT c FROM conversations c
                 WHERE assistant_id = assistant AND (last_message_at, id) > (mark.last_message_at, mark.last_id)
                   AND last_message_at <= now() - quiet
                 ORDER BY last_message_at, id LIMIT most);
    IF due = '{}' THEN
        RETURN 0;
    END IF;

    INSERT INTO conversation_words
    SELECT c.id, -1, assistant, c.message_count, c.last_message_at,
           (SELECT contact_words(k) FROM contacts k WHERE k.id = c.contact_id)
    FROM unnest(due) c
    UNION ALL
    SELECT c.id, part, assistant, c.message_count, c.last_message_at, words
    FROM unnest(due) c, generate_series(
        coalesce((SELECT through_seq + 1 FROM conversation_words WHERE conversation_id = c.id AND part = -1), 0) / 32,
        c.message_count / 32) part, part_words(c, part) words
    ON CONFLICT (conversation_id, part) DO UPDATE
    SET through_seq = excluded.through_seq, active_at = excluded.active_at, words = excluded.words;

    UPDATE search_marks
    SET last_message_at = due[cardinality(due)].last_message_at, last_id = due[cardinality(due)].id
    WHERE assistant_id = assistant;
    RETURN cardinality(due);
END $$;

-- Words that are edited, unsent or deleted leave the index with their message.
CREATE OR REPLACE FUNCTION reindex_part(conversation uuid, changed integer) RETURNS void LANGUAGE sql AS $$
    UPDATE conversation_words w SET words = (SELECT * FROM part_words(c, changed)) FROM conversations c
    WHERE c.id = conversation AND w.conversation_id = conversation AND w.part = changed
$$;

CREATE OR REPLACE FUNCTION reindex_messages() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'UPDATE' THEN
        PERFORM reindex_part(NEW.conversation_id, NEW.seq / 32);
    ELSE
        PERFORM reindex_part(conversation_id, part) FROM (SELECT DISTINCT conversation_id, seq / 32 AS part FROM gone) p;
    END IF;
    RETURN NULL;
END $$;
CREATE OR REPLACE TRIGGER reindex_edited AFTER UPDATE OF content ON messages
FOR EACH ROW EXECUTE FUNCTION reindex_messages();
CREATE OR REPLACE TRIGGER reindex_deleted AFTER DELETE ON messages REFERENCING OLD TABLE AS gone
FOR EACH STATEMENT EXECUTE FUNCTION reindex_messages();

-- The newest indexed parts that match. A common word is found among the latest few, and a rare one by the index.
CREATE OR REPLACE FUNCTION matching_parts(assistant uuid, of_contacts boolean, wanted tsquery, most integer)
RETURNS SETOF conversation_words LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET plan_cache_mode = force_custom_plan SET work_mem = '32MB' AS $$
DECLARE
    latest conversation_words[] := ARRAY(
        SELECT w FROM (SELECT w FROM conversation_words w
                       WHERE assistant_id = assistant AND CASE WHEN of_contacts THEN part < 0 ELSE part >= 0 END
                       ORDER BY active_at DESC LIMIT 2000) newest
        WHERE (w).words @@ wanted LIMIT most);
BEGIN
    IF cardinality(latest) = most THEN
        RETURN QUERY SELECT * FROM unnest(latest);
    ELSE
        RETURN QUERY SELECT * FROM conversation_words
        WHERE assistant_id = assistant AND CASE WHEN of_contacts THEN part < 0 ELSE part >= 0 END AND words @@ wanted
        ORDER BY active_at + interval '0' DESC LIMIT most; -- the sum keeps the plan off the index by time
    END IF;
END $$;

-- Contacts who have all the words, then conversations with the phrase or, failing both, with all its words.
-- The last word may be unfinished.
CREATE OR REPLACE FUNCTION search_inbox(assistant uuid, typed text, most integer)
RETURNS TABLE (id uuid, found_seq integer, found_text text) LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
#variable_conflict use_column
DECLARE
    spelled text := (SELECT string_agg(quote_literal(lexeme), ' <-> ' ORDER BY place)
                     FROM unnest(to_tsvector('simple', plain_words(typed))), unnest(positions) place) || ':*';
    all_words tsquery := replace(spelled, '<->', '&');
    wanted tsquery;
    unindexed conversations[];
    hits uuid[];
    parts integer[];
BEGIN
    IF spelled IS NULL THEN
        RETURN;
    END IF;
    unindexed := ARRAY(
        SELECT c FROM conversations c WHERE assistant_id = assistant AND last_message_at >= coalesce(
            (SELECT last_message_at FROM search_marks WHERE assistant_id = assistant), '-infinity')
        ORDER BY last_message_at DESC LIMIT 300);

    RETURN QUERY
    SELECT id, NULL::integer, NULL::text FROM (
        SELECT c.id, c.last_message_at FROM unnest(unindexed) c
        WHERE (SELECT contact_words(k) FROM contacts k WHERE k.id = c.contact_id) @@ all_words
        UNION ALL SELECT conversation_id, active_at FROM matching_parts(assistant, true, all_words, most)
    ) people ORDER BY last_message_at DESC LIMIT most;

    FOREACH wanted IN ARRAY CASE WHEN FOUND OR all_words = spelled::tsquery THEN ARRAY[spelled::tsquery]
                                 ELSE ARRAY[spelled::tsquery, all_words] END LOOP
        SELECT array_agg(id), array_agg(part) INTO hits, parts FROM (
            SELECT * FROM (
                (SELECT id, part, last_message_at FROM (
                     SELECT c.id, part, c.last_message_at, c FROM unnest(unindexed) c, generate_series(
                         c.message_count / 32, coalesce((SELECT through_seq + 1 FROM conversation_words
                                                         WHERE conversation_id = c.id AND part = -1), 0) / 32, -1) part
                     LIMIT 300) tail, part_words(c, part) words
                 WHERE words @@ wanted LIMIT most)
                UNION ALL SELECT conversation_id, part, active_at FROM matching_parts(assistant, false, wanted, most * 2)
            ) found ORDER BY last_message_at DESC, part DESC) newest;
        EXIT WHEN hits IS NOT NULL;
    END LOOP;

    RETURN QUERY
    SELECT h.id, m.seq, m.content FROM (
        SELECT id, max(part) AS part, min(place) AS place FROM unnest(hits, parts) WITH ORDINALITY h (id, part, place)
        GROUP BY id ORDER BY place LIMIT most) h
    JOIN conversations c ON c.id = h.id,
    LATERAL (SELECT seq, content FROM messages_between(c.id, c.created_at, c.last_message_at, part * 32, part * 32 + 31),
                  LATERAL (SELECT to_tsvector('simple', plain_words(content)) AS words OFFSET 0) w
             ORDER BY words @@ wanted DESC, words @@ replace(spelled, '<->', '|')::tsquery DESC, seq DESC LIMIT 1) m
    ORDER BY place;
END $$;
