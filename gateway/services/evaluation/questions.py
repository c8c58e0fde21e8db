"""Gathers a test's questions from a file, from pasted lines or from imported chats."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any
from uuid import UUID

from brain.knowledge.evaluation import LONGEST_QUESTION, read_cases
from brain.knowledge.sources import File
from brain.learning.gaps.grouping import is_question
from brain.learning.gaps.proposing import GapExchange
from brain.text.phrases import clauses
from brain.text.signals import courtesy_of
from config.errors import Refusal
from config.phones import has_phone_number
from gateway.services.evaluation.forms import AskedQuestion, ChatOrigin, NewEvaluation, QuestionSource
from storage.db.database import Database, Row
from storage.learning import evaluations as stored

_CHATS_READ, _MESSAGES_READ = 10_000, 200  # the newest chats, and the last messages of each
_BURST, _FOLLOWING = 5, 10  # messages
_NOTES_KEPT = 50


@dataclass(frozen=True, slots=True)
class QuestionSet:
    source: QuestionSource
    questions: list[AskedQuestion]
    filename: str | None = None
    notes: list[dict[str, Any]] = field(default_factory=list)


async def gather(db: Database, assistant_id: UUID, given: File | NewEvaluation) -> QuestionSet:
    if isinstance(given, File):
        return await _from_file("file", given)
    if given.chats:
        return await _from_chats(db, assistant_id, given.chats)
    if not (given.text and given.text.strip()):
        raise Refusal("There are no questions. Write one on each line.", code="no_questions")
    return await _from_file("text", File("pasted.txt", given.text.encode()))


async def _from_file(source: QuestionSource, file: File) -> QuestionSet:
    cases, notes = await read_cases(file.content, file.name)
    questions = [
        AskedQuestion(place=place, question=case.question, expected=case.expected, conversation=case.conversation)
        for place, case in enumerate(cases, 1)
    ]
    filename = file.name[:200] if source == "file" else None
    return QuestionSet(source, questions, filename, [note.as_json() for note in notes[:_NOTES_KEPT]])


async def _from_chats(db: Database, assistant_id: UUID, count: int) -> QuestionSet:
    found: list[ChatOrigin] = []
    for conversation_id in await stored.imported_chats(db, assistant_id, _CHATS_READ):
        messages = await stored.chat_messages(db, conversation_id, _MESSAGES_READ, LONGEST_QUESTION)
        found += await asyncio.to_thread(list, _asked_in(conversation_id, messages))
        if len(found) >= count:
            break
    if not found:
        raise Refusal("No imported chat has a customer's question. Import past chats first.", code="no_imported_chats")
    questions = [
        AskedQuestion(place=place, question="\n".join(chat.messages), chat=chat)
        for place, chat in enumerate(found[:count], 1)
    ]
    return QuestionSet("chats", questions)


def _asked_in(conversation_id: UUID, messages: list[Row]) -> Iterator[ChatOrigin]:
    """Messages that a customer sent in a row are one question."""
    end = 0
    for sender, run in groupby(messages, key=lambda message: message["sender_type"]):
        burst = list(run)
        end += len(burst)
        texts = [message["content"] for message in burst[-_BURST:]]
        if sender == "contact" and any(map(_wants_answer, texts)):
            following = [(message["sender_type"], message["content"]) for message in messages[end : end + _FOLLOWING]]
            answer, is_to_later_question = GapExchange(texts[-1], following).reply()
            yield ChatOrigin(
                conversation_id=conversation_id,
                message_id=burst[-len(texts)]["id"],
                asked_at=burst[-len(texts)]["created_at"],
                messages=texts,
                staff_answer=answer if answer and not is_to_later_question else None,
            )


def _wants_answer(text: str) -> bool:
    """Many questions do not look like one, so only courtesies and a recipient's details are passed over."""
    is_worded = any(map(str.isalpha, text))
    return is_worded and not courtesy_of(clauses(text)) and (is_question(text) or not has_phone_number(text))
