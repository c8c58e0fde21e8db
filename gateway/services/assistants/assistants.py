"""Making and changing assistants, and handing them to the brain."""

import re
from datetime import UTC, datetime
from functools import partial
from typing import Any
from uuid import UUID

from pydantic import Field

from brain.learning.playbook import Playbook
from brain.types import AssistantProfile
from config.assistant import AiModeConfig, AssistantConfig, Strict
from config.errors import Conflict, NotFound, Refusal
from config.folding import fold
from config.validation import Name, merged
from gateway.infra.caches import VersionedCache
from gateway.modules.sale.rules import load_modules
from gateway.services.assistants.usage import UsageTracker
from storage.assistants import assistants
from storage.db.database import Database, Queries, Row, transaction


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


async def create(db: Queries, tenant_id: UUID, new: NewAssistant) -> UUID:
    industries = {row["id"]: row for row in await assistants.industries(db)}
    if new.industry not in industries:
        raise Refusal(f"industry: choose one of {', '.join(industries)}.")
    config = merged(AssistantConfig, industries[new.industry]["default_config"], new.config, "config.")
    slug = new.slug or slug_of(new.name)
    if assistant_id := await assistants.add(db, tenant_id, new.name, slug, new.industry, config):
        return assistant_id
    raise Conflict(f"This shop already has an assistant with the slug '{slug}'.")


async def update(db: Database, assistant_id: UUID, changes: AssistantChanges) -> Row:
    async with transaction(db) as connection:
        stored = await assistants.get(connection, assistant_id, lock=True)
        config = merged(AssistantConfig, stored["config"], changes.config, "config.")
        description = changes.description if "description" in changes.model_fields_set else stored["description"]
        await assistants.update(connection, assistant_id, changes.name or stored["name"], description, config)
        return await assistants.get(connection, assistant_id)


async def find(db: Queries, name: str) -> Row:
    """The one assistant that an operator means by a name on the command line."""
    found = await assistants.named(db, name)
    if not found:
        raise NotFound(f"There is no assistant '{name}'; `scapbot assistants` lists them.")
    if len(found) > 1:
        choices = ", ".join(f"{row['shop_email']}/{row['slug']}" for row in found)
        raise Refusal(f"Several assistants are called '{name}'; name one of {choices}.")
    return found[0]


def is_assistants_shift(config: AssistantConfig, ai_mode: AiModeConfig, now: datetime) -> bool:
    hours = config.working_hours
    return not (ai_mode.outside_working_hours_only and hours.enabled) or hours.next_opening(now) is not None


class Assistants:
    """Assistants as the brain wants them."""

    def __init__(self, db: Database, usage_tracker: UsageTracker) -> None:
        self._db, self._usage_tracker = db, usage_tracker
        self._cache = VersionedCache(self._load)
        self._modules = VersionedCache(partial(load_modules, db))

    async def get(self, assistant_id: UUID, updated_at: datetime, versions: Row) -> AssistantProfile:
        """From the cache, unless its row has changed. An order reloads its modules alone."""
        knowledge_version = versions["knowledge_version"]
        modules = await self._modules.get(assistant_id, (updated_at, knowledge_version, versions["sales_version"]))
        tenant_id, shop_name, config, playbook, has_budget = await self._cache.get(assistant_id, updated_at)
        is_spent, may_chat = (
            has_budget and await self._usage_tracker.is_spent(tenant_id),
            modules.may_chat(datetime.now(UTC)),
        )
        return AssistantProfile(
            assistant_id, tenant_id, shop_name, config, knowledge_version, is_spent, playbook, modules.sale, may_chat
        )

    async def current(self, assistant_id: UUID) -> AssistantProfile:
        row = await assistants.get(self._db, assistant_id)
        return await self.get(assistant_id, row["updated_at"], row)

    async def _load(self, assistant_id: UUID) -> tuple[UUID, str, AssistantConfig, Playbook, bool]:
        row = await assistants.get(self._db, assistant_id)
        config = AssistantConfig.model_validate(row["config"])
        playbook, month = (
            await Playbook.load(self._db, assistant_id, config),
            await self._usage_tracker.month(row["tenant_id"]),
        )
        return row["tenant_id"], row["shop_name"], config, playbook, month.is_limited
