"""Past chats. They are closed conversations on a platform that was never connected, so nothing can be sent in them."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

import asyncpg

from config.errors import Unavailable
from storage.analytics.marks import IMPORTED
from storage.db.database import FRESH_PLANS, Database, Queries, transaction

Message = tuple[UUID, UUID, int, bool, str, datetime | None]  # id, chat, place, whether by the shop, text, time
_MESSAGES_AT_ONCE = 5000


@dataclass(slots=True)
class Batch:
    """Whole chats. Ids follow from the content, which is what makes an import repeatable."""

    chats: list[tuple[UUID, str, str]] = field(default_factory=list)  # id, key, the customer's name
    messages: list[Message] = field(default_factory=list)

    def messages_besides(self, ids: list[UUID]) -> list[Message]:
        known = {each.int for each in ids}
        return [message for message in self.messages if message[0].int not in known]

    @property
    def is_full(self) -> bool:
        return len(self.messages) >= _MESSAGES_AT_ONCE


async def platform(db: Queries, assistant_id: UUID, source: str) -> UUID:
    platform_id: UUID = await db.fetchval(
        """INSERT INTO platforms (tenant_id, assistant_id, type, name, external_id, status)
           SELECT tenant_id, id, $2, initcap($3) || ' (import)', id || ':' || $3, 'disconnected'
           FROM ai_assistants WHERE id = $1
           ON CONFLICT (tenant_id, type, external_id) DO UPDATE SET updated_at = now() RETURNING id""",
        *(assistant_id, IMPORTED, source),
    )
    return platform_id


async def make_months(db: Queries, moments: Iterable[datetime]) -> None:
    """One at a time, since each holds up the messages table for an instant."""
    try:
        for moment in moments:
            await db.execute("SELECT make_message_partitions($1, $1)", moment)
    except asyncpg.LockNotAvailableError:
        raise Unavailable("The database is busy, perhaps with a backup. Import the file again later.") from None


async def add(db: Database, platform_id: UUID, batch: Batch) -> int:
    """Gives the number of messages that were new."""
    chat_ids = [chat[0] for chat in batch.chats]
    async with transaction(db) as connection:
        await connection.execute(FRESH_PLANS)
        await connection.execute("SELECT FROM platforms WHERE id = $1 FOR NO KEY UPDATE", platform_id)
        await connection.execute(_CHATS, platform_id, *zip(*batch.chats, strict=True))
        known = await connection.fetchval(
            "SELECT ARRAY(SELECT id FROM messages WHERE conversation_id = ANY ($1))", chat_ids
        )
        new = await asyncio.to_thread(batch.messages_besides, known)
        for start in range(0, len(new), _MESSAGES_AT_ONCE):
            await connection.execute(_MESSAGES, *zip(*new[start : start + _MESSAGES_AT_ONCE], strict=True))
        if new:
            await connection.execute(_IN_ORDER, chat_ids)
    return len(new)


_CHATS = """
    WITH given AS (
        SELECT g.*, p.tenant_id, p.assistant_id
        FROM platforms p, unnest($2::uuid[], $3::text[], $4::text[]) g (id, key, name)
        WHERE p.id = $1
    ), people AS (
        INSERT INTO contacts (id, tenant_id, platform_id, external_id, name)
        SELECT id, tenant_id, $1, key, nullif(name, '') FROM given ON CONFLICT DO NOTHING)
    INSERT INTO conversations (id, tenant_id, assistant_id, platform_id, contact_id, status, closed_at)
    SELECT id, tenant_id, assistant_id, $1, id, 'closed', now() FROM given ON CONFLICT DO NOTHING"""

_MESSAGES = """
    WITH stored AS (
        INSERT INTO messages (id, tenant_id, assistant_id, conversation_id, platform_id, seq, direction, content_type,
                              content, sender_type, sender_id, status, handled_by, platform_time, created_at)
        SELECT g.id, c.tenant_id, c.assistant_id, c.id, c.platform_id, c.message_count + g.place,
               CASE WHEN by_shop THEN 'outbound' ELSE 'inbound' END::direction, 'text', g.content,
               CASE WHEN by_shop THEN 'agent' ELSE 'contact' END::sender_type,
               CASE WHEN NOT by_shop THEN c.contact_id END,
               CASE WHEN by_shop THEN 'sent' ELSE 'received' END::message_status, CASE WHEN by_shop THEN 'human' END,
               g.at, coalesce(g.at, now())
        FROM unnest($1::uuid[], $2::uuid[], $3::integer[], $4::boolean[], $5::text[], $6::timestamptz[])
             g (id, chat, place, by_shop, content, at)
        JOIN conversations c ON c.id = g.chat
        RETURNING id, created_at, assistant_id, conversation_id, sender_type
    )
    INSERT INTO gap_questions (message_id, message_time, assistant_id, conversation_id)
    SELECT id, created_at, assistant_id, conversation_id FROM stored WHERE sender_type = 'contact'"""

# A later export may reach further back than an earlier one.
_IN_ORDER = """
    WITH placed AS (
        SELECT id, created_at, conversation_id, seq, sender_type, left(content, 160) AS preview,
               row_number() OVER (PARTITION BY conversation_id ORDER BY created_at, seq) AS place
        FROM messages WHERE conversation_id = ANY ($1)
    ), moved AS (
        UPDATE messages m SET seq = p.place FROM placed p
        WHERE p.seq <> p.place AND m.conversation_id = ANY ($1) AND m.id = p.id AND m.created_at = p.created_at
    ), spans AS (
        SELECT conversation_id, count(*) AS size, count(*) FILTER (WHERE sender_type = 'contact') AS received,
               min(created_at) AS first, max(created_at) AS last, (array_agg(preview ORDER BY place DESC))[1] AS preview
        FROM placed GROUP BY conversation_id
    ), people AS (
        UPDATE contacts SET message_count = received, first_contact = first, last_contact = last
        FROM spans WHERE id = conversation_id)
    UPDATE conversations SET message_count = size, answered_seq = size, created_at = first, last_message_at = last,
                             last_message_preview = preview
    FROM spans WHERE id = conversation_id"""
