"""Turns words into the variants that they may mean. It gives candidates, and never guesses among them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from brain.catalogue.attributes import brand_of, describing_attribute, in_range
from brain.catalogue.product_words import ProductWords, fits, initials_of, is_foreign, measure_of, place_of, synonyms_of
from brain.catalogue.variant import Variant
from brain.text.phrases import Word
from brain.text.terms import code, is_vietnamese

Mask = NDArray[np.bool_]  # by variant
_NAME, _OPTIONS, _CATEGORY, _BRAND, _UNIT = range(5)
_SEVERAL = re.compile(r"[-–&,/+]| (?:và|and) ")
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
        self._mixed: set[int] = set()  # categories of several kinds, such as "Bình sữa - ti"
        number, texts = self.words.number, list[int]()
        for item in items:
            one = item.product
            texts += map(number, (one.name, one.variant or "", one.category or "", brand_of(one), one.unit or ""))
            if one.sku:
                self._skus.setdefault(code(one.sku), []).append(len(self.items))
            self.items.append(item)
            if one.category and _SEVERAL.search(one.category):
                self._mixed.add(texts[-3])
        self.words.finish()
        self._texts = np.array(texts, np.int32).reshape(-1, 5).T.copy()  # by field, then by variant
        for name, category in np.unique(self._texts[[_NAME, _CATEGORY]], axis=1).T[:_MOST_READ].tolist():
            opening, kind = self.words.texts[name][:1], self.words.texts[category]
            if len(kind) == 2 and opening == kind[1:] and kind[1] not in synonyms_of(kind[0]):
                self._mixed.add(category)  # "Giày dép"
        self._openers = {
            self.words.texts[at][0]
            for at in np.unique(self._texts[[_NAME, _CATEGORY]]).tolist()
            if self.words.texts[at]
        }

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
        texts, names = self.words.texts, np.zeros(len(self.words.texts), bool)
        names[self._texts[_NAME]] = True
        longest: dict[int, int] = {}
        for start, word in enumerate(words):
            for at in self.words.holders(word)[:_MOST_READ]:
                is_here = names[at] and place_of(words[start : start + len(texts[at])], texts[at]) == 0
                if (
                    is_here
                    and start + len(texts[at]) <= len(words)
                    and len(texts[at]) > len(texts[longest.get(start, 0)])
                ):
                    longest[start] = at
        return self._holding(longest.values(), [_NAME])

    def with_siblings(self, mask: Mask) -> Mask:
        """Adds the other variants of the same products."""
        return self._holding(self._texts[_NAME][mask].tolist(), [_NAME])

    def of_same_kind(self, mask: Mask) -> Mask:
        """Those of its category or, where that holds all sorts, those in it whose names begin alike."""
        first = int(mask.argmax())
        name, category = self.words.texts[self._texts[_NAME, first]], self._texts[_CATEGORY, first]
        same: Mask = self._texts[_CATEGORY] == category
        if not name or (category and category not in self._mixed and self._names_its_category(name, category)):
            return same
        is_compound = len(name) > 1 and name[1].plain.isalpha() and not is_foreign(name[1])
        alike = self._holding(self._starting(name[: 1 + is_compound]), [_NAME]) & same
        has_others = (alike & ~self.with_siblings(mask)).any()
        return alike if has_others or not category else self._holding(self._starting(name[:1]), [_NAME]) & same

    def _names_its_category(self, name: list[Word], category: int) -> bool:
        """Whether its category says what it is: its name begins with that, or with a brand."""
        kind = self.words.texts[category]
        return is_foreign(name[0]) or place_of(kind[:2], name[:2]) == 0

    def opens_a_name(self, word: Word) -> bool:
        return word in self._openers or any(word.may_be(opener) for opener in self._openers)

    def is_option(self, clue: Clue, within: Mask | None = None) -> bool:
        holders = self._holding(self.words.holders(clue.word), [_OPTIONS])
        return clue.is_option or bool((holders if within is None else holders & within).any())

    def resolve(self, clues: Sequence[Clue], within: Mask | None = None) -> Candidates:
        """Keeps the variants that have every word or, failing that, the most."""
        within = self.everything() if within is None else within
        found = self._resolve(clues, within, self._mixed)
        if found.missing and self._mixed and not (loose := self._resolve(clues, within, set())).missing:
            return loose  # "giày nữ", where only the category "Giày dép" says that sandals are shoes
        return found

    def _resolve(self, clues: Sequence[Clue], within: Mask, ignored: set[int]) -> Candidates:
        needed = [clue for clue in clues if not clue.is_optional]
        masks = {clue: self._having(clue, within, ignored) for clue in clues}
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
        self._match_attributes(found, [clue for clue in needed if clue not in matched], clues)
        self._keep_closest(found)
        return found

    def _having(self, clue: Clue, within: Mask, ignored: set[int]) -> Mask:
        holders = self.words.holders(clue.word)
        for synonym in synonyms_of(clue.word) if clue.word.marks or not holders or is_foreign(clue.word) else ():
            holders = holders + self.words.holders(synonym)
        if clue.is_option and (as_option := self._holding(holders, [_OPTIONS]) & within).any():
            return as_option | (self._holding(holders, [_NAME]) & within)
        kinds = [at for at in holders if at not in ignored]
        named = self._holding(holders, [_NAME, _OPTIONS, _BRAND, _UNIT]) | self._holding(kinds, [_CATEGORY])
        return (named if named.any() else self._holding(holders, [_CATEGORY])) & within

    def _having_phrase(self, phrase: list[Word]) -> Mask:
        """Those that have it, or its initials. A category of several kinds counts where the name says no other."""
        texts = list(self.words.with_phrase(phrase))
        initials = self.words.holders(short) if (short := initials_of(phrase)) else []
        mask = self._holding(texts + initials, [_NAME]) | self._holding(texts, [_OPTIONS])
        mask |= self._holding([at for at in texts if at not in self._mixed], [_CATEGORY])
        if (mixed := self._holding([at for at in texts if at in self._mixed], [_CATEGORY])).any():
            names = np.unique(self._texts[_NAME][mixed])[:_MOST_READ].tolist()
            mask |= mixed & self._holding([at for at in names if _says_no_other(self.words.texts[at], phrase)], [_NAME])
        return mask

    def _holding(self, texts: Iterable[int], fields: list[int]) -> Mask:
        held = np.zeros(len(self.words.texts), bool)
        held[list(texts)] = True
        mask: Mask = held[self._texts[fields[0]]]
        for other in fields[1:]:
            mask |= held[self._texts[other]]
        return mask

    def _starting(self, opening: list[Word]) -> list[int]:
        texts = self.words.texts
        return [at for at in self.words.holders(opening[0]) if place_of(opening, texts[at][: len(opening)]) == 0]

    def _match_attributes(self, found: Candidates, unmatched: list[Clue], clues: Sequence[Clue]) -> None:
        """Looks in the other columns for what no name has, such as "da dầu" or "9kg"."""
        for phrase in phrases_of(unmatched):
            places = np.flatnonzero(found.mask)[:_MOST_READ].tolist()
            words = [clue.word for clue in phrase]
            labels: dict[int, str] = {}
            for place in places:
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
        """ "Sữa" is milk before it is a milk bottle, and "Áo thun" is not "Áo thun polo" where the shop has both."""
        words = [clue.word for clue in found.matched]
        if not words:
            return

        def prefer(mask: Mask) -> bool:
            if (narrowed := found.mask & mask).any():
                found.mask = narrowed
            return bool(narrowed.any())

        head = next((clue.word for clue in found.matched if not clue.is_optional), words[0])
        runs = [[clue.word for clue in run] for run in _runs(found.matched)]
        for run in runs:
            found.has_phrase |= prefer(self._having_phrase(run))
        for one, other in (pair for phrase in phrases_of(found.matched) for pair in pairwise(phrase)):
            together = self._holding(self.words.with_phrase([one.word, other.word]), [_NAME, _OPTIONS])
            found.has_phrase |= bool((together & found.mask).any())
        heads = {words[0], head, *synonyms_of(head), *(initials_of(run) for run in runs if run[0] == head)}
        starting = [at for word in heads if word for at in self._starting([word])]
        kinds = [at for at in starting if at not in self._mixed]
        is_all = [at for at in kinds if all(place_of([word], self.words.texts[at]) >= 0 for word in words)]
        found.has_head = (
            prefer(self._holding(is_all, [_CATEGORY]))
            or prefer(self._holding(starting, [_NAME]) | self._holding(kinds, [_CATEGORY]))
            or prefer(self._holding(starting, [_CATEGORY]))
        )
        prefer(self._holding([at for word in words for at in self._starting([word])], [_UNIT]))
        for column in (_NAME, _OPTIONS):
            present = np.unique(self._texts[column][found.mask])[:_MOST_READ].tolist()
            whole = [
                at
                for at in present
                if at and all(any(fits(word, listed) for word in words) for listed in self.words.texts[at])
            ]
            found.is_whole |= prefer(self._holding(whole, [column])) and column == _NAME
        is_coded = any(is_foreign(word) or (word.plain.isdigit() and len(word.plain) > 2) for word in words)
        found.is_telling = found.is_whole or found.has_phrase or is_coded or found.has_head or len(words) > 2
