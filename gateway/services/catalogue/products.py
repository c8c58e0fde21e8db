"""Listing, adding and editing products, with no file needed."""

import re
from dataclasses import replace
from typing import Any
from uuid import UUID

from brain.catalogue.edits import fields_led_by
from brain.catalogue.variant import BuyGet, Component, Variant, quantity_of
from brain.documents.terms import unit_named
from brain.knowledge.library import Library
from brain.knowledge.records import stored_variant, variant_of
from config.errors import Refusal
from config.folding import fold, fold_label
from gateway.services.access import requires
from gateway.services.assistants import selling
from gateway.services.catalogue import combos, entries, parts
from gateway.services.catalogue.forms import (
    ListedProduct,
    NewCount,
    NewProduct,
    ProductChanges,
    ProductFacets,
    ProductFilter,
    ProductSource,
    ProductValues,
    Reversal,
    description_label,
)
from gateway.services.paging import Page
from storage.accounts.users import User
from storage.assistants import modules
from storage.catalogue import listing
from storage.db.database import Connection, Database, Queries, Row
from storage.sale import stock

MAX_CATEGORIES = 300  # in the filter; search finds the others


@requires()
async def listed(db: Database, user: User, assistant_id: UUID, query: ProductFilter) -> Page[ListedProduct]:
    selection = listing.Selection(
        show=query.show,
        words=list(dict.fromkeys(fold_label(fold(query.search)).split())) or query.search.split(),
        category=query.category,
        document_id=query.document_id,
        today=user.today,
        worked_out=await _worked_out(db, assistant_id, query.show),
    )
    is_by_name = query.sort == "name"
    after = query.place(listing.Position, listing.START) if is_by_name else ("", query.place(UUID, UUID(int=0)))
    rows = await listing.page(db, assistant_id, selection, query.sort, after, query.limit + 1)
    words = {row["id"]: row["words"] for row in rows}
    found = await _shown(db, user, assistant_id, rows)
    return query.page(found, lambda one: (words[one.id], one.id) if is_by_name else one.id)


async def _worked_out(db: Queries, assistant_id: UUID, show: listing.Show) -> list[UUID]:
    """The variants that belong under a filter for a reason that their own row does not hold."""
    if show not in ("sold_out", "unclear_parts"):
        return []
    rows = await listing.with_components(db, assistant_id)
    states = await combos.states(db, assistant_id, list(map(parts.listing_of, rows)))
    if show == "unclear_parts":
        return [product_id for product_id, state in states.items() if state.unclear_parts]
    left = await stock.available(db, assistant_id) | {key: state.available for key, state in states.items()}
    return [product_id for product_id, count in left.items() if count == 0]


@requires()
async def facets(db: Queries, user: User, assistant_id: UUID) -> ProductFacets:
    return ProductFacets(
        categories=sorted(await listing.categories(db, assistant_id, MAX_CATEGORIES), key=fold),
        sources=[ProductSource(**row) for row in await listing.sources(db, assistant_id)],
    )


@requires()
async def get(db: Queries, user: User, product_id: UUID) -> ListedProduct:
    row = await listing.one(db, product_id)
    return (await _shown(db, user, row["assistant_id"], [row]))[0]


async def _shown(db: Queries, user: User, assistant_id: UUID, rows: list[Row]) -> list[ListedProduct]:
    levels = {level["id"]: level for level in await stock.levels_of(db, assistant_id, [row["id"] for row in rows])}
    states = await combos.states(db, assistant_id, list(map(parts.listing_of, rows)))
    shown, today = [], user.today
    for row in rows:
        stored, level, combo = stored_variant(row), levels.get(row["id"]), states.get(row["id"])
        edited = [] if row["is_by_hand"] else stored.edited_fields
        counts = {name: level[name] for name in ("on_hand", "reserved", "available") if level}
        if combo and stored.variant.parts:
            counts["available"] = combo.available
        shown.append(
            ListedProduct.of(
                stored.variant,
                today,
                **{name: row[name] for name in ("id", "assistant_id", "document_id", "is_current")},
                **counts,
                unclear_parts=combo.unclear_parts if combo else [],
                edited=["description" if name == "attributes" else name for name in edited],
                listed=ProductValues.of(stored.as_listed, today) if edited else None,
            )
        )
    return shown


@requires("knowledge")
async def add(db: Database, library: Library, user: User, assistant_id: UUID, new: NewProduct) -> ListedProduct:
    blank = Variant("", currency=(await selling.get(db, user, assistant_id)).currency)
    variant = replace(blank, **await _read(db, user, assistant_id, None, blank, new))
    return await get(db, user, await library.add_product(user.tenant_id, assistant_id, variant))


@requires("knowledge")
async def edit(db: Database, library: Library, user: User, product_id: UUID, given: ProductChanges) -> ListedProduct:
    row = await listing.one(db, product_id)
    changes = await _read(db, user, row["assistant_id"], product_id, variant_of(row), given)
    return await _change(db, library, user, row, changes, is_new_count=changes.get("stock") is not None)


