"""Telling which variants a shop's own words name in full: a combo's part, a gift, or a line that staff type."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from uuid import UUID

from brain.catalogue.variant import Variant
from brain.text.words import WORD, typed_words
from config.folding import fold

_LABELS = frozenset({"size", "sz", "cỡ", "màu", "mau", "color", "colour"})
_LONGEST = 40  # words


class Listing(NamedTuple):
    product: Variant
    key: str
    id: UUID


def naming_words(text: str | None) -> list[str]:
    return [word for word in typed_words(text or "") if word not in _LABELS]


def _spans(words: list[str], size: int) -> list[str]:
    return list(dict.fromkeys(" ".join(words[at : at + size]) for at in range(len(words) - size + 1)))


def possible_names(text: str) -> set[str]:
    """Every run of its words, folded: as it is written, which keeps "AAA", and as typed words are read."""
    spellings = (WORD.findall(fold(one))[:_LONGEST] for one in (text, " ".join(typed_words(text))))
    return {span for words in spellings for size in range(1, len(words) + 1) for span in _spans(words, size)}


def _is_same(one: str, other: str) -> bool:
    """Diacritics may be left out, but those that are typed must agree, wherever they sit."""
    if one == other or fold(one) != fold(other):
        return one == other
    spellings = [sorted(unicodedata.normalize("NFD", word)) for word in (one, other)]
    return one.isascii() or other.isascii() or spellings[0] == spellings[1]


def within(words: Sequence[str], others: Sequence[str]) -> bool:
    return all(any(_is_same(word, other) for other in others) for word in words)


def with_options(found: list[Listing], words: list[str]) -> list[Listing]:
    """Prefers those whose options are all among the words: "Xanh" is not "Xanh rêu", where there are both."""
    whole = [one for one in found if within(naming_words(one.product.variant), words)]
    if labelled := [one for one in whole if one.product.variant]:
        return labelled
    units = {one.product.unit for one in whole}  # naming no option does not choose the bottle over the case
    return [one for one in found if one in whole or one.product.unit not in units]


class NameDirectory:
    """Variants by SKU and by name, whatever the letter case, accents and punctuation."""

    def __init__(self, listings: Iterable[Listing] = ()) -> None:
        self.by_key: dict[str, Listing] = {}
        self._skus: dict[str, list[Listing]] = {}
        self._names: dict[str, list[Listing]] = {}
        for one in listings:
            self.by_key[one.key] = one
            self._names.setdefault(fold(" ".join(typed_words(one.product.name))), []).append(one)
            if one.product.sku:
                self._skus.setdefault(one.product.sku.lower(), []).append(one)

    def with_sku(self, sku: str) -> list[Listing]:
        return self._skus.get(sku.strip().lower(), [])

    def named(self, text: str) -> list[Listing]:
        """Gives those that fit the text best."""
        found = offered_first(self.all_named(text))
        return with_options(found, naming_words(text)) if len(found) > 1 else found

    def all_named(self, text: str) -> list[Listing]:
        """Gives those with this SKU, or whose whole name the text has, with nothing but their options, SKU or unit."""
        if found := self.with_sku(text):
            return found
        plain, words = fold(" ".join(typed_words(text))).split()[:_LONGEST], naming_words(text)
        for size in range(len(plain), 0, -1):
            spans = _spans(plain, size)
            if found := [one for span in spans for one in self._names.get(span, ()) if within(words, all_words(one))]:
                return found
        return []


def all_words(listing: Listing) -> list[str]:
    product = listing.product
    return typed_words(" ".join(filter(None, (product.name, product.variant, product.sku, product.unit))))


def offered_first(found: list[Listing]) -> list[Listing]:
    return [one for one in found if not one.product.is_withdrawn] or found
