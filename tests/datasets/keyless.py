"""Shops with an FAQ and their customers' messages, and what keyless mode answers to one."""

import tomllib
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from brain.documents.content import Chunk
from brain.knowledge.hits import Findings, IndexEntry
from brain.knowledge.index import Index
from brain.matching.answer import answer_keyless
from brain.text.signals import read_signals
from brain.types import AssistantProfile, Message, TurnInput
from config.assistant import AssistantConfig

ASSISTANT = AssistantProfile(uuid4(), uuid4(), "Shop", AssistantConfig(), 1)


@dataclass
class Shop:
    index: Index
    messages: list[tuple[str, str | None]]  # each with its right answer, if there is one


@dataclass
class Outcome:
    message: str
    wanted: str | None
    sent: str | None
    nearest: str | None  # BM25's best
    margin: float  # its lead over the second, as a share of its score


def load_shops(path: Path) -> list[Shop]:
    shops = []
    for shop in tomllib.loads(path.read_text(encoding="utf-8"))["shops"]:
        entries = []
        messages: list[tuple[str, str | None]] = [(message, None) for message in shop["unanswerable"].splitlines()]
        for entry in shop["entries"]:
            questions, answer = entry["questions"], entry["answer"]
            chunk = Chunk("\n".join([*questions, answer]), "faq", questions=questions, answer=answer)
            entries.append(IndexEntry(uuid4(), uuid4(), "FAQ", chunk))
            messages += [(message, answer) for message in entry["messages"].splitlines()]
        shops.append(Shop(Index(entries), messages))
    return shops


async def ask(index: Index, message: str, wanted: str | None) -> Outcome:
    hits = index.search(message)
    turn_input = TurnInput(ASSISTANT, [Message("customer", message)], [], datetime.now(UTC))
    draft = await answer_keyless(turn_input, read_signals([message]), index, Findings([hits]), [])
    sent = draft.reply if draft.confidence >= ASSISTANT.config.confidence_threshold else None
    if sent and len(draft.hits) == 1:  # the answer itself, without the question that it may be sent under
        sent = draft.hits[0].chunk.answer
    margin = 1 - hits[1].score / hits[0].score if len(hits) > 1 else 1
    return Outcome(message, wanted, sent, hits[0].chunk.answer if hits else None, margin)
