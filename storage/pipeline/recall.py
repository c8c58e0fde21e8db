"""One customer's earlier questions that resemble the present one, with the answers that they got."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from storage.db.batching import Batcher
from storage.db.database import Queries

WINDOW = 30  # the newest questions not at hand that are compared, so that a long history costs no more than a short one
MAX_FOUND, MAX_DISTANCE = 3, 0.5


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
        self, assistant_id: UUID, contact_id: UUID, before: datetime, model: str, vector: bytes
    ) -> list[Exchange]:
        """Nearest first."""
        return await self._askers.add((assistant_id, contact_id, before, model, vector))

    async def _find(self, asked: list[tuple[UUID, UUID, datetime, str, bytes]]) -> list[list[Exchange]]:
        found: list[list[Exchange]] = [[] for _ in asked]
        query, columns = "SELECT * FROM similar_exchanges($1, $2, $3, $4, $5, $6, $7, $8)", zip(*asked, strict=True)
        for number, *exchange in await self._db.fetch(query, *columns, WINDOW, MAX_FOUND, MAX_DISTANCE):
            found[number - 1].append(Exchange(*exchange))
        return found
