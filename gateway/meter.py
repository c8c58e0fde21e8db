"""Counts what each shop spends on models, against its monthly budget."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID

from brain.reply.decision import Usage
from config.settings import Settings
from config.shop import Budget, ShopSettings
from gateway.caching import Stamped
from storage import alerts, tenants, usage
from storage.database import Database

WARN_AT = 0.8
FLUSH_SECONDS = 1


@dataclass(frozen=True, slots=True)
class Month:
    tokens: int
    dollars: float
    budgets: tuple[Budget, ...]  # the plan's and the shop's own; the tighter one counts

    def share_used(self, more_tokens: int = 0, more_dollars: float = 0) -> float:
        return max(budget.share_used(self.tokens + more_tokens, self.dollars + more_dollars) for budget in self.budgets)


class Meter:
    """Counts are written once a second, not with each turn, where all of a shop's turns would queue on one row."""

    def __init__(self, db: Database, settings: Settings) -> None:
        self._db, self._plans = db, settings.plan_budgets
        self._unwritten: dict[UUID, dict[str, tuple[int, int, int, float]]] = {}
        self._months = Stamped(self.month)
        self._flushes = 0

    def count(self, tenant_id: UUID, calls: Iterable[Usage]) -> None:
        for call in calls:
            models = self._unwritten.setdefault(tenant_id, {})
            count, tokens_in, tokens_out, cost = models.get(call.model, (0, 0, 0, 0))
            models[call.model] = (
                count + 1,
                tokens_in + call.input_tokens,
                tokens_out + call.output_tokens,
                cost + call.cost,
            )

    async def is_spent(self, tenant_id: UUID) -> bool:
        month = await self._months.get(tenant_id, (self._flushes, int(time.monotonic())))
        unwritten = self._unwritten.get(tenant_id, {}).values()
        return month.share_used(sum(used[1] + used[2] for used in unwritten), sum(used[3] for used in unwritten)) >= 1

    async def month(self, tenant_id: UUID) -> Month:
        tenant, models = await tenants.get(self._db, tenant_id), await usage.month_by_model(self._db, tenant_id)
        return Month(
            tokens=sum(row["input_tokens"] + row["output_tokens"] for row in models),
            dollars=sum(row["cost"] for row in models),
            budgets=(self._plans.get(tenant["plan"], Budget()), ShopSettings(**tenant["settings"]).monthly_budget),
        )

    async def flush(self) -> None:
        totals, self._unwritten = self._unwritten, {}
        if not totals:
            return
        await usage.add(self._db, [(tenant, name, *used) for tenant in totals for name, used in totals[tenant].items()])
        self._flushes += 1
        for tenant_id in totals:
            month = await self._months.get(tenant_id, (self._flushes, int(time.monotonic())))
            if (share := month.share_used()) >= WARN_AT:
                level = "spent" if share >= 1 else "low"
                await alerts.add(self._db, tenant_id, "budget", level, f"budget {level} {datetime.now(UTC):%Y-%m}")
