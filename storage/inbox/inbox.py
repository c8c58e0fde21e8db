"""The inbox's lists and search, and what staff add to a conversation."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

import asyncpg

from config.errors import Conflict, Refusal
from storage.db.database import Database, Queries, Row, fetch_one, transaction
from storage.inbox.conversations import CONVERSATIONS, IS_WAITING, URGENCY

MOST_TAGS = 200  # in a shop
# With no index to keep up on the path of a message, the unanswered are looked for among the past week's only.
_WAITING = f"""(
    SELECT c.* FROM conversations c WHERE assistant_id = $1 AND handoff_at IS NOT NULL AND status = 'open'
    UNION ALL
    SELECT c.* FROM conversations c WHERE assistant_id = $1 AND handoff_at IS NULL
      AND last_message_at > now() - interval '7 days' AND {IS_WAITING}) c"""


@dataclass(frozen=True, slots=True)
class ListFilter:
    status: str = "open"
    waiting: bool = False
    unread: bool = False
    assigned_to: UUID | None = None
    platform_id: UUID | None = None
    tag_id: UUID | None = None


async def listed(
    db: Database, assistant_id: UUID, wanted: ListFilter, before: tuple[int, datetime, UUID], limit: int
) -> list[Row]:
    """By urgency, then the most recently active first."""
    tagged = "AND c.id IN (SELECT conversation_id FROM conversation_tags WHERE tag_id = $10)"
    filters = f"""c.status = $6 AND (NOT $7 OR c.unread_count > 0) AND ($8::uuid IS NULL OR c.assigned_to = $8)
                  AND ($9::uuid IS NULL OR c.platform_id = $9) {tagged if wanted.tag_id else "AND $10::uuid IS NULL"}"""
    async with transaction(db) as connection:
        await connection.execute("SET LOCAL plan_cache_mode = force_custom_plan")  # the best index varies by filter
        return await connection.fetch(
            f"""WITH urgent AS (
                    SELECT c.id, {URGENCY} AS urgency, c.last_message_at FROM {_WAITING}
                    WHERE {filters} AND ({URGENCY}, c.last_message_at, c.id) < ($2, $3, $4)
                    ORDER BY 2 DESC, 3 DESC, 1 DESC LIMIT $5
                ), calm AS (
                    SELECT c.id, 0, c.last_message_at FROM conversations c
                    WHERE NOT $11 AND c.assistant_id = $1 AND {filters} AND NOT {IS_WAITING}
                      AND ($2 > 0 OR (c.last_message_at, c.id) < ($3, $4))
                    ORDER BY 3 DESC, 1 DESC LIMIT $5)
                {CONVERSATIONS} WHERE c.id = ANY (ARRAY(SELECT id FROM (TABLE urgent UNION ALL TABLE calm) s LIMIT $5))
                ORDER BY urgency DESC, c.last_message_at DESC, c.id DESC""",
            *(assistant_id, *before, limit, wanted.status, wanted.unread, wanted.assigned_to),
            *(wanted.platform_id, wanted.tag_id, wanted.waiting),
        )


async def counts(db: Queries, assistant_id: UUID, user_id: UUID) -> Row:
    (row,) = await db.fetch(
        f"""SELECT (SELECT count(*) FROM {_WAITING}) AS waiting,
                   (SELECT count(*) FROM conversations
                    WHERE assigned_to = $2 AND status = 'open' AND assistant_id = $1) AS mine""",
        *(assistant_id, user_id),
    )
    return row


async def search(db: Queries, assistant_id: UUID, text: str, limit: int) -> list[dict[str, object]]:
    hits: dict[UUID, Row] = {}
    for hit in await db.fetch("SELECT * FROM search_inbox($1, $2, $3)", assistant_id, text, limit):
        if len(hits) < limit:
            hits.setdefault(hit["id"], hit)
    rows = {row["id"]: row for row in await db.fetch(CONVERSATIONS + " WHERE c.id = ANY ($1)", list(hits))}
    return [{**rows[found], **hit} for found, hit in hits.items() if found in rows]


async def unindexed_assistants(db: Queries) -> list[UUID]:
    rows = await db.fetch(
        """SELECT a.id FROM ai_assistants a LEFT JOIN search_marks m ON m.assistant_id = a.id
           WHERE (SELECT max(last_message_at) FROM conversations WHERE assistant_id = a.id)
                 > coalesce(m.last_message_at, '-infinity')
              OR EXISTS (SELECT FROM conversations
                         WHERE assistant_id = a.id AND last_message_at = m.last_message_at AND id > m.last_id)"""
    )
    return [row["id"] for row in rows]


async def index_some(db: Queries, assistant_id: UUID, quiet: timedelta, most: int) -> int:
    """How many conversations were indexed."""
    return int(await db.fetchval("SELECT index_conversations($1, $2, $3)", assistant_id, quiet, most))


async def mark_read(db: Queries, conversation_id: UUID, through_seq: int | None) -> None:
    await db.execute(
        """UPDATE conversations SET unread_count = least(unread_count, CASE WHEN message_count > $2 THEN (
               SELECT count(*) FROM messages WHERE conversation_id = $1 AND seq > $2 AND sender_type = 'contact')
               ELSE 0 END)
           WHERE id = $1 AND unread_count > 0""",
        *(conversation_id, through_seq),
    )


async def assign(db: Queries, conversation_id: UUID, user_id: UUID | None) -> None:
    await db.execute("UPDATE conversations SET assigned_to = $2 WHERE id = $1", conversation_id, user_id)


async def close(db: Queries, conversation_id: UUID) -> None:
    async with transaction(db) as connection:
        await connection.execute("SELECT FROM conversations WHERE id = $1 FOR NO KEY UPDATE", conversation_id)
        if await connection.fetchval("SELECT true FROM turns WHERE conversation_id = $1", conversation_id):
            raise Conflict("The customer has just written; read that before closing.", code="just_written")
        await connection.execute(
            """UPDATE conversations SET status = 'closed', closed_at = now(), updated_at = now(), handoff_at = NULL,
                   handoff_reason = NULL, priority = 0, unread_count = 0, staff_seq = message_count
               WHERE id = $1 AND status = 'open'""",
            conversation_id,
        )


async def reopen(db: Queries, conversation_id: UUID) -> None:
    try:
        is_open = await db.fetchval(
            """UPDATE conversations c SET status = 'open', closed_at = NULL, updated_at = now()
               WHERE id = $1 AND EXISTS (SELECT FROM platforms WHERE id = c.platform_id AND status <> 'disconnected'
                                           AND assistant_id = c.assistant_id FOR SHARE) RETURNING true""",
            conversation_id,
        )
    except asyncpg.UniqueViolationError:
        raise Conflict("This customer has a newer conversation that is open.", code="newer_open") from None
    if not is_open:
        raise Conflict("Its platform is disconnected, or is now another assistant's.", code="disconnected")


async def others_of_contact(db: Queries, conversation_id: UUID, limit: int) -> list[Row]:
    return await db.fetch(
        CONVERSATIONS
        + """ WHERE c.contact_id = (SELECT contact_id FROM conversations WHERE id = $1) AND c.id <> $1
              ORDER BY c.last_message_at DESC LIMIT $2""",
        *(conversation_id, limit),
    )


async def tags(db: Queries, tenant_id: UUID) -> list[Row]:
    return await db.fetch("SELECT id, name FROM tags WHERE tenant_id = $1 ORDER BY name", tenant_id)


async def add_tag(db: Queries, tenant_id: UUID, conversation_id: UUID, user_id: UUID, name: str) -> Row:
    """The shop's tag of that name, made if it is new."""
    row = await db.fetchrow(
        """WITH tag AS (
               INSERT INTO tags (tenant_id, name)
               SELECT $1, coalesce(min(name) FILTER (WHERE lower(name) = lower($4)), $4) FROM tags WHERE tenant_id = $1
               HAVING count(*) FILTER (WHERE lower(name) <> lower($4)) < $5
               ON CONFLICT (tenant_id, name) DO UPDATE SET name = excluded.name RETURNING id, name
           ), tagged AS (
               INSERT INTO conversation_tags (conversation_id, tag_id, created_by) SELECT $2, id, $3 FROM tag
               ON CONFLICT DO NOTHING)
           TABLE tag""",
        *(tenant_id, conversation_id, user_id, name, MOST_TAGS),
    )
    if row is None:
        raise Refusal(f"A shop has at most {MOST_TAGS} tags; delete one first.")
    return row


