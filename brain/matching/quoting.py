"""Catalogue rows, put into words."""

from brain.catalogue.describing import written_price
from brain.matching.catalogue import CatalogueItem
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
    variant, details = item.product, []
    if price := written_price(variant):
        details.append(translate("keyless.price", language, amount=price))
    if variant.in_stock is not None:
        details.append(translate("keyless.in_stock" if variant.in_stock else "keyless.sold_out", language))
    if variant.buy_get:
        details.append(translate("catalogue.buy_get", language, **variant.buy_get._asdict()))
    if variant.gifts:
        details.append(translate("keyless.gifts", language, gifts=", ".join(gift.name for gift in variant.gifts)))
    return ", ".join(details)
