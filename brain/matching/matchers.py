"""An index's FAQ and catalogue, read as keyless mode needs them."""

import asyncio

from brain.knowledge.hits import are_same
from brain.knowledge.index import Index
from brain.matching.catalogue import Catalogue
from brain.matching.faq import Faq
from brain.text.phrases import Word
from brain.text.terms import is_vietnamese
from brain.time_slices import time_sliced

_BUILT_IN_PLACE = 50  # chunks and questions; more are read off the event loop


class Matchers:
    def __init__(self, index: Index, earlier: "Matchers | None") -> None:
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
            self.catalogue = Catalogue(time_sliced(self._products), earlier.catalogue if earlier else None)

    def names_goods(self, words: list[Word]) -> bool:
        """One syllable does only if it is a brand or a model, or a product's name begins with it."""
        resolver = self.catalogue.resolver
        if not resolver.words.has_phrase(words):
            return False
        return len(words) > 1 or not is_vietnamese(words[0].plain) or resolver.opens_a_name(words[0])


class _MatcherCache:
    """An assistant's newest matchers. They are built once, however many turns wait, and from those before."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._newest: Matchers | None = None

    async def matchers(self, index: Index) -> Matchers:
        async with self._lock:
            old = self._newest
            if old and old.generation >= index.generation:
                return old
            is_small = sum(1 + len(entry.chunk.questions) for entry in index.entries) <= _BUILT_IN_PLACE
            self._newest = Matchers(index, old) if is_small else await asyncio.to_thread(Matchers, index, old)
            return self._newest


async def matchers_of(index: Index) -> Matchers:
    """The FAQ and catalogue matchers for an index, at least as new as it."""
    return await index.shared_instance(_MatcherCache).matchers(index)
