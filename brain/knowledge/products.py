"""Writing to the catalogue: from a document's new version, or by hand."""

import asyncio
from dataclasses import replace
from typing import Any
from uuid import UUID

from brain.catalogue import merging
from brain.catalogue.describing import describe
from brain.catalogue.edits import OverriddenEdit, StoredVariant
from brain.catalogue.variant import Variant
from brain.documents.content import Chunk
from brain.knowledge.editing import own_document
from brain.knowledge.preserve_edits import Edit
from brain.knowledge.records import chunk_of, staged, staged_variant, stored_variant, words_of
from brain.knowledge.sources import require_room
from brain.time_slices import time_sliced
from config.errors import Conflict
from storage.catalogue import products
from storage.db.database import Connection, Queries, Row
from storage.knowledge import chunks

MANUAL_TITLE = "Products added by hand"


async def merged(
    db: Queries, document: Row, read: list[Chunk], *, is_same_file: bool
) -> tuple[list[StoredVariant], list[Edit]]:
    """Gives what to store for the products that were read, and the hand edits that they override."""
    listed = [(chunk.product, chunk.row) for chunk in read if chunk.product]
    if listed:
        rows = await products.predecessors(db, document, with_rows=is_same_file)
    else:
        rows = await products.edited(db, document["id"])

    def merge() -> tuple[list[StoredVariant], list[Edit]]:
        known = [
            merging.Predecessor(
                stored_variant(row), row["document_id"] == document["id"], row["is_current"], row.get("row")
            )
            for row in time_sliced(rows)
        ]
        variants, overridden = merging.merge(document["id"], listed, known)
        # The same file again does not overtake a newer list, whose edits therefore stay.
        overtaken = {one.stored.id for one in known if is_same_file and not one.is_current}
        return variants, [_told(one) for one in overridden if one.variant_id not in overtaken]

    return await asyncio.to_thread(merge)


def _told(edit: OverriddenEdit) -> Edit:
    now = edit.now and edit.now.as_json().get(edit.field)
    return {
        "chunk_id": edit.variant_id,
        "original": describe(edit.now) if edit.now else "",
        "edited": describe(edit.edited),
        "override": {
            "product": edit.edited.title,
            "field": edit.field,
            "edited": edit.edited.as_json().get(edit.field),
            "now": now,
            "currency": edit.edited.currency,
            "is_gone": edit.now is None,
        },
    }


async def edits_of(db: Queries, document_id: UUID) -> list[Edit]:
    return [
        {
            "chunk_id": str(one.id),
            "original": describe(one.as_listed),
            "edited": None if one.variant.is_withdrawn else describe(one.variant),
        }
        for one in map(stored_variant, await products.edited(db, document_id))
    ]


async def add(connection: Connection, tenant_id: UUID, assistant_id: UUID, variant: Variant) -> tuple[Row, UUID]:
    """Gives the document of hand-made products, and the new one's id."""
    await _require_distinct(connection, assistant_id, variant, None)
    document, repeat = await own_document(connection, tenant_id, assistant_id, "manual", MANUAL_TITLE), 0
    require_room(await chunks.count_elsewhere(connection, document) + document["chunk_count"] + 1)
    while await products.has_key(connection, assistant_id, key := merging.key_of(variant, repeat)):
        repeat += 1
    stored = StoredVariant.by_hand(merging.id_of(document["id"], key), key, variant)
    await _require_free_sku(connection, assistant_id, stored)
    await append(connection, document, stored)
    return document, stored.id


async def append(connection: Connection, document: Row, stored: StoredVariant) -> None:
    await _store(
        connection, document, stored, await chunks.next_place(connection, document["id"]), Chunk("", "product")
    )
    await products.settle(connection, document["assistant_id"], stored.key)


async def edit(connection: Connection, document: Row, product_id: UUID, changes: dict[str, Any]) -> None:
    row = await products.get(connection, product_id)
    if not row["is_current"]:
        raise Conflict(
            "A newer list has this product, or its knowledge base is off; edit the current one.", code="not_current"
        )
    before = stored_variant(row)
    after = before.edited(changes)
    if not merging.is_same(before.variant, after.variant):
        await _require_distinct(connection, document["assistant_id"], after.variant, product_id)
    if (before.variant.sku or "").lower() != (after.variant.sku or "").lower():
        await _require_free_sku(connection, document["assistant_id"], after)
    (place,) = await chunks.among(connection, document["tenant_id"], [product_id])
    await _store(connection, document, after, place["chunk_index"], chunk_of(place))


async def _store(connection: Connection, document: Row, stored: StoredVariant, place: int, chunk: Chunk) -> None:
    await chunks.store(connection, document, [staged(stored.id, place, replace(chunk, product=stored.variant))])
    await products.store(connection, document, [staged_variant(stored)])


async def _require_distinct(db: Queries, assistant_id: UUID, variant: Variant, own_id: UUID | None) -> None:
    for other in map(stored_variant, await products.named(db, assistant_id, words_of(variant.name))):
        if other.id != own_id and merging.is_same(variant, other.variant):
            raise Conflict(
                f"The catalogue already has “{other.variant.title}”; edit that one.",
                code="product_exists",
                product=other.variant.title,
                product_id=str(other.id),
            )


async def _require_free_sku(db: Queries, assistant_id: UUID, stored: StoredVariant) -> None:
    """Files may give one SKU to several variants, and an edit may be taken back to that."""
    sku = stored.variant.sku
    for other in map(stored_variant, await products.with_skus(db, assistant_id, [sku]) if sku else ()):
        if other.id != stored.id and "sku" in stored.listed | other.listed:
            raise Conflict(
                f"sku: “{other.variant.title}” already has this SKU.",
                code="sku_taken",
                product=other.variant.title,
                product_id=str(other.id),
            )
