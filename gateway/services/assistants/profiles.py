"""Assistants as the brain wants them, cached until they change."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from uuid import UUID

from brain.learning.playbook import Playbook
from brain.orders.sale import Sale
from brain.types import AssistantProfile, Lookup
from config.assistant import AssistantConfig
from config.errors import Forbidden
from gateway.infra.caches import VersionedCache
from gateway.services.assistants.usage import UsageTracker
from gateway.services.module_hooks import ModuleHooks
from storage.assistants import assistants, modules
from storage.db.database import Database


@dataclass(frozen=True, slots=True)
class _ModuleState:
    until: dict[str, datetime | None]  # of each module that is active
    sale: Sale | None

    def is_active(self, module: str, now: datetime) -> bool:
        return module in self.until and ((until := self.until[module]) is None or now < until)


class AssistantProfiles:
    def __init__(self, db: Database, usage_tracker: UsageTracker, hooks: Sequence[ModuleHooks]) -> None:
        self._db, self._usage_tracker = db, usage_tracker
        self._lookups = [(module.id, lookup) for module in hooks for lookup in module.lookups]
        self.ordering = next((module.ordering for module in hooks if module.ordering), None)
        self._cache = VersionedCache(self._load)
        self._modules = VersionedCache(self._load_modules)

    async def get(
        self, assistant_id: UUID, updated_at: datetime, knowledge_version: int, sales_version: int
    ) -> AssistantProfile:
        """From the cache, unless its row has changed. An order reloads its modules alone."""
        now = datetime.now(UTC)
        state = await self._modules.get(assistant_id, (updated_at, knowledge_version, sales_version))
        tenant_id, shop_name, config, playbook, has_budget = await self._cache.get(assistant_id, updated_at)
        return AssistantProfile(
            assistant_id,
            tenant_id,
            shop_name,
            config,
            knowledge_version,
            budget_spent=has_budget and await self._usage_tracker.is_spent(tenant_id),
            playbook=playbook,
            sale=state.sale,
            may_chat=state.is_active("chat", now),
            lookups=[
                Lookup(lookup.intents, partial(lookup.find, self._db, assistant_id), lookup.pattern)
                for module, lookup in self._lookups
                if state.is_active(module, now)
            ],
        )

    async def current(self, assistant_id: UUID) -> AssistantProfile:
        row = await assistants.get(self._db, assistant_id)
        return await self.get(assistant_id, row["updated_at"], row["knowledge_version"], row["sales_version"])

    async def for_chat(self, assistant_id: UUID) -> AssistantProfile:
        """As `current`, but refuses an assistant that may not answer."""
        if not (assistant := await self.current(assistant_id)).may_chat:
            raise Forbidden("This assistant does not have the module 'chat'; activate it first.", code="chat_inactive")
        return assistant

    async def _load(self, assistant_id: UUID) -> tuple[UUID, str, AssistantConfig, Playbook, bool]:
        row = await assistants.get(self._db, assistant_id)
        config = AssistantConfig.model_validate(row["config"])
        playbook = await Playbook.load(self._db, assistant_id, config)
        month = await self._usage_tracker.month(row["tenant_id"])
        return row["tenant_id"], row["shop_name"], config, playbook, month.is_limited

    async def _load_modules(self, assistant_id: UUID) -> _ModuleState:
        sale = await self.ordering.load(self._db, assistant_id) if self.ordering else None
        return _ModuleState(await modules.active(self._db, assistant_id), sale)
