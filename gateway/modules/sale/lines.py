"""Tying an order's lines to the catalogue's variants, and drawing their stock."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from uuid import UUID

from pydantic import TypeAdapter

from brain.catalogue.variant import Variant
from brain.orders.draft import OrderLine
from brain.orders.matching import doubts_about
from brain.orders.naming import Listing, NameDirectory, all_words, naming_words, offered_first, with_options, within
from brain.orders.quantities import AskedQuantity, converted, written_quantity
from brain.orders.recipes import Allotment, Draws, PlannedLine, Recipe, allot, recipe_of, shortages
from config.errors import Conflict, NotFound, Refusal
from gateway.modules.sale.forms import GivenLine
from gateway.services.catalogue.parts import directory_for, listing_of
from storage.db.database import Connection, Queries, Row
from storage.sale import orders as stored
from storage.sale import stock, variants

_RECIPE = TypeAdapter(Recipe)
_SHOWN_CHOICES = 12


class LinePlanner:
    """Gives each line its variant, unit, price and recipe. `before` are the lines of an order that is corrected."""

    def __init__(
        self, db: Queries, assistant_id: UUID, currency: str, day: date, before: Sequence[PlannedLine] = ()
    ) -> None:
        self._db, self._assistant_id, self._currency, self._day, self._before = db, assistant_id, currency, day, before

    async def plan(self, given: Sequence[GivenLine], *, are_customers: bool = False) -> list[PlannedLine]:
        """A bare number is in the variant's unit, except where a customer gave it for what is weighed."""
        return [await self._line(one, f"lines.{number}", are_customers) for number, one in enumerate(given)]

    async def _line(self, given: GivenLine, place: str, is_customers: bool) -> PlannedLine:
        listing, kept = None, self._kept(given)
        if not kept or (given.quantity > kept.line.quantity and not await self._with_key(kept.line.key)):
            listing = await self._listing(given, place)
            kept = next((old for old in self._before if old.line.key == listing.key), None) if listing else kept
        if kept:
            line, recipe = kept
        elif listing:
            product, recipe = listing.product.on(self._day), await self._recipe(listing)
            line = OrderLine.of(product, listing.key)
            if given.unit_price is None:
                _require_plain_price(product, self._currency, place)
        elif given.name:
            line, recipe = OrderLine(name=given.name, variant=given.variant, sku=given.sku, unit=given.unit), Recipe()
        else:
            raise NotFound(f"{place}: there is no such product.")
        price = line.unit_price if given.unit_price is None else given.unit_price
        if price is None:
            message = f"{place}: choose one product of the catalogue that has a price, or give unit_price."
            raise Refusal(message, reason="price_needed", product=line.title)
        asked = AskedQuantity(given.quantity, given.unit or (None if is_customers else line.unit))
        if (quantity := converted(asked, line.unit, line.title)) is None:
            how = f"by the {line.unit}" if line.is_measured else f"in whole units ({line.unit or 'pieces'})"
            raise Refusal(
                f"{place}: {line.title} is sold {how}.",
                code="wrong_unit",
                reason="wrong_unit" if line.is_measured else "whole_units",
                product=line.title,
                unit=line.unit,
            )
        return PlannedLine(line.model_copy(update={"quantity": quantity, "unit_price": round(price, 2)}), recipe)

    def _kept(self, given: GivenLine) -> PlannedLine | None:
        """The order's own line, even if its variant has since been renamed or removed."""
        names = (given.name, given.variant, given.sku)
        same = [
            old
            for old in self._before
            if not given.product_id
            and (old.line.name, old.line.variant, old.line.sku) == names
            and given.key in (None, old.line.key)
            and (given.key or given.unit in (None, old.line.unit))
        ]
        return same[0] if same else None

    async def _with_key(self, key: str | None) -> list[Listing]:
        return list(map(listing_of, await variants.with_key(self._db, self._assistant_id, key))) if key else []

    async def _listing(self, given: GivenLine, place: str) -> Listing | None:
        """None for something outside the catalogue. What names a product must name one variant of it."""
        if given.product_id and (row := await variants.with_id(self._db, self._assistant_id, given.product_id)):
            return listing_of(row)
        found = await self._with_key(given.key)
        if not found or not _is_named(given, found[0]):
            found = await self._by_names(given, place) or found
        if not found:
            return None
        if (
            len(
                {
                    (one.product.title, one.product.sku, one.product.unit, one.product.on(self._day).price)
                    for one in found
                }
            )
            > 1
        ):
            raise _choose(found, place)
        return min(found, key=lambda one: (one.product.stock is None, one.product.stock or 0))

    async def _by_names(self, given: GivenLine, place: str) -> list[Listing]:
        by_sku = (await self._directory(given.sku)).with_sku(given.sku) if given.sku else []
        family = by_sku or (await self._directory(given.name or "")).all_named(given.name or "")
        words = naming_words(f"{given.name or ''} {given.variant or ''}")
        found = offered_first([one for one in family if within(naming_words(given.variant), all_words(one))])
        if family and not found and any(one.product.stock is not None or one.product.parts for one in family):
            raise _choose(family, place)
        found = [one for one in found if within(naming_words(one.product.name), words)] or found
        if given.unit:
            asked = AskedQuantity(Decimal(1), given.unit)
            found = [one for one in found if converted(asked, one.product.unit, one.product.title)] or found
        return with_options(found, words)

    async def _directory(self, *texts: str) -> NameDirectory:
        return await directory_for(self._db, self._assistant_id, *texts)

    async def _recipe(self, listing: Listing) -> Recipe:
        directory = await self._directory(*(name for name, _ in listing.product.parts + listing.product.gifts))
        return recipe_of(listing, directory.named)


