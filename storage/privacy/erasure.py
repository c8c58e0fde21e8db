"""Erasing contacts and whole shops. Foreign keys take most rows along; what they cannot reach is dealt with here."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from storage.accounts.ownership import ShopTable
from storage.db import schema
from storage.db.database import Connection, Database, Queries, transaction
from storage.learning import patterns

CONTACTS_AT_ONCE = 20  # intake may be waiting for one of their locks
SHOP_JOB = "delete_shop"
NOBODY = "(erased)"  # the external id of the contact who takes over the orders of a platform's erased customers

# Each is given the contacts' conversations.
_TRACES = (
    # The platform may list our replies again, which would pass for staff's and bring the contact back.
    """INSERT INTO event_keys (platform_id, key)
       SELECT platform_id, md5('erased ' || external_id)::uuid FROM messages
       WHERE conversation_id = ANY ($1) AND direction = 'outbound' AND external_id IS NOT NULL
         AND created_at > now() - interval '30 days' ON CONFLICT DO NOTHING""",
    """DELETE FROM message_updates u USING conversations c JOIN contacts k ON k.id = c.contact_id
       WHERE c.id = ANY ($1) AND u.platform_id = c.platform_id AND (u.customer_id = k.external_id OR EXISTS (
           SELECT FROM messages WHERE conversation_id = c.id AND (id = u.message_id OR external_id = u.target)))""",
)


async def find(db: Queries, tenant_id: UUID, name: str) -> list[UUID]:
    """By a contact's id, its id on the platform, or its phone number or email as stored."""
    rows = await db.fetch(
        "SELECT id FROM contacts WHERE tenant_id = $1 AND $2 IN (id::text, external_id, phone, email)", tenant_id, name
    )
    return [row["id"] for row in rows]


async def request(db: Queries, platform_id: UUID, key: str, customer_id: str, metadata: dict[str, str]) -> None:
    """Queues the erasure that a customer asked their platform for. A repeat delivery does nothing."""
    await db.execute(
        """WITH new AS (INSERT INTO event_keys (platform_id, key) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING key)
           SELECT enqueue_job('erase_contact', tenant_id, jsonb_build_object('tenant_id', tenant_id, 'contact_id', id))
           FROM new, contacts WHERE platform_id = $1 AND (external_id = $3 OR $4::jsonb <> '{}' AND metadata @> $4)""",
        *(platform_id, key, customer_id, metadata),
    )


async def erase_contacts(
    db: Database,
    tenant_id: UUID,
    contact_ids: list[UUID],
    notice: str,
    tables: Sequence[ShopTable],
    *,
    silent_since: datetime | None = None,
) -> list[str]:
    """Gives the paths of their files, each of which a job will delete unless the caller is quicker.

    `notice` replaces the alerts about them in staff's own chats. `silent_since` spares one who has just written.
    """
    async with transaction(db) as connection:
        people = await connection.fetch(
            """SELECT id FROM contacts WHERE tenant_id = $1 AND id = ANY ($2) AND coalesce(last_contact < $3, true)
               AND external_id <> $4 ORDER BY platform_id, external_id FOR UPDATE""",
            *(tenant_id, contact_ids, silent_since, NOBODY),
        )
        ids = [person["id"] for person in people]
        conversations = await connection.fetchval(
            """SELECT ARRAY(SELECT id FROM conversations WHERE contact_id = ANY ($1)
                            ORDER BY contact_id, thread FOR UPDATE)""",
            ids,
        )
        await _drop_jobs(connection, tenant_id, ids, conversations)
        await _blank_mentions(connection, tenant_id, conversations, notice)
        await _forget_examples(connection, conversations)
        for table in tables:
            if table.anonymise:
                await table.anonymise(connection, ids)
            if table.contact_column:
                await connection.execute(f"DELETE FROM {table.name} WHERE {table.contact_column} = ANY ($1)", ids)
        await drop_gaps(connection, conversations)
        for statement in _TRACES:
            await connection.execute(statement, conversations)
        paths = await drop_files(connection, conversations)
        await connection.execute("DELETE FROM contacts WHERE id = ANY ($1)", ids)
    return paths


async def drop_files(connection: Connection, conversations: list[UUID], before: datetime | None = None) -> list[str]:
    """Those of the conversations' messages, or of the ones older than `before`."""
    rows = await connection.fetch(
        """WITH gone AS (
               DELETE FROM attachments a USING messages m
               WHERE m.conversation_id = ANY ($1) AND m.created_at < coalesce($2::timestamptz, 'infinity')
                 AND a.message_id = m.id RETURNING a.tenant_id, a.path)
           SELECT path, enqueue_job('delete_file', tenant_id, jsonb_build_object('path', path))
           FROM gone WHERE path IS NOT NULL""",
        *(conversations, before),
    )
    return [row["path"] for row in rows]


