"""The indexes of the assistants that were searched lately, kept within a memory budget."""

import asyncio
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from brain.knowledge.index import Index
from brain.knowledge.reloading import reloaded
from brain.knowledge.vector_search import ExactVectors, IndexedVectors, Vectors
from config.settings import Settings
from storage.db.database import Database, Row
from storage.knowledge import chunks, vectors
from storage.knowledge.changes import current_version
from storage.knowledge.vectors import Space

# More at once would only share the interpreter. Two keep a small shop from waiting behind a large one.
_BUILDS_AT_ONCE = 2


@dataclass(frozen=True, slots=True)
class CachedIndex:
    version: int  # what it holds is at least this new
    fingerprint: chunks.Fingerprint  # of the chunks
    index: Index
    vectors: Vectors | None

    @property
    def nbytes(self) -> int:
        return self.index.nbytes + (self.vectors.nbytes if self.vectors else 0)


class IndexCache:
    def __init__(self, db: Database, settings: Settings, model: str | None) -> None:
        self.nbytes = 0
        self._db, self._model = db, model
        self._budget, self._too_many_vectors = settings.knowledge_cache_mb * 2**20, settings.knowledge_hnsw_from
        self._cached: OrderedDict[UUID, CachedIndex] = OrderedDict()
        self._builds: dict[UUID, asyncio.Task[CachedIndex]] = {}
        self._building = asyncio.Semaphore(_BUILDS_AT_ONCE)

    def __contains__(self, assistant_id: UUID) -> bool:
        return assistant_id in self._cached

    async def close(self) -> None:
        for build in self._builds.values():
            build.cancel()
        await asyncio.gather(*self._builds.values(), return_exceptions=True)

    async def get(self, assistant_id: UUID, version: int) -> CachedIndex:
        if cached := self._cached.get(assistant_id):
            self._cached.move_to_end(assistant_id)
        while cached is None or cached.version < version:
            if assistant_id not in self._builds:
                self._builds[assistant_id] = asyncio.create_task(self._replace(assistant_id, version))
            cached = await asyncio.shield(self._builds[assistant_id])
        return cached

    async def index_of_files(self, assistant_id: UUID) -> Index:
        """Its taught answers may be out of date, so that teaching one after another waits for no new index."""
        cached = self._cached.get(assistant_id)
        if not cached or cached.fingerprint.files != (await chunks.fingerprint(self._db, assistant_id)).files:
            cached = await self.get(assistant_id, await current_version(self._db, assistant_id))
        return cached.index

    async def _replace(self, assistant_id: UUID, version: int) -> CachedIndex:
        try:
            async with self._building:
                cached = await self._build(assistant_id, version)
        finally:
            del self._builds[assistant_id]
        old = self._cached.pop(assistant_id, None)
        self.nbytes += cached.nbytes - (old.nbytes if old else 0)
        # One that exceeds the budget by itself is kept too, or each of its searches would build it again.
        while self.nbytes > self._budget and self._cached:
            self.nbytes -= self._cached.popitem(last=False)[1].nbytes
        self._cached[assistant_id] = cached
        return cached

    async def _build(self, assistant_id: UUID, version: int) -> CachedIndex:
        """What has not changed is taken from the index that it replaces."""
        old = self._cached.get(assistant_id)
        held = old.vectors if old and isinstance(old.vectors, ExactVectors) else None
        fingerprint = await chunks.fingerprint(self._db, assistant_id)
        index, (space, rows) = await asyncio.gather(
            self._index(assistant_id, fingerprint, old), self._vector_rows(assistant_id, held.held if held else ())
        )
        if space is None:
            return CachedIndex(version, fingerprint, index, None)
        if rows is None:
            return CachedIndex(version, fingerprint, index, IndexedVectors(self._db, space, index))
        return CachedIndex(version, fingerprint, index, await asyncio.to_thread(ExactVectors, space, index, rows, held))

    async def _index(self, assistant_id: UUID, fingerprint: chunks.Fingerprint, old: CachedIndex | None) -> Index:
        if old and old.fingerprint == fingerprint:
            return old.index
        return await reloaded(self._db, assistant_id, old.index if old else None, accents=self._model is not None)

    async def _vector_rows(self, assistant_id: UUID, held: Iterable[UUID]) -> tuple[Space | None, list[Row] | None]:
        found = await vectors.newest_space(self._db, assistant_id, self._model) if self._model else None
        if found is None:
            return None, None
        space, count = found
        return space, await vectors.load(self._db, space, held) if count < self._too_many_vectors else None
