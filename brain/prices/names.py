"""Finding the catalogue's products in running text, at a cost that does not grow with the catalogue."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from brain.catalogue.variant import Variant
from brain.prices.name_words import MODEL_WORDS, among, name_words, says_what_it_is, stemmed
from brain.text.phrases import Word
from brain.text.terms import code
from brain.time_slices import time_sliced

_LONGEST_SKU = 5  # words
_MOST_FAMILIES = 12  # words that more names share are a kind of goods, not a product
_RUNS_KEPT = 5000


class NamedVariant(NamedTuple):
    id: UUID
    variant: Variant


@dataclass(frozen=True, slots=True)
class ProductMention:
    start: int
    end: int
    variants: list[NamedVariant]  # none for a kind of goods
    is_certain: bool = True


class ProductNames:
    def __init__(self, variants: Iterable[NamedVariant], earlier: "ProductNames | None" = None) -> None:
        """Names that an `earlier` one has read are not read again."""
        self._variants: dict[str, list[NamedVariant]] = defaultdict(list)
        self._skus: dict[str, list[NamedVariant]] = defaultdict(list)
        self.has_prices = False
        for one in time_sliced(variants):
            self._variants[one.variant.name].append(one)
            self.has_prices = self.has_prices or one.variant.price is not None
            if one.variant.sku and len(sku := code(one.variant.sku)) >= 3 and not (sku.isdigit() or sku.isalpha()):
                self._skus[sku].append(one)
        self.words: dict[str, tuple[Word, ...]] = {}
        self._whole: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._holders: dict[str, set[str]] = defaultdict(set)
        self._runs: dict[tuple[str, ...], set[str]] = {}
        known = earlier.words if earlier else {}
        for name in time_sliced(self._variants):
            words = self.words[name] = known.get(name) or name_words(name)
            self._whole[tuple(word.plain for word in words)].append(name)
            for word in words:
                self._holders[word.plain].add(name)

    def __bool__(self) -> bool:
        return bool(self._variants)

    def mentions(self, typed: Sequence[Word], is_plain: Sequence[bool]) -> list[ProductMention]:
        """The longest at each place, from left to right. No part of a name starts or ends with a plain word."""
        words, start = stemmed(list(typed)), 0
        found: list[ProductMention] = []
        while start < len(words):
            mention = self._by_sku(typed, start) or self._by_name(words, is_plain, start)
            found += [mention] if mention else []
            start = mention.end if mention else start + 1
        return found

    def _by_sku(self, typed: Sequence[Word], start: int) -> ProductMention | None:
        for end in range(min(len(typed), start + _LONGEST_SKU), start, -1) if self._skus else ():
            if holders := self._skus.get("".join(word.plain for word in typed[start:end])):
                return ProductMention(start, end, holders)
        return None

    def _by_name(self, words: list[Word], is_plain: Sequence[bool], start: int) -> ProductMention | None:
        runs: list[tuple[str, ...]] = []
        for word in words[start:]:
            if not self._holding(run := (*(runs[-1] if runs else ()), word.plain)):
                break
            runs.append(run)
        for run in reversed(runs):
            end = start + len(run)
            said = words[start:end]
            if names := [name for name in self._whole.get(run, ()) if all(map(Word.may_be, said, self.words[name]))]:
                return ProductMention(start, end, [one for name in names for one in self._variants[name]])
            if len(run) < 2 or is_plain[start] or is_plain[end - 1]:
                continue
            if len(holders := self._holding(run)) > _MOST_FAMILIES:
                return ProductMention(start, end, [])
            if names := sorted(name for name in holders if self._is_short_for(said, name)):
                omitted = [word.plain for word in self.words[names[0]] if not among(word, said)]
                is_certain = len(names) == 1 and len(omitted) < len(said) and "".join(omitted).isalpha()
                return ProductMention(start, end, [one for name in names for one in self._variants[name]], is_certain)
        return None

    def _holding(self, run: tuple[str, ...]) -> set[str]:
        """The names that have all these words. Texts keep starting with the same ones, so large results are kept."""
        last = self._holders.get(run[-1], set())
        if len(run) == 1 or not last:
            return last
        if (names := self._runs.get(run)) is None:
            before = self._holding(run[:-1])
            names = before & last
            if len(self._runs) < _RUNS_KEPT and min(len(before), len(last)) > 100:
                self._runs[run] = names
        return names

    def _is_short_for(self, said: list[Word], name: str) -> bool:
        words = self.words[name]
        present = {word for word in words if among(word, said)}
        is_other_model = any(word.plain in MODEL_WORDS for word in words if word not in present)
        return all(among(word, words) for word in said) and says_what_it_is(words, present) and not is_other_model
