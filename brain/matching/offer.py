"""What a look-up in the catalogue found."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from brain.catalogue.attributes import brand_of
from brain.catalogue.product_words import measure_of, tokens_of, words_of
from brain.catalogue.variant import Variant
from brain.knowledge.hits import IndexEntry
from brain.matching.mentions import Subject
from brain.text.phrases import Word

MOST_PRODUCTS = 6  # in one answer
_MOST_SORTED = 200
_FIGURE = re.compile(r"\d+")
_MEASURED = re.compile(r"\d ?(?:[cdm]?m|x ?\d)")  # and not a model's number
ASKS_PRICE = frozenset({"price", "amount", "total"})
ASKS_ORDER = frozenset({"cheapest", "dearest", "cheaper", "dearer"})

Kind = Literal["found", "nearest", "unsure", "sold_out", "over_budget", "extreme", "basket", "which", "overview"]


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
    unplaced: str = ""  # the customer's words that the products do not have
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


def in_showing_order(products: list[Product], missing: list[Word]) -> list[Product]:
    """Those in stock come first: the nearest to a missing figure or, of very many, one of each brand."""
    if len(products) > _MOST_SORTED:
        return sorted(products, key=lambda product: not any(map(is_on_hand, product)))
    wanted, seen = next(filter(None, map(measure_of, missing)), None), Counter[str]()

    def rank(product: Product) -> tuple[bool, float]:
        first, is_out = product[0].product, not any(map(is_on_hand, product))
        if wanted:
            figures = filter(None, map(measure_of, words_of(tokens_of(first.title))))
            gaps = (abs(value - wanted[0]) for value, unit in figures if unit == wanted[1] or not wanted[1])
            return is_out, min(gaps, default=math.inf)
        seen[brand := brand_of(first)] += len(products) > MOST_PRODUCTS and not is_out
        return is_out, seen[brand]

    return sorted(products, key=rank)


def most_alike(items: list[CatalogueItem], wanted: CatalogueItem) -> list[CatalogueItem]:
    """Orders them by the words that they share with it, where a size counts most, and then by price."""
    own = set(tokens_of(wanted.product.title))

    def likeness(item: CatalogueItem) -> int:
        return sum(3 if token[0].isdigit() else 1 for token in own.intersection(tokens_of(item.product.title)))

    by_price = sorted(items, key=lambda item: abs(price_of(item) - price_of(wanted)))
    return sorted(by_price[:_MOST_SORTED], key=likeness, reverse=True)


def by_size(items: list[CatalogueItem], asks: set[str]) -> list[CatalogueItem]:
    """ "Chai to" is the largest that there is, by its measure or else by the figures that its title differs in."""
    if not asks & {"bigger", "smaller"} or (
        len(products_of(items)) > MOST_PRODUCTS and not asks & {"biggest", "smallest"}
    ):
        return items

    def measure(item: CatalogueItem) -> float | None:
        found = (measure_of(word) for word in words_of(tokens_of(item.product.title)))
        scales = {"g": 1, "ml": 1, "kg": 1000, "l": 1000, "inch": 1, "gb": 1, "tb": 1000}
        return next((one[0] * scales[one[1]] for one in found if one and one[1] in scales), None)

    def figures(item: CatalogueItem) -> list[float]:
        return [one[0] for one in map(measure_of, words_of(tokens_of(item.product.title))) if one]

    sizes = [[size] for size in map(measure, items) if size is not None]
    if len(sizes) < len(items):
        sizes = list(map(figures, items))
        names = {_FIGURE.sub("", item.product.name) for item in items}
        if len(names) > 1 or len(set(map(len, sizes))) > 1 or not _MEASURED.search(items[0].product.title):
            return items
    wanted = (max if "bigger" in asks else min)(sizes, default=None)
    return [item for item, size in zip(items, sizes, strict=True) if size == wanted]
