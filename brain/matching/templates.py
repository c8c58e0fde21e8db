"""The shop's reply templates, chosen by their keywords and intent tags."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

from brain.matching.evidence import UNCLEAR
from brain.text.questions import Question, kinds_told, read_question
from storage.assistants.templates import ReplyTemplate

_VARIABLE = re.compile(r"\{\{ ?(\w[\w .]{0,40}?) ?\}\}|\{(\w[\w .]{0,40})\}|\[(\w[\w ]{0,40})\](?!\()")
_BY_KEYWORD = 0.85
_BY_INTENT = 0.4

_read = lru_cache(maxsize=512)(read_question)
_read_keyword = lru_cache(maxsize=16_384)(read_question)


@dataclass(slots=True)
class Filled:
    text: str  # a variable that has no value is left standing, for staff to see
    confidence: float
    template_id: UUID


def fill(template: ReplyTemplate, known: Mapping[str, str]) -> tuple[str, bool]:
    """The template's text, and whether every variable had a value."""
    values = {**template.variables, **{name: value for name, value in known.items() if value}}
    names = [match[match.lastindex or 0] for match in _VARIABLE.finditer(template.content)]
    text = _VARIABLE.sub(lambda match: values.get(match[match.lastindex or 0]) or match[0], template.content)
    return text, all(values.get(name) for name in names)


def match_templates(
    text: str, intent: str, templates: Sequence[ReplyTemplate], known: Mapping[str, str]
) -> list[Filled]:
    """Templates that fit, best first. Only the first can be clear."""
    if not templates:
        return []
    question = read_question(text)
    typed = {word.plain for word in question.spelling}
    found = []
    for template in templates:
        keywords = [_read_keyword(keyword, question.language) for keyword in template.keywords]
        present = [
            keyword
            for keyword in keywords
            if all(word.plain in typed for word in keyword.spelling) and question.holds(keyword)
        ]
        if not present and (intent == "other" or intent not in template.intent_tags):
            continue
        filled, complete = fill(template, known)
        tags_agree = not template.intent_tags or intent in (*template.intent_tags, "other")
        clear = bool(present) and complete and tags_agree and _asks_no_more(question, present, keywords, template)
        length = max((len(keyword.spelling) for keyword in present), default=0)
        found.append((_BY_KEYWORD if clear else UNCLEAR - 0.1 if present else _BY_INTENT, length, filled, template.id))
    found.sort(reverse=True)
    tied = len(found) > 1 and found[0][:2] == found[1][:2] and found[0][2] != found[1][2]
    return [
        Filled(filled, min(confidence, UNCLEAR) if place or tied else confidence, template_id)
        for place, (confidence, _, filled, template_id) in enumerate(found)
    ]


def _asks_no_more(
    question: Question, present: list[Question], keywords: list[Question], template: ReplyTemplate
) -> bool:
    """A keyword within a question about something else is no match: "ship" in "ship đi Mỹ được không"."""
    if "not" in question.labels and not any("not" in keyword.labels for keyword in present):
        return False
    told = _read(template.content, question.language)
    known = told.offers.union(_read(template.name, question.language).offers, *(word.offers for word in keywords))
    known |= kinds_told(template.content)
    if question.asks - known - {"ask_way", "ask_place"}:
        return False
    typed = {word.plain for keyword in present for word in keyword.spelling}
    return all(not term.seeks.isdisjoint(known) or term.name.partition(":")[0] in typed for term in question.topic)
