"""What a look-up in the catalogue found."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from brain.catalogue.product_words import measure_of, tokens_of, words_of
from brain.catalogue.variant import Variant
from brain.knowledge.hits import IndexEntry
from brain.matching.mentions import Subject

MOST_PRODUCTS = 6  # in one answer
ASKS_PRICE = frozenset({"price", "amount", "total"})
ASKS_ORDER = frozenset({"cheapest", "dearest", "cheaper", "dearer"})

Kind = Literal["found", "nearest", "sold_out", "over_budget", "extreme", "basket", "which", "overview"]


@dataclass(frozen=True, slots=True)
class CatalogueItem:
    source: IndexEntry
    place: int  # in the resolver

    @property
    def product(self) -> Variant:
        """As it sells now: its entry follows the day and the stock."""
        assert self.source.chunk.product
        return self.source.chunk.product


Product = list[CatalogueItem]  # variants that share a name


@dataclass(slots=True)
class Offer:
    kind: Kind
    products: list[Product] = field(default_factory=list)  # all that were found, in the order to show them
    instead: list[Product] = field(default_factory=list)  # in stock, where `products` are not
    quantities: list[int] = field(default_factory=list)  # of a basket, one for each product
    attributes: set[str] = field(default_factory=set)  # the labels of those to show
    asks: set[str] = field(default_factory=set)
    is_clear: bool = True  # otherwise it is only suggested to staff
    needs_staff: bool = False  # part of the question is left
    subject: Subject | None = None


def products_of(items: Iterable[CatalogueItem]) -> list[Product]:
    products: dict[str, Product] = {}
    for item in items:
        products.setdefault(item.product.name, []).append(item)
    return list(products.values())


def as_one_variant(product: Product) -> Variant:
    """Gives what its variants share. It has no price where theirs differ."""
    first, *rest = variants = [item.product for item in product]
    if not rest:
        return first
    has_one_price = all((one.price, one.unit, one.terms) == (first.price, first.unit, first.terms) for one in rest)
    return Variant(
        first.name,
        price=first.price if has_one_price else None,
        stock=None if any(map(is_on_hand, product)) else 0,
        image_url=next((one.image_url for one in variants if one.image_url), None),
        unit=first.unit if has_one_price else None,
        currency=first.currency,
        terms=first.terms if has_one_price else [],
    )


def price_of(item: CatalogueItem) -> Decimal:
    return item.product.price or Decimal(0)


def is_on_hand(item: CatalogueItem) -> bool:
    return item.product.in_stock is not False


def by_size(items: list[CatalogueItem], asks: set[str]) -> list[CatalogueItem]:
    """ "Chai to" is the largest that there is, by its measure or else by its price."""
    if not asks & {"bigger", "smaller"} or (
        len(products_of(items)) > MOST_PRODUCTS and not asks & {"biggest", "smallest"}
    ):
        return items

    def measure(item: CatalogueItem) -> float | None:
        found = (measure_of(word) for word in words_of(tokens_of(item.product.title)))
        scales = {"g": 1, "ml": 1, "kg": 1000, "l": 1000, "inch": 1, "gb": 1, "tb": 1000}
        return next((one[0] * scales[one[1]] for one in found if one and one[1] in scales), None)

    sizes = list(map(measure, items))
    if None in sizes:
        return items
    wanted = (max if "bigger" in asks else min)(size or 0 for size in sizes)
    return [item for item, size in zip(items, sizes, strict=True) if size == wanted]