async def untag(db: Queries, conversation_id: UUID, tag_id: UUID) -> None:
    await db.execute(
        "DELETE FROM conversation_tags WHERE conversation_id = $1 AND tag_id = $2", conversation_id, tag_id
    )


async def delete_tag(db: Queries, tag_id: UUID) -> None:
    await db.execute("DELETE FROM tags WHERE id = $1", tag_id)


async def notes(db: Queries, conversation_id: UUID) -> list[Row]:
    return await db.fetch(
        """SELECT n.*, u.name AS author FROM conversation_notes n LEFT JOIN users u ON u.id = n.user_id
           WHERE conversation_id = $1 ORDER BY n.created_at""",
        conversation_id,
    )


async def add_note(db: Queries, conversation_id: UUID, user_id: UUID, text: str) -> Row:
    return await fetch_one(
        db,
        """INSERT INTO conversation_notes (tenant_id, conversation_id, user_id, text)
           SELECT tenant_id, id, $2, $3 FROM conversations WHERE id = $1 RETURNING *""",
        *(conversation_id, user_id, text),
    )


async def delete_note(db: Queries, note_id: UUID, author_id: UUID | None) -> bool:
    """With `author_id`, only if it is theirs."""
    query = "DELETE FROM conversation_notes WHERE id = $1 AND ($2::uuid IS NULL OR user_id = $2) RETURNING true"
    return bool(await db.fetchval(query, note_id, author_id))


