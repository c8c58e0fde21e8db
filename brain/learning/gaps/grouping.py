"""Which questions ask the same, however they were typed."""

from collections import defaultdict
from collections.abc import Iterable
from uuid import UUID, uuid4

from brain.text.questions import Question, Term, read_question
from brain.text.signals import read_signals
from brain.text.words import spelled_in_place, syllables
from config.folding import fold

Terms = frozenset[str]

LONGEST_QUESTION = 400  # characters; more is a story, which no FAQ entry fits
_ABOUT_ONE_CUSTOMER = frozenset({"order_status", "complaint", "human", "greeting", "thanks"})
_REQUESTS = frozenset({"place_order", "cancel_order"})
_ASKED_AT_THE_END = frozenset({"khong", "chua", "gi", "nao", "sao", "dau", "ha", "nhi"})
_ENGLISH_OPENERS = frozenset(
    {"do", "does", "can", "could", "is", "are", "what", "which", "will", "where", "when", "how"}
)
# A term's first character may mark it.
_TELLING = "!"  # a question cannot gain or lose it and stay the same: a place, a number, "how long", "free"
_POSSIBLE = "?"  # it may match but need not: without accents, "qua" is a gift or a mere preposition
_PER_TERM, _TERMS_TRIED = 40, 4  # bound the groups that a question is compared with, which keeps the time linear


def is_question(text: str) -> bool:
    said = syllables(text)
    by_its_words = not (_ASKED_AT_THE_END.isdisjoint(said[-4:]) and _ENGLISH_OPENERS.isdisjoint(said[:1]))
    return "?" in text or by_its_words or bool(read_question(text).asks)


def terms_of(text: str, *, is_trigger: bool = False) -> Terms | None:
    """None for what no FAQ entry could answer. A message that a turn gave up on need not look like a question."""
    if len(text) > LONGEST_QUESTION or not ((asks := is_question(text)) or is_trigger):
        return None
    intent = read_signals([text]).intent
    if intent in _ABOUT_ONE_CUSTOMER or (intent in _REQUESTS and not asks):
        return None
    question, bare = read_question(text), read_question(fold(spelled_in_place(text)))
    guessable = _sure(bare) | {_TELLING + key for term in bare.terms for key in _guesses(term)}
    # A syllable whose meaning cannot be guessed without its accents goes by its spelling.
    spelled = {_name(term): _spelling(term) for term in question.terms if _name(term) not in guessable}
    sure = {spelled.get(term) or term for term in _sure(question)}
    if asks and not question.topic:  # "Shop bán những gì?" has only small words, and "khac ten" passes for them
        sure |= {_spelling(term) or _name(term) for term in question.terms if term.weight}
    if not sure:
        return None
    possible = {*syllables(text), *guessable, *_sure(question)}
    language = {_TELLING + "en"} if question.language == "en" else set()
    return frozenset(sure | language | {_POSSIBLE + term for term in possible - sure})


def _sure(question: Question) -> set[str]:
    asks = question.asks - {"ask_way"}
    terms = {_name(term) for term in question.terms if term.is_topic or (term.label in asks and not term.guessed)}
    amount = _TELLING + "ask_amount"  # "ship bao nhiêu" asks the same as "phí ship"
    return terms - {amount} | {_TELLING + "price"} if amount in terms else terms


def _guesses(term: Term) -> list[str]:
    """What one syllable without its accents may stand for."""
    return [key for key in term.offers if ":" not in key] if term.guessed else []


def _spelling(term: Term) -> str | None:
    """None for a phrase of several syllables."""
    return next((key.removesuffix(":*") for key in term.offers if key.endswith(":*")), None)


def _name(term: Term) -> str:
    place = next((key for key in term.offers if key.startswith("place:")), None)
    return (_TELLING if term.label else "") + (place or term.name.partition(":")[0])


class _Reading:
    def __init__(self, group_id: UUID, terms: Terms) -> None:
        self.group_id = group_id
        self.sure = frozenset(term for term in terms if not term.startswith(_POSSIBLE))
        self.possible = frozenset(term.removeprefix(_POSSIBLE) for term in terms)


def _likeness(one: _Reading, other: _Reading) -> float:
    """0 unless they may be one question. Words added on one side matter less than a word swapped for another."""
    if 5 * (len(one.sure & other.possible) + len(other.sure & one.possible)) < 3 * len(one.sure):
        return 0  # under 0.6 at best, as nearly all pairs are
    added, lost = one.sure - other.possible, other.sure - one.possible
    if not (added or lost):
        return 1
    size = len(one.sure | other.sure)
    shared = size - len(added | lost)
    if shared < 2 or shared / size < (0.75 if added and lost else 0.6):
        return 0
    return 0 if any(term.startswith(_TELLING) for term in added | lost) else shared / size


class Groups:
    """A group is known by its first question, so that it cannot drift away from it."""

    def __init__(self, known: Iterable[tuple[UUID, Terms]]) -> None:
        self._ids: dict[Terms, UUID] = {}
        self._holders: dict[str, list[_Reading]] = defaultdict(list)
        for group_id, terms in known:
            self._add(_Reading(group_id, terms))

    def place(self, terms: Terms) -> tuple[UUID, bool]:
        """The group's id, and whether it is new."""
        new = _Reading(uuid4(), terms)
        if new.sure in self._ids:
            return self._ids[new.sure], False
        held = sorted((len(self._holders[term]), term) for term in new.sure if term in self._holders)
        near = [other for _, term in held[:_TERMS_TRIED] for other in self._holders[term][-_PER_TERM:]]
        best = max(near, key=lambda other: _likeness(new, other), default=None)
        if best is None or not _likeness(new, best):
            self._add(new)
            return new.group_id, True
        return best.group_id, False

    def _add(self, group: _Reading) -> None:
        self._ids[group.sure] = group.group_id
        for term in group.sure:
            self._holders[term].append(group)
