"""An order as it is being gathered."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from operator import not_
from typing import Any
from uuid import UUID, uuid4

from pydantic import BaseModel, Field

from brain.catalogue.variant import Variant
from brain.orders.quantities import measure_of, written_quantity
from config.selling import Number

LASTS = timedelta(days=3)
DETAILS = ("name", "phone", "address")
_WITHOUT_CENTS = ("VND", "JPY", "KRW")


def rounded(amount: Decimal, currency: str) -> Decimal:
    return amount.quantize(Decimal(1 if currency in _WITHOUT_CENTS else "0.01"), ROUND_HALF_UP)


class Gift(BaseModel):
    name: str
    quantity: Number
    unit: str | None = None

    def written_quantity(self, language: str) -> str:
        return written_quantity(self.quantity, self.unit, language)


class OrderLine(BaseModel):
    name: str
    variant: str | None = None
    sku: str | None = None
    key: str | None = Field(None, description="Its variant's, through any renaming. Null outside the catalogue.")
    quantity: Number = Field(Decimal(1), description="What is paid for. A fraction only where the unit is a measure.")
    unit: str | None = None
    unit_price: Number | None = Field(None, description="In a draft, null until the line names one product.")
    free_quantity: Number = Field(Decimal(0), description="Sent on top of `quantity`, as in buy 5, get 1.")
    gifts: list[Gift] = []
    choices: list[str] = Field(
        [],
        exclude_if=not_,
        description="In a draft, the keys of the variants that the customer has yet to choose from.",
    )

    @classmethod
    def of(cls, product: Variant, key: str) -> "OrderLine":
        names = {"name": product.name, "variant": product.variant, "sku": product.sku}
        return cls(**names, key=key or None, unit=product.unit, unit_price=product.price)

    @property
    def title(self) -> str:
        return f"{self.name} ({self.variant})" if self.variant else self.name

    @property
    def is_measured(self) -> bool:
        return measure_of(self.unit) is not None

    @property
    def free_goods(self) -> list[Gift]:
        own = Gift(name=self.title, quantity=self.free_quantity, unit=self.unit)
        return [own, *self.gifts] if self.free_quantity else self.gifts

    @property
    def terms(self) -> tuple[object, ...]:
        """What the customer pays and gets, whatever the variant is called."""
        return self.quantity, self.unit, self.unit_price, self.free_quantity, self.gifts

    def amount(self, currency: str) -> Decimal:
        amount = (self.unit_price or Decimal(0)) * self.quantity
        return rounded(amount, currency) if self.quantity % 1 else amount

    def written_quantity(self, language: str) -> str:
        return written_quantity(self.quantity, self.unit, language)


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
    is_guess: bool = Field(False, description="Keyless mode was unsure of its lines, and has yet to be told them anew.")
    changed_at: datetime

    @classmethod
    def current(cls, stored: dict[str, Any] | None, now: datetime) -> "OrderDraft | None":
        draft = cls.model_validate(stored) if stored else None
        return draft if draft and now - draft.changed_at < LASTS else None

    @property
    def terms(self) -> tuple[object, ...]:
        """All that the customer agrees to."""
        lines = [(line.title, line.sku, line.terms) for line in self.lines]
        return lines, self.name, self.phone, self.address, self.totals


def products_in(lines: list[OrderLine]) -> str:
    return "; ".join(f"{line.written_quantity('en')} × {line.title}" for line in lines)


@dataclass(slots=True)
class OrderStep:
    """What a turn did to the draft. The reply that goes with it never says that an order exists."""

    draft: OrderDraft | None  # None: the customer gave it up
    reads_back: bool = False
    is_confirmed: bool = False  # by the customer's words; the gateway has yet to place it
