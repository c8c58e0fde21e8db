"""An order as it is being gathered."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID, uuid4

from pydantic import BaseModel, Field

from config.selling import Number

LASTS = timedelta(days=3)
DETAILS = ("name", "phone", "address")


class OrderLine(BaseModel):
    name: str
    variant: str | None = None
    sku: str | None = None
    quantity: int = 1
    unit_price: Number | None = Field(None, description="In a draft, null until the line names one product.")

    @property
    def title(self) -> str:
        return f"{self.name} ({self.variant})" if self.variant else self.name

    @property
    def amount(self) -> Decimal:
        return (self.unit_price or Decimal(0)) * self.quantity


class Totals(BaseModel):
    subtotal: Number
    discount: Number
    promotion: str | None
    shipping_fee: Number | None = Field(description="Null if no rule gives one; the total is then without it.")
    total: Number


class OrderDraft(BaseModel):
    id: UUID = Field(default_factory=uuid4, description="The order will have the same.")
    lines: list[OrderLine] = []
    name: str | None = None
    phone: str | None = None
    address: str | None = None
    note: str | None = None
    promotion_code: str | None = None
    totals: Totals | None = Field(None, description="Null until every line has a price.")
    read_back: list[UUID] = Field([], description="The messages that asked the customer to confirm just this.")
    changed_at: datetime

    @classmethod
    def current(cls, stored: dict[str, Any] | None, now: datetime) -> "OrderDraft | None":
        draft = cls.model_validate(stored) if stored else None
        return draft if draft and now - draft.changed_at < LASTS else None

    @property
    def terms(self) -> tuple[object, ...]:
        """All that the customer agrees to."""
        return self.lines, self.name, self.phone, self.address, self.totals


def products_in(lines: list[OrderLine]) -> str:
    return "; ".join(f"{line.quantity} × {line.title}" for line in lines)


@dataclass(slots=True)
class OrderStep:
    """What a turn did to the draft. The reply that goes with it never says that an order exists."""

    draft: OrderDraft | None  # None: the customer gave it up
    reads_back: bool = False
    is_confirmed: bool = False  # by the customer's words; the gateway has yet to place it
