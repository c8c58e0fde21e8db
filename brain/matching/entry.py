"""One FAQ answer, with what its questions and its own words are about."""

import re
from collections import Counter
from functools import cached_property
from itertools import pairwise

from brain.knowledge.hits import IndexEntry
from brain.text.language import language_of
from brain.text.phrases import Word
from brain.text.questions import Question, Term, kinds_told, read_question
from brain.text.subjects import sides_of
from brain.text.wording import Wording
from brain.time_slices import time_sliced

# Kinds of question that one answer often serves alike.
_AKIN = ({"ask_time", "ask_hour"}, {"ask_way", "ask_place"})
_SENTENCE_END = re.compile(r"[;\n]|[.!?]\s")
_FAR = re.compile(r"tỉnh|miền|toàn quốc|cả nước|nơi khác|khu vực khác", re.IGNORECASE)


class FaqEntry:
    """One answer, with every way in which the shop has asked for it."""

    def __init__(self, sources: list[IndexEntry], answer: str) -> None:
        self.sources, self.source = sources, sources[0]
        self.answer = answer
        self.language = language_of(answer)
        texts = (text for source in sources for text in source.chunk.questions)
        self.wordings = [Wording(text, self.language) for text in time_sliced(texts)]
        self.phrasings = [wording.question for wording in self.wordings]
        self.subjects = {subject for one in time_sliced(self.wordings) for subject in one.subjects.places}
        self.asked = Counter(key for one in self.phrasings for key in one.offers)  # by key: how many offer it
        self.labels = {label for one in self.phrasings for label in one.labels}
        self.denied = {key for one in self.phrasings for key in one.denied}

    @cached_property
    def told(self) -> Question:
        return read_question(self.answer, self.language)

    @cached_property
    def told_subjects(self) -> dict[str, frozenset[str]]:
        """The subjects that its answer touches, each with the kinds of question that those sentences can answer."""
        told: dict[str, frozenset[str]] = {}
        for sentence in _SENTENCE_END.split(self.answer):
            for subject in Wording(sentence, self.language).subjects.places:
                told[subject] = told.get(subject, frozenset()) | kinds_told(sentence)
        return told

    @cached_property
    def told_sides(self) -> frozenset[str]:
        return sides_of(self.told)

    @cached_property
    def sides(self) -> frozenset[str]:
        return frozenset(side for wording in self.wordings for side in wording.sides)

    @cached_property
    def goes_far(self) -> bool:
        """Whether its answer holds for places that it does not name."""
        return bool(_FAR.search(self.answer)) or not any(term.group == "place" for term in self.told.terms)

    @cached_property
    def serves(self) -> frozenset[str]:
        """The kinds of question that it answers: those that it was written for, and those that its figures suit."""
        kinds = {label for label in self.labels if label.startswith("ask_")} | kinds_told(self.answer)
        if "price" in self.labels:
            kinds.add("ask_amount")
        return frozenset(kinds.union(*(akin for akin in _AKIN if akin & kinds)))

    @cached_property
    def _pairs(self) -> dict[tuple[str, str], tuple[Word, Word]]:
        parts = (part for one in (self.told, *self.phrasings) for part in one.parts)
        return {
            (first.plain, second.plain): (first, second) for part in parts for first, second in pairwise(part.words)
        }

    def has_pair(self, pair: tuple[Word, Word]) -> bool:
        """Whether its answer or one of its questions has those two words in a row."""
        own = self._pairs.get((pair[0].plain, pair[1].plain))
        return own is not None and all(map(Word.may_be, pair, own))

    def share(self, term: Term) -> float:
        """The share of its phrasings that have the term."""
        return max(self.asked[key] for key in term.seeks) / len(self.phrasings)

    def mentions(self, term: Term) -> bool:
        return self.share(term) > 0 or not term.seeks.isdisjoint(self.told.offers)
