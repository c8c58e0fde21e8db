"""How one assistant sells just now."""

from dataclasses import dataclass, field
from datetime import date, datetime
from uuid import UUID
from zoneinfo import ZoneInfo

from brain.catalogue.variant import Quantity
from brain.orders.naming import Listing
from brain.orders.wording import OrderWording
from config.selling import Selling


@dataclass(slots=True)
class Sale:
    selling: Selling
    zone: ZoneInfo  # the shop's, in which promotions begin and end
    is_on: bool = True
    until: datetime | None = None  # when the module expires
    available: dict[UUID, Quantity] = field(default_factory=dict)  # by chunk, of those that orders have drawn on
    withdrawn: list[Listing] = field(default_factory=list)  # those that are a part or a gift, which no index holds
    loaded: int = 0  # rises with each load in this process
    _terms: tuple[date, str] | None = None

    def is_active(self, now: datetime) -> bool:
        return self.is_on and (self.until is None or now < self.until)

    def day(self, now: datetime) -> date:
        return now.astimezone(self.zone).date()

    def terms(self, now: datetime, language: str) -> str:
        """The shipping rules and that day's promotions. `language` is the assistant's, and so always the same."""
        day = self.day(now)
        if self._terms is None or self._terms[0] != day:
            wording = OrderWording(self.selling, language)
            self._terms = day, "\n".join(filter(None, (wording.shipping_rules(), wording.promotions(day))))
        return self._terms[1]
