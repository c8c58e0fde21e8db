"""An assistant's named collections of documents."""

from typing import Any
from uuid import UUID

from asyncpg import UniqueViolationError

from config.errors import Conflict, NotFound
from storage.catalogue import products
from storage.db.database import Connection, Database, Queries, Row
from storage.knowledge import documents
from storage.knowledge.changes import announce, changing

DEFAULT_NAME = "General"
USUAL_SETTINGS = {"chunk_size": 500, "chunk_overlap": 50}
_NAME_TAKEN = "The assistant already has a knowledge base of that name."


async def get(db: Queries, tenant_id: UUID, base_id: UUID) -> Row:
    base = await db.fetchrow("SELECT * FROM knowledge_bases WHERE tenant_id = $1 AND id = $2", tenant_id, base_id)
    if base is None:
        raise NotFound("There is no such knowledge base.")
    return base


async def of_assistant(db: Queries, assistant_id: UUID) -> list[Row]:
    return await db.fetch("SELECT * FROM knowledge_bases WHERE assistant_id = $1 ORDER BY created_at, id", assistant_id)


async def named(connection: Connection, tenant_id: UUID, assistant_id: UUID, name: str | None) -> Row:
    """Made if there is none of that name."""
    base = await connection.fetchrow(
        """
        INSERT INTO knowledge_bases (tenant_id, assistant_id, name, settings)
        SELECT tenant_id, id, $3, $4 FROM ai_assistants WHERE tenant_id = $1 AND id = $2
        ON CONFLICT (assistant_id, name) DO UPDATE SET updated_at = now()
        RETURNING *
        """,
        *(tenant_id, assistant_id, name or DEFAULT_NAME, USUAL_SETTINGS),
    )
    if base is None:
        raise NotFound("There is no such assistant.")
    return base


async def create(db: Database, tenant_id: UUID, assistant_id: UUID, fields: dict[str, Any]) -> Row:
    async with changing(db, assistant_id) as connection:
        taken = "SELECT true FROM knowledge_bases WHERE assistant_id = $1 AND name = $2"
        if await connection.fetchval(taken, assistant_id, fields["name"]):
            raise Conflict(_NAME_TAKEN)
        base = await named(connection, tenant_id, assistant_id, fields["name"])
        return await _set(connection, base, fields)


async def update(db: Database, base: Row, fields: dict[str, Any]) -> Row:
    async with changing(db, base["assistant_id"]) as connection:
        changed = await _set(connection, base, fields)
        if "status" in fields:
            await products.settle(connection, base["assistant_id"])
            await announce(connection, base["assistant_id"])
        return changed


async def _set(connection: Connection, base: Row, fields: dict[str, Any]) -> Row:
    try:
        await connection.execute(
            """
            UPDATE knowledge_bases base SET updated_at = now(), (name, description, type, settings, status) = (
                SELECT name, description, type, settings, status FROM jsonb_populate_record(base, $2))
            WHERE id = $1
            """,
            base["id"],
            fields,
        )
    except UniqueViolationError:
        raise Conflict(_NAME_TAKEN) from None
    return await get(connection, base["tenant_id"], base["id"])


async def delete(db: Database, base: Row) -> list[str]:
    """Returns the stored files that nothing needs any more."""
    async with changing(db, base["assistant_id"]) as connection:
        files = await documents.delete_from(connection, base["id"], None)
        await connection.execute("DELETE FROM knowledge_bases WHERE id = $1", base["id"])
        await announce(connection, base["assistant_id"])
    return files
