"""What an index holds, and what searching it finds."""

from dataclasses import dataclass, field
from operator import is_
from uuid import UUID

from brain.catalogue.variant import Variant
from brain.documents.content import Chunk


@dataclass(slots=True)
class IndexEntry:
    """A chunk as it is stored."""

    chunk_id: UUID
    document_id: UUID
    title: str  # the document's
    chunk: Chunk
    revision: int | None = None  # of its row
    key: str = ""  # its variant's, by which orders and stock know it
    # The chunk's own two follow the day's prices, and the stock that orders leave.
    stored_text: str = field(init=False)
    stored_product: Variant | None = field(init=False)

    def __post_init__(self) -> None:
        self.stored_text, self.stored_product = self.chunk.text, self.chunk.product


def are_same(some: list[IndexEntry], others: list[IndexEntry]) -> bool:
    """Whether they are the very same objects, as an index keeps for the chunks that have not changed."""
    return len(some) == len(others) and all(map(is_, some, others))


@dataclass(frozen=True, slots=True)
class Hit:
    chunk_id: UUID
    document_id: UUID
    title: str  # the document's
    chunk: Chunk
    score: float  # for ranking within one search


@dataclass(slots=True)
class Findings:
    hits: list[list[Hit]]  # for each question, best first
    vector: tuple[str, bytes] | None = None  # the embedding model, and the last question's vector as float16
    embedding_tokens: int = 0
