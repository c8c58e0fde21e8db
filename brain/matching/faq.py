"""Which FAQ entry a question asks for, and whether the match is clear enough to send."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from brain.knowledge.hits import IndexEntry, are_same
from brain.matching.conflicts import conflict, in_order, is_turned, subject_conflict
from brain.matching.entry import FaqEntry
from brain.matching.evidence import CLEAR, PARAPHRASE, SAME, UNCLEAR, Evidence, confidence
from brain.matching.paraphrase import Fit, IsGoods, Paraphrase
from brain.text.facts import stated_facts
from brain.text.language import language_of
from brain.text.money import find_amounts
from brain.text.phrases import Word
from brain.text.questions import Question, Term
from brain.text.wording import Wording
from brain.time_slices import time_sliced
from config.texts import translate

_CANDIDATES = 30  # phrasings that are weighed in full
_IN_OTHER_PHRASING = 0.85
_IN_ANSWER = 0.55
_IN_ANSWER_BUT_ASKED_ELSEWHERE = 0.3
_MAYBE_FILLER = 0.2
_ALL_COMPARED = 60  # phrasings; of more, only those that share a word or a subject with the message
_LONGEST_QUOTED = 80  # characters
_YES_OR_NO = re.compile(r"(?:dạ,? )?(?:có|không|được|vâng|chưa|yes|no)\b", re.IGNORECASE)
_LEAD = 0.4  # of one paraphrase over the next
_ON_SUBJECT, _RELATED = 0.5, 0.2  # the least confidence of such suggestions


@dataclass(slots=True)
class FaqMatch:
    entry: FaqEntry
    evidence: Evidence
    confidence: float = 0
    fit: Fit | None = None  # of a match that is clear only as a paraphrase


def worded(match: FaqMatch, answer: str, language: str) -> str:
    """A paraphrase's answer goes under its own question where, alone, it might be read as a yes to another."""
    fit = match.fit
    if fit is None or not (fit.is_narrower or _YES_OR_NO.match(answer)):
        return answer
    question = fit.wording.text.strip()
    # A taught question may hold a customer's details, or a price that has since changed.
    if len(question) > _LONGEST_QUOTED or stated_facts(question) or any(find_amounts(question)):
        return answer
    return f"{translate('keyless.as_asked', language, question=question)}\n{answer}"


