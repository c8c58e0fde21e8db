"""A shop's own test of its assistant: questions, each with what its answer must say."""

from dataclasses import dataclass

from brain.documents import read_file
from brain.documents.notes import ReaderNote
from brain.text.money import find_amounts
from brain.text.words import WORD
from config.errors import Refusal
from config.folding import fold

NO_ANSWER = "-"
# An expected answer of this many words is a sentence, which a model may reword: this share of them will do.
_SENTENCE_WORDS, _ENOUGH = 8, 0.7
_NOT = frozenset({"khong", "chua", "not", "no", "never", "cannot", "t"})  # "t" ends "don't"


@dataclass(frozen=True, slots=True)
class Case:
    question: str
    expected: str | None  # None where staff should be called


async def read_cases(content: bytes, filename: str) -> tuple[list[Case], list[ReaderNote]]:
    """From any file that would be read as an FAQ. Also returns the rows that were skipped."""
    reading = await read_file(content, filename)
    cases = [
        Case(question, None if chunk.answer == NO_ANSWER else chunk.answer)
        for chunk in reading.chunks
        for question in chunk.questions
    ]
    if not cases:
        raise Refusal("The file has no questions with answers. Give it a `question` column and an `answer` column.")
    return cases, reading.skipped


def says(text: str, expected: str) -> bool:
    """Whatever the case, the accents and the way that prices are written. Every figure must be there."""
    said, wanted = _words(text), _words(expected)
    if len(wanted) < _SENTENCE_WORDS:
        return bool(wanted) and f" {' '.join(wanted)} " in f" {' '.join(said)} "
    if _denies(said, wanted) != _denies(wanted, said):
        return False
    missing = set(wanted) - set(said)
    return all(map(str.isalpha, missing)) and len(missing) <= (1 - _ENOUGH) * len(set(wanted))


def _denies(words: list[str], other: list[str]) -> bool:
    """Whether a "not" comes just before something that both texts speak of."""
    shared = set(other) - _NOT - {"a", "nhe", "shop"}  # "không ạ" ends a question
    return any(word in _NOT and not shared.isdisjoint(words[at + 1 : at + 3]) for at, word in enumerate(words))


def _words(text: str) -> list[str]:
    for amount in reversed(list(find_amounts(text))):
        text = f"{text[: amount.start]} {amount.value:f} {text[amount.end :]}"
    return WORD.findall(fold(text))
