"""Searching by vectors, and joining that with the search by words."""

import asyncio
from dataclasses import dataclass
from uuid import UUID

import numpy as np

from brain.knowledge.index import Index, Match, best_places
from brain.knowledge.postings import Scores
from brain.llm.embeddings import Matrix
from brain.time_slices import time_sliced
from storage.db.database import Database, Row
from storage.knowledge import vectors
from storage.knowledge.vectors import Space

_INLINE_BYTES = 2**22  # a larger matrix takes long enough to be worth a thread
_CANDIDATES = 50
_KEPT_DIMENSIONS = 768
# Cosines are scaled from the worst to the best. Among a few alike entries, that would blow up a trifling lead.
_LEAST_SPREAD, _USUAL_SPREAD = 0.3, 0.5


class ExactVectors:
    """All of an assistant's vectors, in memory."""

    def __init__(self, space: Space, index: Index, rows: list[Row], earlier: "ExactVectors | None" = None) -> None:
        """`rows` may leave out the vectors that `earlier` holds."""
        self.dimensions, self._size = space.dimensions, len(index)
        placed = sorted((index.places.get(row[0], -1), number) for number, row in enumerate(time_sliced(rows)))
        placed = [pair for pair in placed if pair[0] >= 0]
        self._places, self._starts = np.unique(np.array([place for place, _ in placed], int), return_index=True)
        rows = [rows[number] for _, number in placed]
        self.held: dict[UUID, int] = {row[1]: line for line, row in enumerate(rows)}  # lines of the matrix, by id
        new = [line for line, row in enumerate(rows) if row[2]]
        sent = np.frombuffer(b"".join(rows[line][2] for line in new), ">f2").reshape(len(new), 2 + self.dimensions)
        if earlier and len(new) < len(rows):
            self._matrix: Matrix = earlier._matrix[[earlier.held.get(row[1], 0) for row in rows]]
            self._matrix[new] = sent[:, 2:]
        else:
            self._matrix = sent[:, 2:].astype(np.float32)
        self.nbytes = self._matrix.nbytes + self._places.nbytes + self._starts.nbytes + 150 * len(rows)

    async def nearness(self, vector: Matrix, match: Match) -> Scores:
        """From 0 to 1 for each entry. One that has no vector yet is taken to be as near as its words are."""
        if self.nbytes > _INLINE_BYTES:
            return await asyncio.to_thread(self._nearness, vector, match)
        return self._nearness(vector, match)

    def _nearness(self, vector: Matrix, match: Match) -> Scores:
        near = match.scores.copy()
        if len(self._places):
            # Unlike `@`, vecdot keeps to one thread.
            cosines = np.maximum.reduceat(np.vecdot(self._matrix, vector), self._starts)
            top = cosines.max()
            near[self._places] = 1 - (top - cosines) / max(top - cosines.min(), _LEAST_SPREAD)
        return near


@dataclass(slots=True)
class IndexedVectors:
    """Too many to hold, so PostgreSQL searches them: exactly, until their HNSW index is built."""

    db: Database
    space: Space
    index: Index
    nbytes: int = 0

    @property
    def dimensions(self) -> int:
        return self.space.dimensions

    async def nearness(self, vector: Matrix, match: Match) -> Scores:
        by_words = best_places(match.scores, _CANDIDATES)
        also = [self.index.entries[place].chunk_id for place in by_words]
        rows = await vectors.nearest(self.db, self.space, vector.astype("<f2").tobytes(), _CANDIDATES, also)
        found = sorted((cosine, self.index.places[chunk]) for chunk, cosine in rows if chunk in self.index.places)
        near = np.zeros(len(self.index))
        near[by_words] = match.scores[by_words]
        for cosine, place in found:
            near[place] = max(1 - (found[-1][0] - cosine) / _USUAL_SPREAD, 0)
        return near


Vectors = ExactVectors | IndexedVectors


def compact(vector: Matrix) -> bytes:
    """A question's vector for keeping. Adding its halves keeps cosines to within a few hundredths, in half the room."""
    while len(vector) > _KEPT_DIMENSIONS and len(vector) % 2 == 0:
        vector = vector[: len(vector) // 2] + vector[len(vector) // 2 :]
    return vector.astype("<f2").tobytes()


def fused(match: Match, near: Scores) -> Scores:
    """The more of the question the best entry's words account for, the more words count."""
    weight = 0.6 - 0.15 * match.strength
    return weight * near + (1 - weight) * match.scores
