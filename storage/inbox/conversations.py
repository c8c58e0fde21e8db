"""Reading conversations, and the few things that staff change on them."""

from datetime import datetime
from uuid import UUID

from storage.db.database import Connection, Queries, Row, fetch_one

# Handed over or, in the past week, left with suggestions that no reply from staff has followed.
IS_WAITING = """(c.status = 'open' AND (c.handoff_at IS NOT NULL OR (
    c.answered_seq > c.staff_seq AND NOT c.ai_mode_active AND c.sentiment_count > 0
    AND c.last_message_at > now() - interval '7 days')))"""
URGENCY = f"CASE WHEN {IS_WAITING} THEN 1 + c.priority ELSE 0 END"

CONVERSATIONS = f"""
    SELECT c.*, may_send(c, p, c.message_count + 1) AS may_send, p.ai_mode_config,
           p.name AS platform_name, p.type AS platform_type,
           c.paused_until = 'infinity' AS paused_for_good, coalesce(c.paused_until > now(), false) AS paused,
           {URGENCY} AS urgency, c.order_draft IS NOT NULL AS has_draft,
           (SELECT coalesce(jsonb_agg(jsonb_build_object('id', t.id, 'name', t.name) ORDER BY t.name), '[]')
            FROM conversation_tags JOIN tags t ON t.id = tag_id WHERE conversation_id = c.id) AS tags,
           jsonb_build_object('id', k.id, 'external_id', k.external_id, 'name', k.name, 'phone', k.phone,
                              'email', k.email, 'language', k.language, 'avatar_url', k.avatar_url,
                              'pinned_facts', k.pinned_facts, 'first_contact', k.first_contact,
                              'last_contact', k.last_contact, 'message_count', k.message_count) AS contact
    FROM conversations c JOIN contacts k ON k.id = c.contact_id JOIN platforms p ON p.id = c.platform_id"""

_ATTACHMENTS = """(
    SELECT coalesce(jsonb_agg(to_jsonb(a) - 'source' ORDER BY position), '[]')
    FROM attachments a WHERE message_id = m.id
) AS attachments"""

_MESSAGES = f"""
    SELECT m.id, m.seq, m.direction, m.sender_type, m.sender_id, m.content_type, m.content, m.external_id,
           m.reply_to_external_id, m.metadata, m.created_at, {_ATTACHMENTS},
           CASE WHEN m.handled_by = 'ai' AND m.direction = 'outbound' THEN (
               SELECT id FROM ai_suggestions WHERE conversation_id = m.conversation_id AND created_at <= m.created_at
               ORDER BY created_at DESC LIMIT 1) END AS decision_id,
           CASE WHEN held THEN 'failed' WHEN m.status = 'pending' AND o.lease IS NOT NULL THEN 'sending'
                ELSE m.status::text END AS status,
           CASE WHEN held THEN 'credentials' ELSE m.error_code END AS error_code,
           CASE WHEN held THEN p.error_message ELSE m.error_message END AS error_message
    FROM messages m JOIN platforms p ON p.id = m.platform_id
    LEFT JOIN outbox o ON o.conversation_id = m.conversation_id AND o.seq = m.seq,
    LATERAL (SELECT m.status = 'pending' AND p.status = 'error' AS held) dead
    WHERE m.conversation_id = $1"""


async def get(db: Queries, conversation_id: UUID) -> Row:
    return await fetch_one(db, CONVERSATIONS + " WHERE c.id = $1", conversation_id)


async def lock(connection: Connection, conversation_id: UUID) -> UUID:
    """Locks its platform, its contact and itself, in the order that intake does. Gives the contact's id."""
    row = await fetch_one(
        connection, "SELECT platform_id, contact_id FROM conversations WHERE id = $1", conversation_id
    )
    await connection.execute("SELECT FROM platforms WHERE id = $1 FOR SHARE", row["platform_id"])
    await connection.execute("SELECT FROM contacts WHERE id = $1 FOR NO KEY UPDATE", row["contact_id"])
    await connection.execute("SELECT FROM conversations WHERE id = $1 FOR NO KEY UPDATE", conversation_id)
    contact_id: UUID = row["contact_id"]
    return contact_id


async def of_assistant(db: Queries, assistant_id: UUID, before: tuple[datetime, UUID], limit: int) -> list[Row]:
    """The most recently active first."""
    return await db.fetch(
        CONVERSATIONS
        + """ WHERE c.assistant_id = $1 AND (c.last_message_at, c.id) < ($2, $3)
              ORDER BY c.last_message_at DESC, c.id DESC LIMIT $4""",
        *(assistant_id, *before, limit),
    )


