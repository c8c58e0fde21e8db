"""Changing what an assistant knows without a new file: edits in place, and answers taught by staff."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any
from uuid import UUID, uuid4

from brain.documents.content import Chunk
from brain.knowledge.records import chunk_of, staged
from brain.text.words import syllables, words
from config.errors import Refusal
from storage.db.database import Connection, Row
from storage.db.encoding import storable_text
from storage.knowledge import bases, chunks, documents

TAUGHT_TITLE = "Taught answers"
LONGEST_QUESTION, LONGEST_TEXT = 1000, 20_000
_EDITABLE = {
    "faq": ["questions", "answer", "image_url"],
    "product": ["name", "sku", "variant", "price", "stock", "image_url"],
}


def checked_changes(chunk: Chunk, changes: dict[str, Any]) -> dict[str, Any]:
    editable = _EDITABLE.get(chunk.kind, ["text"])
    if not changes or not changes.keys() <= set(editable):
        raise Refusal(f"A chunk of kind {chunk.kind} is edited by giving {', '.join(editable)}.")
    return {name: _tidy(value) if isinstance(value, str) else value for name, value in changes.items()}


async def edit_chunk(connection: Connection, document: Row, chunk_id: UUID, changes: dict[str, Any]) -> None:
    row = await chunks.get(connection, document["tenant_id"], chunk_id)
    chunk = chunk_of(row)
    edited = replace(chunk, **checked_changes(chunk, changes))
    if chunk.kind == "faq":
        edited = _with_its_text(edited)
    changed = staged(chunk_id, row["chunk_index"], edited, row["original_content"] or row["content"])
    await chunks.store(connection, document, [changed] if edited != chunk else [])


async def remove_chunk(connection: Connection, document: Row, chunk_id: UUID) -> None:
    row = await chunks.get(connection, document["tenant_id"], chunk_id)
    await chunks.delete(connection, document["id"], [chunk_id])
    if document["source_type"] != "taught":
        await documents.note_removal(connection, document["id"], chunk_id, row["original_content"] or row["content"])


async def teach(
    connection: Connection, tenant_id: UUID, assistant_id: UUID, wordings: Sequence[str], answer: str
) -> tuple[Row, UUID]:
    """Returns the document of taught answers, and the chunk. Questions with one answer share a chunk."""
    asked: list[str] = []
    answer = _tidy(answer)
    for wording in wordings:
        question = " ".join(_tidy(wording).split())
        if not words(question[: LONGEST_QUESTION + 1]) or not answer:
            raise Refusal("Give both a question and its answer.")
        if len(question) > LONGEST_QUESTION or len(answer) > LONGEST_TEXT:
            raise Refusal(f"A question may have {LONGEST_QUESTION:,} characters, and an answer {LONGEST_TEXT:,}.")
        asked = [*other_questions(asked, [question]), question]
    document = await own_document(connection, tenant_id, assistant_id, "taught", TAUGHT_TITLE)
    rows = await chunks.of_document(connection, document["id"])
    taught = {row["id"]: (row["chunk_index"], chunk_of(row)) for row in rows}
    home = next((chunk_id for chunk_id, (_, chunk) in taught.items() if chunk.answer == answer), uuid4())
    taught.setdefault(home, (rows[-1]["chunk_index"] + 1 if rows else 0, Chunk("", "faq", answer=answer)))
    changed, emptied = [], []
    for chunk_id, (place, chunk) in taught.items():
        questions = other_questions(chunk.questions, asked) + asked * (chunk_id == home)
        if not questions:
            emptied.append(chunk_id)
        elif questions != chunk.questions:
            changed.append(staged(chunk_id, place, _with_its_text(replace(chunk, questions=questions))))
    await chunks.delete(connection, document["id"], emptied)
    await chunks.store(connection, document, changed)
    return document, home


def other_questions(questions: Sequence[str], asked: Sequence[str]) -> list[str]:
    """The questions that differ from all those asked."""
    return [other for other in questions if not any(is_same_question(other, one) for one in asked)]


def is_same_question(one: str, other: str) -> bool:
    """Whether two questions have the same words. Accents tell them apart only if both have them."""
    has_accents = not (one.isascii() or other.isascii())
    return _spelling(one, has_accents) == _spelling(other, has_accents)


@lru_cache(maxsize=128)  # each taught question is held against every new wording
def _spelling(question: str, has_accents: bool) -> list[str]:
    return (words if has_accents else syllables)(question)


async def withdraw_questions(connection: Connection, document: Row, chunk_id: UUID, asked: Sequence[str]) -> None:
    """Take these questions from a file's entry, which keeps its answer for its other questions."""
    entry = chunk_of(await chunks.get(connection, document["tenant_id"], chunk_id))
    if others := other_questions(entry.questions, asked):
        await edit_chunk(connection, document, chunk_id, {"questions": others})
    else:
        await remove_chunk(connection, document, chunk_id)


async def own_document(
    connection: Connection, tenant_id: UUID, assistant_id: UUID, source_type: str, title: str
) -> Row:
    """Gives the assistant's one document of a type that has no file, and makes it if need be."""
    if document := await documents.of_type(connection, assistant_id, source_type):
        return document
    base = await bases.named(connection, tenant_id, assistant_id, None)
    document_id = await documents.create(connection, base, source_type, source_type, title)
    await documents.serve(connection, document_id, "", {"title": title, "source_type": source_type, "metadata": {}})
    await documents.finish(connection, document_id)
    return await documents.get(connection, tenant_id, document_id)


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", storable_text(text)).strip()


def _with_its_text(faq: Chunk) -> Chunk:
    questions = list(map(_tidy, faq.questions))
    return replace(
        faq, questions=questions, text="\n".join([*(f"Q: {each}" for each in questions), f"A: {faq.answer}"])
    )
