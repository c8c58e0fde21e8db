"""Turns words into the variants that they may mean. It gives candidates, and never guesses among them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from brain.catalogue.attributes import brand_of, describing_attribute, in_range
from brain.catalogue.product_words import (
    ProductWords,
    Texts,
    fits,
    initials_of,
    is_foreign,
    measure_of,
    place_of,
    synonyms_of,
    words_of,
)
from brain.catalogue.variant import Variant
from brain.text.phrases import Word
from brain.text.terms import code, is_vietnamese
from config.lexicons import lexicon

Mask = NDArray[np.bool_]  # by variant
_NAME, _OPTIONS, _CATEGORY, _BRAND, _UNIT = range(5)
_SEVERAL = re.compile(r"[-–&,/+]| (?:và|and) ")
_MOST_NAMING = 40  # words of an ad
_MOST_READ = 3000  # candidates whose attributes are looked through


class Listed(Protocol):
    @property
    def product(self) -> Variant:
        """As it sells now."""


Item = TypeVar("Item", bound=Listed)


@dataclass(frozen=True, slots=True)
class Clue:
    """A word that may name a product."""

    word: Word
    place: int  # in its message: those next to each other are a phrase
    is_optional: bool = False  # it may as well be grammar, so it only counts where it fits
    is_option: bool = False  # it follows "size" or "màu"


@dataclass(slots=True)
class Candidates:
    mask: Mask
    matched: list[Clue] = field(default_factory=list)
    missing: list[Clue] = field(default_factory=list)  # the candidates are then only the nearest
    attributes: set[str] = field(default_factory=set)  # the labels of those that matched
    has_head: bool = False  # the words say what kind of thing it is, and not only its brand or size
    has_phrase: bool = False  # two of them stand together there too
    is_whole: bool = False  # they are a product's whole name, or its SKU
    is_telling: bool = False  # they are more than a syllable that any sentence might share with a name


def phrases_of(clues: Iterable[Clue]) -> list[list[Clue]]:
    phrases: list[list[Clue]] = []
    for clue in clues:
        if phrases and clue.place - phrases[-1][-1].place in (0, 1):
            phrases[-1].append(clue)
        else:
            phrases.append([clue])
    return phrases


def _runs(clues: Iterable[Clue]) -> list[list[Clue]]:
    """Two or three Vietnamese syllables in a row, which may be one word."""
    runs = (
        phrase[at : at + size]
        for phrase in phrases_of(clues)
        for size in (2, 3)
        for at in range(len(phrase) - size + 1)
    )
    return [run for run in runs if all(is_vietnamese(clue.word.plain) for clue in run)]


def _says_no_other(name: list[Word], phrase: list[Word]) -> bool:
    """Under "Bình sữa - ti", "Bình Pigeon" is a "bình sữa"; under "Máy giặt - sấy", "Máy sấy" is no "máy giặt"."""
    rest = name[1:] if name and fits(phrase[0], name[0]) else name
    return bool(rest) and len(rest[0].plain) > 3 and is_foreign(rest[0])


class Resolver(Generic[Item]):
    def __init__(self, items: Iterable[Item], earlier: "Resolver[Item] | None" = None) -> None:
        self.words: ProductWords = ProductWords(earlier.words if earlier else None)
        self.items: list[Item] = []
        self._skus: dict[str, list[int]] = {}
        number, texts, categories = self.words.number, list[int](), set[str]()
        for item in items:
            one = item.product
            texts += map(number, (one.name, one.variant or "", one.category or "", brand_of(one), one.unit or ""))
            categories.add(one.category or "")
            if one.sku:
                self._skus.setdefault(code(one.sku), []).append(len(self.items))
            self.items.append(item)
        self.words.finish()
        self._texts = np.array(texts, np.int32).reshape(-1, 5).T.copy()  # by field, then by variant
        self._mixed = np.zeros(len(self.words.texts), bool)  # categories of several kinds, such as "Bình sữa - ti"
        self._mixed[[number(category) for category in categories if _SEVERAL.search(category)]] = True
        for name, category in set(zip(*self._texts[[_NAME, _CATEGORY], :_MOST_READ].tolist(), strict=True)):
            opening, kind = self.words.texts[name][:1], self.words.texts[category]
            self._mixed[category] |= len(kind) == 2 and opening == kind[1:] and kind[1] not in synonyms_of(kind[0])
        openers = np.unique(self._texts[[_NAME, _CATEGORY]]).tolist()
        self._openers: dict[str, set[Word]] = {}
        for word in {word for at in openers for word in self.words.texts[at][:1]}:
            self._openers.setdefault(word.plain, set()).add(word)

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
        mask: Mask = self._texts[_NAME] == self.words.number_of(name)
        return mask

    def named_in(self, words: list[Word]) -> Mask:
        """Those whose whole name stands in a text. "Áo thun" within "Áo thun polo" is no second product."""
        known = [word for word in dict.fromkeys(words) if self.words.has(word)][:_MOST_NAMING]
        whole = np.flatnonzero(self.words.made_of(known))[:_MOST_READ].tolist() if known else []
        longest: dict[int, int] = {}
        for at in sorted(set(whole) & set(self._texts[_NAME].tolist()), key=lambda at: len(self.words.texts[at])):
            name = self.words.texts[at]
            longest |= {
                start: at for start in range(len(words)) if place_of(name, words[start : start + len(name)]) == 0
            }
        return np.isin(self._texts[_NAME], list(longest.values()))

    def with_siblings(self, mask: Mask) -> Mask:
        """Adds the other variants of the same products."""
        names = np.zeros(len(self.words.texts), bool)
        names[self._texts[_NAME][mask]] = True
        return self._in(names, _NAME)

    def of_same_kind(self, mask: Mask) -> Mask:
        """Those of its category or, where that holds all sorts, those in it whose names begin alike."""
        first = int(mask.argmax())
        name, category = self.words.texts[self._texts[_NAME, first]], self._texts[_CATEGORY, first]
        same: Mask = self._texts[_CATEGORY] == category
        if not name:
            return same
        # Its category says what it is if its name begins with that, or with a brand.
        is_told = is_foreign(name[0]) or place_of(self.words.texts[category][:2], name[:2]) == 0
        if category and is_told and not self._mixed[category]:
            return same
        is_compound = len(name) > 1 and name[1].plain.isalpha() and not is_foreign(name[1])
        alike = self._in(self.words.holding(name[: 1 + is_compound], at_start=True), _NAME) & same
        if (alike & ~self.with_siblings(mask)).any() or not category:
            return alike
        return self._in(self.words.holding(name[:1], at_start=True), _NAME) & same

    def opens_a_name(self, word: Word) -> bool:
        return any(map(word.may_be, self._openers.get(word.plain, ())))

    def is_option(self, clue: Clue) -> bool:
        return clue.is_option or bool(self._in(self.words.holding([clue.word]), _OPTIONS).any())

    def resolve(self, clues: Sequence[Clue], within: Mask | None = None) -> Candidates:
        """Keeps the variants that have every word or, failing that, the most."""
        within = self.everything() if within is None else within
        found = self._resolve(clues, within, ~self._mixed)
        if found.missing and self._mixed.any() and not (loose := self._resolve(clues, within, True)).missing:
            return loose  # "giày nữ", where only the category "Giày dép" says that sandals are shoes
        return found

    def _resolve(self, clues: Sequence[Clue], within: Mask, categories: Texts | bool) -> Candidates:
        needed = [clue for clue in clues if not clue.is_optional]
        masks = {clue: self._having(clue, within, categories) for clue in clues}
        score = np.zeros(len(within), np.float32)
        for run in _runs(needed):
            together = self._having_phrase([clue.word for clue in run]) & within
            masks |= {clue: masks[clue] | together for clue in run}
            score += together * 0.3
        for rank, clue in enumerate(needed):
            # What the thing is comes first in Vietnamese, and a colour or a size matters least.
            weight = 0.7 if measure_of(clue.word) else 1 + 0.2 / (rank + 1) + 0.05 * is_foreign(clue.word)
            score += masks[clue] * (0.3 if clue.is_option else weight)
        best = within & (score == score.max(initial=0))
        first = int(best.argmax()) if best.any() else None
        matched = [clue for clue in needed if first is not None and masks[clue][first]]
        found = Candidates(best if matched or not needed else within.copy(), matched)
        for clue in matched:
            found.mask = found.mask & masks[clue]
        for clue in clues:
            if clue.is_optional and (narrowed := found.mask & masks[clue]).any():
                found.mask, found.matched = narrowed, [*found.matched, clue]
        found.matched.sort(key=lambda clue: clue.place)
        self._match_attributes(found, [clue for clue in needed if clue not in matched])
        self._keep_closest(found)
        return found

    def _in(self, texts: Texts, *fields: int) -> Mask:
        mask: Mask = np.logical_or.reduce([texts[self._texts[one]] for one in fields])
        return mask

    def _having(self, clue: Clue, within: Mask, categories: Texts | bool) -> Mask:
        texts = self.words.holding([clue.word])
        for synonym in synonyms_of(clue.word, as_typed=bool(texts.any())):
            texts |= self.words.holding([synonym])
        if clue.is_option and (self._in(texts, _OPTIONS) & within).any():
            return self._in(texts, _OPTIONS, _NAME) & within
        named = self._in(texts, _NAME, _OPTIONS, _BRAND, _UNIT) | self._in(texts & categories, _CATEGORY)
        return (named if named.any() else self._in(texts, _CATEGORY)) & within

    def _having_phrase(self, phrase: list[Word]) -> Mask:
        """Those that have it, or its initials. A category of several kinds counts where the name says no other."""
        texts = self.words.holding(phrase)
        mask = self._in(texts, _NAME, _OPTIONS) | self._in(texts & ~self._mixed, _CATEGORY)
        if (initials := initials_of(phrase)) and self.words.has(initials):
            mask |= self._in(self.words.holding([initials]), _NAME)
        for place in np.flatnonzero(self._in(texts & self._mixed, _CATEGORY))[:_MOST_READ].tolist():
            mask[place] |= _says_no_other(self.words.texts[self._texts[_NAME, place]], phrase)
        return mask | self._in(texts & (self.words.lengths == len(phrase)), _CATEGORY)

    def _match_attributes(self, found: Candidates, unmatched: list[Clue]) -> None:
        """Looks in the other columns for what no name has, such as "da dầu" or "9kg"."""
        for phrase in phrases_of(unmatched):
            places, words = np.flatnonzero(found.mask).tolist(), [clue.word for clue in phrase]
            labels: dict[int, str] = {}
            for place in places if len(places) <= _MOST_READ else ():
                variant = self.items[place].product
                label = in_range(variant, words[0]) if len(words) == 1 else None
                if (label := label if label is not None else describing_attribute(variant, words)) is not None:
                    labels[place] = label
            if labels:
                found.mask = np.zeros(len(self.items), bool)
                found.mask[list(labels)] = True
                found.attributes |= set(labels.values()) - {""}
            else:
                found.missing += phrase

    def _keep_closest(self, found: Candidates) -> None:
        """Milk is meant before a milk bottle, and "Áo thun" before "Áo thun polo" where the shop has both."""
        words, known = [clue.word for clue in found.matched], self.words
        if not words:
            return

        def prefer(mask: Mask) -> bool:
            if (narrowed := found.mask & mask).any():
                found.mask = narrowed
            return bool(narrowed.any())

        whole = known.made_of(words)
        if len(words) > 1 and prefer(self._in(whole & known.holding(words), _CATEGORY)):
            found.has_head = found.has_phrase = found.is_telling = True
            return
        head = next((clue.word for clue in found.matched if not clue.is_optional), words[0])
        runs = [[clue.word for clue in run] for run in _runs(found.matched)]
        for run in runs:
            found.has_phrase |= prefer(self._having_phrase(run))
        for one, other in (pair for phrase in phrases_of(found.matched) for pair in pairwise(phrase)):
            together = self._in(known.holding([one.word, other.word]), _NAME, _OPTIONS)
            found.has_phrase |= bool((together & found.mask).any())
        heads = {words[0], head, *synonyms_of(head), *(initials_of(run) for run in runs if run[0] == head)}
        starting = np.logical_or.reduce([known.holding([word], at_start=True) for word in heads if word])
        kinds, says_all = starting & ~self._mixed, np.logical_and.reduce([known.holding([word]) for word in words])
        found.has_head = (
            prefer(self._in(kinds & says_all, _CATEGORY))
            or prefer(self._in(starting, _NAME) | self._in(kinds, _CATEGORY))
            or prefer(self._in(starting, _CATEGORY))
        )
        prefer(self._in(np.logical_or.reduce([known.holding([word], at_start=True) for word in words]), _UNIT))
        if any(word.plain.isdigit() for word in words):  # "iPhone 13" is not its Pro, but may be its "VN/A"
            for model in words_of(lexicon("shopping", "names")["models"]):
                if model not in words and known.has(model):
                    prefer(~self._in(known.holding([model]), _NAME))
            found.is_whole = bool((self._in(whole, _NAME) & found.mask).any())
        elif not found.missing:  # what is missing may be what the longer name adds
            found.is_whole = prefer(self._in(whole, _NAME))
        prefer(self._in(whole, _OPTIONS))
        is_coded = any(is_foreign(word) or (word.plain.isdigit() and len(word.plain) > 2) for word in words)
        found.is_telling = found.is_whole or found.has_phrase or is_coded or found.has_head or len(words) > 2
