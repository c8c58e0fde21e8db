"""One thing that a shop sells at one price. A product is the variants that share a name."""

from collections.abc import Iterable
from dataclasses import MISSING, dataclass, field, fields, replace
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

Quantity = int | Decimal  # a fraction only where the unit is a measure, such as kg


class Component(NamedTuple):
    """Another variant, as the shop names it: by its SKU, or by its name and options."""

    name: str
    quantity: Quantity = 1


class DatedPrice(NamedTuple):
    """A sale price. Both days count, in the shop's time zone."""

    price: Decimal
    starts_on: date | None
    ends_on: date | None

    def holds_on(self, day: date) -> bool:
        return (self.starts_on or day) <= day <= (self.ends_on or day)


class BuyGet(NamedTuple):
    """For each `buy` that are paid for, `get` more are free: "mua 5 tặng 1"."""

    buy: int
    get: int


@dataclass(slots=True)
class Variant:
    name: str
    sku: str | None = None
    variant: str | None = None  # its options as one label: "Đen / M"
    price: Decimal | None = None  # what a customer pays now, outside the days of `sale`
    stock: Quantity | None = None  # a count, never below 0
    image_url: str | None = None
    options: dict[str, str] = field(default_factory=dict)  # the parts of `variant` by name, where they have names
    unit: str | None = None  # what the price is for: chai, kg, 100g
    currency: str | None = None  # None: its source does not tell
    former_price: Decimal | None = None  # higher than `price`, and never quoted as the price
    sale: DatedPrice | None = None
    terms: list[str] = field(default_factory=list)  # such as "chưa VAT": said with the price, and billed by staff
    always_in_stock: bool = False  # with no count. With neither, nothing is said of stock
    is_withdrawn: bool = False  # not for sale: no customer hears of it
    weight_grams: int | None = None
    category: str | None = None
    attributes: dict[str, str] = field(default_factory=dict)  # its other columns; never a price or a count
    parts: list[Component] = field(default_factory=list)  # a combo or a case draws on their stock
    gifts: list[Component] = field(default_factory=list)  # free with each one; they need not be in the catalogue
    buy_get: BuyGet | None = None

    @property
    def title(self) -> str:
        return f"{self.name} ({self.variant})" if self.variant else self.name

    @property
    def in_stock(self) -> bool | None:
        return self.stock > 0 if self.stock is not None else self.always_in_stock or None

    def on(self, day: date) -> "Variant":
        """Gives it as it sells on that day: `price` is then the one to quote and to charge."""
        if not (self.sale and self.sale.holds_on(day)):
            return self
        was = max(self.price or 0, self.former_price or 0)
        return replace(self, price=self.sale.price, former_price=Decimal(was) if was > self.sale.price else None)

    def as_json(self, names: Iterable[str] | None = None) -> dict[str, Any]:
        """Gives the named fields, or all. Leaves out what has its default."""
        return {
            name: _plain(value) if name in _READERS else value
            for name in names or _DEFAULTS
            if (value := getattr(self, name)) is not None and value != _DEFAULTS[name]
        }

    @classmethod
    def from_json(cls, given: dict[str, Any]) -> "Variant":
        return cls(
            **{
                name: _READERS[name](value) if name in _READERS else value
                for name, value in given.items()
                if value is not None
            }
        )


def quantity_of(value: Any) -> Quantity:
    number = value if isinstance(value, int) else Decimal(str(value))
    return int(number) if number == int(number) else Decimal(number).normalize()


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return f"{value.normalize():f}"
    if isinstance(value, date):
        return value.isoformat()
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def _components(given: list[list[Any]]) -> list[Component]:
    return [Component(name, quantity_of(quantity)) for name, quantity in given]


def _dated(given: list[Any]) -> DatedPrice:
    starts_on, ends_on = (date.fromisoformat(day) if day else None for day in given[1:])
    return DatedPrice(Decimal(given[0]), starts_on, ends_on)


_DEFAULTS = {
    one.name: one.default if one.default_factory is MISSING else one.default_factory() for one in fields(Variant)
}
_READERS: dict[str, Any] = {
    "price": Decimal,
    "former_price": Decimal,
    "stock": quantity_of,
    "sale": _dated,
    "parts": _components,
    "gifts": _components,
    "buy_get": BuyGet._make,
}
