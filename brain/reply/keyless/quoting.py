"""Catalogue rows, put into words."""

from decimal import Decimal

from brain.money import find_amounts, header_unit
from brain.reply.keyless.catalogue import Item
from config.texts import say

MOST_LINES = 12


def quote(items: list[Item], language: str) -> tuple[str, bool]:
    """The reply, and whether it holds every row. Variants with the same price and stock share a line."""
    lines: dict[str, list[str]] = {}
    for item in items:
        variants = lines.setdefault(_details(item, language), [])
        if item.product.variant and item.product.variant not in variants:
            variants.append(item.product.variant)
    name = items[0].product.name
    whole = len(lines) <= MOST_LINES and all(len(variants) <= MOST_LINES for variants in lines.values())
    shown = [(", ".join(variants[:MOST_LINES]), details) for details, variants in lines.items()][:MOST_LINES]
    if len(shown) == 1:
        listed, details = shown[0]
        return say(
            "keyless.product", language, product=f"{name} ({listed})" if listed else name, details=details
        ), whole
    listing = "\n".join(f"• {listed or name}: {details}" for listed, details in shown)
    return say("keyless.variants", language, product=name, lines=listing), whole


def _details(item: Item, language: str) -> str:
    price, stock = item.product.price, item.product.stock
    details = [say("keyless.price", language, amount=_amount(price, item.source.chunk.text))] if price else []
    if stock is not None:
        details.append(say("keyless.in_stock" if stock > 0 else "keyless.sold_out", language))
    return ", ".join(details)


def _amount(price: Decimal, row: str) -> str:
    """As the shop wrote it, since only that tells the currency."""
    for amount in find_amounts(row):
        if amount.value == price and amount.currency:
            return row[amount.start : amount.end]
    whole = price == price.to_integral_value()
    currency = header_unit(row)[1]
    if whole and (currency == "VND" or (currency is None and price >= 1000 and not row.isascii())):
        return f"{price:,.0f}đ".replace(",", ".")
    return f"{price:,.{0 if whole else 2}f} {currency or ''}".strip()
