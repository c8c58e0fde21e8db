"""Finds questions and their answers in prose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from brain.documents.document import BULLET

_LEAD = r"(?:[-*•] |\d{1,3}[.)] ?)?"
_ASKS = re.compile(rf"{_LEAD}(?:(?:câu hỏi|cau hoi|hỏi|hoi|question|q) ?\d{{0,3}} ?[:：]|(?:hỏi|q\d{{1,3}})\.) *", re.I)
_ANSWERS = re.compile(
    rf"(?:^{_LEAD}|(?<=\?) +)(?:(?:câu trả lời|trả lời|tra loi|đáp án|đáp|dap|answer|tl|a) ?\d{{0,3}} ?[:：]|đáp\.)\s*",
    re.I | re.M,
)
_NUMBERING = re.compile(r"(?:[-*•] |(?:(?:câu )?\d{1,3}(?:\.\d{1,2})*|[a-z]|[ivx]{2,4})[.):] +)", re.I)


@dataclass(slots=True)
class ProseSpan:
    """A span of a section. With questions, the answer is its end, from `answer_start` on."""

    start: int
    end: int
    questions: list[str]
    answer_start: int = 0


def question_in(line: str) -> str | None:
    """The question that a heading or a line consists of, without its label or number."""
    if label := _ASKS.match(line):
        return line[label.end() :]
    if line.endswith(("?", "？")) and len(line) <= 200 and not _ANSWERS.match(line):
        number = _NUMBERING.match(line)
        question = line[number.end() :] if number else line
        return None if re.search(r"[.!] ", question) else question
    return None


def has_labels(text: str) -> bool:
    """Whether some line is marked as a question, as by "Hỏi:"."""
    return any(map(_ASKS.match, text.splitlines()))


def answer_start(text: str, start: int = 0) -> int:
    """Past the answer's label, if it has one."""
    label = _ANSWERS.match(text, start)
    return label.end() if label else start


def passages(text: str) -> Iterator[ProseSpan]:
    """Divides a section into answered questions and the prose around them."""
    done = 0
    found = list(_questions(text))
    for index, passage in enumerate(found):
        is_last = index == len(found) - 1
        passage.end = _end_of_answer(text, passage.answer_start) if is_last else found[index + 1].start
        if text[passage.answer_start : passage.end].strip():
            yield ProseSpan(done, passage.start, [])
            yield passage
            done = passage.end
    yield ProseSpan(done, len(text), [])


def _questions(text: str) -> Iterator[ProseSpan]:
    # Where questions carry labels, a line that only ends in "?" is part of an answer.
    lines = list(re.finditer(r".+", text))
    labelled = has_labels(text)
    asking: ProseSpan | None = None
    for index, line in enumerate(lines):
        start, end = line.span()
        is_asked = _ASKS.match(line[0]) if labelled else line[0].endswith(("?", "？"))
        answered = _ANSWERS.search(text, start, end) if is_asked or asking else None
        following = lines[index + 1][0] if index + 1 < len(lines) else ""
        if is_asked and not labelled and not asking:
            opens_paragraph = start == 0 or text[start - 2 : start] == "\n\n"
            is_asked = opens_paragraph or _NUMBERING.match(line[0]) or _ANSWERS.match(following)
        question = question_in(text[start : answered.start() if answered else end]) if is_asked else None
        if question is not None:
            if asking and not labelled:
                asking = None  # a list of bare questions shares no answer
            asking = asking or ProseSpan(start, end, [])
            asking.questions.append(question)
            if not answered:
                continue
        if asking is None:
            continue
        if not answered and labelled and (not asking.questions[-1] or _ANSWERS.match(following)):
            asking.questions[-1] = f"{asking.questions[-1]} {line[0]}".strip()
            continue
        asking.answer_start = answered.end() if answered else start
        if all(asking.questions):
            yield asking
        asking = None


def _end_of_answer(text: str, start: int) -> int:
    """The last answer takes its paragraph and any list that follows, but not the rest of the page."""
    while (end := text.find("\n\n", start)) >= 0:
        if text[end - 1] != ":" and not BULLET.match(text, end + 2):
            return end
        start = end + 2
    return len(text)