@requires("knowledge")
async def edit_as_chunk(db: Queries, library: Library, user: User, product_id: UUID, changes: dict[str, Any]) -> None:
    """Takes the figures as they are. A price keeps its row's currency, and the same count again is not a new one."""
    row = await listing.one(db, product_id)
    if changes.get("price") and variant_of(row).currency is None:
        currency = (await selling.get(db, user, row["assistant_id"])).currency
        changes = changes | ({"currency": currency} if entries.is_plausible(changes["price"], currency) else {})
    await _change(db, library, user, row, changes)


@requires("knowledge")
async def enter_count(db: Database, library: Library, user: User, product_id: UUID, given: NewCount) -> ListedProduct:
    """What was sold before is already missing from it, even if it equals the old count. Open orders stay reserved."""
    row = await listing.one(db, product_id)
    count = entries.read_count(given.stock, variant_of(row).unit)
    return await _change(db, library, user, row, {"stock": count}, is_new_count=True)


@requires("knowledge")
async def set_withdrawn(
    db: Queries, library: Library, user: User, product_id: UUID, is_withdrawn: bool
) -> ListedProduct:
    return await _change(db, library, user, await listing.one(db, product_id), {"is_withdrawn": is_withdrawn})


@requires("knowledge")
async def revert(db: Database, library: Library, user: User, product_id: UUID, given: Reversal) -> ListedProduct:
    """Goes back to what the product's file says."""
    row = await listing.one(db, product_id)
    if not set(given.fields) <= set((await get(db, user, product_id)).edited):
        raise Refusal(
            "fields: Only a field that was edited by hand can go back to the file's value.", code="not_edited"
        )
    in_file = stored_variant(row).as_listed
    leads = ["attributes" if name == "description" else name for name in given.fields]
    changes = {name: getattr(in_file, name) for lead in leads for name in fields_led_by(lead)}
    return await _change(db, library, user, row, changes)


async def _change(
    db: Queries, library: Library, user: User, row: Row, changes: dict[str, Any], *, is_new_count: bool = False
) -> ListedProduct:
    product_id, assistant_id, before = row["id"], row["assistant_id"], variant_of(row)
    renamed = await parts.respellings(db, assistant_id, parts.listing_of(row), replace(before, **changes))

    async def along_with(connection: Connection) -> None:
        await parts.respell(connection, user.tenant_id, assistant_id, renamed)
        if is_new_count:
            await stock.recount(connection, assistant_id, [product_id])
        await modules.touch(connection, assistant_id)

    if changes:
        await library.edit_product(user.tenant_id, product_id, changes, along_with)
    return await get(db, user, product_id)


async def _read(
    db: Database, user: User, assistant_id: UUID, product_id: UUID | None, before: Variant, given: ProductChanges
) -> dict[str, Any]:
    """Gives values for `Variant`'s fields."""
    changes: dict[str, Any] = {
        name: None if value == "" else value for name, value in given if name in given.model_fields_set
    }
    if changes.get("name", "") is None:
        raise Refusal("name: A product needs a name.", code="name_missing")
    if given.image_url and not re.fullmatch(r"https?://\S+", given.image_url):
        raise Refusal("image_url: It must start with https:// or http://, and have no spaces.", code="image_url")
    if given.unit:
        changes["unit"] = unit_named(given.unit)
        if not changes["unit"]:
            raise Refusal("unit: Name what the price is for, such as bottle, box or kg.", code="unit_unclear")
    unit = changes.get("unit", before.unit)
    if (price := changes.get("price")) is not None:
        changes["currency"] = (await selling.get(db, user, assistant_id)).currency
        changes["price"] = entries.read_price(price, changes["currency"])
    if "stock" in changes:
        changes["always_in_stock"] = is_always = given.stock == "always"
        count = None if is_always else changes["stock"]
        changes["stock"] = None if count is None else entries.read_count(count, unit)
    elif before.stock and "unit" in changes:
        entries.read_count(before.stock, unit)  # 1.5 kg cannot become 1.5 bottles
    if (weight := changes.get("weight_grams")) is not None:
        changes["weight_grams"] = entries.read_grams(weight)
    if offer := given.buy_get:
        changes["buy_get"] = entries.read_offer(offer, unit) if isinstance(offer, str) else BuyGet(offer.buy, offer.get)
    for field in changes.keys() & {"parts", "gifts"}:
        changes[field] = [
            entries.read_component(field, one)
            if isinstance(one, str)
            else Component(one.name, quantity_of(one.quantity))
            for one in changes[field]
        ]
    text = changes.pop("description", None)
    after = replace(before, **changes)
    if "description" in given.model_fields_set:
        attributes = before.attributes | {description_label(after): text and entries.read_description(text)}
        changes["attributes"] = {label: value for label, value in attributes.items() if value}
    if "parts" in changes:
        changes["parts"] = await parts.checked(db, assistant_id, product_id, after.parts)
    return changes
