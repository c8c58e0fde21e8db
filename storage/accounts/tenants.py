"""Shops."""

from typing import Any
from uuid import UUID

from storage.db.database import Queries, Row, fetch_one


async def add(db: Queries, name: str, email: str, settings: dict[str, Any]) -> UUID | None:
    """None if a shop already has this email."""
    tenant_id: UUID | None = await db.fetchval(
        "INSERT INTO tenants (name, email, settings) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING id",
        *(name, email, settings),
    )
    return tenant_id


async def get(db: Queries, tenant_id: UUID, *, lock: bool = False) -> Row:
    return await fetch_one(db, "SELECT * FROM tenants WHERE id = $1" + " FOR NO KEY UPDATE" * lock, tenant_id)


async def by_email(db: Queries, email: str) -> Row | None:
    return await db.fetchrow("SELECT * FROM tenants WHERE email = $1", email)


async def update(db: Queries, tenant_id: UUID, name: str, phone: str | None, settings: dict[str, Any]) -> None:
    # Assistants and platforms are cached with their shop's name and language.
    await db.execute(
        """WITH shop AS (UPDATE tenants SET name = $2, phone = $3, settings = $4, updated_at = now() WHERE id = $1),
                assistants AS (UPDATE ai_assistants SET updated_at = clock_timestamp() WHERE tenant_id = $1)
           UPDATE platforms SET version = version + 1 WHERE tenant_id = $1""",
        *(tenant_id, name, phone, settings),
    )


async def set_plan(db: Queries, tenant_id: UUID, plan: str) -> None:
    # Assistants are cached with whether their shop has a budget.
    await db.execute(
        """WITH shop AS (UPDATE tenants SET plan = $2, updated_at = now() WHERE id = $1)
           UPDATE ai_assistants SET updated_at = clock_timestamp() WHERE tenant_id = $1""",
        *(tenant_id, plan),
    )


async def applied_values(db: Queries, tenant_id: UUID) -> dict[str, Any]:
    rows = await db.fetch("SELECT path, value -> 0 AS value FROM applied_values WHERE tenant_id = $1", tenant_id)
    return {row["path"]: row["value"] for row in rows}


async def remember_applied(db: Queries, tenant_id: UUID, values: dict[str, Any]) -> None:
    await db.executemany(
        "INSERT INTO applied_values VALUES ($1, $2, $3) ON CONFLICT (tenant_id, path) DO UPDATE SET value = $3",
        [(tenant_id, path, [value]) for path, value in values.items()],
    )
