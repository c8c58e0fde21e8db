"""Switching an assistant's modules on and off."""

from collections.abc import Iterable
from datetime import UTC, datetime
from uuid import UUID

from pydantic import BaseModel, Field

from config.errors import Conflict, Forbidden, NotFound, Refusal
from gateway.services.access import requires
from gateway.services.module_hooks import ModuleHooks
from storage.accounts.users import User
from storage.assistants import modules
from storage.db.database import Database, Queries, Row, transaction


class ModuleListing(BaseModel):
    id: str
    name: str
    description: str
    dependencies: list[str]
    available: bool = Field(description="False: not available yet.")


class AssistantModule(ModuleListing):
    in_plan: bool
    active: bool = Field(description="Switched on, not expired, in the plan, and with all that it depends on.")
    expires_at: datetime | None


async def list_in_catalogue(db: Queries, installed: Iterable[ModuleHooks]) -> None:
    """Makes the modules that this code has available to switch on."""
    for one in installed:
        await modules.define(db, one.id, one.name, one.description, list(one.dependencies), one.is_default)


@requires()
async def catalogue(db: Queries, user: User) -> list[ModuleListing]:
    return [ModuleListing(**row, available=row["status"] == "active") for row in await modules.catalogue(db)]


@requires()
async def of_assistant(db: Queries, user: User, assistant_id: UUID) -> list[AssistantModule]:
    return [AssistantModule(**row) for row in (await modules.of_assistant(db, assistant_id)).values()]


@requires()
async def get(db: Queries, user: User, assistant_id: UUID, module: str) -> AssistantModule:
    return AssistantModule(**_named(await modules.of_assistant(db, assistant_id), module))


@requires("settings")
async def activate(
    db: Database, user: User, assistant_id: UUID, module: str, expires_at: datetime | None = None
) -> AssistantModule:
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
        return await get(connection, user, assistant_id, module)


@requires("settings")
async def deactivate(db: Database, user: User, assistant_id: UUID, module: str) -> None:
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
