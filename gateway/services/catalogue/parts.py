"""A combo's parts: each names one variant, which may be withdrawn, and none leads back to the combo."""

from uuid import UUID

from brain.catalogue.edits import StoredVariant
from brain.catalogue.variant import Component, Variant
from brain.knowledge import products
from brain.knowledge.records import stored_variant
from config.errors import Refusal
from config.folding import fold_label
from gateway.services.catalogue.entries import is_measure
from storage.catalogue import listing
from storage.db.database import Connection, Database
from storage.knowledge import documents


def _is_named(variant: Variant, name: str) -> bool:
    return _is_sku(variant, name) or fold_label(name) == fold_label(variant.title)


def _is_sku(variant: Variant, name: str) -> bool:
    return name.lower() == (variant.sku or "").lower()


async def _named(db: Database, assistant_id: UUID, name: str) -> list[StoredVariant]:
    rows = await listing.containing(db, assistant_id, fold_label(name).split() or [name])
    found = [one for one in map(stored_variant, rows) if _is_named(one.variant, name)]
    return [one for one in found if name.lower() == one.variant.title.lower()] or found  # accents settle a tie


async def checked(
    db: Database, assistant_id: UUID, combo: Variant, own_id: UUID | None, parts: list[Component]
) -> list[Component]:
    """Gives the parts as the catalogue spells them."""
    spelled: dict[UUID, Component] = {}
    combos = list(map(stored_variant, await listing.with_parts(db, assistant_id))) if parts else []
    for name, quantity in parts:
        found = await _named(db, assistant_id, name)
        if _is_named(combo, name) or any(one.id == own_id or _holds(one, combo, combos) for one in found):
            raise Refusal(f"parts: “{name}” is this product, or has it as a part.", code="part_cycle", part=name)
        if not found:
            raise Refusal(
                f"parts: No product is called “{name}”. Give its SKU, or its name with its option.",
                code="part_unknown",
                part=name,
            )
        if len(found) > 1:
            raise Refusal(f"parts: Several products are called “{name}”.", code="part_ambiguous", part=name)
        part = found[0].variant
        if quantity != int(quantity) and not is_measure(part.unit):
            raise Refusal(f"parts: “{name}” is counted in whole numbers.", code="part_fraction", part=name)
        earlier = spelled.get(found[0].id, Component("", 0)).quantity
        spelled[found[0].id] = Component(_spelling(part, by_sku=_is_sku(part, name)), earlier + quantity)
    return list(spelled.values())


def _spelling(variant: Variant, *, by_sku: bool) -> str:
    return variant.sku if by_sku and variant.sku else variant.title


def _holds(outer: StoredVariant, inner: Variant, combos: list[StoredVariant]) -> bool:
    seen, waiting = {outer.id}, list(outer.variant.parts)
    while waiting:
        name = waiting.pop().name
        if _is_named(inner, name):
            return True
        for one in combos:
            if one.id not in seen and _is_named(one.variant, name):
                seen.add(one.id)
                waiting += one.variant.parts
    return False


async def follow_renaming(
    connection: Connection, tenant_id: UUID, assistant_id: UUID, before: Variant, after: Variant
) -> None:
    """Keeps the combos that name a variant drawing on it."""
    for row in await listing.with_parts(connection, assistant_id):
        parts = stored_variant(row).variant.parts
        renamed = [
            part._replace(name=_spelling(after, by_sku=_is_sku(before, part.name)))
            if _is_named(before, part.name) and not _is_named(after, part.name)
            else part
            for part in parts
        ]
        if renamed != parts:
            document = await documents.get(connection, tenant_id, row["document_id"])
            await products.edit(connection, document, row["id"], {"parts": renamed})
