"""What selling a variant takes from stock and gives for free, and what an order's lines take together."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from brain.catalogue.variant import Quantity
from brain.orders.draft import Gift, OrderLine
from brain.orders.naming import Listing
from brain.orders.quantities import step_of

Draws = dict[str, Decimal]  # by variant's key
Named = Callable[[str], list[Listing]]
Left = Callable[[str], Quantity | None]  # what is available of a key; None if it has no count

_MOST_PARTS = 200  # through all the combos within a combo


@dataclass(slots=True)
class GiftRecipe:
    name: str
    quantity: Decimal
    draws: Draws = field(default_factory=dict)  # for one; none if the catalogue does not have it
    unit: str | None = None


@dataclass(slots=True)
class Recipe:
    """For one unit. An order keeps it, so that no later change to the catalogue alters what the order took."""

    draws: Draws = field(default_factory=dict)
    gifts: list[GiftRecipe] = field(default_factory=list)
    buy_get: tuple[int, int] | None = None
    is_unclear: bool = False  # a part could be any of several variants, and is not drawn

    @property
    def drawn_keys(self) -> set[str]:
        return set(self.draws).union(*(gift.draws for gift in self.gifts))


class PlannedLine(NamedTuple):
    line: OrderLine
    recipe: Recipe


class Allotment(NamedTuple):
    lines: list[PlannedLine]  # with what is free
    draws: Draws
    lacks_gifts: bool  # stock did not cover all that is free


def recipe_of(listing: Listing, named: Named) -> Recipe:
    recipe = _parts_of(listing, named)
    recipe.buy_get = listing.product.buy_get
    for name, quantity in listing.product.gifts:
        gift = GiftRecipe(name, Decimal(quantity))
        if len(found := named(name)) == 1:
            given = found[0].product
            gift = GiftRecipe(given.title, gift.quantity, _parts_of(found[0], named).draws, given.unit)
        recipe.gifts.append(gift)
    return recipe


def _parts_of(listing: Listing, named: Named) -> Recipe:
    """Draws on the variant itself too, since a combo may have a count of its own. A cycle ends where it closes."""
    recipe, waiting = Recipe(), deque([(listing, Decimal(1), frozenset[str]())])
    for _ in range(_MOST_PARTS):
        one, count, around = waiting.popleft()
        recipe.draws[one.key] = recipe.draws.get(one.key, 0) + count
        around |= {one.key}
        for name, quantity in one.product.parts:
            found = [part for part in named(name) if part.key not in around]
            recipe.is_unclear |= len(found) > 1
            if len(found) == 1 and quantity > 0:
                waiting.append((found[0], count * quantity, around))
        if not waiting:
            return recipe
    recipe.is_unclear = True
    return recipe


def most_of(draws: Draws, unit: str | None, left: Left) -> Decimal | None:
    """How many units the stock covers. None if nothing that it draws on has a count."""
    step = step_of(unit)
    counts = [
        max(Decimal(count), Decimal(0)) // (each * step)
        for key, each in draws.items()
        if (count := left(key)) is not None
    ]
    return min(counts) * step if counts else None


class _Taking:
    def __init__(self, left: Left) -> None:
        self._left, self.draws = left, Draws()

    def take(self, draws: Draws, unit: str | None, wanted: Decimal) -> Decimal:
        """Takes as much of what is wanted as there still is."""
        most = most_of(draws, unit, self._rest)
        taken = wanted if most is None else min(wanted, most)
        for key, each in draws.items() if taken else ():
            self.draws[key] = self.draws.get(key, 0) + each * taken
        return taken

    def _rest(self, key: str) -> Quantity | None:
        return None if (count := self._left(key)) is None else count - self.draws.get(key, 0)


def shortages(planned: Sequence[PlannedLine], left: Left) -> Iterator[tuple[PlannedLine, Decimal]]:
    """Gives each variant of which there is too little, with how much the lines before it leave."""
    taking, variants = _Taking(left), dict[str | None, list[PlannedLine]]()
    for one in planned:
        variants.setdefault(one.line.key, []).append(one)
    for same in variants.values():
        taken = sum(taking.take(recipe.draws, line.unit, line.quantity) for line, recipe in same)
        if taken < sum(one.line.quantity for one in same):
            yield same[0], Decimal(taken)


def allot(planned: Sequence[PlannedLine], left: Left) -> Allotment:
    """Adds what is free to each line, while stock lasts. What is paid for comes first, on every line."""
    taking, paid, lines, lacks_gifts = _Taking(left), Counter[str | None](), [], False
    for line, recipe in planned:
        taking.take(recipe.draws, line.unit, line.quantity)
    for line, recipe in planned:
        # Lines of one variant earn together, and only by whole units that are paid for.
        before = paid[line.key]
        paid[line.key] += int(line.quantity * 1000) if line.unit_price else 0
        was, now = before // 1000, paid[line.key] // 1000
        buy, get = recipe.buy_get or (1, 0)
        earned = [GiftRecipe(line.title, Decimal((now // buy - was // buy) * get), recipe.draws, line.unit)]
        earned += [GiftRecipe(one.name, one.quantity * (now - was), one.draws, one.unit) for one in recipe.gifts]
        free, *gifts = given = [
            Gift(name=one.name, quantity=taking.take(one.draws, one.unit, one.quantity), unit=one.unit)
            for one in earned
        ]
        lacks_gifts |= any(gift.quantity < one.quantity for gift, one in zip(given, earned, strict=True))
        extras = {"free_quantity": free.quantity, "gifts": [gift for gift in gifts if gift.quantity]}
        lines.append(PlannedLine(line.model_copy(update=extras), recipe))
    return Allotment(lines, taking.draws, lacks_gifts)
