"""Finding listed phrases in text that may or may not carry its diacritics."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from brain.text.words import words
from config.folding import fold

_CLAUSE_END = re.compile(r"[?!;\n]|[.,:](?!\d)")
_TONE_BITS = {"\u0300": 1, "\u0301": 2, "\u0303": 4, "\u0309": 8, "\u0323": 16}
_MARK_BITS = {**_TONE_BITS, "\u0302": 32, "\u0306": 64, "\u031b": 128, "đ": 256}
_LONGEST_SYLLABLE = 7


class Word(NamedTuple):
    plain: str
    marks: int  # a bit for each diacritic, wherever it sits: "hoà" and "hòa" are one word

    def may_be(self, other: "Word") -> bool:
        return self.plain == other.plain and (self.marks == other.marks or not self.marks or not other.marks)


class Phrasing(NamedTuple):
    words: list[Word]
    accented: bool  # the writer types diacritics, so that a word without them is meant so


class PhraseMatch(NamedTuple):
    start: int
    end: int
    labels: tuple[str, ...]
    guessed: bool  # one syllable typed without its diacritics, which may be quite another word


@lru_cache(maxsize=20_000)
def _syllable(typed: str) -> Word:
    return Word(fold(typed), sum({_MARK_BITS.get(part, 0) for part in unicodedata.normalize("NFD", typed)}))


def word_of(typed: str) -> Word:
    return _syllable(typed) if len(typed) <= _LONGEST_SYLLABLE else Word(fold(typed), 0)


def _read(text: str) -> list[Word]:
    return list(map(word_of, words(text)))


def without_apostrophes(text: str) -> str:
    return text.replace("'", "").replace("’", "")


def clauses(text: str) -> list[Phrasing]:
    text = without_apostrophes(text)
    read = [found for part in _CLAUSE_END.split(text) if part and (found := _read(part))]
    # Shorthand is spelled out with diacritics, which says nothing of the writer's habit.
    accented = not text.isascii() and sum([1 if word.marks else -1 for part in read for word in part]) >= 0
    return [Phrasing(part, accented) for part in read]


@dataclass(slots=True)
class _Node:
    following: dict[str, "_Node"] = field(default_factory=dict)
    spellings: dict[tuple[int, ...], tuple[str, ...]] = field(default_factory=dict)  # marks, to labels


class Phrases:
    """Labelled phrases. Diacritics may be left out in the text, but those that are typed must agree."""

    def __init__(self, lists: Mapping[str, Iterable[str]]) -> None:
        self._first: dict[str, _Node] = {}
        self.symbols: dict[str, str] = {}  # emoji, to labels
        for label, phrases in lists.items():
            for phrase in phrases:
                self._add(phrase, label)

    def _add(self, phrase: str, label: str) -> None:
        read = _read(without_apostrophes(phrase))
        if not read:
            self.symbols[phrase] = label
            return
        node = _Node(self._first)
        for word in read:
            node = node.following.get(word.plain) or node.following.setdefault(word.plain, _Node())
        marks = tuple(word.marks for word in read)
        if label not in (labels := node.spellings.get(marks, ())):
            node.spellings[marks] = (*labels, label)

    def scan(self, wording: Phrasing) -> list[PhraseMatch]:
        """The longest phrase at each place, from left to right and without overlap."""
        found = []
        taken = 0
        for start, word in enumerate(wording.words):
            if start >= taken and word.plain in self._first and (longest := self._longest(wording, start)):
                found.append(longest)
                taken = longest.end
        return found

    def _longest(self, wording: Phrasing, start: int) -> PhraseMatch | None:
        best = None
        following = self._first
        typed: tuple[int, ...] = ()
        for place in range(start, len(wording.words)):
            plain, marks = wording.words[place]
            if (node := following.get(plain)) is None:
                break
            following = node.following
            typed += (marks,)
            if labels := node.spellings.get(typed):
                best = PhraseMatch(start, place + 1, labels, False)
            elif node.spellings and (place > start or not wording.accented) and (labels := _fitting(node, typed)):
                best = PhraseMatch(start, place + 1, labels, place == start)
        return best


def _fitting(node: _Node, typed: tuple[int, ...]) -> tuple[str, ...]:
    fitting: tuple[str, ...] = ()
    for marks, labels in node.spellings.items():
        if not any(typed) or not any(mine & ~listed for mine, listed in zip(typed, marks, strict=True)):
            fitting += labels
    return fitting