class Faq:
    def __init__(self, sources: Iterable[IndexEntry], earlier: "Faq | None" = None) -> None:
        """What an `earlier` one has read is not read again."""
        by_answer: dict[str, list[IndexEntry]] = defaultdict(list)
        for source in sources:
            if answer := (source.chunk.answer or "").strip():
                by_answer[answer].append(source)
        self._entries: dict[str, FaqEntry] = {}
        self._phrasings: list[tuple[FaqEntry, Wording]] = []
        self._on_subject: dict[str, list[int]] = defaultdict(list)
        self._holders: dict[str, list[int]] = defaultdict(list)  # by key: places in _phrasings
        self._spelled: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self._topicless: list[int] = []  # such as "Shop bán gì?"
        for answer, alike in time_sliced(by_answer.items()):
            entry = earlier._entries.get(answer) if earlier else None
            if entry is None or not are_same(entry.sources, alike):
                entry = FaqEntry(alike, answer)
            self._entries[answer] = entry
            for wording in entry.wordings:
                phrasing = wording.question
                for subject in wording.subjects.places:
                    self._on_subject[subject].append(len(self._phrasings))
                for key in phrasing.offers:
                    self._holders[key].append(len(self._phrasings))
                if not phrasing.topic:
                    self._topicless.append(len(self._phrasings))
                self._spelled[_plain(phrasing.spelling)].append(len(self._phrasings))
                self._phrasings.append((entry, wording))
        self._entry_count = len(self._entries)
        self._askers = Counter(chain.from_iterable(entry.asked for entry in time_sliced(self._entries.values())))
        # Phrasings share their terms, so each is weighed once.
        terms = {id(term): term for _, one in time_sliced(self._phrasings) for term in one.question.terms}
        self._substantial = {key for term in terms.values() if term.is_topic for key in term.offers}
        weights = {key: self._weight(term) for key, term in time_sliced(terms.items())}
        self._sizes = [sum(weights[id(term)] for term in one.question.terms) for _, one in time_sliced(self._phrasings)]

    def match(self, text: str, is_goods: IsGoods = lambda _: False) -> list[FaqMatch]:
        """Entries that resemble the question, best first. Only the first can be clear."""
        languages = ("vi",) if language_of(text) else ("vi", "en")
        readings = [self._match(Wording(text, language), is_goods) for language in languages]
        return max(readings, key=lambda matches: matches[0].confidence if matches else -1)

    def _match(self, asked: Wording, is_goods: IsGoods) -> list[FaqMatch]:
        question = asked.question
        weights = [self._weight(term) for term in question.terms]
        by_entry: dict[FaqEntry, list[Evidence]] = defaultdict(list)
        places = self._candidates(question, weights)
        for place in places:
            entry, wording = self._phrasings[place]
            evidence = self._weigh(question, weights, entry, wording.question)
            if not evidence.verbatim and is_turned(asked, entry, wording):
                evidence.same, evidence.conflict = False, "turned"
            elif not (evidence.same or evidence.conflict):
                evidence.conflict = subject_conflict(asked, entry, wording)
            by_entry[entry].append(evidence)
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
        paraphrase = Paraphrase(asked, is_goods, self._weight)
        if matches and (matches[0].confidence >= CLEAR or matches[0].evidence.same):
            return [matches[0], *(one for one in matches[1:3] if one.evidence.same or paraphrase.is_related(one.entry))]
        return self._paraphrased(asked, paraphrase, places, matches)

    def _paraphrased(
        self, asked: Wording, paraphrase: Paraphrase, places: set[int], matches: list[FaqMatch]
    ) -> list[FaqMatch]:
        """Where no entry is clear by its wording, one may be by its subject or answer. Unrelated ones are dropped."""
        subjects = asked.subjects.places.keys()
        if len(self._phrasings) <= _ALL_COMPARED:
            places = set(range(len(self._phrasings)))
        places = places.union(*(self._on_subject.get(subject, [])[:_CANDIDATES] for subject in subjects))
        by_entry: dict[FaqEntry, list[Wording]] = defaultdict(list)
        for entry, wording in map(self._phrasings.__getitem__, sorted(places)):
            by_entry[entry].append(wording)
        by_wording = {match.entry: match for match in matches}
        related, fitting = [], []
        for entry, wordings in by_entry.items():
            if not paraphrase.touches(entry):
                continue
            match = by_wording.get(entry) or FaqMatch(entry, Evidence(conflict="detail"))
            is_readable = {asked.question.language, entry.language} != {"vi", "en"}
            fits = (paraphrase.fit(entry, wording) for wording in wordings if is_readable and asked.is_general)
            if fit := max(filter(None, fits), key=lambda fit: fit.score, default=None):
                fitting.append((fit, match))
            if fit or paraphrase.is_related(entry):
                match.confidence = max(match.confidence, _ON_SUBJECT if fit or subjects & entry.subjects else _RELATED)
                related.append(match)
        fitting.sort(key=lambda found: found[0].score, reverse=True)
        # "Bảo hành bao lâu?" is no more the entry on tents than the one on reels.
        is_open = len(fitting) > 1 and all(
            fit.is_by_subject and fit.is_narrower and not fit.is_told for fit, _ in fitting
        )
        if fitting and not is_open and all(fitting[0][0].score - other.score >= _LEAD for other, _ in fitting[1:2]):
            fit, best = fitting[0]
            best.fit, best.confidence, best.evidence.conflict = fit, PARAPHRASE, None
        return sorted(related, key=lambda match: (match.confidence, match.evidence.likeness), reverse=True)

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
