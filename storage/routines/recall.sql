-- For each asker, their own earlier questions that are nearest to the present one, with the answers that they got.
CREATE OR REPLACE FUNCTION similar_exchanges(assistants uuid[], contacts uuid[], befores timestamptz[], models text[],
                                             vectors halfvec[], compared integer, most integer, farthest float)
RETURNS TABLE (asker integer, question_id uuid, question text, answer_id uuid, answer text) LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY
    SELECT a.ordinality::integer, q.id, q.content, r.id, r.content
    FROM unnest(assistants, contacts, befores, models, vectors)
         WITH ORDINALITY a (assistant, contact, before, model, vector, ordinality)
    CROSS JOIN LATERAL (
        SELECT message_id, message_time, CASE
            WHEN model_used = a.model AND vector_dims(embedding) = vector_dims(a.vector) THEN embedding <=> a.vector
        END AS distance
        FROM (SELECT * FROM message_embeddings
              WHERE assistant_id = a.assistant AND contact_id = a.contact AND message_time < a.before
              ORDER BY message_time DESC LIMIT compared) recent
        ORDER BY distance, message_time DESC LIMIT most
    ) nearest
    CROSS JOIN LATERAL (
        SELECT id, content, conversation_id, seq, created_at FROM messages
        WHERE id = nearest.message_id AND created_at = nearest.message_time
          AND created_at <= now() + interval '1 day' LIMIT 1 -- here and below, spares the months ahead
    ) q
    LEFT JOIN LATERAL (
        SELECT id, content FROM messages
        WHERE conversation_id = q.conversation_id AND seq BETWEEN q.seq + 1 AND q.seq + 5
          AND created_at BETWEEN q.created_at AND q.created_at + interval '7 days'
          AND created_at <= now() + interval '1 day'
          AND sender_type IN ('ai', 'agent') AND status IN ('sent', 'delivered', 'read')
        ORDER BY seq LIMIT 1
    ) r ON true
    WHERE nearest.distance <= farthest
    ORDER BY a.ordinality, nearest.distance, nearest.message_time DESC;
END $$;
