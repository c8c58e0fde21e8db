"""Showing each variant in an index as it sells now: at today's price, and with the stock that orders have left."""

from dataclasses import replace
from datetime import date, datetime

from brain.catalogue.describing import describe
from brain.knowledge.hits import IndexEntry
from brain.knowledge.index import Index
from brain.orders.sale import Sale


class LiveCatalogue:
    """Rewrites entries in place. No search depends on a price or a count, so neither rebuilds an index."""

    def __init__(self) -> None:
        self._generation = -1
        self._sale: Sale | None = None
        self._day: date | None = None
        self._dated: list[IndexEntry] = []
        self._changed: dict[int, IndexEntry] = {}  # by identity: those that differ from what is stored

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
        if index.generation != self._generation:
            self._dated = [entry for entry in index.entries if entry.stored_product and entry.stored_product.sale]
        is_new_day = (index.generation, day) != (self._generation, self._day)
        self._generation, self._sale, self._day = index.generation, sale, day
        drawn = (
            index.entries[place] for chunk_id in sale.available if (place := index.places.get(chunk_id)) is not None
        )
        for entry in [*self._changed.values(), *drawn, *(self._dated if is_new_day else ())]:
            self._show(entry, sale, day)

    def _show(self, entry: IndexEntry, sale: Sale, day: date) -> None:
        if not (stored := entry.stored_product):
            return
        variant = stored.on(day)
        if (left := sale.available.get(entry.chunk_id, stored.stock)) != stored.stock:
            variant = replace(variant, stock=left)
        if variant != entry.chunk.product:
            entry.chunk.product, entry.chunk.text = variant, describe(variant)
        if variant is stored:
            self._changed.pop(id(entry), None)
        else:
            self._changed[id(entry)] = entry
