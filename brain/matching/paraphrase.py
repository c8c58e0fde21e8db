"""Whether a message asks an entry's question in other words.

The two must share a subject, or several telling words. Then the rest of the message has to be accounted for: as usual
for that subject, as the customer's circumstances, as the name of goods, or by the entry's own question and answer.
"""

import re
from collections.abc import Callable, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from brain.matching.conflicts import is_swapped, is_turned, subject_conflict, tells_of_trouble
from brain.matching.entry import FaqEntry
from brain.text.phrases import Word
from brain.text.questions import Term
from brain.text.subjects import listed, told_in
from brain.text.terms import is_vietnamese
from brain.text.wording import Wording

IsGoods = Callable[[list[Word]], bool]  # whether the words name something that the shop sells

_ABROAD = frozenset({"place.abroad", "place.country", "place.island"})
_TOWARDS = frozenset({"o", "ve", "ra", "vao", "vo", "xuong", "quan", "huyen", "tinh"})
_MEASURE = re.compile(r"\d+(?:ml|g|kg|cm|m):")
_WEIGHT, _LENGTH = re.compile(r"\d ?(?:kg|k[ýyíi]|cân)\b", re.I), re.compile(r"\d ?cm\b", re.I)
_MOST_CIRCUMSTANCES = 5  # words that nothing explains, before the question or in a clause of their own
_ASKED, _TOLD = 2.0, 1.0  # what a shared subject is worth, where a word is worth 1 at most
_IN_ANSWER = 0.7
_ENOUGH_WORDS = 1.0  # where no subject is shared
_WORDS_PER_UNKNOWN = 1.5


@dataclass(frozen=True, slots=True)
class Fit:
    score: float
    wording: Wording
    is_by_subject: bool
    is_narrower: bool  # the entry's question has a detail that the message lacks
    is_told: bool = True  # the message has a word of the entry's, beside their subject


@dataclass(slots=True)
class _Comparison:
    """A message's terms beside the subjects that it shares with an entry, and that entry's."""

    shared: list[Term]
    foreign: list[Term]  # the entry lacks them
    unknown: list[Term]  # of those, the ones in the question itself that name no goods
    own: list[Term]  # of the entry's question
    lacking: list[Term]  # of those, the ones that the message lacks
    words: float  # the worth of `shared`


