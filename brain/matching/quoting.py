"""Catalogue rows, put into words."""

from decimal import Decimal

from brain.documents.price_terms import PriceTerms
from brain.matching.catalogue import CatalogueItem
from brain.text.money import find_amounts
from config.texts import translate

MOST_LINES = 12


def quote(items: list[CatalogueItem], language: str) -> tuple[str, bool]:
    """The reply, and whether it holds every row. Variants with the same price and stock share a line."""
    lines: dict[str, list[str]] = {}
    for item in items:
        variants = lines.setdefault(_details(item, language), [])
        if item.product.variant and item.product.variant not in variants:
            variants.append(item.product.variant)
    name = items[0].product.name
    whole = len(lines) <= MOST_LINES and all(len(variants) <= MOST_LINES for variants in lines.values())
    shown = [(_listed(variants[:MOST_LINES]), details) for details, variants in lines.items()][:MOST_LINES]
    if len(shown) == 1:
        listed, details = shown[0]
        return translate(
            "keyless.product", language, product=f"{name} ({listed})" if listed else name, details=details
        ), whole
    listing = "\n".join(f"• {listed or name}: {details}" for listed, details in shown)
    return translate("keyless.variants", language, product=name, lines=listing), whole


def _listed(variants: list[str]) -> str:
    """Names a colour once for all its sizes: "Trắng / S, M; Đen / M"."""
    groups: dict[str, list[str]] = {}
    for variant in variants:
        shared, slash, last = variant.rpartition(" / ")
        groups.setdefault(shared + slash, []).append(last)
    return "; ".join(shared + ", ".join(lasts) for shared, lasts in groups.items())


def _details(item: CatalogueItem, language: str) -> str:
    price, row = item.product.price, item.source.chunk.text
    details = [_price(price, row, language)] if price else []
    if item.in_stock is not None:
        details.append(translate("keyless.in_stock" if item.in_stock else "keyless.sold_out", language))
    return ", ".join(details)


def _price(price: Decimal, row: str, language: str) -> str:
    """With what the row says that it is for: "65.000đ" alone would mislead under "Giá (100g)"."""
    terms, amount = PriceTerms(price, row), _amount(price, row)
    offers = "".join(f" ({offer})" for offer in terms.offers)
    if terms.is_in_label:
        return f"{terms.label[0].lower()}{terms.label[1:]} {amount}{offers}"
    return translate("keyless.price", language, amount=f"{amount}/{terms.unit}" if terms.unit else amount) + offers


def _amount(price: Decimal, row: str) -> str:
    """As the shop wrote it, since only that tells the currency."""
    for amount in find_amounts(row):
        if amount.value == price and amount.currency:
            return row[amount.start : amount.end]
    whole = price == price.to_integral_value()
    currency = PriceTerms(price, row).currency
    if whole and (currency == "VND" or (currency is None and price >= 1000 and not row.isascii())):
        return f"{price:,.0f}đ".replace(",", ".")
    return f"{price:,.{0 if whole else 2}f} {currency or ''}".strip()