async def note_typing(db: Queries, conversation_id: UUID, user_id: UUID, lasts: timedelta) -> None:
    await db.execute(
        """INSERT INTO staff_typing VALUES ($1, $2, now() + $3)
           ON CONFLICT (user_id) DO UPDATE SET conversation_id = $2, until = excluded.until""",
        *(user_id, conversation_id, lasts),
    )


async def typists(db: Queries, conversation_id: UUID, apart_from: UUID) -> list[str]:
    rows = await db.fetch(
        """SELECT u.name FROM staff_typing t JOIN users u ON u.id = t.user_id
           WHERE conversation_id = $1 AND until > now() AND u.id <> $2 ORDER BY 1""",
        *(conversation_id, apart_from),
    )
    return [row["name"] for row in rows]


async def open_decisions(db: Queries, conversation_id: UUID) -> list[Row]:
    """What waits for staff, newest first: the questions that were handed over, and the newest choice of suggestions.

    Sending a suggestion settles only its own question, and the others stay while that pause lasts. A reply that staff
    wrote themselves settles all before it. Rejecting leaves the question, with no suggestions.
    """
    return await db.fetch(
        """SELECT s.id, s.trigger_message_id, s.auto_sent, s.handoff_reason, s.flag, s.intent, s.confidence, s.sources,
                  s.model_used, s.generation_ms, s.created_at, s.seen_at,
                  CASE WHEN f.id IS NULL THEN s.suggestions ELSE '[]' END AS suggestions, coalesce((
                      SELECT string_agg(left(content, 500), E'\\n' ORDER BY seq) FROM (
                          SELECT seq, content FROM messages
                          WHERE conversation_id = $1 AND needs_answer AND handled_by IS DISTINCT FROM 'command'
                            AND created_at BETWEEN coalesce(s.after, '-infinity') AND s.trigger_message_time
                            AND (id = s.trigger_message_id OR created_at IS DISTINCT FROM s.after)
                          ORDER BY seq DESC LIMIT 5) burst), '') AS question
           FROM conversations c, (
               SELECT *, lag(trigger_message_time) OVER in_order AS after, lead(id) OVER in_order IS NULL AS is_newest
               FROM (SELECT * FROM ai_suggestions WHERE conversation_id = $1 ORDER BY created_at DESC LIMIT 200) recent
               WINDOW in_order AS (ORDER BY created_at)) s
           LEFT JOIN ai_feedback f ON f.suggestion_id = s.id
           WHERE c.id = $1 AND NOT s.auto_sent AND coalesce(f.action = 'rejected', true)
             AND (s.is_newest AND s.suggestions <> '[]' AND f.id IS NULL
                  OR s.handoff_reason IS NOT NULL
                     AND s.created_at >= coalesce(c.handoff_at, CASE WHEN c.paused_until > now() THEN c.called_at END))
             AND NOT EXISTS (
                 SELECT FROM messages m WHERE conversation_id = $1 AND sender_type = 'agent'
                   AND created_at BETWEEN s.trigger_message_time AND now()
                   AND NOT EXISTS (SELECT FROM ai_suggestions o JOIN ai_feedback sent ON sent.suggestion_id = o.id
                                   WHERE o.conversation_id = $1 AND sent.action IN ('accepted', 'edited')
                                     AND sent.created_at = m.created_at))
           ORDER BY s.created_at DESC LIMIT 20""",
        conversation_id,
    )


async def setup(db: Queries, assistant_id: UUID, user_id: UUID) -> Row:
    """Whether each step of the first run is done."""
    (row,) = await db.fetch(
        """SELECT EXISTS (SELECT FROM documents WHERE assistant_id = $1 AND chunk_count > 0) AS knowledge,
                  'try' = ANY (marked) OR EXISTS (SELECT FROM conversations WHERE assistant_id = $1) AS try,
                  'model' = ANY (marked) AS model,
                  EXISTS (SELECT FROM platforms WHERE assistant_id = $1 AND status <> 'disconnected') AS platform,
                  EXISTS (SELECT FROM contacts WHERE user_id = $2) AS phone,
                  EXISTS (SELECT FROM platforms WHERE assistant_id = $1 AND ai_mode_enabled) AS ai_mode
           FROM (SELECT ARRAY(SELECT step FROM setup_steps WHERE assistant_id = $1) AS marked) steps""",
        *(assistant_id, user_id),
    )
    return row


async def mark_step(db: Queries, assistant_id: UUID, step: str) -> None:
    await db.execute("INSERT INTO setup_steps VALUES ($1, $2) ON CONFLICT DO NOTHING", assistant_id, step)
