"""Storing what arrives. The rows' fields are those of routines/intake.sql and routines/updates.sql."""

from typing import Any
from uuid import UUID

from storage.db.database import Queries

Json = dict[str, Any]


async def store_messages(db: Queries, messages: list[Json]) -> set[UUID]:
    """Gives those of their platforms that are connected. Nothing is stored for the others."""
    platform_ids = list({row["platform_id"] for row in messages})
    return set(await db.fetchval("SELECT store_messages($1, $2)", platform_ids, messages))


async def store_updates(db: Queries, updates: list[Json]) -> None:
    await db.execute("SELECT store_updates($1)", updates)


async def is_new(db: Queries, platform_id: UUID, key: str) -> bool:
    """Dedupe for an event that leaves no row of its own."""
    query = "INSERT INTO event_keys (platform_id, key) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING true"
    return bool(await db.fetchval(query, platform_id, key))


async def retry_updates(db: Queries) -> None:
    await db.execute("SELECT retry_updates()")


async def match_echoes(db: Queries, platform_id: UUID, echoes: list[Json]) -> list[UUID | None]:
    matches: list[UUID | None] = await db.fetchval("SELECT match_echoes($1, $2)", platform_id, echoes)
    return matches
