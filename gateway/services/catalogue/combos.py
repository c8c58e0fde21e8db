"""How combos stand, with their parts read as an order will read them."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from typing import NamedTuple
from uuid import UUID

from brain.orders.naming import Listing
from brain.orders.recipes import Named, most_of, recipe_of
from gateway.services.catalogue.forms import UnclearPart
from gateway.services.catalogue.parts import directory_for
from storage.db.database import Queries
from storage.sale import stock


class ComboState(NamedTuple):
    available: Decimal | None  # None if neither it nor any part has a count
    unclear_parts: list[UnclearPart]


async def states(db: Queries, assistant_id: UUID, listings: list[Listing]) -> dict[UUID, ComboState]:
    """For those of the variants that have parts or gifts."""
    if not (combos := [one for one in listings if one.product.parts or one.product.gifts]):
        return {}
    names = {name for one in combos for name, _ in one.product.parts + one.product.gifts}
    directory = await directory_for(db, assistant_id, *names)
    named = cache(directory.named)
    draws = {one.id: recipe_of(one, named).draws for one in combos}
    by_key = directory.by_key | {one.key: one for one in combos}
    keys = {by_key[key].id: key for drawn in draws.values() for key in drawn}
    left = {keys[level["id"]]: level["available"] for level in await stock.levels_of(db, assistant_id, list(keys))}
    return {
        one.id: ComboState(most_of(draws[one.id], one.product.unit, left.get), list(_unclear(one, named)))
        for one in combos
    }


def _unclear(combo: Listing, named: Named) -> Iterator[UnclearPart]:
    for name, _ in combo.product.parts:
        if len(found := [one for one in named(name) if one.key != combo.key]) != 1:
            yield UnclearPart(name=name, reason="ambiguous" if found else "unknown")
    for name, _ in combo.product.gifts:  # a gift need not be in the catalogue
        if len(named(name)) > 1:
            yield UnclearPart(name=name, reason="ambiguous")
