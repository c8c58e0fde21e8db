"""Showing what orders have left in stock, in an index that was built from the catalogue's own counts."""

from brain.knowledge.index import Index
from brain.knowledge.reading.columns import Role, role_of
from brain.reply.ordering.sale import Sale


class LiveStock:
    """Rewrites counts in place. No search depends on a count, so an order never rebuilds an index."""

    def __init__(self, index: Index) -> None:
        self._loaded = 0
        self._originals: dict[int, tuple[int | None, str]] = {}  # by place: the count and the text

    def follow(self, index: Index, sale: Sale) -> None:
        if sale.loaded <= self._loaded:
            return
        self._loaded = sale.loaded
        wanted: dict[int, int | None] = {place: count for place, (count, _) in self._originals.items()}
        wanted |= {index.places[chunk]: count for chunk, count in sale.available.items() if chunk in index.places}
        for place, count in wanted.items():
            chunk = index.entries[place].chunk
            if chunk.product and chunk.product.stock != count:
                counted, text = self._originals.setdefault(place, (chunk.product.stock, chunk.text))
                chunk.product.stock, chunk.text = count, text if count == counted else _with_count(text, count)


def _with_count(text: str, count: int | None) -> str:
    lines = (line.partition(": ") for line in text.split("\n"))
    return "\n".join(
        f"{label}: {count}" if colon and role_of(label) is Role.STOCK else label + colon + value
        for label, colon, value in lines
    )
