"""Switching an assistant's modules on and off, and setting how it sells."""

from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from pydantic import BaseModel, Field

from config.errors import Conflict, Forbidden, NotFound, Refusal
from config.selling import Selling
from config.validation import merged
from storage.assistants import modules
from storage.db.database import Database, Queries, Row, transaction


class Module(BaseModel):
    id: str
    name: str
    description: str
    dependencies: list[str]
    available: bool = Field(description="False: not available yet.")


class AssistantModule(Module):
    in_plan: bool
    active: bool = Field(description="Switched on, not expired, in the plan, and with all that it depends on.")
    expires_at: datetime | None


async def catalogue(db: Queries) -> list[Module]:
    return [Module(**row, available=row["status"] == "active") for row in await modules.catalogue(db)]


async def of_assistant(db: Queries, assistant_id: UUID) -> list[AssistantModule]:
    return [AssistantModule(**row) for row in (await modules.of_assistant(db, assistant_id)).values()]


async def activate(db: Database, assistant_id: UUID, module: str, expires_at: datetime | None = None) -> None:
    if expires_at and expires_at <= datetime.now(UTC):
        raise Refusal("expires_at: give a time in the future.")
    async with transaction(db) as connection:
        await modules.touch(connection, assistant_id)
        every = await modules.of_assistant(connection, assistant_id)
        row = _named(every, module)
        if not row["available"]:
            raise Conflict(f"The module '{module}' is not available yet.", code="module_unavailable")
        if not row["in_plan"]:
            raise Forbidden(f"The shop's plan does not include the module '{module}'.", code="plan_limit")
        if lacking := [needed for needed in row["dependencies"] if not every[needed]["active"]]:
            raise Conflict(f"Activate '{lacking[0]}' first: '{module}' depends on it.", code="module_dependency")
        await modules.activate(connection, assistant_id, module, expires_at)


async def deactivate(db: Database, assistant_id: UUID, module: str) -> None:
    """Its settings and its orders stay."""
    async with transaction(db) as connection:
        await modules.touch(connection, assistant_id)
        every = await modules.of_assistant(connection, assistant_id)
        _named(every, module)
        if needing := [row["id"] for row in every.values() if row["active"] and module in row["dependencies"]]:
            raise Conflict(f"Deactivate '{needing[0]}' first: it depends on '{module}'.", code="module_dependency")
        await modules.deactivate(connection, assistant_id, module)


def _named(every: dict[str, Row], module: str) -> Row:
    if module not in every:
        raise NotFound(f"There is no such module; there are {', '.join(every)}.")
    return every[module]


async def selling(db: Queries, assistant_id: UUID) -> Selling:
    return Selling(**(await modules.of_assistant(db, assistant_id))["sale"]["config"])


async def change_selling(db: Database, assistant_id: UUID, changes: dict[str, Any]) -> Selling:
    """Merged key by key; null puts a key back to its default."""
    async with transaction(db) as connection:
        await modules.touch(connection, assistant_id)
        config = merged(Selling, (await selling(connection, assistant_id)).model_dump(), changes, "")
        await modules.configure(connection, assistant_id, "sale", config)
    return Selling(**config)
