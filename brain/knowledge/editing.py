"""Changing what an assistant knows without a new file: edits in place, and answers taught by staff."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from itertools import takewhile
from typing import Any
from uuid import UUID, uuid4

from brain.documents.columns import PRICES, Role, role_of
from brain.documents.content import Chunk
from brain.knowledge.records import chunk_of, staged
from brain.text.money import find_amounts, header_unit
from brain.text.words import syllables, words
from config.errors import Refusal
from storage.db.database import Connection, Row
from storage.db.encoding import storable_text
from storage.knowledge import bases, chunks, documents

TAUGHT_TITLE = "Taught answers"
LONGEST_QUESTION, LONGEST_TEXT = 1000, 20_000
# For each field of a product: the columns that state it, and the label of a line that is added for it.
_PRODUCT_FIELDS: dict[str, tuple[tuple[Role, ...], str]] = {
    "name": ((Role.NAME,), "Tên"),
    "sku": ((Role.SKU,), "SKU"),
    "variant": ((Role.VARIANT,), "Phân loại"),
    "price": (tuple(PRICES), "Giá"),
    "stock": ((Role.STOCK,), "Tồn kho"),
    "image_url": ((Role.IMAGE,), "Ảnh"),
}
_EDITABLE = {"faq": ["questions", "answer", "image_url"], "product": list(_PRODUCT_FIELDS)}
_MOST_PIECES = 200  # of one table row


async def edit_chunk(connection: Connection, document: Row, chunk_id: UUID, changes: dict[str, Any]) -> None:
    row = await chunks.get(connection, document["tenant_id"], chunk_id)
    chunk = chunk_of(row)
    editable = _EDITABLE.get(chunk.kind, ["text"])
    if not changes or not changes.keys() <= set(editable):
        raise Refusal(f"A chunk of kind {chunk.kind} is edited by giving {', '.join(editable)}.")
    changes = {name: _tidy(value) if isinstance(value, str) else value for name, value in changes.items()}
    if chunk.product:
        text = _restated(chunk.text, changes)
        edited = [(row, replace(chunk, text=text, product=replace(chunk.product, **changes)))]
        for other in await _continuations(connection, row):
            edited.append((other, replace(chunk_of(other), text=_restated(other["content"], changes))))
    elif chunk.kind == "faq":
        edited = [(row, _with_its_text(replace(chunk, **changes)))]
    else:
        edited = [(row, replace(chunk, **changes))]
    rows = [
        staged(old["id"], old["chunk_index"], new, old["original_content"] or old["content"])
        for old, new in edited
        if new != chunk_of(old)
    ]
    await chunks.store(connection, document, rows)


async def remove_chunk(connection: Connection, document: Row, chunk_id: UUID) -> None:
    row = await chunks.get(connection, document["tenant_id"], chunk_id)
    await chunks.delete(
        connection, document["id"], [chunk_id, *(other["id"] for other in await _continuations(connection, row))]
    )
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
    document = await _taught_document(connection, tenant_id, assistant_id)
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


async def _taught_document(connection: Connection, tenant_id: UUID, assistant_id: UUID) -> Row:
    if document := await documents.taught(connection, assistant_id):
        return document
    base = await bases.named(connection, tenant_id, assistant_id, None)
    document_id = await documents.create(connection, base, "taught", "taught", TAUGHT_TITLE)
    await documents.serve(connection, document_id, "", {"title": TAUGHT_TITLE, "source_type": "taught", "metadata": {}})
    await documents.finish(connection, document_id)
    return await documents.get(connection, tenant_id, document_id)


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", storable_text(text)).strip()


def _with_its_text(faq: Chunk) -> Chunk:
    questions = list(map(_tidy, faq.questions))
    return replace(
        faq, questions=questions, text="\n".join([*(f"Q: {each}" for each in questions), f"A: {faq.answer}"])
    )


async def _continuations(connection: Connection, row: Row) -> list[Row]:
    """A product too long for one chunk goes on in others, which repeat its price."""
    first = chunk_of(row)

    def is_piece(following: Row) -> bool:
        other = chunk_of(following)
        return bool(first.product) and (other.kind, other.row, other.headings) == ("row", first.row, first.headings)

    return list(
        takewhile(is_piece, await chunks.of_document(connection, row["document_id"], row["chunk_index"], _MOST_PIECES))
    )


def _restated(text: str, changes: dict[str, Any]) -> str:
    """A row's text with new values in place of every line that gave the old, so that no model can quote those."""
    lines = text.split("\n")
    for name, value in changes.items():
        roles, label = _PRODUCT_FIELDS[name]
        old = [at for at, line in enumerate(lines) if ": " in line and role_of(line.partition(": ")[0]) in roles]
        if name == "price" and value is not None:
            value = _written_price(value, " ".join(lines[at] for at in old))
        if old and name not in ("price", "variant"):
            label, old = lines[old[0]].partition(": ")[0], old if name == "stock" else old[:1]
        place = old[0] if old else len(lines)
        lines = [line for at, line in enumerate(lines) if at not in old]
        lines[place:place] = [] if value is None else [f"{label}: {value}"]
    return "\n".join(lines)


def _written_price(price: Decimal, before: str) -> str:
    """In the currency that the old price had."""
    currency = next((amount.currency for amount in find_amounts(before) if amount.currency), header_unit(before)[1])
    if currency not in (None, "VND") or price != int(price):
        return f"{price:,.2f} {currency or ''}".strip()
    return f"{price:,.0f}".replace(",", ".") + ("đ" if currency else "")