async def named(db: Queries, tenant_id: UUID, name: str) -> list[Row]:
    """Open conversations by the start of their id, or by their customer's id on the platform."""
    digits = name.lower().replace("-", "")
    is_prefix = 6 <= len(digits) <= 32 and set(digits) <= set("0123456789abcdef")
    low, high = (UUID(digits.ljust(32, fill)) if is_prefix else None for fill in "0f")
    return await db.fetch(
        CONVERSATIONS
        + """ WHERE c.tenant_id = $1 AND c.status = 'open' AND c.id IN (
                  SELECT id FROM conversations WHERE id BETWEEN $2 AND $3
                  UNION
                  SELECT c.id FROM platforms p JOIN contacts k ON k.platform_id = p.id AND k.external_id = $4
                  JOIN conversations c ON c.contact_id = k.id WHERE p.tenant_id = $1) LIMIT 2""",
        *(tenant_id, low, high, name),
    )


async def with_staff(db: Queries, tenant_id: UUID, limit: int) -> list[Row]:
    """The past week's conversations that wait for a person or are paused, newest first."""
    return await db.fetch(
        CONVERSATIONS
        + """ WHERE c.assistant_id IN (SELECT id FROM ai_assistants WHERE tenant_id = $1) AND c.status = 'open'
                AND c.last_message_at > now() - interval '7 days'
                AND (c.handoff_at IS NOT NULL OR c.paused_until > now())
              ORDER BY c.last_message_at DESC LIMIT $2""",
        *(tenant_id, limit),
    )


async def last_words(db: Queries, conversation_ids: list[UUID]) -> dict[UUID, str]:
    """The start of what each conversation's customer last wrote."""
    rows = await db.fetch(
        """SELECT c.id, left(m.content, 160) AS words FROM unnest($1::uuid[]) c (id), LATERAL (
               SELECT content FROM messages WHERE conversation_id = c.id AND sender_type = 'contact'
                 AND content_type NOT IN ('reaction', 'notice') ORDER BY seq DESC LIMIT 1) m""",
        conversation_ids,
    )
    return {row["id"]: row["words"] for row in rows}


async def set_paused(db: Queries, conversation_id: UUID, paused: bool) -> None:
    """A pause lasts until resumed. Resuming ends any hand-over, and leaves what came before it to staff."""
    if paused:
        await db.execute("UPDATE conversations SET paused_until = 'infinity' WHERE id = $1", conversation_id)
    else:
        await db.execute(
            """UPDATE conversations SET paused_until = NULL, handoff_reason = NULL, handoff_at = NULL, unsure = false,
                   priority = 0, staff_seq = CASE WHEN paused_until > now() THEN message_count ELSE staff_seq END
               WHERE id = $1""",
            conversation_id,
        )


async def messages(db: Queries, conversation_id: UUID, after_seq: int, limit: int) -> list[Row]:
    return await db.fetch(_MESSAGES + " AND m.seq > $2 ORDER BY m.seq LIMIT $3", conversation_id, after_seq, limit)


async def message(db: Queries, conversation_id: UUID, message_id: UUID) -> Row:
    return await fetch_one(db, _MESSAGES + " AND m.id = $2", conversation_id, message_id)


async def decisions(
    db: Queries, conversation_id: UUID, before: tuple[datetime, UUID], limit: int, *, for_staff: bool
) -> list[Row]:
    """Newest first. `for_staff` keeps those that left suggestions to choose from."""
    return await db.fetch(
        """SELECT s.*, to_jsonb(x) AS context FROM ai_suggestions s LEFT JOIN ai_contexts x ON x.id = s.context_id
           WHERE s.conversation_id = $1 AND (s.created_at, s.id) < ($2, $3)
             AND (NOT $5 OR NOT s.auto_sent AND s.suggestions <> '[]')
           ORDER BY s.created_at DESC, s.id DESC LIMIT $4""",
        *(conversation_id, *before, limit, for_staff),
    )


_OF_CUSTOMER = """
    FROM contacts k JOIN conversations c ON c.contact_id = k.id JOIN messages m ON m.conversation_id = c.id
    WHERE k.platform_id = $1 AND k.external_id = $2"""


async def place_of(db: Queries, platform_id: UUID, customer_id: str, message_id: UUID) -> tuple[datetime, int] | None:
    """Where a message stands among all of its customer's: its conversation's start, and its seq."""
    row = await db.fetchrow(
        f"SELECT c.created_at, m.seq {_OF_CUSTOMER} AND m.id = $3", platform_id, customer_id, message_id
    )
    return (row[0], row[1]) if row else None


async def of_customer(
    db: Queries, platform_id: UUID, customer_id: str, after: tuple[datetime, int] | None, limit: int
) -> list[Row]:
    """The messages after a place or, with none, the newest; oldest first."""
    select = f"""SELECT c.created_at AS started_at, m.seq, m.id, m.sender_type, m.content, m.status, m.external_id,
                        m.metadata, m.created_at, {_ATTACHMENTS} {_OF_CUSTOMER}"""
    if after is None:
        rows = await db.fetch(
            select + " ORDER BY c.created_at DESC, m.seq DESC LIMIT $3", platform_id, customer_id, limit
        )
        return rows[::-1]
    return await db.fetch(
        select
        + """ AND c.created_at >= $4 AND m.seq > CASE WHEN c.created_at = $4 THEN $5 ELSE 0 END
              ORDER BY c.created_at, m.seq LIMIT $3""",
        *(platform_id, customer_id, limit, *after),
    )
