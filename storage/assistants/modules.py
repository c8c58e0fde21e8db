"""The catalogue of modules, which of them an assistant has, and the plans that limit that."""

from datetime import datetime
from typing import Any
from uuid import UUID

from config.selling import Plan
from storage.db.database import Database, Queries, Row, transaction


async def catalogue(db: Queries) -> list[Row]:
    return await db.fetch("SELECT * FROM modules ORDER BY sort_order")


async def define(
    db: Queries, module: str, name: str, description: str, dependencies: list[str], is_default: bool
) -> None:
    await db.execute(
        """INSERT INTO modules AS m (id, name, description, dependencies, is_default, sort_order)
           SELECT $1, $2, $3, $4, $5, max(sort_order) + 1 FROM modules
           ON CONFLICT (id) DO UPDATE
           SET name = $2, description = $3, dependencies = $4, is_default = $5, status = 'active'
           WHERE (m.name, m.description, m.dependencies, m.is_default, m.status)
                 IS DISTINCT FROM ($2, $3, $4, $5, 'active')""",
        *(module, name, description, dependencies, is_default),
    )


async def of_assistant(db: Queries, assistant_id: UUID) -> dict[str, Row]:
    """Every module of the catalogue, with how it stands for this assistant."""
    rows = await db.fetch(
        """SELECT m.id, m.name, m.description, m.dependencies, m.status = 'active' AS available,
                  coalesce(m.id = ANY (p.modules), true) AS in_plan, w.module_id IS NOT NULL AS active, w.until,
                  am.activated_at, am.expires_at, coalesce(am.config, '{}') AS config,
                  t.settings ->> 'timezone' AS timezone
           FROM ai_assistants a JOIN tenants t ON t.id = a.tenant_id CROSS JOIN plan_of(t.id) p CROSS JOIN modules m
           LEFT JOIN assistant_modules am ON am.assistant_id = a.id AND am.module_id = m.id
           LEFT JOIN working_modules($1) w ON w.module_id = m.id
           WHERE a.id = $1 ORDER BY m.sort_order""",
        assistant_id,
    )
    return {row["id"]: row for row in rows}


async def active(db: Queries, assistant_id: UUID) -> dict[str, datetime | None]:
    """Those that work now, each with when it stops."""
    return {row[0]: row[1] for row in await db.fetch("SELECT * FROM working_modules($1)", assistant_id)}


async def touch(db: Queries, assistant_id: UUID) -> None:
    """Lock the assistant, and make every process load its modules and stock again. Its search index stays."""
    await db.execute("UPDATE ai_assistants SET sales_version = sales_version + 1 WHERE id = $1", assistant_id)


async def activate(db: Queries, assistant_id: UUID, module: str, expires_at: datetime | None) -> None:
    await db.execute(
        """INSERT INTO assistant_modules (assistant_id, module_id, expires_at) VALUES ($1, $2, $3)
           ON CONFLICT (assistant_id, module_id) DO UPDATE
           SET status = 'active', expires_at = $3, activated_at = now()""",
        *(assistant_id, module, expires_at),
    )


async def deactivate(db: Queries, assistant_id: UUID, module: str) -> None:
    await db.execute(
        "UPDATE assistant_modules SET status = 'inactive' WHERE assistant_id = $1 AND module_id = $2",
        *(assistant_id, module),
    )


async def configure(db: Queries, assistant_id: UUID, module: str, config: dict[str, Any]) -> None:
    await db.execute(
        """INSERT INTO assistant_modules (assistant_id, module_id, config, status) VALUES ($1, $2, $3, 'inactive')
           ON CONFLICT (assistant_id, module_id) DO UPDATE SET config = $3""",
        *(assistant_id, module, config),
    )


async def plan_of(db: Queries, tenant_id: UUID) -> Row:
    (row,) = await db.fetch("SELECT * FROM plan_of($1)", tenant_id)
    return row


async def define_plans(db: Database, plans: dict[str, Plan]) -> None:
    """Kept in the database, so that commands which run without the setting keep to the plans too."""
    wanted = {name: (name, plan.max_assistants, plan.modules) for name, plan in plans.items()}
    async with transaction(db) as connection:
        await connection.execute("LOCK plans IN EXCLUSIVE MODE")
        if wanted != {row["name"]: tuple(row) for row in await connection.fetch("SELECT * FROM plans")}:
            await connection.execute("DELETE FROM plans")
            await connection.executemany("INSERT INTO plans VALUES ($1, $2, $3)", list(wanted.values()))
            await connection.execute("UPDATE ai_assistants SET sales_version = sales_version + 1")
