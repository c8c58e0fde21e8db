"""What reading a file gives, and what searching finds."""

from dataclasses import dataclass, field
from decimal import Decimal
from operator import is_
from typing import Literal
from uuid import UUID


@dataclass(slots=True)
class Product:
    name: str
    sku: str | None = None
    variant: str | None = None
    price: Decimal | None = None
    stock: int | None = None
    image_url: str | None = None


@dataclass(slots=True)
class Chunk:
    """A passage of prose, one table row with its header, one FAQ answer with its questions, or one product."""

    text: str  # complete by itself: what is indexed, and what a model is shown
    kind: Literal["prose", "row", "faq", "product"] = "prose"
    headings: list[str] = field(default_factory=list)  # the path to it; for a workbook, the sheet
    page: int | None = None
    row: int | None = None
    start_char: int | None = None
    end_char: int | None = None
    questions: list[str] = field(default_factory=list)  # faq
    answer: str | None = None  # faq
    image_url: str | None = None  # faq: a size chart or bank QR that goes with the answer
    product: Product | None = None
    url: str | None = None  # the page of a site that it came from


@dataclass(slots=True)
class Reading:
    chunks: list[Chunk]
    mime_type: str
    title: str | None = None  # the file's own, where it has one
    text: str = ""  # all prose that was read; `start_char` and `end_char` point into it
    skipped: list[str] = field(default_factory=list)  # each skipped row or page, with the reason


@dataclass(slots=True)
class Entry:
    """A chunk as it is stored."""

    chunk_id: UUID
    document_id: UUID
    title: str  # the document's
    chunk: Chunk
    revision: int | None = None  # of its row
    stored_text: str = field(init=False)  # the chunk's own follows the stock that orders leave

    def __post_init__(self) -> None:
        self.stored_text = self.chunk.text


def are_same(some: list[Entry], others: list[Entry]) -> bool:
    """The very same objects, as an index keeps for the chunks that have not changed."""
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
