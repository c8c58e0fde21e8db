"""Turns words into the variants that they may mean. It gives candidates, and never guesses among them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from brain.catalogue.attributes import describing_attribute, in_range
from brain.catalogue.product_words import (
    Texts,
    alikes_of,
    fits,
    initials_of,
    is_foreign,
    is_short_for,
    listed_words,
    measure_of,
    synonyms_of,
)
from brain.catalogue.variant_index import BRAND, CATEGORY, MOST_READ, NAME, OPTIONS, UNIT, Item, VariantIndex
from brain.catalogue.variant_index import Mask as Mask
from brain.text.phrases import Word
from brain.text.terms import is_vietnamese

_MOST_RETRIES = 2
_MOST_NAMES = 100  # in which a shortened word is looked for


@dataclass(frozen=True, slots=True)
class Clue:
    """A word that may name a product."""

    word: Word
    place: int  # in its message: those next to each other are a phrase
    is_optional: bool = False  # it may as well be grammar, so it only counts where it fits
    is_option: bool = False  # it follows "size" or "màu"
    is_purpose: bool = False  # it follows "cho", and says whom or what the goods are for


@dataclass(slots=True)
class Candidates:
    mask: Mask
    matched: list[Clue] = field(default_factory=list)
    missing: list[Clue] = field(default_factory=list)  # the candidates are then only the nearest
    described: list[Clue] = field(default_factory=list)  # found in other columns
    attributes: set[str] = field(default_factory=set)  # the labels of those columns
    has_head: bool = False  # the words say what kind of thing it is, and not only its brand or size
    has_phrase: bool = False  # two of them stand together there too
    is_whole: bool = False  # they are a product's whole name, or its SKU
    is_telling: bool = False  # they are more than a syllable that any sentence might share with a name
    apart: Mask | None = None  # all that have the words, wherever they stand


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


class Resolver(VariantIndex[Item]):
    def is_option(self, clue: Clue) -> bool:
        return clue.is_option or bool(self._in(self.words.holding([clue.word]), OPTIONS).any())

    def resolve(self, clues: Sequence[Clue], within: Mask | None = None) -> Candidates:
        """Keeps the variants that have every word or, failing that, the most."""
        within = self.everything() if within is None else within
        found = self._resolve(clues, within, ~self._mixed)
        if found.missing and self._mixed.any() and not (loose := self._resolve(clues, within, True)).missing:
            return loose  # "giày nữ", where only the category "Giày dép" says that sandals are shoes
        is_headless = not (found.missing or found.has_head or found.is_telling)
        if is_headless or (found.missing and all(self.words.has(clue.word) for clue in found.missing)):
            # A word such as "mới" may be in one product's title, and in the wanted one's other columns.
            plain = [clue for clue in found.matched[1:] if is_vietnamese(clue.word.plain) and not clue.is_optional]
            for clue in plain[-_MOST_RETRIES:]:
                described = self._resolve(clues, within, ~self._mixed, clue)
                if not described.missing and (described.has_head or not is_headless):
                    return described
        return found

    def _resolve(
        self, clues: Sequence[Clue], within: Mask, categories: Texts | bool, attribute: Clue | None = None
    ) -> Candidates:
        needed = [clue for clue in clues if not clue.is_optional and clue != attribute]
        masks = {clue: self._having(clue, within, categories) for clue in clues}
        score = np.zeros(len(within), np.float32)
        for run in _runs(needed):
            together = self.having_phrase([clue.word for clue in run]) & within
            masks |= {clue: masks[clue] | together for clue in run}
            score += together * 0.3
        for rank, clue in enumerate(needed):
            # What the thing is comes first in Vietnamese, and a colour or a size matters least.
            weight = 0.7 if measure_of(clue.word) else 1 + 0.2 / (rank + 1) + 0.05 * is_foreign(clue.word)
            score += masks[clue] * (0.3 if clue.is_option else weight)
            if rank and is_foreign(clue.word) and not clue.is_option:  # of that kind, the brand outweighs a describer
                score += masks[clue] & masks[needed[0]]
        best = within & (score == score.max(initial=0))
        first = int(best.argmax()) if best.any() else None
        matched = [clue for clue in needed if first is not None and masks[clue][first]]
        found = Candidates(within.copy(), matched)
        for clue in matched:
            found.mask = found.mask & masks[clue]
        self._match_attributes(found, [clue for clue in clues if not clue.is_optional and clue not in matched])
        for clue, following in pairwise([*clues, *clues[-1:]]):
            if clue.is_optional and needed and clue.place < needed[0].place and not clue.is_option:
                masks[clue] = masks[clue] & self._opened_by(clue.word, following.word)
        for clue in clues:  # last, so that what may be grammar never shuts out what a needed word describes
            if clue.is_optional and (narrowed := found.mask & masks[clue]).any():
                found.mask, found.matched = narrowed, [*found.matched, clue]
        found.matched.sort(key=lambda clue: clue.place)
        if any(measure_of(clue.word) for clue in found.matched):  # the "ab" of "ab 125" is no variant of a model
            self._match_shortened(found)
        self._keep_closest(found)
        self._match_shortened(found)
        return found

    def _opened_by(self, word: Word, following: Word) -> Mask:
        """Before a name, "co" may be a "Cọ", but is not the "cơ" in the middle of another name."""
        texts = self.words.holding([word, following])
        for one in (word, *synonyms_of(word)):
            texts |= self.words.holding([one], at_start=True)
        return self._in(texts, NAME, OPTIONS, CATEGORY, BRAND, UNIT)

    def _having(self, clue: Clue, within: Mask, categories: Texts | bool) -> Mask:
        texts = self.words.holding([clue.word])
        for synonym in synonyms_of(clue.word, as_typed=bool(texts.any())):
            texts |= self.words.holding([synonym])
        if clue.is_option and (self._in(texts, OPTIONS) & within).any():
            return self._in(texts, OPTIONS, NAME) & within
        named = self._in(texts, NAME, OPTIONS, BRAND, UNIT) | self._in(texts & categories, CATEGORY)
        if len(word := clue.word.plain) in (3, 4) and not set(word) & set("aeiouy") and texts.any():
            named |= self._in_category_of(clue.word)
        return (named if named.any() else self._in(texts, CATEGORY)) & within

    def _in_category_of(self, initials: Word) -> Mask:
        """Where some names say "KCN", all of the category "Chống nắng" is that."""
        texts = np.zeros(len(self.words.texts), bool)
        for at in np.unique(self._texts[CATEGORY][self._in(self.words.holding([initials]), NAME)]).tolist():
            own = "".join(word.plain[0] for word in self.words.texts[at])
            texts[at] = len(own) > 1 and own in (initials.plain, initials.plain[1:])
        return self._in(texts, CATEGORY)

    def having_phrase(self, phrase: list[Word]) -> Mask:
        """Those that have it, or its initials. A category of several kinds counts where the name says no other."""
        texts = np.logical_or.reduce([self.words.holding(one) for one in (phrase, *alikes_of(phrase))])
        mask = self._in(texts, NAME, OPTIONS) | self._in(texts & ~self._mixed, CATEGORY)
        if (initials := initials_of(phrase)) and self.words.has(initials):
            texts_with = self.words.holding([initials], at_start=len(phrase) == 2)  # "MB042" is a model
            mask |= self._in(texts_with, NAME) | self._in_category_of(initials)
        for place in np.flatnonzero(self._in(texts & self._mixed, CATEGORY))[:MOST_READ].tolist():
            mask[place] |= _says_no_other(self.words.texts[self._texts[NAME, place]], phrase)
        return mask | self._in(texts & (self.words.lengths == len(phrase)), CATEGORY)

    def _match_attributes(self, found: Candidates, unmatched: list[Clue]) -> None:
        """Looks in the other columns for what no name has, such as "da dầu" or "9kg"."""
        measures = [[clue] for clue in unmatched if (measure_of(clue.word) or (0, ""))[1]]
        for phrase in (*phrases_of(clue for clue in unmatched if [clue] not in measures), *measures):
            places, words = np.flatnonzero(found.mask).tolist(), [clue.word for clue in phrase]
            labels: dict[int, str] = {}
            may_fit = phrase in measures or self._may_be_described(words[-1])
            for place in places if may_fit and len(places) <= MOST_READ else ():
                variant = self.items[place].product
                label = in_range(variant, words[0]) if phrase in measures else None
                if (label := label if label is not None else describing_attribute(variant, words)) is not None:
                    labels[place] = label
            if labels:
                found.mask = np.zeros(len(self.items), bool)
                found.mask[list(labels)] = True
                found.described += phrase
                found.attributes |= set(labels.values()) - {""}
            else:
                found.missing += phrase
        found.missing.sort(key=lambda clue: clue.place)

    def _match_shortened(self, found: Candidates) -> None:
        """Among a few products, "pq" is plainly "Phú Quốc", and "ss" Samsung."""
        if not (found.matched and found.missing):
            return
        names = np.unique(self._texts[NAME][found.mask]).tolist()
        for clue in found.missing[:] if len(names) <= _MOST_NAMES else ():
            fitting = [at for at in names if not clue.is_option and is_short_for(clue.word, self.words.texts[at])]
            if fitting:
                found.mask = found.mask & np.isin(self._texts[NAME], fitting)
                found.missing.remove(clue)
                found.matched, found.is_telling = sorted([*found.matched, clue], key=lambda one: one.place), True

    def _keep_closest(self, found: Candidates) -> None:
        """Milk is meant before a milk bottle, and "Áo thun" before "Áo thun polo" where the shop has both."""
        words, known = [clue.word for clue in found.matched], self.words
        if not words:
            return
        whole, found.apart = known.made_of(words), found.mask
        if len(words) > 1 and _prefer(found, self._in(whole & known.holding(words), CATEGORY)):
            found.has_head = found.has_phrase = found.is_telling = True
            return
        if found.matched[0].is_optional:  # "5 cây bút" are sold by the "cây", and are no "Hộp 20 cây bút"
            _prefer(found, self._in(known.holding(words[:1], at_start=True), UNIT))
        self._prefer_phrases(found)
        found.has_head = any(_prefer(found, heading) for heading in self._headed_by(found.matched))
        _prefer(found, self._in(np.logical_or.reduce([known.holding([word], at_start=True) for word in words]), UNIT))
        if any(word.plain.isdigit() for word in words):  # "iPhone 13" is not its Pro, but may be its "VN/A"
            self._prefer_base_model(found, words)
            found.is_whole = bool((self._in(whole, NAME) & found.mask).any())
        elif not found.missing:  # what is missing may be what the longer name adds
            found.is_whole = _prefer(found, self._in(whole, NAME))
        options = [word for word in words if not self._numbers_them_all(word, found.mask)]
        whole = whole if options == words or not options else known.made_of(options)
        if (exact := found.mask & self._in(whole, OPTIONS)).any():  # "Xanh" before the same product's "Xanh rêu"
            found.mask = exact | (found.mask & ~self.with_siblings(exact))
        is_coded = any(is_foreign(word) or (word.plain.isdigit() and len(word.plain) > 2) for word in words)
        is_coded |= len(words) == 2 and words[1].plain.isdigit() and len(set(self._texts[NAME][found.mask][:50])) == 1
        found.is_telling = found.is_whole or found.has_phrase or is_coded or found.has_head or len(words) > 2

    def _numbers_them_all(self, word: Word, mask: Mask) -> bool:
        """The "1" of "Mực loại 1" does not choose its pack of 1 kg."""
        return word.plain.isdigit() and not (mask & ~self.named_with([word])).any()

    def _prefer_base_model(self, found: Candidates, words: list[Word]) -> None:
        """Where the shop has only "88D Pro" and "88D Game", "88D" is both."""
        base = found.mask
        for model in listed_words("models"):
            if model not in words and self.words.has(model):
                base = base & ~self._in(self.words.holding([model]), NAME)
        names = (self.words.texts[at] for at in np.unique(self._texts[NAME][base])[:_MOST_NAMES].tolist())
        if not all(len(name) > 1 and fits(words[-1], name[-2]) and is_foreign(name[-1]) for name in names):
            found.mask = base

    def _prefer_phrases(self, found: Candidates) -> None:
        """Takes them in pairs, so that "sơ mi nữ" also finds "Sơ mi lụa nữ"."""
        taken: set[Clue] = set()
        for run in _runs(found.matched):
            words = [clue.word for clue in run]
            is_next = taken.isdisjoint(run) and words[-1] not in listed_words("describers")
            if (is_next or alikes_of(words)) and _prefer(found, self.having_phrase(words)):
                found.has_phrase, taken = True, taken | set(run)
        for figures in phrases_of(clue for clue in found.matched if clue.word.plain.isdigit()):
            if len(figures) > 1:  # "90/90-14" is not "80/90-14"
                _prefer(found, self.titled_with([clue.word for clue in figures]))
        for one, other in (pair for phrase in phrases_of(found.matched) for pair in pairwise(phrase)):
            together = self._in(self.words.holding([one.word, other.word]), NAME, OPTIONS)
            found.has_phrase |= bool((together & found.mask).any())
            if other.word.plain.isdigit() and is_vietnamese(one.word.plain):
                _prefer(found, together)  # "số 2" is not "số 3 (1-2 tuổi)"
            elif one.word.plain.isdigit() and other.word.plain.isalpha() and not is_foreign(other.word):
                _prefer(found, together)  # nor is "3 lỗ" "4 lỗ dây 3m"

    def _headed_by(self, matched: list[Clue]) -> Iterator[Mask]:
        """Gives the variants that are that kind of thing, by the surest sign first."""
        words, known = [clue.word for clue in matched], self.words
        head = next((clue.word for clue in matched if not (clue.is_optional or measure_of(clue.word))), words[0])
        runs = [[clue.word for clue in run] for run in _runs(matched) if run[0].word == head]
        heads = {words[0], head, *synonyms_of(head), *map(initials_of, runs)}
        phrases = [*([word] for word in heads if word), *(alike for run in runs for alike in alikes_of(run))]
        starting = np.logical_or.reduce([known.holding(phrase, at_start=True) for phrase in phrases])
        kinds, says_all = starting & ~self._mixed, np.logical_and.reduce([known.holding([word]) for word in words])
        named = self._in(starting, NAME) | self._in(kinds, CATEGORY)
        for word in heads:
            if word and named.any() and not set(word.plain) & set("aeiouy"):
                named |= self._in_category_of(word)
        yield self._in(kinds & says_all, CATEGORY)
        yield named | self._after_their_kind(head)
        yield self._in(starting, CATEGORY)
        yield self._in(known.holding([Word("may", 2), head], at_start=True), NAME)  # "khoan" for "Máy khoan"
        if words[1:]:  # "ống cầu" for a "Cầu" that is sold by the "ống"
            yield self._in(known.holding(words[:1], at_start=True), UNIT) & self.named_with(words[1:2], at_start=True)

    def _after_their_kind(self, head: Word) -> Mask:
        """Under "Thức ăn mèo", "Thức ăn hạt Me-O" is as much "hạt" as "Hạt Whiskas" is."""
        mask = np.zeros(len(self.items), bool)
        kinds = np.unique(self._texts[CATEGORY][self._in(self.words.holding([head], at_start=True), NAME)])
        for at in kinds[:_MOST_NAMES].tolist():
            if len(opening := self.words.texts[at][:2]) == 2 and not self._mixed[at]:
                mask |= self._in(self.words.holding([*opening, head], at_start=True), NAME)
        return mask


def _prefer(found: Candidates, mask: Mask) -> bool:
    if (narrowed := found.mask & mask).any():
        found.mask = narrowed
    return bool(narrowed.any())
