"""Assistants and the industries that they start from."""

from typing import Any
from uuid import UUID

from config.errors import Forbidden
from storage.db.database import Queries, Row, fetch_one

_WITH_SHOP = """
    SELECT a.*, t.name AS shop_name, t.email AS shop_email,
           ARRAY(SELECT module_id FROM working_modules(a.id) ORDER BY 1) AS modules
    FROM ai_assistants a JOIN tenants t ON t.id = a.tenant_id"""


async def industries(db: Queries) -> list[Row]:
    return await db.fetch("SELECT * FROM industries WHERE is_active ORDER BY sort_order")


async def add(db: Queries, tenant_id: UUID, name: str, slug: str, industry: str, config: dict[str, Any]) -> UUID | None:
    """With the default modules. A shop's first is its default. None if the slug is taken."""
    assistant_id: UUID | None = await db.fetchval(
        """WITH added AS (
               INSERT INTO ai_assistants (tenant_id, name, slug, industry_id, config, is_default)
               SELECT $1, $2, $3, $4, $5, NOT EXISTS (SELECT FROM ai_assistants WHERE tenant_id = $1)
               WHERE has_room_for_assistant($1) ON CONFLICT DO NOTHING RETURNING id)
           INSERT INTO assistant_modules (assistant_id, module_id)
           SELECT added.id, m.id FROM added, modules m WHERE m.is_default RETURNING assistant_id""",
        *(tenant_id, name, slug, industry, config),
    )
    if assistant_id is None and not await db.fetchval("SELECT has_room_for_assistant($1)", tenant_id):
        raise Forbidden("The shop's plan allows no more assistants; ask the operator.", code="plan_limit")
    return assistant_id


async def get(db: Queries, assistant_id: UUID, *, lock: bool = False) -> Row:
    return await fetch_one(db, _WITH_SHOP + " WHERE a.id = $1" + " FOR NO KEY UPDATE OF a" * lock, assistant_id)


async def of_tenant(db: Queries, tenant_id: UUID) -> list[Row]:
    return await db.fetch(_WITH_SHOP + " WHERE a.tenant_id = $1 ORDER BY a.created_at", tenant_id)


async def named(db: Queries, name: str) -> list[Row]:
    """By id, slug, name, `shop email/slug`, or a shop's name or email for its default assistant."""
    return await db.fetch(
        _WITH_SHOP
        + """ WHERE lower($1) IN (a.id::text, a.slug, lower(a.name), t.email || '/' || a.slug)
                 OR a.is_default AND lower($1) IN (t.email, lower(t.name)) ORDER BY a.created_at LIMIT 10""",
        name,
    )


async def update(db: Queries, assistant_id: UUID, name: str, description: str | None, config: dict[str, Any]) -> None:
    await db.execute(
        """UPDATE ai_assistants SET name = $2, description = $3, config = $4, updated_at = clock_timestamp()
           WHERE id = $1""",
        *(assistant_id, name, description, config),
    )


async def everyone(db: Queries) -> list[Row]:
    return await db.fetch(_WITH_SHOP + " ORDER BY t.email, a.created_at")
