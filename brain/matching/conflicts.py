"""Why an entry cannot be the answer, however many words it shares with the question."""

from collections.abc import Iterator
from itertools import pairwise

from brain.matching.entry import FaqEntry
from brain.text.questions import Question, Term
from brain.text.subjects import listed
from brain.text.wording import Wording

_OPEN = frozenset({"what", "whats", "which"})
_YES_OR_NO = frozenset({"do", "does", "can", "is", "are", "khong"})
_TROUBLE = frozenset({"faulty", "wrong", "late", "declined", "lost", "forgot", "trouble"})


def conflict(question: Question, entry: FaqEntry, phrasing: Question) -> str | None:
    if _negation_differs(question, entry, phrasing):
        return "negation"
    if "done" in question.labels and "done" not in entry.labels:  # "I have paid" is news, and not about how to pay
        return "own case"
    wanted = question.asks - entry.serves
    # "How" is asked of anything, unless the entry is about when or where and the question is not.
    if wanted - {"ask_way"} or (wanted and len(question.asks) == 1 and phrasing.asks - {"ask_amount"}):
        return "kind"
    foreign = [term for term in question.topic if not entry.mentions(term)]
    lacking = [term for term in phrasing.topic if term.seeks.isdisjoint(question.offers)]
    if any(term.label == "stock" for term in foreign):  # a size chart does not say what is left
        return "kind"
    if tells_of_trouble(question, entry):
        return "own case"
    # "iPhone 14" is not "iPhone 15", and an answer that names no such place may not hold there.
    rival_groups = {term.group for term in lacking if term.group} | {"place"}
    if any(term.group in rival_groups for term in foreign) or not (foreign or lacking or in_order(question, phrasing)):
        return "detail"
    # Any detail may change a price: "shipping" is not "return shipping".
    if question.labels & {"price", "ask_amount"} and any(term.label != "price" for term in foreign):
        return "detail"
    # "Do you sell gift cards?" does not say what the balance on one is.
    if foreign and _is_open(question) and not _is_open(phrasing) and _YES_OR_NO & _ends(phrasing):
        return "kind"
    return "detail" if is_swapped(question, foreign, phrasing, lacking) else None


def subject_conflict(asked: Wording, entry: FaqEntry, wording: Wording) -> str | None:
    if asked.subjects.is_own_case and not wording.subjects.is_own_case:
        return "own case"
    # "Có trái cây gì?" names the goods of "Trái cây có gửi tỉnh không?", and nothing of its subject.
    if wording.subjects.places and entry.subjects.isdisjoint(asked.subjects.places):
        naming = wording.naming_terms()
        if naming and all(term.seeks.isdisjoint(asked.question.offers) for term in naming):
            return "kind"
    return None


def is_swapped(question: Question, foreign: list[Term], phrasing: Question, lacking: list[Term]) -> bool:
    """Whether each has a word of its own beside one that they share: "email address" is not "delivery address"."""
    return any(
        side == other_side and neighbour.means(other)
        for side, neighbour in _neighbours(question, foreign)
        for other_side, other in _neighbours(phrasing, lacking)
    )


def is_turned(asked: Wording, entry: FaqEntry, wording: Wording) -> bool:
    """Whether one word makes it another question: new or used, buying or selling, above or below."""
    groups = {side.partition(".")[0] for side in entry.sides - asked.sides}
    for side in asked.sides - entry.sides:
        if side.partition(".")[0] in groups or (side in listed("marked") and side not in entry.told_sides):
            return True
    return not listed("marked").isdisjoint(wording.sides - asked.sides)


def tells_of_trouble(question: Question, entry: FaqEntry) -> bool:
    return any(term.label in _TROUBLE and not entry.mentions(term) for term in question.topic)


def in_order(question: Question, phrasing: Question) -> bool:
    """From Hanoi to Saigon is not from Saigon to Hanoi."""
    mine, theirs = ([term for term in side.terms if term.group] for side in (question, phrasing))
    return all(one.means(other) for one, other in zip(mine, theirs, strict=False) if one.group == other.group)


def _ends(question: Question) -> set[str]:
    return {word.plain for word in question.spelling[:1] + question.spelling[-1:]}


def _is_open(question: Question) -> bool:
    return bool(question.asks or _OPEN & _ends(question))


def _negation_differs(question: Question, entry: FaqEntry, phrasing: Question) -> bool:
    if "not" in question.labels:
        denies_its_words = not question.denied.isdisjoint(phrasing.offers)
        return question.denied.isdisjoint(entry.denied) and ("not" not in phrasing.labels or denies_its_words)
    return "not" in phrasing.labels and not (phrasing.denied and phrasing.denied.isdisjoint(question.offers))


def _neighbours(question: Question, terms: list[Term]) -> Iterator[tuple[str, Term]]:
    for first, second in pairwise(question.topic):
        if first in terms:
            yield "after", second
        if second in terms:
            yield "before", first
