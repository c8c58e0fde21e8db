"""A variant in words: what is searched, and all that a model is shown of it."""

from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from brain.catalogue.variant import Component, Variant
from config.texts import texts_of

_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£"}


def describe(variant: Variant, *, with_figures: bool = True) -> str:
    """Gives one price, marked as current, and a stock state. Without figures, it outlasts a new price or count."""
    labels = texts_of("catalogue", "vi" if variant.currency == "VND" or not variant.name.isascii() else "en")
    lines = [
        (labels["name"], variant.name),
        *(variant.options.items() or [(labels["variant"], variant.variant)]),
        (labels["sku"], variant.sku),
        *(_figures(variant, labels) if with_figures else ()),
        (labels["category"], variant.category),
        (labels["weight"], variant.weight_grams and f"{variant.weight_grams} g"),
        (labels["parts"], variant.parts and _listed(variant.parts)),
        (labels["gifts"], variant.gifts and _listed(variant.gifts)),
        (labels["offer"], variant.buy_get and labels["buy_get"].format(**variant.buy_get._asdict())),
        *variant.attributes.items(),
    ]
    return "\n".join([f"{name}: {value}" for name, value in lines if value])


@lru_cache(maxsize=4096)  # a shop has few different prices
def written_amount(amount: Decimal, currency: str | None) -> str:
    is_whole = amount == int(amount)
    if currency == "VND" and is_whole:
        return f"{amount:,.0f}đ".replace(",", ".")
    number = f"{amount:,.{0 if is_whole else 2}f}"
    return f"{_SIGNS[currency]}{number}" if currency in _SIGNS else f"{number} {currency or ''}".strip()


def written_price(variant: Variant) -> str | None:
    """With its unit and terms: "65.000đ" alone would mislead where it is for 100 g, or before tax."""
    if variant.price is None:
        return None
    per_unit = f"/{variant.unit}" if variant.unit else ""
    terms = f" ({') ('.join(variant.terms)})" if variant.terms else ""
    return written_amount(variant.price, variant.currency) + per_unit + terms


def _figures(variant: Variant, labels: dict[str, str]) -> Iterator[tuple[str, str]]:
    yield labels["price"], written_price(variant) or labels["no_price"]
    if variant.price and variant.former_price:
        yield labels["reduced"], f"{round(100 - 100 * variant.price / variant.former_price)}%"
    if variant.price is None and variant.unit:
        yield labels["unit"], variant.unit
    if variant.stock:
        yield labels["stock"], f"{Decimal(variant.stock):f}"
    elif variant.in_stock is not None:
        yield labels["stock"], labels["in_stock" if variant.in_stock else "sold_out"]


def _listed(components: list[Component]) -> str:
    return ", ".join(name if quantity == 1 else f"{quantity} × {name}" for name, quantity in components)
