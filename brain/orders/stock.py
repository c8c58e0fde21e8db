"""Showing what orders have left in stock, in an index that was built from the catalogue's own counts."""

from brain.catalogue.variant import Quantity
from brain.documents.columns import Role, role_of
from brain.knowledge.hits import IndexEntry
from brain.knowledge.index import Index
from brain.orders.sale import Sale


class LiveStock:
    """Rewrites counts in place. No search depends on a count, so an order never rebuilds an index."""

    def __init__(self) -> None:
        self._generation = -1
        self._sale: Sale | None = None
        self._originals: dict[
            int, tuple[IndexEntry, Quantity | None]
        ] = {}  # by the entry's identity: it, and its stored count

    def follow(self, index: Index, sale: Sale) -> None:
        """Successive indexes share their entries, so an older index or sale must not undo a newer one."""
        shown = self._sale
        if shown and sale.loaded <= shown.loaded:
            sale = shown
        if index.generation < self._generation or (index.generation == self._generation and sale is shown):
            return
        self._generation, self._sale = index.generation, sale
        wanted = dict(self._originals)
        for chunk_id, available in sale.available.items():
            if (place := index.places.get(chunk_id)) is not None:
                wanted[id(index.entries[place])] = index.entries[place], available
        for key, (entry, count) in wanted.items():
            if (product := entry.chunk.product) and product.stock != count:
                _, counted = self._originals.setdefault(key, (entry, product.stock))
                product.stock, entry.chunk.text = count, _with_count(entry.stored_text, count)
                if count == counted:
                    entry.chunk.text = entry.stored_text
                    del self._originals[key]


def _with_count(text: str, count: Quantity | None) -> str:
    lines = (line.partition(": ") for line in text.split("\n"))
    return "\n".join(
        f"{label}: {count}" if colon and role_of(label) is Role.STOCK else label + colon + value
        for label, colon, value in lines
    )
