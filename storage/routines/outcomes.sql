-- A reply that failed or was withdrawn reached nobody, so it is evidence of nothing.
DROP VIEW IF EXISTS counted_feedback;
CREATE VIEW counted_feedback AS
SELECT * FROM ai_feedback f
WHERE (SELECT status FROM messages WHERE id = f.message_id AND created_at = f.created_at) IS DISTINCT FROM 'failed';

-- The pattern of one of the suggestions. A withdrawn reply comes back as a suggestion with none.
CREATE OR REPLACE FUNCTION pattern_of(s ai_suggestions, place integer) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT coalesce(s.patterns_used ->> place, coalesce(s.intent, 'other') || ':direct_answer')
$$;

-- Moves an outcome forward, and shares it among the replies of the days before its first report.
CREATE OR REPLACE FUNCTION record_outcome(
    conversation uuid, reported outcome_type, reference text, amount numeric, within interval
) RETURNS outcomes LANGUAGE plpgsql AS $$
DECLARE
    present outcomes;
BEGIN
    INSERT INTO outcomes AS o (assistant_id, outcome_id, tenant_id, conversation_id, type, value, replies)
    SELECT c.assistant_id, reference, c.tenant_id, c.id, reported, amount, ARRAY(
        SELECT s.id FROM ai_suggestions s JOIN counted_feedback f ON f.suggestion_id = s.id
        WHERE s.conversation_id = c.id AND f.action IN ('accepted', 'edited') AND f.created_at > now() - within
        ORDER BY f.created_at, s.id)
    FROM conversations c WHERE c.id = conversation
    ON CONFLICT (assistant_id, outcome_id, series) DO UPDATE SET
        type = greatest(o.type, reported),
        value = CASE WHEN reported BETWEEN o.type AND 'order_completed' THEN coalesce(amount, o.value)
                     ELSE coalesce(o.value, amount) END,
        updated_at = CASE WHEN reported > o.type THEN now() ELSE o.updated_at END
    RETURNING * INTO present;

    -- Locked first, so that the digest sees another outcome of the same replies that commits meanwhile.
    PERFORM FROM ai_feedback WHERE suggestion_id = ANY (present.replies) ORDER BY suggestion_id FOR NO KEY UPDATE;
    UPDATE ai_feedback f
    SET (outcome_type, outcome_id, outcome_value, outcome_share, outcome_at) = (d.type, d.id, d.value, d.share, d.at)
    FROM (
        SELECT DISTINCT ON (reply) reply, o.type, (array_agg(o.outcome_id ORDER BY o.created_at DESC))[1] AS id,
               -- Rounded so that the shares add up to the value exactly.
               sum(round(o.value * place / size, 2) - round(o.value * (place - 1) / size, 2)) AS value,
               sum(1.0 / size) AS share, max(o.updated_at) AS at,
               bool_or(bool_or(o.outcome_id = reference AND o.series = present.series)) OVER (PARTITION BY reply) AS led
        FROM outcomes o, cardinality(o.replies) size, unnest(o.replies) WITH ORDINALITY r (reply, place)
        WHERE o.conversation_id = present.conversation_id
        GROUP BY reply, o.type ORDER BY reply, o.type <= 'order_completed' DESC, o.type DESC) d
    WHERE f.suggestion_id = d.reply AND d.led;
    RETURN present;
END $$;
