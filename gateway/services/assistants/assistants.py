"""Making and changing assistants."""

import re
from typing import Any
from uuid import UUID

from pydantic import BaseModel, Field

from config.assistant import AssistantConfig, Strict
from config.errors import Conflict, NotFound, Refusal
from config.folding import fold
from config.validation import Name, merged
from gateway.services.access import requires, shell_user
from storage.accounts.users import User
from storage.assistants import assistants
from storage.db.database import Database, Queries, transaction


class Assistant(BaseModel):
    id: UUID
    tenant_id: UUID
    name: str
    slug: str
    description: str | None
    industry_id: str
    is_default: bool
    modules: list[str]
    total_conversations: int = Field(description="With the next, counted hourly.")
    total_messages: int
    config: AssistantConfig


class Industry(BaseModel):
    id: str
    name: str
    description: str
    icon: str


class NewAssistant(Strict):
    name: Name
    slug: str | None = Field(None, pattern=r"^[a-z0-9][a-z0-9-]{0,99}$", description="Names it on the command line.")
    industry: str = "general"
    config: dict[str, Any] = {}


class AssistantChanges(Strict):
    name: Name | None = None
    description: str | None = Field(None, max_length=2000)
    config: dict[str, Any] = Field({}, description="Merged key by key; null puts a key back to its default.")


def slug_of(name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", fold(name)))[:100] or "assistant"


async def add(db: Queries, tenant_id: UUID, new: NewAssistant) -> UUID:
    known = {row["id"]: row for row in await assistants.industries(db)}
    if new.industry not in known:
        raise Refusal(f"industry: choose one of {', '.join(known)}.")
    config = merged(AssistantConfig, known[new.industry]["default_config"], new.config, "config.")
    slug = new.slug or slug_of(new.name)
    if assistant_id := await assistants.add(db, tenant_id, new.name, slug, new.industry, config):
        return assistant_id
    raise Conflict(f"This shop already has an assistant with the slug '{slug}'.")


async def industries(db: Queries) -> list[Industry]:
    return [Industry(**row) for row in await assistants.industries(db)]


@requires()
async def listed(db: Queries, user: User) -> list[Assistant]:
    return [Assistant(**row) for row in await assistants.of_tenant(db, user.tenant_id)]


@requires()
async def get(db: Queries, user: User, assistant_id: UUID) -> Assistant:
    return Assistant(**await assistants.get(db, assistant_id))


@requires("settings")
async def create(db: Queries, user: User, new: NewAssistant) -> Assistant:
    return await get(db, user, await add(db, user.tenant_id, new))


@requires("settings")
async def update(db: Database, user: User, assistant_id: UUID, changes: AssistantChanges) -> Assistant:
    async with transaction(db) as connection:
        stored = await assistants.get(connection, assistant_id, lock=True)
        config = merged(AssistantConfig, stored["config"], changes.config, "config.")
        description = changes.description if "description" in changes.model_fields_set else stored["description"]
        await assistants.update(connection, assistant_id, changes.name or stored["name"], description, config)
        return await get(connection, user, assistant_id)


async def named(db: Queries, name: str) -> tuple[User, UUID]:
    """The command line's caller, and the one assistant that they mean by a name."""
    found = await assistants.named(db, name)
    if not found:
        raise NotFound(f"There is no assistant '{name}'; `scapbot assistants` lists them.")
    if len(found) > 1:
        choices = ", ".join(f"{row['shop_email']}/{row['slug']}" for row in found)
        raise Refusal(f"Several assistants are called '{name}'; name one of {choices}.")
    return shell_user(found[0]["tenant_id"]), found[0]["id"]
