"""What was read from documents: chunks, corrections to them, and search."""

from dataclasses import asdict
from decimal import Decimal
from typing import Annotated, Any
from uuid import UUID

from pydantic import BaseModel, Field, StringConstraints

from brain.catalogue.describing import describe
from brain.catalogue.variant import Quantity, Variant
from brain.documents import content
from brain.knowledge.editing import LONGEST_QUESTION, LONGEST_TEXT, checked_changes
from brain.knowledge.library import Library
from brain.knowledge.records import chunk_of, stored_variant
from config.assistant import Strict
from config.errors import Refusal
from gateway.services.access import requires
from gateway.services.assistants.playground import Playground
from gateway.services.assistants.price_conflicts import PriceConflicts, PriceWarning
from gateway.services.catalogue import products
from gateway.services.knowledge.documents import Line
from gateway.services.paging import Page, Paging
from storage.accounts.users import User
from storage.db.database import Queries, Row
from storage.knowledge import chunks

Question = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_QUESTION)]
Passage = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_TEXT)]
ImageUrl = Annotated[str, StringConstraints(max_length=2000, pattern=r"^https?://\S+$")]


class ProductFields(BaseModel):
    name: str
    sku: str | None
    variant: str | None
    price: int | float | None
    stock: int | float | None
    unit: str | None = Field(description="What the price and the stock are for.")
    image_url: str | None


class Content(BaseModel):
    document_id: UUID
    text: str
    kind: str
    headings: list[str]
    page: int | None
    row: int | None
    url: str | None
    questions: list[str]
    answer: str | None
    image_url: str | None
    product: ProductFields | None


class StoredChunk(Content):
    id: UUID
    chunk_index: int
    token_count: int
    original_text: str | None = Field(description="What the file said, if the chunk has been edited in place.")


class TaughtChunk(StoredChunk):
    price_warning: PriceWarning | None


class ChunkChanges(Strict):
    """`text` is for prose and plain rows; `questions`, `answer` and `image_url` for an FAQ; the rest for a product."""

    text: Passage | None = None
    questions: list[Question] | None = Field(None, min_length=1, max_length=200)
    answer: Passage | None = None
    image_url: ImageUrl | None = None
    name: Line | None = None
    sku: Line | None = None
    variant: Line | None = None
    price: Decimal | None = Field(None, gt=0, max_digits=17, decimal_places=2)
    stock: int | None = Field(None, ge=0, le=10**9)


class Lesson(Strict):
    question: Question
    answer: Passage


class Search(Strict):
    query: str = Field(max_length=LONGEST_TEXT)
    limit: int = Field(5, ge=1, le=200)
    context: str = Field("", max_length=LONGEST_TEXT, description="What was said before, for a follow-up question.")


class Found(Content):
    chunk_id: UUID
    title: str
    score: float = Field(description="For ranking within this search only.")


def _number(value: Quantity | None) -> int | float | None:
    return value if value is None else int(value) if value == int(value) else float(value)


def _product(variant: Variant) -> dict[str, Any]:
    return asdict(variant) | {"price": _number(variant.price), "stock": _number(variant.stock)}


def _content(chunk: content.Chunk) -> dict[str, Any]:
    fields = asdict(chunk)
    if chunk.product:
        fields["product"] = _product(chunk.product)
    return fields


def _chunk(row: Row, user: User) -> StoredChunk:
    chunk, original = chunk_of(row), row["original_content"]
    if chunk.product:
        chunk.product = chunk.product.on(user.today)
        chunk.text, original = describe(chunk.product), row["listed"] and describe(stored_variant(row).as_listed)
    return StoredChunk.model_validate({**row, **_content(chunk), "original_text": original})


@requires()
async def listed(db: Queries, user: User, document_id: UUID, paging: Paging) -> Page[StoredChunk]:
    after = min(max(paging.place(int, -1), -1), 2**31)
    rows = await chunks.of_document(db, document_id, after, paging.limit + 1)
    return paging.page([_chunk(row, user) for row in rows], lambda chunk: chunk.chunk_index)


@requires()
async def get(db: Queries, user: User, chunk_id: UUID) -> StoredChunk:
    return _chunk(await chunks.get(db, user.tenant_id, chunk_id), user)


@requires("knowledge")
async def edit(db: Queries, library: Library, user: User, chunk_id: UUID, given: ChunkChanges) -> StoredChunk:
    changes = given.model_dump(exclude_unset=True)
    if needed := [name for name in ("text", "questions", "answer", "name") if changes.get(name, "") is None]:
        raise Refusal(f"{needed[0]}: it cannot be null.")
    chunk = chunk_of(await chunks.get(db, user.tenant_id, chunk_id))
    if chunk.product:
        await products.edit_as_chunk(db, library, user, chunk_id, checked_changes(chunk, changes))
    else:
        await library.edit(user.tenant_id, chunk_id, changes)
    return await get(db, user, chunk_id)


@requires("knowledge")
async def remove(db: Queries, library: Library, user: User, chunk_id: UUID) -> None:
    await library.edit(user.tenant_id, chunk_id, None)


@requires("knowledge")
async def teach(
    db: Queries, library: Library, prices: PriceConflicts, user: User, assistant_id: UUID, question: str, answer: str
) -> TaughtChunk:
    chunk = await get(db, user, await library.teach(assistant_id, user.tenant_id, question, answer))
    return TaughtChunk(**dict(chunk), price_warning=await prices.warning(user, assistant_id, chunk.questions, answer))


async def search(playground: Playground, user: User, assistant_id: UUID, wanted: Search) -> list[Found]:
    return [
        Found(
            chunk_id=hit.chunk_id, document_id=hit.document_id, title=hit.title, score=hit.score, **_content(hit.chunk)
        )
        for hit in await playground.search(user, assistant_id, wanted.query, wanted.context, wanted.limit)
    ]
