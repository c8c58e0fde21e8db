"""The transaction in which an assistant's knowledge changes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from uuid import UUID
from weakref import WeakValueDictionary

from storage.db.database import Connection, Database, Queries, transaction

_turns: WeakValueDictionary[UUID, asyncio.Lock] = WeakValueDictionary()


@asynccontextmanager
async def changing(db: Database, assistant_id: UUID) -> AsyncIterator[Connection]:
    """One at a time for each assistant. Those of one process queue here, without using up its connections."""
    async with _turns.setdefault(assistant_id, asyncio.Lock()), transaction(db) as connection:
        await connection.execute(
            "SELECT pg_advisory_xact_lock(hashtextextended('knowledge' || $1::uuid, 0))", assistant_id
        )
        yield connection


async def expect_many_rows(connection: Connection) -> None:
    """Foreign keys are checked row by row, with plans that may date from when the tables were tiny."""
    await connection.execute("SET LOCAL enable_seqscan = off; DISCARD PLANS")


async def announce(connection: Connection, assistant_id: UUID) -> None:
    """Make every process renew its cached index. It locks the assistant's row, so it comes last."""
    await connection.execute(
        """
        WITH totals AS (
            UPDATE knowledge_bases base SET (document_count, chunk_count, total_tokens) = (
                SELECT count(*), coalesce(sum(chunk_count), 0), coalesce(sum(token_count), 0)
                FROM documents WHERE knowledge_base_id = base.id AND version > 0)
            WHERE assistant_id = $1)
        UPDATE ai_assistants SET knowledge_version = knowledge_version + 1 WHERE id = $1
        """,
        assistant_id,
    )


async def current_version(db: Queries, assistant_id: UUID) -> int:
    return await db.fetchval("SELECT knowledge_version FROM ai_assistants WHERE id = $1", assistant_id) or 0
