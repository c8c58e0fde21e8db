"""Finding the variant that an order's line names."""

from decimal import Decimal

from brain.catalogue.variant import Variant
from brain.knowledge.index import Index
from brain.orders.draft import OrderLine
from brain.orders.naming import Listing, naming_words, with_options, within
from brain.orders.quantities import AskedQuantity, converted
from brain.text.words import typed_words

_SEARCHED = 100


def line_of(listing: Listing, asked: AskedQuantity, currency: str) -> OrderLine:
    """A quantity that cannot be put in the variant's unit stays as it was said, and the line has no price."""
    product, line = listing.product, OrderLine.of(listing.product, listing.key)
    if (quantity := converted(asked, product.unit, product.title)) is None:
        return line.model_copy(update={"quantity": asked.number, "unit": asked.unit, "unit_price": None})
    price = None if doubts_about(product, currency) else product.price
    return line.model_copy(update={"quantity": quantity, "unit_price": price})


def doubts_about(variant: Variant, currency: str) -> list[str]:
    """What keeps its price from being charged as it stands. Only staff can then price the line."""
    if (price := variant.price) is None:
        return []
    if variant.currency not in (None, currency) or (currency == "VND" and price < 500):
        return [f"{price.normalize():f} {variant.currency or ''}".strip()]
    return variant.terms


def _without_sku(words: list[str], product: Variant) -> list[str]:
    sku = typed_words(product.sku or "")
    for spelling in (sku, ["".join(sku)]) if sku else ():
        for at in range(len(words) - len(spelling), -1, -1):
            if words[at : at + len(spelling)] == spelling:
                return words[:at] + words[at + len(spelling) :]
    return words


def _listings(index: Index, text: str) -> list[Listing]:
    """In the catalogue's order."""
    hits = sorted(index.search(text, limit=_SEARCHED), key=lambda hit: index.places[hit.chunk_id])
    return [
        Listing(hit.chunk.product, index.entries[index.places[hit.chunk_id]].key, hit.chunk_id)
        for hit in hits
        if hit.chunk.product
    ]


def matches(index: Index, line: OrderLine) -> list[Listing]:
    """The line's own variant, or else those that have every word of it. Nothing is matched by likeness."""
    if keys := [line.key] if line.key else line.choices:
        entries = filter(None, map(index.variants.get, keys))
        own = [Listing(entry.chunk.product, entry.key, entry.chunk_id) for entry in entries if entry.chunk.product]
        return (_sold_by(own, line.unit) if line.choices else own) if len(own) == len(keys) else []
    asked = naming_words(f"{line.name} {line.variant or ''}")
    found = [
        one
        for one in (_listings(index, f"{line.name} {line.variant or ''} {line.sku or ''}") if asked else ())
        if line.sku in (None, (product := one.product).sku)
        and within(_without_sku(asked, product), naming_words(f"{product.title} {product.unit or ''}"))
    ]
    # "Áo thun" is not "Áo thun polo", where the catalogue has both.
    asked += naming_words(line.unit)
    found = [one for one in found if within(naming_words(one.product.name), asked)] or found
    return with_options(_sold_by(found, line.unit), asked)


def _sold_by(found: list[Listing], unit: str | None) -> list[Listing]:
    """Lets the unit that a customer names choose between a bottle and a case."""
    if not unit:
        return found
    fitting = [one for one in found if converted(AskedQuantity(Decimal(1), unit), one.product.unit, one.product.title)]
    return [one for one in fitting if one.product.unit] or fitting or found
