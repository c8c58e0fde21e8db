"""An assistant's modules, selling rules and stock, as a turn needs them."""

from dataclasses import dataclass
from datetime import datetime
from time import monotonic_ns
from uuid import UUID
from zoneinfo import ZoneInfo

from brain.orders.sale import Sale
from config.selling import Selling
from config.shop import ShopSettings
from storage.assistants import modules
from storage.db.database import Queries, Row
from storage.sale import stock


@dataclass(frozen=True, slots=True)
class Modules:
    has_chat: bool
    chat_until: datetime | None
    sale: Sale

    def may_chat(self, now: datetime) -> bool:
        return self.has_chat and (self.chat_until is None or now < self.chat_until)


def _sale(row: Row) -> Sale:
    return Sale(
        Selling(**row["config"]), ZoneInfo(row["timezone"] or ShopSettings().timezone), row["active"], row["until"]
    )


async def sale_of(db: Queries, assistant_id: UUID) -> Sale:
    """Without its stock."""
    return _sale((await modules.of_assistant(db, assistant_id))["sale"])


async def load_modules(db: Queries, assistant_id: UUID) -> Modules:
    rows = await modules.of_assistant(db, assistant_id)
    sale = _sale(rows["sale"])
    sale.loaded = monotonic_ns()
    sale.available = await stock.available(db, assistant_id)
    return Modules(rows["chat"]["active"], rows["chat"]["until"], sale)
