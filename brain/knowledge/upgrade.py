"""Typing the products of format 1, which kept all but six of a variant's fields as the text of its row."""

import asyncio
import csv
import io
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from uuid import UUID

from brain.catalogue import merging
from brain.catalogue.edits import StoredVariant
from brain.catalogue.variant import Variant
from brain.documents.columns import PRICES, role_of
from brain.knowledge import products
from brain.knowledge.ingest import Ingest
from brain.knowledge.records import staged_variant, variant_of
from config.errors import Refusal
from storage.catalogue import products as stored_products
from storage.db.database import Connection, Database, Row
from storage.knowledge import documents
from storage.knowledge.changes import announce, changing

_STORED = ("name", "sku", "variant", "price", "stock", "image_url")


async def type_products(db: Database, ingest: Ingest) -> None:
    """Keeps what customers were told, then has each source read again, since exports are now read better."""
    for document_id in await stored_products.untyped_documents(db):
        if not (document := await documents.find(db, document_id)):
            continue
        async with changing(db, document["assistant_id"]) as connection:
            if rows := await stored_products.untyped(connection, document_id):  # another process may have been first
                typed = await asyncio.to_thread(_typed, rows)
                await stored_products.store(connection, document, list(map(staged_variant, typed)))
                await _withdraw_removed(connection, document)
                await stored_products.settle(connection, document["assistant_id"])
                await ingest.expect_again(connection, document)
                await announce(connection, document["assistant_id"])


def _typed(rows: list[Row]) -> list[StoredVariant]:
    read = _variants_in({text for row in rows for text in (row["content"], row["original_content"]) if text})
    typed = []
    for row in rows:
        stored, now, original = variant_of(row), read.get(row["content"]), read.get(row["original_content"])
        # An edit of the options did not always reach the text. A figure that is only read differently now is no edit.
        edits = {
            name: getattr(stored, name)
            for name in (_STORED if original else ())
            if getattr(now if now and name in ("price", "stock") else stored, name) != getattr(original, name)
        }
        kept = {name: getattr(stored, name) for name in _STORED if name not in edits}
        listed = replace(original or now or stored, **kept, is_withdrawn=False)
        typed.append(StoredVariant(row["id"], row["key"], listed).edited(edits))
    return typed


async def _withdraw_removed(connection: Connection, document: Row) -> None:
    """A product that staff removed was deleted, and would come back with the next reading."""
    removed = [edit for edit in await documents.edits(connection, document["id"]) if edit["edited"] is None]
    read = await asyncio.to_thread(_variants_in, {edit["original"] for edit in removed})
    if removed := [edit for edit in removed if edit["original"] in read]:
        for edit in removed:
            variant = read[edit["original"]]
            stored = StoredVariant(UUID(edit["chunk_id"]), merging.key_of(variant), variant)
            await products.append(connection, document, stored.edited({"is_withdrawn": True}))
        await documents.forget_removals(connection, document["id"], [edit["chunk_id"] for edit in removed])


def _variants_in(texts: Iterable[str]) -> dict[str, Variant]:
    """Reads rows of `header: cell` lines back as the tables that they came from."""
    from brain.documents.formats import parse

    tables: dict[tuple[str, ...], list[tuple[str, list[str]]]] = {}
    for text in texts:
        cells = _cells(text)
        tables.setdefault(tuple(cells), []).append((text, list(cells.values())))
    read = {}
    for header, rows in tables.items():
        csv.writer(table := io.StringIO(), quoting=csv.QUOTE_ALL).writerows([header, *(cells for _, cells in rows)])
        with suppress(Refusal):
            for chunk in parse(table.getvalue().encode(), "rows.csv", None, 2000, 0).chunks:
                if chunk.product and chunk.row:
                    read[rows[chunk.row - 2][0]] = chunk.product
    return read


def _cells(text: str) -> dict[str, str]:
    cells: dict[str, str] = {}
    for line in text.split("\n"):
        header, colon, cell = line.partition(": ")
        if colon:
            cells[header] = cell
        elif cells:
            cells[next(reversed(cells))] += f" {line}"
    if not any(role_of(header) in PRICES for header in cells):
        cells["Giá"] = ""  # without which it is no table of products
    return cells
