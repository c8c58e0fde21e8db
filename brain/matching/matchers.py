"""An index's FAQ and catalogue, read as keyless mode needs them."""

import asyncio

from brain.knowledge.hits import are_same
from brain.knowledge.index import Index
from brain.matching.catalogue import Catalogue
from brain.matching.faq import Faq
from brain.time_slices import politely

_BUILT_IN_PLACE = 50  # chunks and questions; more are read off the event loop


class Shelf:
    def __init__(self, index: Index, earlier: "Shelf | None") -> None:
        self.generation = index.generation
        self._answers = [entry for entry in index.entries if entry.chunk.answer]
        self._products = [entry for entry in index.entries if entry.chunk.product]
        if earlier and are_same(earlier._answers, self._answers):
            self.faq: Faq = earlier.faq
        else:
            self.faq = Faq(self._answers, earlier.faq if earlier else None)
        if earlier and are_same(earlier._products, self._products):
            self.catalogue: Catalogue = earlier.catalogue
        else:
            self.catalogue = Catalogue(politely(self._products), earlier.catalogue if earlier else None)


class _Shelving:
    """The newest shelf of an assistant. Each is built once, however many turns wait for it, and from the one before."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._newest: Shelf | None = None

    async def shelf(self, index: Index) -> Shelf:
        async with self._lock:
            old = self._newest
            if old and old.generation >= index.generation:
                return old
            is_small = sum(1 + len(entry.chunk.questions) for entry in index.entries) <= _BUILT_IN_PLACE
            self._newest = Shelf(index, old) if is_small else await asyncio.to_thread(Shelf, index, old)
            return self._newest


async def shelf_of(index: Index) -> Shelf:
    """It is at least as new as the index."""
    return await index.lasting(_Shelving).shelf(index)