class Paraphrase:
    """One message, as it is compared with entries."""

    def __init__(self, asked: Wording, is_goods: IsGoods, weigh: Callable[[Term], float]) -> None:
        self._asked = asked
        self._subjects = asked.subjects.places.keys()
        self._topic = [term for term in asked.question.topic if term.label != "price"]
        self._seeks = {key for term in self._topic for key in term.seeks}
        self._is_goods = is_goods
        self._weigh = weigh

    def touches(self, entry: FaqEntry) -> bool:
        """Whether they have any subject or term in common. Most entries have none."""
        if not (self._seeks.isdisjoint(entry.asked) and self._seeks.isdisjoint(entry.told.offers)):
            return True
        return not (self._subjects.isdisjoint(entry.subjects) and self._subjects.isdisjoint(entry.told_subjects))

    def fit(self, entry: FaqEntry, wording: Wording) -> Fit | None:
        """Gives None where the entry may not be sent."""
        theirs = wording.subjects.places.keys()
        if (theirs - self._subjects) & listed("narrow") or is_turned(self._asked, entry, wording):
            return None
        if "size-guide" in self._subjects and _is_another_chart(self._asked.text, entry.answer):
            return None
        if self._subjects & theirs:
            return self._by_subject(entry, wording, self._subjects & theirs, is_asked=True)
        touched = self._subjects & entry.told_subjects.keys()
        if told := {subject for subject in touched if told_in(subject) & theirs}:
            return self._by_subject(entry, wording, told, is_asked=False)
        return self._by_words(entry, wording)

    def is_related(self, entry: FaqEntry) -> bool:
        """Whether staff may find the entry of use, though it is not sent."""
        question = self._asked.question
        if any(term.label in _ABROAD and not entry.mentions(term) for term in question.topic):
            return not _ABROAD.isdisjoint(entry.labels | entry.told.labels)
        if all(is_turned(self._asked, entry, wording) for wording in entry.wordings):
            return False
        if self._subjects & entry.subjects or any(map(told_in, self._subjects & entry.told_subjects.keys())):
            return True
        if self._subjects and entry.subjects:
            return False
        shared = [term for term in self._topic if entry.mentions(term)]
        return len(shared) >= len(self._topic) / 2 and any(entry.share(one) and self._tells(one) for one in shared)

    def _by_subject(self, entry: FaqEntry, wording: Wording, subjects: Set[str], *, is_asked: bool) -> Fit | None:
        known = frozenset(self._subjects & (entry.subjects | entry.told_subjects.keys()))
        if not self._asked.keeps_to(known, subjects):
            return None
        if self._asked.denies(subjects) and "not" not in wording.question.labels:
            return None
        serves = entry.serves if is_asked else frozenset().union(*(entry.told_subjects[one] for one in subjects))
        own = wording.details(frozenset(subjects)) if is_asked else []
        if (found := self._compare(entry, known, frozenset(subjects), own, serves)) is None:
            return None
        # A word just after the subject narrows it: "đổi tiền lẻ" is no exchange of goods.
        is_narrowed = any(term in found.unknown for term in self._asked.following(subjects))
        allowed = 1 if subjects <= listed("broad") and not is_narrowed else 0
        if len(found.unknown) > allowed + found.words // (2 * _WORDS_PER_UNKNOWN):
            return None
        if any(term.label for term in found.unknown):  # "hủy" or "quà" is no stray word
            return None
        # An entry on shoes is not for sandals, nor one on leather shoes for canvas ones.
        if found.lacking and found.foreign and not found.shared:
            return None
        if is_swapped(self._asked.question, found.foreign, wording.question, found.lacking):
            return None
        worth = (_ASKED if is_asked else _TOLD) * len(subjects) + _TOLD * len(known - subjects)
        return Fit(worth + self._balance(found), wording, True, bool(found.lacking), bool(found.shared))

    def _by_words(self, entry: FaqEntry, wording: Wording) -> Fit | None:
        if not any(map(entry.mentions, self._topic)):
            return None
        own = [term for term in wording.question.topic if term.label != "price"]
        if (found := self._compare(entry, frozenset(), frozenset(), own, entry.serves)) is None:
            return None
        question = self._asked.question
        if not self._is_telling(found, entry):
            return None
        if all(map(entry.share, found.shared)) and subject_conflict(self._asked, entry, wording):
            return None
        if (
            not all(map(entry.mentions, self._asked.naming_terms()))
            or not question.denied <= entry.denied | entry.told.denied
        ):
            return None
        allowed = 0 if found.lacking else found.words // _WORDS_PER_UNKNOWN
        if len(found.unknown) > allowed or any(term.label for term in found.unknown):
            return None
        if found.foreign and (
            "ask_amount" in question.labels or "price" in question.labels
        ):  # any detail may change a figure
            return None
        if is_swapped(question, found.foreign, wording.question, found.lacking):
            return None
        return Fit(self._balance(found), wording, False, bool(found.lacking))

    def _is_telling(self, found: _Comparison, entry: FaqEntry) -> bool:
        """Whether the shared words are the entry's point. The name of goods is not: it is in every question on them."""
        telling = [term for term in found.shared if self._tells(term)]
        if not telling:
            return False
        if found.own and not (found.lacking or found.unknown):
            return True
        if found.words < _ENOUGH_WORDS or not self._shares_a_phrase(entry, telling):
            return False
        # An answer may name in passing what it does not settle.
        return len(found.lacking) < len(found.own) or len(telling) > 2

    def _compare(
        self, entry: FaqEntry, known: frozenset[str], subjects: frozenset[str], own: list[Term], serves: Set[str]
    ) -> _Comparison | None:
        """Gives None for another kind of question, a trouble, or another place, number or colour."""
        said, around = self._asked.beside(known, subjects)
        # Without its diacritics, "may" is "máy" as often as "mấy".
        kinds = {term.label for term in said.terms if not term.guessed} & {*said.asks, "price"}
        if not kinds - {"ask_way"} <= serves:
            return None
        if not subjects and said.asks == {"ask_way"} and "ask_way" not in serves:
            return None
        if tells_of_trouble(said, entry) or tells_of_trouble(around, entry):
            return None
        terms = [term for term in (*said.topic, *around.topic) if term.label != "price"]
        shared = [term for term in (terms if subjects else self._topic) if entry.mentions(term)]
        foreign = [term for term in terms if not entry.mentions(term)]
        lacking = [term for term in own if term.seeks.isdisjoint(self._asked.question.offers)]
        rivals = {term.group for term in lacking if term.group}
        is_anywhere = bool(subjects) and subjects <= listed("anywhere") and entry.goes_far
        if not is_anywhere:
            rivals.add("place")
        if any(term.group in rivals or term.label in _ABROAD or term.label == "stock" for term in foreign):
            return None
        if subjects and any(term.group in ("place", "sex") and not term.guessed for term in lacking):
            return None
        if is_anywhere:
            foreign = [term for term in foreign if term.group != "place" and term.name not in self._destinations]
        strange = [term for term in foreign if term.name not in self._goods and not _is_measure(term)]
        unknown = [term for term in strange if term in said.terms]
        if len(strange) - len(unknown) > _MOST_CIRCUMSTANCES:
            return None
        words = sum(self._weigh(term) * (1 if entry.share(term) else _IN_ANSWER) for term in shared)
        return _Comparison(shared, foreign, unknown, own, lacking, words)

    def _balance(self, found: _Comparison) -> float:
        return found.words - 0.6 * min(sum(map(self._weigh, found.lacking)), 1.5) - 0.3 * len(found.unknown)

    def _tells(self, term: Term) -> bool:
        return term.name not in self._goods and not term.group

    def _shares_a_phrase(self, entry: FaqEntry, telling: list[Term]) -> bool:
        """Most Vietnamese words have two syllables, and one syllable alone is in many."""
        pairs = (pair for part in self._asked.question.parts for pair in pairwise(part.words))
        return any(term in telling for pair in pairs if entry.has_pair(pair) for term in self._asked.topic_of(pair))

    @cached_property
    def _goods(self) -> set[str]:
        """The names of the terms that name goods."""
        parts = self._asked.question.parts
        runs = (list(run) for part in parts for run in (*zip(part.words), *pairwise(part.words)))
        return {
            term.name for run in runs if self._is_goods(run) for word in run for term in self._asked.topic_of([word])
        }

    @cached_property
    def _destinations(self) -> set[str]:
        """The names of the terms that seem to name a district or a town: no list has them all."""
        parts = self._asked.question.parts
        starts = ((part, at + 1) for part in parts for at, word in enumerate(part.words) if word.plain in _TOWARDS)
        words = (word for part, at in starts for word in part.words[at : at + 2] if is_vietnamese(word.plain))
        return {term.name for word in words for term in self._asked.topic_of([word])}


def _is_measure(term: Term) -> bool:
    return term.label == "number" and _MEASURE.match(term.name) is not None


def _is_another_chart(asked: str, answer: str) -> bool:
    """One who gives a weight is not helped by a chart of head sizes."""
    return bool(_WEIGHT.search(asked) and _LENGTH.search(answer) and not _WEIGHT.search(answer))
