"""A shop's own test of its assistant: questions, and whether a reply says what was expected of it."""

import re
from dataclasses import dataclass

from brain.documents import read_file
from brain.documents.notes import ReaderNote
from brain.text.money import find_amounts
from brain.text.words import WORD
from config.errors import TooLarge
from config.folding import align_for_folding, fold

CALL_STAFF = "-"
MAX_QUESTIONS = 5000
MAX_TURNS = 50  # of one conversation
LONGEST_QUESTION, LONGEST_EXPECTED = 2000, 10_000
_DASHES = "-–—−"  # editors change one into another
_LONGEST_LABEL = 200
# An expected answer of this many words is a sentence, which a model may reword: this share of them will do.
_SENTENCE_WORDS, _ENOUGH = 8, 0.7
_NOT = frozenset({"khong", "chua", "not", "no", "never", "cannot", "t"})  # "t" ends "don't"


@dataclass(frozen=True, slots=True)
class Case:
    question: str
    expected: str | None = None  # CALL_STAFF, what the reply must say, or None if anything will do
    conversation: str | None = None


@dataclass(frozen=True, slots=True)
class Shortfall:
    """How a reply falls short of what was expected, in the owner's own spelling. It is false if it does not."""

    missing: list[str]
    is_opposite: bool = False  # one of the two says "not"

    def __bool__(self) -> bool:
        return bool(self.missing) or self.is_opposite


async def read_cases(content: bytes, filename: str) -> tuple[list[Case], list[ReaderNote]]:
    """Reads a table or a list of questions. Also returns notes on what was left out."""
    reading = await read_file(content, filename, as_questions=True)
    if (count := len(reading.chunks)) > MAX_QUESTIONS:
        message = f"There are {count:,} questions, and a test takes at most {MAX_QUESTIONS:,}. Split them up."
        raise TooLarge(message, code="too_many_questions", count=count, limit=MAX_QUESTIONS)
    cases, turns = [], dict[str | None, int]()
    for number, chunk in enumerate(reading.chunks, 1):
        row, expected = chunk.row or number, chunk.answer
        for text, limit in ((chunk.text, LONGEST_QUESTION), (expected or "", LONGEST_EXPECTED)):
            if len(text) > limit:
                message = f"Row {row} has a cell of over {limit:,} characters."
                raise TooLarge(message, code="long_question", row=row, limit=limit)
        conversation = chunk.headings[0][:_LONGEST_LABEL] if chunk.headings else None
        turns[conversation] = turns.get(conversation, 0) + 1
        if conversation and turns[conversation] > MAX_TURNS:
            message = f"At row {row}, a conversation has more than {MAX_TURNS} messages."
            raise TooLarge(message, code="long_conversation", row=row, limit=MAX_TURNS)
        cases.append(Case(chunk.text, expected and (expected if expected.strip(_DASHES) else CALL_STAFF), conversation))
    return cases, reading.skipped


def shortfall(text: str, expected: str) -> Shortfall:
    """Compares them whatever the case, the accents and the way that prices are written."""
    said, wanted = [word for word, _ in _words(text)], _words(expected)
    if not wanted:  # an emoji, say
        return Shortfall([] if expected in text else [expected])
    facts = _facts(expected)
    if all(len(_words(fact)) < _SENTENCE_WORDS for fact in facts):
        return _short_of_facts(said, facts)
    spelling, in_order = dict(wanted), [word for word, _ in wanted]
    missing = [word for word in spelling if word not in said]
    if len(missing) <= (1 - _ENOUGH) * len(spelling):
        missing = [word for word in missing if not word.isalpha()]
    is_opposite = not missing and _denies(said, in_order) != _denies(in_order, said)
    return Shortfall([spelling[word] for word in missing], is_opposite)


def amounts_lacking(text: str, other: str) -> list[str]:
    """Gives the sums of money that `other` names and `text` does not."""
    said = {amount.value for amount in find_amounts(text)}
    lacking = {one.value: other[one.start : one.end] for one in find_amounts(other) if one.value not in said}
    return list(lacking.values())


def _facts(expected: str) -> list[str]:
    """Semicolons divide it, and in a list of nothing but prices each stands alone."""
    facts = []
    for part in filter(WORD.search, re.split(r"[;\n]", expected)):
        amounts = [part[amount.start : amount.end] for amount in find_amounts(part)]
        facts += amounts if len(amounts) == len(_words(part)) else [part.strip()]
    return facts


def _short_of_facts(said: list[str], facts: list[str]) -> Shortfall:
    line, missing, is_opposite = f" {' '.join(said)} ", [], False
    for fact in facts:
        phrase = f" {' '.join(word for word, _ in _words(fact))} "
        if phrase not in line:
            missing.append(fact)
        elif phrase[1].isalpha() and not re.search(f"(?<! khong)(?<! not){re.escape(phrase)}", line):
            is_opposite = True  # "không còn hàng" holds "còn hàng"
    return Shortfall(missing, is_opposite)


def _denies(words: list[str], other: list[str]) -> bool:
    """Whether a "not" comes just before something that both texts speak of."""
    shared = set(other) - _NOT - {"a", "nhe", "shop"}  # "không ạ" ends a question
    return any(word in _NOT and not shared.isdisjoint(words[at + 1 : at + 3]) for at, word in enumerate(words))


def _words(text: str) -> list[tuple[str, str]]:
    """Gives each word or sum of money as it is compared, and as it was written."""
    text, words, done = align_for_folding(text), list[tuple[str, str]](), 0
    for amount in (*find_amounts(text), None):
        words += [(fold(word), word) for word in WORD.findall(text[done : amount.start if amount else None])]
        if amount:
            words.append((f"{amount.value.normalize():f}", text[amount.start : amount.end]))
            done = amount.end
    return words
