"""Finding the catalogue's products: those that a model names, and those in a customer's own words."""

import re
from decimal import Decimal

from brain.catalogue.variant import Variant
from brain.knowledge.index import Index
from brain.orders.draft import OrderLine
from brain.orders.naming import Listing, naming_words, with_options, within
from brain.orders.quantities import AskedQuantity, converted, measure_of, quantities_in
from brain.text.words import typed_words
from config.folding import fold

_SEARCHED = 100
_PIECES = re.compile(
    r"[;\n+]|(?<!\d),|,(?!\d{1,3} ?[^\W\d]{1,4}\b)| (?:và|va|với|thêm|and(?! a half)|plus) ", re.IGNORECASE
)
_COUNTS = {"mot": 1, "hai": 2, "ba": 3, "bon": 4, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
_COUNT = rf"([1-9]\d{{0,2}}|{'|'.join(_COUNTS)})"
_COUNTED = re.compile(rf"\b(?:x ?|sl |so luong |qty ){_COUNT}\b")
_COUNT_BEFORE = re.compile(rf"(?<!size )\b{_COUNT}(?: ao| quan| con| qua| trai)?$")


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
    if line.key:
        entry = index.variants.get(line.key)
        return [Listing(entry.chunk.product, entry.key, entry.chunk_id)] if entry and entry.chunk.product else []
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


def spot(index: Index, text: str, currency: str) -> list[OrderLine]:
    """A guess at what a customer's own words order, for staff to check."""
    listings, pieces = _listings(index, text), list[tuple[list[Listing], int, list[str]]]()
    for piece in _PIECES.split(text) if listings else ():
        named, start = _named(listings, typed_words(piece))
        if named:
            pieces.append((named, start, [piece]))
        elif pieces:
            pieces[-1][2].append(piece)
    return [_guess(named, start, " ; ".join(texts), currency) for named, start, texts in pieces]


def _named(listings: list[Listing], words: list[str]) -> tuple[list[Listing], int]:
    """Those that the words name best, and the place where the name begins."""
    coded = [one for one in listings if not (one.product.sku or "x").isalpha() and len(one.product.sku or "") > 3]
    if by_sku := [one for one in coded if _without_sku(words, one.product) != words]:
        rest = _without_sku(words, by_sku[0].product)
        return by_sku, next((at for at, word in enumerate(rest) if word != words[at]), len(rest))
    runs = {name: _longest_run(typed_words(name), words) for name in {one.product.name for one in listings}}
    size, is_whole, start = max(runs.values())
    if size < 2 and not is_whole:
        return [], 0
    return [one for one in listings if runs[one.product.name][:2] == (size, is_whole)], start


def _longest_run(name: list[str], words: list[str]) -> tuple[int, bool, int]:
    best = run = end = 0
    for place, word in enumerate(words, 1):
        run = run + 1 if within([word], name) else 0
        if run > best:
            best, end = run, place
    return best, 0 < len(name) <= best, end - best


def _guess(named: list[Listing], start: int, text: str, currency: str) -> OrderLine:
    words, asked = typed_words(text), _quantity_in(named, start, text)
    named = _sold_by(named, asked.unit)
    shared = [sum(within([word], words) for word in naming_words(one.product.variant)) for one in named]
    best = [one for one, score in zip(named, shared, strict=True) if score == max(shared)]
    if len(best) == 1:
        return line_of(best[0], asked, currency)
    return OrderLine(name=best[0].product.name, quantity=asked.number, unit=asked.unit)


def _quantity_in(named: list[Listing], start: int, text: str) -> AskedQuantity:
    """The "500g" of a pack, or the "3 chai" of a combo's name, is no quantity."""
    products, words = [one.product for one in named], typed_words(text)
    packs = [one for one in products if not measure_of(one.unit)]
    own = [fold(f"{one.title} {one.unit or ''}").replace(" ", "") for one in packs]
    for asked, said in quantities_in(text, (one.unit for one in products)):
        is_own = re.compile(rf"(?<!\d){re.escape(fold(said).replace(' ', ''))}").search
        if asked.number and not (len(packs) == len(products) and any(map(is_own, own))):
            return asked
    count = _COUNTED.search(fold(" ".join(words))) or _COUNT_BEFORE.search(fold(" ".join(words[:start])))
    return AskedQuantity(Decimal(_COUNTS.get(count[1], count[1]) if count else 1))
