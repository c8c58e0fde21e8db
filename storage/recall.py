"""One customer's earlier questions that resemble the present one, with the answers that they got."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from storage.batching import Batcher
from storage.database import Queries

WINDOW = 30  # the newest questions not at hand that are compared, so that a long history costs no more than a short one
MAX_DISTANCE = 0.5


@dataclass(frozen=True, slots=True)
class Exchange:
    question_id: UUID
    question: str
    answer_id: UUID | None
    answer: str | None


class Recall:
    """Turns that ask at the same moment share one query."""

    def __init__(self, db: Queries) -> None:
        self._db, self._askers = db, Batcher(self._find)

    async def similar_exchanges(
        self, assistant_id: UUID, contact_id: UUID, vector: tuple[str, bytes], *, skip: list[UUID], limit: int
    ) -> list[Exchange]:
        """Nearest first. `vector` is a model's name and its embedding; `skip` are messages already at hand."""
        asker = {"assistant": assistant_id, "contact": contact_id, "model": vector[0], "skip": skip, "most": limit}
        return await self._askers.add((asker, vector[1]))

    async def _find(self, asked: list[tuple[dict[str, Any], bytes]]) -> list[list[Exchange]]:
        askers, vectors = zip(*asked, strict=True)
        found: list[list[Exchange]] = [[] for _ in asked]
        query = "SELECT * FROM similar_exchanges($1, $2, $3, $4)"
        for number, *exchange in await self._db.fetch(query, askers, vectors, WINDOW, MAX_DISTANCE):
            found[number - 1].append(Exchange(*exchange))
        return found
