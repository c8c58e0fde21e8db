"""A combo's parts: each names one variant, as orders will read it, and none leads back to the combo."""

from uuid import UUID

from brain.catalogue.variant import Component, Variant
from brain.knowledge import products
from brain.knowledge.records import variant_of
from brain.orders.naming import Listing, NameDirectory, possible_names
from brain.orders.quantities import measure_of
from config.errors import Refusal
from storage.catalogue import listing
from storage.catalogue.products import with_skus
from storage.db.database import Connection, Queries, Row
from storage.knowledge import documents
from storage.sale import variants

_COMPONENTS = ("parts", "gifts")


def listing_of(row: Row) -> Listing:
    return Listing(variant_of(row), row["key"], row["id"])


async def directory_for(db: Queries, assistant_id: UUID, *texts: str) -> NameDirectory:
    """Holds every variant that the texts may name, and those that their parts may name, at any depth."""
    found: dict[UUID, Listing] = {}
    seen, waiting = set[str](), set(texts)
    while waiting:
        rows = await with_skus(db, assistant_id, list(waiting))
        skus = {row["sku"].lower() for row in rows}
        if names := {name for text in waiting if text.strip().lower() not in skus for name in possible_names(text)}:
            rows += await variants.called(db, assistant_id, names)
        more = {row["id"]: listing_of(row) for row in rows}
        found, seen = found | more, seen | waiting
        waiting = {name for one in more.values() for name, _ in one.product.parts} - seen
    return NameDirectory(found.values())


async def _named(db: Queries, assistant_id: UUID, name: str) -> list[Listing]:
    return (await directory_for(db, assistant_id, name)).named(name)


async def checked(db: Queries, assistant_id: UUID, own_id: UUID | None, parts: list[Component]) -> list[Component]:
    """Gives the parts as the catalogue spells them."""
    spelled: dict[UUID, Component] = {}
    for name, quantity in parts:
        if not (found := await _named(db, assistant_id, name)):
            raise Refusal(
                f"parts: No product is called “{name}”. Give its SKU, or its name with its option.",
                code="part_unknown",
                part=name,
            )
        if len(found) > 1:
            raise Refusal(
                f"parts: “{name}” fits several variants. Add its option or unit, or give its SKU.",
                code="part_ambiguous",
                part=name,
            )
        (part,) = found
        if own_id and await _leads_to(db, assistant_id, part, own_id):
            raise Refusal(f"parts: “{name}” is this product, or has it as a part.", code="part_cycle", part=name)
        if quantity != int(quantity) and not measure_of(part.product.unit):
            raise Refusal(f"parts: “{name}” is counted in whole numbers.", code="part_fraction", part=name)
        spelling = _spelling(name, part.product, part.product)
        if spelling.lower() != name.lower() and await _named(db, assistant_id, spelling) != found:
            spelling = name  # its unit was what told it apart
        spelled[part.id] = Component(spelling, quantity + spelled.get(part.id, Component("", 0)).quantity)
    return list(spelled.values())


def _spelling(name: str, was: Variant, now: Variant) -> str:
    return now.sku if now.sku and name.lower() == (was.sku or "").lower() else now.title


async def _leads_to(db: Queries, assistant_id: UUID, part: Listing, product_id: UUID) -> bool:
    directory = await directory_for(db, assistant_id, *(name for name, _ in part.product.parts))
    reached, seen = [part], set[str]()
    for one in reached:
        for name in {name for name, _ in one.product.parts} - seen:
            seen.add(name)
            found = directory.named(name)
            reached += found if len(found) == 1 else []
    return any(one.id == product_id for one in reached)


async def respellings(db: Queries, assistant_id: UUID, before: Listing, after: Variant) -> dict[str, str]:
    """For a variant that is about to be renamed: the names that combos and gifts know it by, each with its new one."""
    if (before.product.title, before.product.sku) == (after.title, after.sku):
        return {}
    old, new = NameDirectory([before]), NameDirectory([before._replace(product=after)])
    bundles = map(variant_of, await listing.with_components(db, assistant_id))
    return {
        name: _spelling(name, before.product, after)
        for name in {name for bundle in bundles for name, _ in bundle.parts + bundle.gifts}
        if old.all_named(name)
        and not new.all_named(name)
        and [one.id for one in await _named(db, assistant_id, name)] == [before.id]
    }


async def respell(connection: Connection, tenant_id: UUID, assistant_id: UUID, names: dict[str, str]) -> None:
    for row in await listing.with_components(connection, assistant_id) if names else ():
        bundle = variant_of(row)
        changes = {
            field: [Component(names.get(name, name), quantity) for name, quantity in getattr(bundle, field)]
            for field in _COMPONENTS
            if any(name in names for name, _ in getattr(bundle, field))
        }
        if changes:
            document = await documents.get(connection, tenant_id, row["document_id"])
            await products.edit(connection, document, row["id"], changes)
