"""One FAQ answer, with what its questions and its own words are about."""

from collections import Counter
from functools import cached_property

from brain.knowledge.hits import IndexEntry
from brain.text.language import language_of
from brain.text.questions import Question, Term, kinds_told, read_question
from brain.time_slices import time_sliced

# Kinds of question that one answer often serves alike.
_AKIN = ({"ask_time", "ask_hour"}, {"ask_way", "ask_place"})


class FaqEntry:
    """One answer, with every way in which the shop has asked for it."""

    def __init__(self, sources: list[IndexEntry], answer: str) -> None:
        self.sources, self.source = sources, sources[0]
        self.answer = answer
        self.language = language_of(answer)
        texts = (text for source in sources for text in source.chunk.questions)
        self.phrasings = [read_question(text, self.language) for text in time_sliced(texts)]
        self.asked = Counter(key for one in self.phrasings for key in one.offers)  # by key: how many offer it
        self.labels = {label for one in self.phrasings for label in one.labels}
        self.denied = {key for one in self.phrasings for key in one.denied}

    @cached_property
    def told(self) -> Question:
        return read_question(self.answer, self.language)

    @cached_property
    def serves(self) -> frozenset[str]:
        """The kinds of question that it answers: those that it was written for, and those that its figures suit."""
        kinds = {label for label in self.labels if label.startswith("ask_")} | kinds_told(self.answer)
        if "price" in self.labels:
            kinds.add("ask_amount")
        return frozenset(kinds.union(*(akin for akin in _AKIN if akin & kinds)))

    def share(self, term: Term) -> float:
        """The share of its phrasings that have the term."""
        return max(self.asked[key] for key in term.seeks) / len(self.phrasings)

    def mentions(self, term: Term) -> bool:
        return self.share(term) > 0 or not term.seeks.isdisjoint(self.told.offers)
