"""Products in words: what is searched, and what a model is shown of them."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache

from brain.catalogue.variant import Component, Variant
from config.texts import texts_of

_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£"}
_MOST_LINES = 30  # of one product
_LONGEST_ATTRIBUTE = 400  # characters


def describe(variant: Variant, *, with_figures: bool = True) -> str:
    """Gives one price, marked as current, and a stock state. Without figures, it outlasts a new price or count."""
    labels = _labels(variant)
    lines = [
        (labels["name"], variant.name),
        *(variant.options.items() or [(labels["variant"], variant.variant)]),
        (labels["sku"], variant.sku),
        *(_figures(variant, labels) if with_figures else ()),
        *_particulars(variant, labels),
    ]
    return "\n".join([f"{name}: {value}" for name, value in lines if value])


def list_product(variants: Sequence[Variant], *, counts_up_to: float = 0, with_category: bool = True) -> str:
    """Gives a product in few tokens: what its variants share, then a line for those of each price and stock state."""
    labels = _labels(variants[0])
    each = [list(_facts(one, labels, with_category)) for one in variants]
    shared = [fact for fact in each[0] if all(fact in facts for facts in each)]
    groups: dict[str, list[Variant]] = {}
    for one, facts in zip(variants, each, strict=True):
        own = [fact for fact in facts if fact not in shared]
        groups.setdefault("; ".join([_price_and_state(one, labels, counts_up_to), *own]), []).append(one)
    lines = [f"{_titles(group)}: {details}".removeprefix(": ") for details, group in groups.items()]
    if len(lines) == 1:
        return " | ".join([variants[0].name, *lines, *shared])
    cut = ["…"] * (len(lines) > _MOST_LINES)
    return "\n- ".join([" | ".join([variants[0].name, *shared]), *lines[:_MOST_LINES], *cut])


def _facts(variant: Variant, labels: dict[str, str], with_category: bool) -> Iterator[str]:
    """Leaves out what the name says already, such as a brand."""
    for label, value in _particulars(variant, labels):
        text = " ".join(str(value or "").split())
        is_told = len(text) > 2 and f" {text.lower()} " in f" {variant.name.lower()} "
        if text and not is_told and (with_category or label != labels["category"]):
            yield f"{label}: {text[:_LONGEST_ATTRIBUTE]}"


def _titles(variants: list[Variant]) -> str:
    if len(variants) == 1:
        return " ".join(filter(None, (variants[0].variant, variants[0].sku and f"(SKU {variants[0].sku})")))
    return ", ".join(dict.fromkeys(filter(None, (one.variant for one in variants))))


def _price_and_state(variant: Variant, labels: dict[str, str], counts_up_to: float) -> str:
    told = written_price(variant) or f"{labels['price']} {labels['no_price']}"
    if variant.price and variant.former_price:
        told += f" ({labels['reduced']} {_reduction(variant.price, variant.former_price)})"
    if variant.stock and variant.stock <= counts_up_to:
        return f"{told}, {labels['stock']}: {Decimal(variant.stock):f}"
    return told if variant.in_stock is None else f"{told}, {labels['in_stock' if variant.in_stock else 'sold_out']}"


def _labels(variant: Variant) -> dict[str, str]:
    return texts_of("catalogue", "vi" if variant.currency == "VND" or not variant.name.isascii() else "en")


def _particulars(variant: Variant, labels: dict[str, str]) -> list[tuple[str, object]]:
    return [
        (labels["category"], variant.category),
        (labels["weight"], variant.weight_grams and f"{variant.weight_grams} g"),
        (labels["parts"], variant.parts and _listed(variant.parts)),
        (labels["gifts"], variant.gifts and _listed(variant.gifts)),
        (labels["offer"], variant.buy_get and labels["buy_get"].format(**variant.buy_get._asdict())),
        *variant.attributes.items(),
    ]


def _reduction(price: Decimal, former_price: Decimal) -> str:
    return f"{round(100 - 100 * price / former_price)}%"


@lru_cache(maxsize=4096)  # a shop has few different prices
def written_amount(amount: Decimal, currency: str | None) -> str:
    if currency == "VND":
        return f"{Decimal(amount).normalize():,f}đ".translate(str.maketrans(",.", ".,"))
    number = f"{amount:,.{0 if amount == int(amount) else 2}f}"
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
        yield labels["reduced"], _reduction(variant.price, variant.former_price)
    if variant.price is None and variant.unit:
        yield labels["unit"], variant.unit
    if variant.stock:
        yield labels["stock"], f"{Decimal(variant.stock):f}"
    elif variant.in_stock is not None:
        yield labels["stock"], labels["in_stock" if variant.in_stock else "sold_out"]


def _listed(components: list[Component]) -> str:
    return ", ".join(name if quantity == 1 else f"{quantity} × {name}" for name, quantity in components)