async def drop_gaps(connection: Connection, conversations: list[UUID], before: datetime | None = None) -> None:
    """A gap holds words of its first question. If that goes, the others' questions are grouped again."""
    await connection.execute(
        """WITH theirs AS (
               SELECT q.gap_id FROM messages m JOIN gap_questions q ON q.message_id = m.id
               WHERE m.conversation_id = ANY ($1) AND m.created_at < coalesce($2::timestamptz, 'infinity')
                 AND q.message_time = (SELECT min(message_time) FROM gap_questions WHERE gap_id = q.gap_id)),
           freed AS (UPDATE gap_questions SET gap_id = NULL WHERE gap_id IN (SELECT gap_id FROM theirs))
           DELETE FROM gaps WHERE id IN (SELECT gap_id FROM theirs)""",
        *(conversations, before),
    )


def _codes(conversations: list[UUID]) -> list[str]:
    """An alert names its conversation by the start of the id."""
    return [conversation.hex[:8] for conversation in conversations]


async def _drop_jobs(connection: Connection, tenant_id: UUID, contacts: list[UUID], conversations: list[UUID]) -> None:
    """Those that name them in any way."""
    await connection.execute(
        """DELETE FROM pgqueuer WHERE id IN (
               SELECT j.id FROM pgqueuer j, convert_from(payload, 'UTF8') arguments
               WHERE headers ->> 'tenant' = $1::uuid::text AND entrypoint NOT IN ('erase_contact', 'delete_file') AND (
                   EXISTS (SELECT FROM unnest($3::text[]) code WHERE strpos(arguments, code) > 0)
                   OR EXISTS (SELECT FROM contacts k WHERE k.id = ANY ($2) AND (
                       strpos(arguments, k.id::text) > 0 OR strpos(arguments, k.platform_id::text) > 0
                                                        AND strpos(arguments, to_json(k.external_id)::text) > 0))))""",
        *(tenant_id, contacts, _codes(conversations)),
    )


async def _blank_mentions(connection: Connection, tenant_id: UUID, conversations: list[UUID], notice: str) -> None:
    await connection.execute(
        """WITH found AS (
               SELECT id, created_at, conversation_id, left(content, 160) AS preview FROM messages
               WHERE conversation_id = ANY (ARRAY(
                         SELECT c.id FROM users u JOIN contacts k ON k.user_id = u.id
                         JOIN conversations c ON c.contact_id = k.id WHERE u.tenant_id = $1))
                 AND content LIKE ANY ($2)),
           blanked AS (UPDATE messages m SET content = $3, raw_payload = NULL, metadata = '{}'
                       FROM found f WHERE m.id = f.id AND m.created_at = f.created_at)
           UPDATE conversations c SET last_message_preview = $3
           FROM found f WHERE c.id = f.conversation_id AND c.last_message_preview = f.preview""",
        *(tenant_id, [f"%{code}%" for code in _codes(conversations)], notice),
    )


async def _forget_examples(connection: Connection, conversations: list[UUID]) -> None:
    """Learned examples do not say whose they were, so all go. The next learning run draws the others again."""
    for row in await connection.fetch(
        """SELECT DISTINCT s.assistant_id FROM ai_suggestions s JOIN ai_feedback f ON f.suggestion_id = s.id
           WHERE s.conversation_id = ANY ($1) AND NOT f.is_auto ORDER BY 1""",
        conversations,
    ):
        await patterns.take_turn(connection, row["assistant_id"])
        await connection.execute(
            """UPDATE ai_learning_patterns SET pattern_data = pattern_data - 'example_responses' - 'avoid_patterns'
               WHERE assistant_id = $1""",
            row["assistant_id"],
        )
        await patterns.announce(connection, row["assistant_id"])


async def delete_shop(db: Database, tenant_id: UUID, tables: Sequence[ShopTable]) -> None:
    """In many short transactions, so it may be cut short and run again. Its platforms must be disconnected."""
    while await db.fetchval(
        """WITH gone AS (DELETE FROM contacts WHERE id IN (SELECT id FROM contacts WHERE tenant_id = $1 LIMIT $2)
                         RETURNING id)
           SELECT count(*) FROM gone""",
        *(tenant_id, CONTACTS_AT_ONCE),
    ):
        pass
    declared = {table.name for table in tables}
    for table in (await schema.tables(db)).values():
        if table.name in declared or ("platform_id" in table.required and "tenant_id" not in table.columns):
            await db.execute(f"DELETE FROM {table.sql} WHERE {table.shop_rows}", tenant_id)
    await db.execute(
        """WITH jobs AS (DELETE FROM pgqueuer WHERE headers ->> 'tenant' = $1::uuid::text AND entrypoint <> $2),
                invited AS (DELETE FROM tokens WHERE data ->> 'tenant_id' = $1::uuid::text)
           DELETE FROM tenants WHERE id = $1""",
        *(tenant_id, SHOP_JOB),
    )
