"""Which questions ask the same, however they were typed."""

from collections import defaultdict
from collections.abc import Iterable
from uuid import UUID, uuid4

from brain.reply.keyless import read_signals
from brain.reply.keyless.terms import Term, read_question
from brain.words import fold, spelled_in_place, syllables

Terms = frozenset[str]

LONGEST_QUESTION = 400  # characters; more is a story, which no FAQ entry fits
_ABOUT_ONE_CUSTOMER = frozenset({"order_status", "complaint", "human", "greeting", "thanks"})
_REQUESTS = frozenset({"place_order", "cancel_order"})
_ASKED_AT_THE_END = frozenset({"khong", "chua", "gi", "nao", "sao", "dau", "ha", "nhi"})
_ENGLISH_OPENERS = frozenset(
    {"do", "does", "can", "could", "is", "are", "what", "which", "will", "where", "when", "how"}
)
_TELLING = "!"  # marks a term that a question cannot gain or lose and stay the same: a place, a number, "how long"
_PER_TERM = 40  # groups that a question is compared with, which keeps the time linear


def is_question(text: str) -> bool:
    said = syllables(text)
    by_its_words = not (_ASKED_AT_THE_END.isdisjoint(said[-4:]) and _ENGLISH_OPENERS.isdisjoint(said[:1]))
    return "?" in text or by_its_words or bool(read_question(text).asks)


def terms_of(text: str, *, is_trigger: bool = False) -> Terms | None:
    """None for what no FAQ entry could answer. A message that the assistant gave up on need not look like a question."""
    if len(text) > LONGEST_QUESTION or not ((asks := is_question(text)) or is_trigger):
        return None
    intent = read_signals([text]).intent
    if intent in _ABOUT_ONE_CUSTOMER or (intent in _REQUESTS and not asks):
        return None
    # Always read without accents, so that typing them or not cannot matter.
    question = read_question(fold(spelled_in_place(text)))
    if not (question.topic or (question.asks and asks)):
        return None
    terms = {_name(term) for term in question.terms if term.is_topic or term.label in question.asks - {"ask_way"}}
    if terms & {_TELLING + "price", _TELLING + "ask_amount"}:  # "phí ship", "ship bao nhiêu"
        terms = terms - {_TELLING + "ask_amount"} | {_TELLING + "price"}
    return frozenset(terms) or None


def _name(term: Term) -> str:
    is_telling = term.group or term.label == "price" or (term.label or "").startswith("ask_")
    place = next((key for key in term.offers if key.startswith("place:")), None)
    return (_TELLING if is_telling else "") + (place or term.name.partition(":")[0])


def _likeness(one: Terms, other: Terms) -> float:
    """0 unless they may be one question. Words added on one side matter less than a word swapped for another."""
    if any(term.startswith(_TELLING) for term in one ^ other):
        return 0
    shared = len(one & other)
    share = shared / len(one | other)
    return share if shared > 1 and share >= (0.6 if one < other or other < one else 0.75) else 0


class Groups:
    """A group is known by its first question, so that it cannot drift away from it."""

    def __init__(self, known: Iterable[tuple[UUID, Terms]]) -> None:
        self._ids: dict[Terms, UUID] = {}
        self._holders: dict[str, list[Terms]] = defaultdict(list)
        for group_id, terms in known:
            self._add(group_id, terms)

    def place(self, terms: Terms) -> tuple[UUID, bool]:
        """The group's id, and whether it is new."""
        if terms not in self._ids:
            rarest = sorted(terms, key=lambda term: (len(self._holders[term]), term))[: len(terms) // 2 + 1]
            near = [other for term in rarest for other in self._holders[term][-_PER_TERM:]]
            best = max(near, key=lambda other: _likeness(terms, other), default=None)
            if best is None or not _likeness(terms, best):
                self._add(uuid4(), terms)
                return self._ids[terms], True
            self._ids[terms] = self._ids[best]
        return self._ids[terms], False

    def _add(self, group_id: UUID, terms: Terms) -> None:
        self._ids[terms] = group_id
        for term in terms:
            self._holders[term].append(terms)
