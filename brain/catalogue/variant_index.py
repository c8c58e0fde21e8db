"""A shop's variants, by the words of their names, options, categories, brands and units."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from brain.catalogue.attributes import brand_of, condition_of
from brain.catalogue.product_words import ProductWords, Texts, is_foreign, place_of, synonyms_of, tokens_of, words_of
from brain.catalogue.variant import Variant
from brain.text.phrases import Word
from brain.text.terms import code

Mask = NDArray[np.bool_]  # by variant
NAME, OPTIONS, CATEGORY, BRAND, UNIT = range(5)
MOST_READ = 3000  # variants that are looked through one by one
_SEVERAL = re.compile(r"[-–&,/+]| (?:và|and) ")
_MOST_NAMING = 40  # words of an ad


class Listed(Protocol):
    @property
    def product(self) -> Variant:
        """As it sells now."""


Item = TypeVar("Item", bound=Listed)


def family_name(name: str) -> str:
    """Gives "Bút bi Deli" for "Bút bi Deli - xanh": a list with no column for variants puts them after a dash."""
    stem, _, option = name.rpartition(" - ")
    return stem if stem.count(" ") > 1 and option.count(" ") < 4 else name


def _sharing(mask: Mask, numbers: NDArray[np.int32]) -> Mask:
    shared = np.zeros(numbers.max(initial=0) + 1, bool)
    shared[numbers[mask]] = True
    return shared[numbers]


class VariantIndex(Generic[Item]):
    def __init__(self, items: Iterable[Item], earlier: "VariantIndex[Item] | None" = None) -> None:
        self.words: ProductWords = ProductWords(earlier.words if earlier else None)
        self.items: list[Item] = []
        self._skus: dict[str, list[int]] = {}
        number, texts, categories = self.words.number, list[int](), set[str]()
        families, family_of = dict[str, int](), list[int]()
        for item in items:
            one = item.product
            family_of.append(families.setdefault(one.name if one.variant else family_name(one.name), len(families)))
            brand = f"{brand_of(one)} {condition_of(one)}".strip()  # "mới" and "cũ" are looked for as a brand is
            texts += map(number, (one.name, one.variant or "", one.category or "", brand, one.unit or ""))
            categories.add(one.category or "")
            if one.sku:
                self._skus.setdefault(code(one.sku), []).append(len(self.items))
            self.items.append(item)
        self.words.finish()
        self._families = np.array(family_of, np.int32)
        self._texts = np.array(texts, np.int32).reshape(-1, 5).T.copy()  # by field, then by variant
        self._mixed = np.zeros(len(self.words.texts), bool)  # categories of several kinds, such as "Bình sữa - ti"
        self._mixed[[number(category) for category in categories if _SEVERAL.search(category)]] = True
        self._several = self._mixed.copy()  # those that list their kinds
        for name, category in set(zip(*self._texts[[NAME, CATEGORY], :MOST_READ].tolist(), strict=True)):
            opening, kind = self.words.texts[name][:1], self.words.texts[category]
            self._mixed[category] |= len(kind) == 2 and opening == kind[1:] and kind[1] not in synonyms_of(kind[0])
        openers = np.unique(self._texts[[NAME, CATEGORY]]).tolist()
        self._openers: dict[str, set[Word]] = {}
        for word in {word for at in openers for word in self.words.texts[at][:1]}:
            self._openers.setdefault(word.plain, set()).add(word)
        self._categories: dict[str, list[list[Word]]] = {}  # by first word
        for words in filter(None, (self.words.texts[number(category)] for category in categories)):
            self._categories.setdefault(words[0].plain, []).append(words)

    def everything(self) -> Mask:
        return np.ones(len(self.items), bool)

    def chosen(self, mask: Mask) -> list[Item]:
        return [self.items[place] for place in np.flatnonzero(mask).tolist()]

    def with_sku(self, typed: str) -> Mask | None:
        if not (places := self._skus.get(typed)):
            return None
        mask = np.zeros(len(self.items), bool)
        mask[places] = True
        return mask

    def with_name(self, name: str) -> Mask:
        mask: Mask = self._texts[NAME] == self.words.number_of(name)
        return mask

    def named_in(self, words: list[Word]) -> Mask:
        """Those whose whole name stands in a text. "Áo thun" within "Áo thun polo" is no second product."""
        known = [word for word in dict.fromkeys(words) if self.words.has(word)][:_MOST_NAMING]
        whole = np.flatnonzero(self.words.made_of(known))[:MOST_READ].tolist() if known else []
        longest: dict[int, int] = {}
        for at in sorted(set(whole) & set(self._texts[NAME].tolist()), key=lambda at: len(self.words.texts[at])):
            name = self.words.texts[at]
            longest |= {
                start: at for start in range(len(words)) if place_of(name, words[start : start + len(name)]) == 0
            }
        return np.isin(self._texts[NAME], list(longest.values()))

    def with_siblings(self, mask: Mask) -> Mask:
        """Adds the other variants of the same products."""
        return _sharing(mask, self._families)

    def in_same_categories(self, mask: Mask) -> Mask:
        return _sharing(mask, self._texts[CATEGORY])

    def of_same_kind(self, mask: Mask) -> Mask:
        """Those of its category or, where that holds all sorts, those in it whose names begin alike."""
        first = int(mask.argmax())
        name, category = self.words.texts[self._texts[NAME, first]], self._texts[CATEGORY, first]
        same: Mask = self._texts[CATEGORY] == category
        if not name:
            return same
        # Its category says what it is if its name begins with that, or with a brand.
        is_told = is_foreign(name[0]) or place_of(self.words.texts[category][:2], name[:2]) == 0
        if category and is_told and not self._mixed[category]:
            return same
        is_compound = len(name) > 1 and name[1].plain.isalpha() and not is_foreign(name[1])
        alike = self._in(self.words.holding(name[: 1 + is_compound], at_start=True), NAME) & same
        if (alike & ~self.with_siblings(mask)).any() or not category:
            return alike
        return self._in(self.words.holding(name[:1], at_start=True), NAME) & same

    def named_with(self, phrase: list[Word], *, at_start: bool = False) -> Mask:
        return self._in(self.words.holding(phrase, at_start=at_start), NAME)

    def titled_with(self, phrase: list[Word]) -> Mask:
        """Those that have it in their own words, and not only in their category."""
        return self._in(self.words.holding(phrase), NAME, OPTIONS, BRAND, UNIT)

    def filed_under(self, phrase: list[Word]) -> Mask:
        """Those whose category begins so, unless it lists several kinds."""
        return self._in(self.words.holding(phrase, at_start=True) & ~self._several, CATEGORY)

    def packed_in(self, word: Word) -> Mask:
        """Those whose unit or variant begins so: "Thùng 48 hộp" is no "hộp"."""
        return self._in(self.words.holding([word], at_start=True), OPTIONS, UNIT)

    def is_a_unit(self, word: Word) -> bool:
        return self.words.has(word) and bool(self._in(self.words.holding([word], at_start=True), UNIT).any())

    def opens_a_name(self, word: Word) -> bool:
        return any(map(word.may_be, self._openers.get(word.plain, ())))

    def opens_a_category(self, phrase: list[Word]) -> bool:
        return any(place_of(phrase, words[: len(phrase)]) == 0 for words in self._categories.get(phrase[0].plain, ()))

    def tells_of(self, word: Word) -> bool:
        """Whether a name or a column has it. The columns of a very large catalogue are not read for this."""
        return self.words.has(word) or (len(self.items) <= MOST_READ and word.plain in self._described_with)

    def _may_be_described(self, word: Word) -> bool:
        """Saves reading every variant's columns for a word that none has."""
        return len(self.items) > MOST_READ or not word.plain.isalpha() or word.plain in self._described_with

    @cached_property
    def _described_with(self) -> set[str]:
        texts = {text for item in self.items for text in item.product.attributes.values()}
        return {word.plain for text in texts for word in words_of(tokens_of(text))}

    def _in(self, texts: Texts, *fields: int) -> Mask:
        mask: Mask = np.logical_or.reduce([texts[self._texts[one]] for one in fields])
        return mask
