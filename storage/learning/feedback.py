"""What became of suggestions, and the evidence that learning draws from it."""

from datetime import timedelta
from typing import Literal
from uuid import UUID

from storage.db.database import Queries, Row

Action = Literal["accepted", "edited", "rejected", "ignored"]
SIGNALS: dict[Action, float] = {"accepted": 1, "edited": 0.5, "rejected": -1, "ignored": -0.1}


async def suggestion(db: Queries, suggestion_id: UUID) -> Row | None:
    return await db.fetchrow("SELECT * FROM ai_suggestions WHERE id = $1", suggestion_id)


async def add(
    db: Queries,
    suggestion_id: UUID,
    user_id: UUID,
    action: Action,
    index: int,
    sent: str | None,
    message_id: UUID | None,
) -> Row | None:
    """None if the suggestion already has a verdict. Only `ignored`, which nobody chose, gives way to another."""
    return await db.fetchrow(
        """WITH added AS (
               INSERT INTO ai_feedback AS old (tenant_id, assistant_id, conversation_id, suggestion_id, user_id, action,
                                               suggestion_text, edited_text, pattern_key, message_id)
               SELECT tenant_id, assistant_id, conversation_id, id, $2, $3, suggestions ->> $4::integer,
                      CASE WHEN $3 = 'edited' THEN $5 END, pattern_of(s, $4), $6
               FROM ai_suggestions s WHERE id = $1
               ON CONFLICT (suggestion_id) DO UPDATE
               SET user_id = $2, action = $3, suggestion_text = excluded.suggestion_text, message_id = $6,
                   edited_text = excluded.edited_text, pattern_key = excluded.pattern_key, created_at = now()
               WHERE old.action = 'ignored' RETURNING *),
           chosen AS (
               UPDATE ai_suggestions SET selected_index = $4, was_edited = $3 = 'edited', final_response = $5
               WHERE id = (SELECT suggestion_id FROM added) AND $5::text IS NOT NULL)
           SELECT * FROM added""",
        *(suggestion_id, user_id, action, index, sent, message_id),
    )


async def mark_seen(db: Queries, suggestion_ids: list[UUID]) -> None:
    await db.execute(
        "UPDATE ai_suggestions SET seen_at = now() WHERE id = ANY ($1) AND seen_at IS NULL AND NOT auto_sent",
        suggestion_ids,
    )


_PASSED_OVER = """
    INSERT INTO ai_feedback (tenant_id, assistant_id, conversation_id, suggestion_id, user_id, action, suggestion_text,
                             pattern_key, message_id, created_at)
    SELECT s.tenant_id, s.assistant_id, s.conversation_id, s.id, (SELECT id FROM users WHERE id = m.sender_id),
           CASE WHEN copied IS NULL THEN 'ignored' ELSE 'accepted' END, s.suggestions ->> coalesce(copied, 0),
           pattern_of(s, coalesce(copied, 0)), m.id, m.created_at
    FROM ai_suggestions s,
    LATERAL (SELECT * FROM messages
             WHERE conversation_id = s.conversation_id AND sender_type = 'agent' AND created_at >= s.created_at
             ORDER BY seq LIMIT 1) m,
    LATERAL (SELECT array_position(ARRAY(SELECT jsonb_array_elements_text(s.suggestions)), m.content) - 1 AS copied) c
    WHERE {scope} AND s.seen_at IS NOT NULL AND s.seen_at <= m.created_at AND s.suggestions <> '[]'
      AND NOT EXISTS (SELECT FROM ai_feedback WHERE suggestion_id = s.id)
      AND NOT EXISTS (SELECT FROM ai_suggestions WHERE conversation_id = s.conversation_id
                                                   AND created_at > s.created_at AND created_at < m.created_at)
      AND NOT EXISTS (SELECT FROM ai_suggestions other JOIN ai_feedback f ON f.suggestion_id = other.id
                      WHERE other.conversation_id = s.conversation_id AND f.message_id = m.id)
    ON CONFLICT DO NOTHING"""


async def note_passed_over(db: Queries, conversation_id: UUID) -> None:
    """The newest suggestions that staff had seen when they wrote: ignored or, if one was copied, accepted."""
    await db.execute(_PASSED_OVER.format(scope="s.conversation_id = $1"), conversation_id)


async def note_all_passed_over(db: Queries, assistant_id: UUID, within: timedelta) -> None:
    """The same, for replies that staff wrote in a platform's own inbox."""
    await db.execute(
        _PASSED_OVER.format(scope="s.assistant_id = $1 AND s.seen_at > now() - $2::interval"), assistant_id, within
    )


async def tallies(db: Queries, assistant_id: UUID, half_life_days: int) -> list[Row]:
    """For each pattern and kind of verdict. Age counts in whole days, so that a second run gives the same figures."""
    return await db.fetch(
        """SELECT pattern_key, action, is_auto, coalesce(outcome_type <= 'order_completed', false) AS converted,
                  count(*) AS samples,
                  sum(round(1e9 * 0.5::float ^ least((current_date - created_at::date)::float / $2, 50))::bigint)::float
                      / 1e9 AS weight,
                  coalesce(sum(outcome_value) FILTER (WHERE outcome_type = 'order_completed'), 0) AS revenue,
                  coalesce(sum(outcome_share::numeric) FILTER (WHERE outcome_type = 'order_completed'
                                                                 AND outcome_value IS NOT NULL), 0) AS orders
           FROM counted_feedback WHERE assistant_id = $1 GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4""",
        *(assistant_id, half_life_days),
    )


async def staff_verdicts(db: Queries, assistant_id: UUID, within: timedelta, limit: int, longest: int) -> list[Row]:
    """The newest choices of staff, each with what is known of its customer."""
    return await db.fetch(
        """SELECT f.pattern_key, f.action, left(f.suggestion_text, $4) AS suggested, left(f.edited_text, $4) AS edited,
                  coalesce(f.outcome_type <= 'order_completed', false) AS converted, k.id AS contact_id,
                  k.name, k.pinned_facts
           FROM (SELECT * FROM counted_feedback
                 WHERE assistant_id = $1 AND NOT is_auto AND action <> 'ignored'
                   AND created_at > current_date - $2::interval
                 ORDER BY created_at DESC, suggestion_id LIMIT $3) f
           JOIN conversations c ON c.id = f.conversation_id JOIN contacts k ON k.id = c.contact_id
           ORDER BY f.created_at DESC, f.suggestion_id""",
        *(assistant_id, within, limit, longest),
    )


async def assistants_with_evidence(db: Queries) -> list[Row]:
    return await db.fetch(
        """SELECT id, tenant_id FROM ai_assistants a
           WHERE EXISTS (SELECT FROM ai_feedback WHERE assistant_id = a.id)
              OR EXISTS (SELECT FROM ai_suggestions WHERE assistant_id = a.id AND seen_at IS NOT NULL)
              OR EXISTS (SELECT FROM ai_learning_patterns WHERE assistant_id = a.id)"""
    )
