"""What was read from documents: chunks and products, corrections to them, and search."""

from dataclasses import asdict
from decimal import Decimal
from typing import Annotated, Any
from uuid import UUID

from pydantic import BaseModel, Field, StringConstraints

from brain.documents import content
from brain.knowledge.editing import LONGEST_QUESTION, LONGEST_TEXT
from brain.knowledge.records import chunk_of
from config.assistant import Strict
from config.errors import Refusal
from gateway.api.knowledge import Line
from gateway.services.assistants import playground
from gateway.web.routing import Call, Page, Paging, Routes
from storage.db.database import Row
from storage.knowledge import chunks

routes = Routes()

Question = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_QUESTION)]
Passage = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_TEXT)]
ImageUrl = Annotated[str, StringConstraints(max_length=2000, pattern=r"^https?://\S+$")]


class ProductFields(BaseModel):
    name: str
    sku: str | None
    variant: str | None
    price: int | float | None
    stock: int | None
    image_url: str | None


class ListedProduct(ProductFields):
    id: UUID = Field(description="Also that of its chunk.")
    document_id: UUID


class ProductFilter(Paging):
    document_id: UUID | None = None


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


def _number(value: Decimal | None) -> int | float | None:
    return value if value is None else int(value) if value == int(value) else float(value)


def _content(chunk: content.Chunk) -> dict[str, Any]:
    fields = asdict(chunk)
    if chunk.product:
        fields["product"]["price"] = _number(chunk.product.price)
    return fields


def _chunk(row: Row) -> StoredChunk:
    return StoredChunk.model_validate({**row, **_content(chunk_of(row)), "original_text": row["original_content"]})


@routes.get("/documents/{document_id}/chunks")
async def list_chunks(call: Call, document_id: UUID, query: Paging) -> Page[StoredChunk]:
    """What was read, in the file's order."""
    after = min(max(query.place(int, -1), -1), 2**31)
    rows = await chunks.of_document(call.app.db, document_id, after, query.limit + 1)
    return query.page(list(map(_chunk, rows)), lambda chunk: chunk.chunk_index)


@routes.get("/chunks/{chunk_id}")
async def get_chunk(call: Call, chunk_id: UUID) -> StoredChunk:
    return _chunk(await chunks.get(call.app.db, call.user.tenant_id, chunk_id))


@routes.patch("/chunks/{chunk_id}", needs="knowledge")
async def edit_chunk(call: Call, chunk_id: UUID, body: ChunkChanges) -> StoredChunk:
    """Holds until the document's next version, which lists the edits that it undoes. A product's id works too."""
    changes = body.model_dump(exclude_unset=True)
    if needed := [name for name in ("text", "questions", "answer", "name") if changes.get(name, "") is None]:
        raise Refusal(f"{needed[0]}: it cannot be null.")
    await call.app.library.edit(call.user.tenant_id, chunk_id, changes)
    return await get_chunk(call, chunk_id)


@routes.delete("/chunks/{chunk_id}", needs="knowledge")
async def remove_chunk(call: Call, chunk_id: UUID) -> None:
    await call.app.library.edit(call.user.tenant_id, chunk_id, None)


@routes.get("/assistants/{assistant_id}/products")
async def list_products(call: Call, assistant_id: UUID, query: ProductFilter) -> Page[ListedProduct]:
    after = query.place(UUID, UUID(int=0))
    rows = await chunks.products(call.app.db, assistant_id, query.document_id, after, query.limit + 1)
    products = [ListedProduct.model_validate({**row, "price": _number(row["price"])}) for row in rows]
    return query.page(products, lambda product: product.id)


@routes.post("/assistants/{assistant_id}/answers", needs="knowledge", status=201)
async def teach(call: Call, assistant_id: UUID, body: Lesson) -> StoredChunk:
    """Add one FAQ answer at once. Teaching the same question again replaces its answer."""
    return await get_chunk(
        call, await call.app.library.teach(assistant_id, call.user.tenant_id, body.question, body.answer)
    )


@routes.post("/assistants/{assistant_id}/search")
async def search(call: Call, assistant_id: UUID, body: Search) -> Page[Found]:
    hits = await playground.search(call.app, assistant_id, body.query, body.context, body.limit)
    return Page(
        items=[
            Found(
                chunk_id=hit.chunk_id,
                document_id=hit.document_id,
                title=hit.title,
                score=hit.score,
                **_content(hit.chunk),
            )
            for hit in hits
        ]
    )
