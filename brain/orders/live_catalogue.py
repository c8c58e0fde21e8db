"""Showing each variant in an index as it sells now: at today's price, and with the stock that orders have left."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime
from uuid import UUID

from brain.catalogue.describing import describe
from brain.catalogue.variant import Component, Quantity, Variant, quantity_of
from brain.knowledge.hits import IndexEntry
from brain.knowledge.index import Index
from brain.orders.naming import Listing, NameDirectory
from brain.orders.recipes import GiftRecipe, Recipe, most_of, recipe_of
from brain.orders.sale import Sale
from brain.text.words import WORD
from config.folding import fold


class LiveCatalogue:
    """Rewrites entries in place. No search depends on a price or a count, so neither rebuilds an index."""

    def __init__(self) -> None:
        self._generation = -1
        self._sale: Sale | None = None
        self._day: date | None = None
        self._dated: list[IndexEntry] = []
        self._changed: dict[int, IndexEntry] = {}  # by identity: those that differ from what is stored
        self._directory = NameDirectory()  # of what may be a part or a gift
        self._recipes: dict[UUID, Recipe] = {}  # by chunk
        self._dependents: dict[str, list[IndexEntry]] = {}  # by the key of a part or gift

    def follow(self, index: Index, sale: Sale, now: datetime) -> None:
        """Successive indexes share their entries, so an older index or sale must not undo a newer one."""
        shown = self._sale
        if shown and sale.loaded <= shown.loaded:
            sale = shown
        day = sale.day(now)
        if index.generation < self._generation or (
            (index.generation, day) == (self._generation, self._day) and sale is shown
        ):
            return
        before = shown.available if shown else {}
        moved = {chunk_id for chunk_id, _ in before.items() ^ sale.available.items()}
        if index.generation != self._generation or not shown or sale.withdrawn != shown.withdrawn:
            self._dated = [entry for entry in index.entries if entry.stored_product and entry.stored_product.sale]
            due = [*self._changed.values(), *self._dated, *self._link(index, sale)]
            moved |= sale.available.keys()
        else:
            due = [*self._dated] if day != self._day else []
        self._generation, self._sale, self._day = index.generation, sale, day
        drawn = [index.entries[place] for chunk_id in moved if (place := index.places.get(chunk_id)) is not None]
        keys = [entry.key for entry in drawn] + [one.key for one in sale.withdrawn if one.id in moved]
        due += drawn + [entry for key in keys for entry in self._dependents.get(key, ())]
        for entry in {id(entry): entry for entry in due}.values():
            self._show(entry, sale, day)

    def recipe(self, listing: Listing) -> Recipe:
        """Leaves out the gifts that have run out, since replies no longer promise them."""
        recipe = self._recipes.get(listing.id) or recipe_of(listing, self._directory.named)
        return replace(recipe, gifts=self._gifts_left(recipe))

    def left(self, key: str) -> Quantity | None:
        """Gives what is available of a part or a gift."""
        if not (self._sale and (listing := self._directory.by_key.get(key))):
            return None
        return self._sale.available.get(listing.id, listing.product.stock)

    def _link(self, index: Index, sale: Sale) -> list[IndexEntry]:
        """Finds the parts and gifts of every variant that has any, and gives those variants."""
        bundles = [entry for entry in index.entries if (one := entry.stored_product) and (one.parts or one.gifts)]
        self._directory = NameDirectory([*_listings(_maybe_named(index, bundles)), *sale.withdrawn])
        self._recipes, self._dependents = {}, {}
        for entry, listing in zip(bundles, _listings(bundles), strict=True):
            recipe = self._recipes[entry.chunk_id] = recipe_of(listing, self._directory.named)
            for key in recipe.drawn_keys:
                self._dependents.setdefault(key, []).append(entry)
        return bundles

    def _show(self, entry: IndexEntry, sale: Sale, day: date) -> None:
        if not (stored := entry.stored_product):
            return
        variant, left = stored.on(day), sale.available.get(entry.chunk_id, stored.stock)
        if recipe := self._recipes.get(entry.chunk_id):
            own = left  # the directory has it only if it is also a part or a gift
            left = most_of(recipe.draws, stored.unit, lambda key: own if key == entry.key else self.left(key))
            gifts = [Component(gift.name, quantity_of(gift.quantity)) for gift in self._gifts_left(recipe)]
            if gifts != variant.gifts:  # by name, where the shop gave a SKU
                variant = replace(variant, gifts=gifts)
        if left != stored.stock:
            variant = replace(variant, stock=None if left is None else quantity_of(left))
        if variant != entry.chunk.product:
            entry.chunk.product, entry.chunk.text = variant, describe(variant)
        if variant is stored:
            self._changed.pop(id(entry), None)
        else:
            self._changed[id(entry)] = entry

    def _gifts_left(self, recipe: Recipe) -> list[GiftRecipe]:
        return [gift for gift in recipe.gifts if most_of(gift.draws, gift.unit, self.left) != 0]


def _maybe_named(index: Index, bundles: list[IndexEntry]) -> list[IndexEntry]:
    """Sifts by SKU and by a name's last word, which is far quicker than reading every name."""
    texts = {name.lower() for one in _listings(bundles) for name, _ in one.product.parts + one.product.gifts}
    words = set(WORD.findall(fold(" ".join(texts))))

    def may_be_named(product: Variant) -> bool:
        last = product.name.rpartition(" ")[2]
        return (product.sku or "").lower() in texts or not last.isalnum() or fold(last) in words

    return [entry for entry in index.entries if texts and entry.stored_product and may_be_named(entry.stored_product)]


def _listings(entries: list[IndexEntry]) -> Iterator[Listing]:
    return (Listing(entry.stored_product, entry.key, entry.chunk_id) for entry in entries if entry.stored_product)
