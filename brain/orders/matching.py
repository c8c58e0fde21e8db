"""Finding the catalogue's products: those that a model names, and those in a customer's own words."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from brain.catalogue.variant import Variant
from brain.knowledge.index import Index
from brain.orders.draft import OrderLine
from brain.text.words import typed_words
from config.folding import fold

_SEARCHED = 100
_LABELS = frozenset({"size", "sz", "cỡ", "màu", "mau", "color", "colour"})
_PIECES = re.compile(r"[,;\n+]| (?:và|va|với|thêm|and|plus) ", re.IGNORECASE)
_COUNTS = {"mot": 1, "hai": 2, "ba": 3, "bon": 4, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
_COUNT = rf"([1-9]\d{{0,2}}|{'|'.join(_COUNTS)})"
_UNITS = "cai|chiec|c|doi|bo|hop|chai|goi|ly|phan|sp|pcs|pieces?"
_COUNTED = re.compile(rf"(?<!size )\b{_COUNT} ?(?:{_UNITS})\b|\b(?:x ?|sl |so luong |qty ){_COUNT}\b")
_MEASURE = re.compile(r"(?<![a-z])(?:k?g|gram|ky|lang|m2?|met|ml|l|lit)$")
_COUNT_BEFORE = re.compile(rf"(?<!size )\b{_COUNT}(?: ao| quan)?$")


class Listing(NamedTuple):
    product: Variant

    def line(self, quantity: int, currency: str) -> OrderLine:
        product = self.product
        price = None if doubts_about(product, currency) else product.price
        return OrderLine(
            name=product.name, variant=product.variant, sku=product.sku, quantity=quantity, unit_price=price
        )


def doubts_about(variant: Variant, currency: str) -> list[str]:
    """What keeps its price from being charged as it stands. Only staff can then price the line."""
    if (price := variant.price) is None:
        return []
    if variant.currency not in (None, currency) or (currency == "VND" and price < 500):
        return [f"{price.normalize():f} {variant.currency or ''}".strip()]
    return variant.terms + ([f"/{variant.unit}"] if variant.unit and _MEASURE.search(fold(variant.unit)) else [])


def _words(text: str | None) -> list[str]:
    return [word for word in typed_words(text or "") if word not in _LABELS]


def _is_same(one: str, other: str) -> bool:
    """Diacritics may be left out, but those that are typed must agree, wherever they sit."""
    if one == other or fold(one) != fold(other):
        return one == other
    spellings = [sorted(unicodedata.normalize("NFD", word)) for word in (one, other)]
    return one.isascii() or other.isascii() or spellings[0] == spellings[1]


def _within(words: Sequence[str], others: Sequence[str]) -> bool:
    return all(any(_is_same(word, other) for other in others) for word in words)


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
    return [Listing(hit.chunk.product) for hit in hits if hit.chunk.product]


def matches(index: Index, line: OrderLine) -> list[Listing]:
    """The products that have every word of the line. Nothing is matched by likeness."""
    asked = _words(f"{line.name} {line.variant or ''}")
    found = [
        one
        for one in (_listings(index, f"{line.name} {line.variant or ''} {line.sku or ''}") if asked else ())
        if line.sku in (None, one.product.sku)
        and _within(_without_sku(asked, one.product), _words(f"{one.product.name} {one.product.variant or ''}"))
    ]
    # "Áo thun" is not "Áo thun polo", nor "Xanh" "Xanh rêu", where the catalogue has both.
    for field in ("name", "variant"):
        found = [one for one in found if _within(_words(getattr(one.product, field)), asked)] or found
    return found


def spot(index: Index, text: str, currency: str) -> list[OrderLine]:
    """A guess at what a customer's own words order, for staff to check."""
    listings, pieces = _listings(index, text), list[tuple[list[Listing], int, list[str]]]()
    for piece in _PIECES.split(text) if listings else ():
        words = typed_words(piece)
        named, start = _named(listings, words)
        if named:
            pieces.append((named, start, words))
        elif pieces:
            pieces[-1][2].extend(words)
    return [_guess(named, start, words, currency) for named, start, words in pieces]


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
        run = run + 1 if _within([word], name) else 0
        if run > best:
            best, end = run, place
    return best, 0 < len(name) <= best, end - best


def _guess(named: list[Listing], start: int, words: list[str], currency: str) -> OrderLine:
    count = _COUNTED.search(fold(" ".join(words))) or _COUNT_BEFORE.search(fold(" ".join(words[:start])))
    quantity = int(_COUNTS.get(count[count.lastindex or 1], count[count.lastindex or 1])) if count else 1
    shared = [sum(_within([word], words) for word in _words(one.product.variant)) for one in named]
    best = [one for one, score in zip(named, shared, strict=True) if score == max(shared)]
    return (
        best[0].line(quantity, currency) if len(best) == 1 else OrderLine(name=best[0].product.name, quantity=quantity)
    )
