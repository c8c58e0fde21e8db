"""The usual subjects of questions to a shop, and the words that turn a question into another."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache

from brain.text.phrases import Phrases, Phrasing, Word, clauses
from brain.text.questions import Question
from config.lexicons import lexicon

_NUMBER = re.compile(r"[1-9]\d*|0\d+")

Place = tuple[int, int]  # of a word: its clause, and where in it


@dataclass(frozen=True, slots=True)
class Subjects:
    places: dict[str, set[Place]]  # by subject: the words that name it
    asides: set[Place]
    marks: frozenset[str]  # the other lists of [wording] that it has a phrase of

    @property
    def is_own_case(self) -> bool:
        return "own-case" in self.marks


@cache
def _phrases(section: str) -> Phrases:
    return Phrases(lexicon("subjects", section))


@cache
def listed(section: str) -> frozenset[str]:
    """The subjects or sides that a section of the lexicon lists."""
    return frozenset(name for names in lexicon("subjects", section).values() for name in names)


@cache
def told_in(subject: str) -> frozenset[str]:
    """The subjects of the entries whose answer may settle this one in passing."""
    return frozenset(lexicon("subjects", "told").get(subject, ()))


@cache
def _rules() -> list[tuple[str, frozenset[str]]]:
    return [(name, frozenset(rule.split())) for name, rules in lexicon("subjects", "rules").items() for rule in rules]


@cache
def _usual(subject: str) -> dict[str, list[Word]]:
    usual = defaultdict(list)
    for part in clauses(" ".join(lexicon("subjects", "usual").get(subject, ()))):
        for word in part.words:
            usual[word.plain].append(word)
    return dict(usual)


@lru_cache(maxsize=4096)
def _shape(word: Word) -> Word:
    """All numbers but 0 are alike: "9h" is "1h"."""
    return word if word.plain.isalpha() else Word(_NUMBER.sub("1", word.plain), word.marks)


def _shaped(part: Phrasing) -> Phrasing:
    return Phrasing(list(map(_shape, part.words)), part.accented)


def is_usual(word: Word, subject: str) -> bool:
    """Whether questions on the subject often have the word, and ask nothing more by it."""
    shape = _shape(word)
    return any(map(shape.may_be, _usual(subject).get(shape.plain, ())))


def subjects_of(question: Question) -> Subjects:
    named: dict[str, set[Place]] = defaultdict(set)
    wording: dict[str, set[Place]] = defaultdict(set)
    for number, part in enumerate(map(_shaped, question.parts)):
        for section, places in (("cues", named), ("wording", wording)):
            for found in _phrases(section).scan(part):
                for label in () if found.guessed and section == "cues" else found.labels:
                    places[label].update((number, at) for at in range(found.start, found.end))
    labels = {*named, *(label.replace("_", "-") for label in question.labels)}
    for subject, needed in _rules():
        if needed <= labels:
            named[subject].update(*(named.get(label, ()) for label in needed))
    subjects = {name: places for name, places in named.items() if name != "other" and not name.startswith("part-")}
    return Subjects(subjects, wording.pop("aside", set()), frozenset(wording))


def sides_of(question: Question) -> frozenset[str]:
    """Gives "state.used" for "máy cũ", "bound.below" for "dưới 500k", and so on."""
    found = (one for part in question.parts for one in _phrases("turns").scan(_shaped(part)))
    return frozenset(label for one in found for label in one.labels) - {"other"}
