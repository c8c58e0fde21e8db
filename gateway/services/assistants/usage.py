"""Counts what each shop spends on models, against its monthly budget."""

import asyncio
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID

from brain.llm.usage import Usage
from config.selling import budget_of
from config.settings import Settings
from config.shop import Budget, ShopSettings
from gateway.infra.caches import VersionedCache
from gateway.infra.metrics import PrometheusMetrics
from storage.assistants import usage
from storage.db.batching import Batcher
from storage.db.database import Database
from storage.inbox import alerts

WARN_AT = 0.8
FLUSH_SECONDS = 1


@dataclass(frozen=True, slots=True)
class MonthTotals:
    tokens: int
    dollars: float
    budgets: tuple[Budget, ...]  # the plan's and the shop's own; the tighter one counts

    @property
    def is_limited(self) -> bool:
        return any(budget != Budget() for budget in self.budgets)

    def share_used(self, more_tokens: int = 0, more_dollars: float = 0) -> float:
        return max(budget.share_used(self.tokens + more_tokens, self.dollars + more_dollars) for budget in self.budgets)


class UsageTracker:
    """Counts are written once a second, not with each turn, where all of a shop's turns would queue on one row."""

    def __init__(self, db: Database, settings: Settings, metrics: PrometheusMetrics | None = None) -> None:
        self._metrics = metrics
        self._db, self._plans = db, settings.plans
        self._unwritten: dict[UUID, dict[str, tuple[int, int, int, float]]] = {}
        self._months = VersionedCache(self.month)
        self._reads = Batcher(self._read)
        self._flushes, self._flushing = 0, asyncio.Lock()

    def count(self, tenant_id: UUID, calls: Iterable[Usage]) -> None:
        for call in calls:
            self._add(tenant_id, call.model, 1, call.input_tokens, call.output_tokens, call.cost)
            if self._metrics:
                self._metrics.tokens.labels("input").inc(max(0, call.input_tokens))
                self._metrics.tokens.labels("output").inc(max(0, call.output_tokens))

    async def is_spent(self, tenant_id: UUID) -> bool:
        month = await self._months.get(tenant_id, (self._flushes, int(time.monotonic())))
        unwritten = self._unwritten.get(tenant_id, {}).values()
        return month.share_used(sum(used[1] + used[2] for used in unwritten), sum(used[3] for used in unwritten)) >= 1

    async def month(self, tenant_id: UUID) -> MonthTotals:
        return await self._reads.add(tenant_id)

    async def flush(self) -> None:
        async with self._flushing:
            if not (totals := {tenant: dict(models) for tenant, models in self._unwritten.items()}):
                return
            rows = [(tenant, model, *used) for tenant in totals for model, used in totals[tenant].items()]
            await usage.add(self._db, rows)
            # Only now, so that an outage loses no count.
            for tenant, model, calls, tokens_in, tokens_out, cost in rows:
                self._add(tenant, model, -calls, -tokens_in, -tokens_out, -cost)
            self._flushes += 1
        for tenant_id, month in zip(totals, await self._read(list(totals)), strict=True):
            if (share := month.share_used()) >= WARN_AT:
                level = "spent" if share >= 1 else "low"
                await alerts.add(self._db, tenant_id, "budget", level, f"budget {level} {datetime.now(UTC):%Y-%m}")

    def _add(self, tenant_id: UUID, model: str, calls: int, tokens_in: int, tokens_out: int, cost: float) -> None:
        models = self._unwritten.setdefault(tenant_id, {})
        before = models.pop(model, (0, 0, 0, 0))
        if before[0] + calls:
            models[model] = (before[0] + calls, before[1] + tokens_in, before[2] + tokens_out, before[3] + cost)
        elif not models:
            del self._unwritten[tenant_id]

    async def _read(self, tenant_ids: list[UUID]) -> list[MonthTotals]:
        found = {}
        for row in await usage.months(self._db, tenant_ids):
            budgets = (budget_of(self._plans, row["plan"]), ShopSettings(**row["settings"]).monthly_budget)
            found[row["id"]] = MonthTotals(row["tokens"], row["dollars"], budgets)
        return [found.get(tenant_id, MonthTotals(0, 0, (Budget(),))) for tenant_id in tenant_ids]
