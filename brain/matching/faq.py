"""Which FAQ entry a question asks for, and whether the match is clear enough to send."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from brain.knowledge.hits import IndexEntry, are_same
from brain.matching.conflicts import conflict, in_order
from brain.matching.entry import FaqEntry
from brain.matching.evidence import CLEAR, SAME, UNCLEAR, Evidence, confidence
from brain.text.language import language_of
from brain.text.phrases import Word
from brain.text.questions import Question, Term, read_question
from brain.time_slices import time_sliced

_CANDIDATES = 30  # phrasings that are weighed in full
_IN_OTHER_PHRASING = 0.85
_IN_ANSWER = 0.55
_IN_ANSWER_BUT_ASKED_ELSEWHERE = 0.3
_MAYBE_FILLER = 0.2


@dataclass(slots=True)
class FaqMatch:
    entry: FaqEntry
    evidence: Evidence
    confidence: float = 0


class Faq:
    def __init__(self, sources: Iterable[IndexEntry], earlier: "Faq | None" = None) -> None:
        """What an `earlier` one has read is not read again."""
        by_answer: dict[str, list[IndexEntry]] = defaultdict(list)
        for source in sources:
            if answer := (source.chunk.answer or "").strip():
                by_answer[answer].append(source)
        self._entries: dict[str, FaqEntry] = {}
        self._phrasings: list[tuple[FaqEntry, Question]] = []
        self._holders: dict[str, list[int]] = defaultdict(list)  # by key: places in _phrasings
        self._spelled: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self._topicless: list[int] = []  # such as "Shop bán gì?"
        for answer, alike in time_sliced(by_answer.items()):
            entry = earlier._entries.get(answer) if earlier else None
            if entry is None or not are_same(entry.sources, alike):
                entry = FaqEntry(alike, answer)
            self._entries[answer] = entry
            for phrasing in entry.phrasings:
                for key in phrasing.offers:
                    self._holders[key].append(len(self._phrasings))
                if not phrasing.topic:
                    self._topicless.append(len(self._phrasings))
                self._spelled[_plain(phrasing.spelling)].append(len(self._phrasings))
                self._phrasings.append((entry, phrasing))
        self._entry_count = len(self._entries)
        self._askers = Counter(chain.from_iterable(entry.asked for entry in time_sliced(self._entries.values())))
        # Phrasings share their terms, so each is weighed once.
        terms = {id(term): term for _, phrasing in time_sliced(self._phrasings) for term in phrasing.terms}
        self._substantial = {key for term in terms.values() if term.is_topic for key in term.offers}
        weights = {key: self._weight(term) for key, term in time_sliced(terms.items())}
        self._sizes = [
            sum(weights[id(term)] for term in phrasing.terms) for _, phrasing in time_sliced(self._phrasings)
        ]

    def match(self, text: str) -> list[FaqMatch]:
        """Entries that resemble the question, best first. Only the first can be clear."""
        languages = ("vi",) if language_of(text) else ("vi", "en")
        readings = [self._match(read_question(text, language)) for language in languages]
        return max(readings, key=lambda matches: matches[0].confidence if matches else -1)

    def _match(self, question: Question) -> list[FaqMatch]:
        weights = [self._weight(term) for term in question.terms]
        by_entry: dict[FaqEntry, list[Evidence]] = defaultdict(list)
        for place in self._candidates(question, weights):
            entry, phrasing = self._phrasings[place]
            by_entry[entry].append(self._weigh(question, weights, entry, phrasing))
        matches = []
        for entry, found in by_entry.items():
            found.sort(key=lambda evidence: evidence.rank, reverse=True)
            found[0].agreement = found[1].covered if len(found) > 1 else 0
            if found[0].likeness:
                matches.append(FaqMatch(entry, found[0], min(UNCLEAR, found[0].likeness * UNCLEAR)))
        matches.sort(key=lambda match: match.evidence.rank, reverse=True)
        if matches:
            best = matches[0].evidence
            rival = matches[1].evidence if len(matches) > 1 else None
            best.margin = best.likeness - (rival.likeness if rival else 0)
            if best.same:
                matches[0].confidence = SAME if rival is None or best.rank > rival.rank else CLEAR / 2
            else:
                matches[0].confidence = confidence(best)
        return matches

    def _candidates(self, question: Question, weights: list[float]) -> set[int]:
        shared: dict[int, float] = defaultdict(float)
        for term, weight in zip(question.terms, weights, strict=True):
            for place in {place for key in term.seeks for place in self._holders.get(key, ())}:
                shared[place] += weight
        size = sum(weights) + 0.01
        nearest = heapq.nlargest(_CANDIDATES, shared, key=lambda place: shared[place] / (size + self._sizes[place]))
        topicless = () if question.topic else self._topicless[:_CANDIDATES]
        return {*nearest, *topicless, *self._spelled.get(_plain(question.spelling), ())}

    def _weight(self, term: Term) -> float:
        """A word that many entries use tells them apart less. A word that none uses counts in full."""
        askers = max(self._askers[key] for key in term.seeks)
        weight = term.weight or (0 if self._substantial.isdisjoint(term.seeks) else _MAYBE_FILLER)
        return weight * (1 - 0.6 * math.log(max(askers, 1)) / math.log(self._entry_count + 2))

    def _weigh(self, question: Question, weights: list[float], entry: FaqEntry, phrasing: Question) -> Evidence:
        evidence = Evidence()
        adds_nothing = self._weigh_question(evidence, question, weights, entry, phrasing)
        offers = question.offers
        if (
            "ask_amount" in question.labels and not evidence.stray + evidence.elsewhere
        ):  # "ship bao nhiêu" asks for the fee
            offers |= {"price"}
        lacks_nothing = self._weigh_phrasing(evidence, offers, entry, phrasing)

        typed, listed = set(_plain(question.spelling)), set(_plain(phrasing.spelling))
        evidence.wording = len(typed & listed) / (len(typed | listed) or 1)
        if adds_nothing and lacks_nothing and in_order(question, phrasing):
            # Small words alone are the same question only in much the same wording.
            telling = evidence.matched > 0 or "ask_place" in question.labels
            evidence.same = telling or (evidence.covered > 0 and evidence.wording >= 0.5) or question.holds(phrasing)
        if len(question.spelling) == len(phrasing.spelling) and question.holds(phrasing):
            evidence.same = evidence.verbatim = True
        elif {question.language, phrasing.language or entry.language} >= {"vi", "en"} and evidence.wording < 0.5:
            evidence.same, evidence.conflict = False, "language"
        elif not evidence.same:
            evidence.conflict = conflict(question, entry, phrasing)
        return evidence

    def _weigh_question(
        self, evidence: Evidence, question: Question, weights: list[float], entry: FaqEntry, phrasing: Question
    ) -> bool:
        """Gives whether the phrasing has all that the question has."""
        whole = True
        total = sum(weights) or 1
        for term, weight in zip(question.terms, weights, strict=True):
            credit = self._credit(term, entry, phrasing)
            evidence.explained += weight * credit / total
            whole &= credit == 1 or not term.weight
            if not term.is_topic:
                continue
            askers = max(self._askers[key] for key in term.seeks)
            if credit >= _IN_OTHER_PHRASING:
                evidence.matched += weight
                evidence.own += term.weight * entry.share(term) / max(askers, 1)
            elif askers:
                evidence.elsewhere += weight * (1 - credit)
            else:
                evidence.stray += weight * (1 - credit)
        return whole

    def _weigh_phrasing(self, evidence: Evidence, offers: frozenset[str], entry: FaqEntry, phrasing: Question) -> bool:
        """Gives whether the question has all that the phrasing has."""
        present = absent = 0.0
        for term in phrasing.terms:
            # What the entry's other phrasings do without is less likely to be its point.
            weight = self._weight(term) * (0.5 + 0.5 * entry.share(term))
            if not term.seeks.isdisjoint(offers):
                present += weight
            elif term.weight:
                absent += weight
                evidence.missing += weight if term.is_topic else 0
        evidence.covered = present / (present + absent or 1)
        return not absent

    def _credit(self, term: Term, entry: FaqEntry, phrasing: Question) -> float:
        if not term.seeks.isdisjoint(phrasing.offers):
            return 1
        if entry.share(term) or term.label in entry.serves - {"price"}:
            return _IN_OTHER_PHRASING
        if term.label == "price" and "price" in entry.serves:
            return _IN_ANSWER
        if term.seeks.isdisjoint(entry.told.offers):
            return 0
        return _IN_ANSWER_BUT_ASKED_ELSEWHERE if any(key in self._askers for key in term.seeks) else _IN_ANSWER


def _plain(spelling: tuple[Word, ...]) -> tuple[str, ...]:
    return tuple(word.plain for word in spelling)
