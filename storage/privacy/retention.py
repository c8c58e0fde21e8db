"""Deleting what is older than a shop chose to keep."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from storage.accounts.ownership import ShopTable
from storage.db import schema
from storage.db.database import Database, Queries, transaction
from storage.pipeline.summaries import SPAN
from storage.privacy import erasure

# Each is given conversations, and the time before which nothing stays.
_AGED = (
    # A summary is due only for a span that still has messages.
    f"""UPDATE conversations c SET summarised_seq = greatest(summarised_seq, (
            SELECT max(seq) / {SPAN} * {SPAN} FROM messages WHERE conversation_id = c.id AND created_at < $2)),
            last_message_preview = CASE WHEN last_message_at >= $2 THEN last_message_preview END
        WHERE id = ANY ($1)""",
    "DELETE FROM outbox WHERE conversation_id = ANY ($1) AND message_time < $2",
    "DELETE FROM messages WHERE conversation_id = ANY ($1) AND created_at < $2",
    "DELETE FROM ai_suggestions WHERE conversation_id = ANY ($1) AND trigger_message_time < $2",
    "DELETE FROM ai_contexts WHERE conversation_id = ANY ($1) AND created_at < $2",
    "DELETE FROM sentiment_scores WHERE conversation_id = ANY ($1) AND coalesce(entity_time, created_at) < $2",
    "DELETE FROM conversation_summaries WHERE conversation_id = ANY ($1) AND message_start_time < $2",
    "DELETE FROM conversation_notes WHERE conversation_id = ANY ($1) AND created_at < $2",
    "DELETE FROM alerts WHERE conversation_id = ANY ($1) AND created_at < $2",
    """DELETE FROM webhook_deliveries
       WHERE contact_id IN (SELECT contact_id FROM conversations WHERE id = ANY ($1)) AND created_at < $2""",
)


async def shops_with_a_limit(db: Queries) -> list[UUID]:
    rows = await db.fetch("SELECT id FROM tenants WHERE settings ->> 'retention_days' IS NOT NULL")
    return [row["id"] for row in rows]


async def cutoff(db: Queries, tenant_id: UUID) -> datetime | None:
    before: datetime | None = await db.fetchval(
        "SELECT now() - (settings ->> 'retention_days')::integer * interval '1 day' FROM tenants WHERE id = $1",
        tenant_id,
    )
    return before


async def silent_contacts(db: Queries, tenant_id: UUID, before: datetime) -> list[UUID]:
    """Those with whom nothing has passed since. Staff's linked chats stay."""
    rows = await db.fetch(
        """SELECT id FROM contacts k WHERE tenant_id = $1 AND user_id IS NULL AND last_contact < $2
           AND NOT EXISTS (SELECT FROM conversations WHERE contact_id = k.id AND last_message_at >= $2)""",
        *(tenant_id, before),
    )
    return [row["id"] for row in rows]


async def trim_conversations(db: Database, tenant_id: UUID, before: datetime) -> None:
    """One that is owed an answer waits for the next run."""
    aged: list[UUID] = await db.fetchval(
        """SELECT ARRAY(SELECT id FROM conversations c
           WHERE assistant_id IN (SELECT id FROM ai_assistants WHERE tenant_id = $1) AND created_at < $2
             AND (EXISTS (SELECT FROM messages WHERE conversation_id = c.id AND created_at < $2)
                  OR EXISTS (SELECT FROM ai_contexts WHERE conversation_id = c.id AND created_at < $2)
                  OR EXISTS (SELECT FROM conversation_notes WHERE conversation_id = c.id AND created_at < $2)))""",
        *(tenant_id, before),
    )
    for conversation_id in aged:
        async with transaction(db) as connection:
            if await connection.fetchval(
                """SELECT NOT EXISTS (SELECT FROM turns WHERE conversation_id = $1)
                   FROM conversations WHERE id = $1 FOR NO KEY UPDATE""",
                conversation_id,
            ):
                await erasure.drop_files(connection, [conversation_id], before)
                await erasure.drop_gaps(connection, [conversation_id], before)
                for statement in _AGED:
                    await connection.execute(statement, [conversation_id], before)


async def trim_tables(db: Database, tenant_id: UUID, before: datetime, tables: Sequence[ShopTable]) -> None:
    if ageing := [table for table in tables if table.age_column]:
        described = await schema.tables(db)
        for table in ageing:
            rows = f"{described[table.name].shop_rows} AND {table.age_column} < $2"
            await db.execute(f"DELETE FROM {table.name} WHERE {rows}", tenant_id, before)