def _is_named(given: GivenLine, listing: Listing) -> bool:
    """A caller may have changed the names of a line that it was given, and left its key."""
    return within(naming_words(f"{given.name or ''} {given.variant or ''} {given.sku or ''}"), all_words(listing))


def _choose(found: list[Listing], place: str) -> Refusal:
    titles = [" · ".join(filter(None, (one.product.title, one.product.sku, one.product.unit))) for one in found]
    if len(set(titles)) < len(titles):
        message = f"{place}: {titles[0]} is listed more than once; give its product_id."
        return Conflict(message, code="listed_twice", product=titles[0])
    choices = titles[:_SHOWN_CHOICES]
    return Refusal(f"{place}: choose one of {'; '.join(choices)}.", code="variant_required", choices=choices)


def _require_plain_price(product: Variant, currency: str, place: str) -> None:
    if doubts := doubts_about(product, currency) + ["withdrawn"] * product.is_withdrawn:
        raise Refusal(
            f"{place}: give unit_price, since the catalogue says “{'; '.join(doubts)}”.",
            reason="withdrawn" if product.is_withdrawn else "price_has_terms",
            product=product.title,
            terms=doubts,
        )


def require_in_catalogue(planned: Sequence[PlannedLine]) -> None:
    if names := [f"“{line.title}”" for line, _ in planned if not line.key]:
        raise Refusal(f"lines: the catalogue does not have {', '.join(names)}.", code="not_in_catalogue", names=names)


async def planned_lines(db: Queries, order: Row) -> list[PlannedLine]:
    recipes = map(_RECIPE.validate_python, await stored.recipes(db, order["id"]))
    return [PlannedLine(OrderLine(**line), recipe) for line, recipe in zip(order["lines"], recipes, strict=True)]


async def draw(
    connection: Connection, assistant_id: UUID, planned: list[PlannedLine], held: Draws, *, adds_gifts: bool = True
) -> Allotment:
    """Locks the stock, and refuses lines that exceed it. `held` is what their order has drawn already."""
    keys = set(held).union(*(recipe.drawn_keys for _, recipe in planned))
    await stock.lock(connection, assistant_id, keys)
    left = {key: count + held.get(key, 0) for key, count in (await stock.left(connection, assistant_id, keys)).items()}
    for (line, _), most in shortages(planned, left.get):
        message = f"{line.title}: there is stock for only {written_quantity(most, line.unit)}."
        available = int(most) if most % 1 == 0 else float(most)
        raise Conflict(message, code="out_of_stock", product=line.title, available=available, unit=line.unit)
    return allot(planned, left.get if adds_gifts else lambda key: held.get(key, 0))


async def save(connection: Connection, order_id: UUID, allotment: Allotment) -> None:
    rows = [
        line.model_dump()
        | {
            "recipe": _RECIPE.dump_python(recipe, mode="json"),
            "gifts": [gift.model_dump(mode="json") for gift in line.gifts],
        }
        for line, recipe in allotment.lines
    ]
    await stored.set_lines(connection, order_id, rows)
    await stock.set_draws(connection, order_id, allotment.draws)
