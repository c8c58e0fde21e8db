"""Knowledge bases, documents, what was read from them, and search."""

from dataclasses import asdict
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field, StringConstraints

from brain.knowledge import content
from brain.knowledge.editing import LONGEST_QUESTION, LONGEST_TEXT
from brain.knowledge.reading import MAX_FILE_BYTES
from brain.knowledge.records import chunk_of
from brain.knowledge.sources import File, Link, Source, Text
from config.assistant import Strict
from config.errors import Refusal
from config.validation import Name, validated
from gateway import playground
from gateway.api.routing import Call, Page, Paging, Routes
from storage.database import Row
from storage.knowledge import bases, chunks, documents

routes = Routes()

MAX_TEXT_BYTES = 10 * 2**20
Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500, pattern=r"^[^\n]*$")]
Question = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_QUESTION)]
Passage = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_TEXT)]
ImageUrl = Annotated[str, StringConstraints(max_length=2000, pattern=r"^https?://\S+$")]


class BaseChanges(Strict):
    name: Name | None = None
    description: str | None = Field(None, max_length=2000)
    type: str | None = Field(None, min_length=1, max_length=50, description="A label of your own, such as `faq`.")
    status: Literal["active", "inactive"] | None = Field(None, description="An inactive one is not searched.")
    chunk_size: int | None = Field(None, ge=50, le=2000, description="In tokens, for documents read from now on.")
    chunk_overlap: int | None = Field(None, ge=0)

    def columns(self, settings: dict[str, int]) -> dict[str, Any]:
        given = self.model_dump(exclude_none=True)
        settings = {name: given.pop(name, value) for name, value in settings.items()}
        if settings["chunk_overlap"] > settings["chunk_size"] // 2:
            raise Refusal("chunk_overlap: it may be at most half of chunk_size.")
        return given | {"settings": settings}


class NewBase(BaseChanges):
    name: Name


class KnowledgeBase(BaseModel):
    id: UUID
    name: str
    description: str | None
    type: str
    status: str
    chunk_size: int
    chunk_overlap: int
    document_count: int
    chunk_count: int
    total_tokens: int


class Placement(Strict):
    title: Line | None = None
    knowledge_base: Name | None = Field(None, description="Its name; it is made if it is new.")


class NewDocument(Placement):
    text: str | None = None
    url: str | None = Field(None, max_length=2000)
    site: bool = Field(False, description="Read every page in the sitemap of the URL's site.")
    page_limit: int = Field(50, ge=1, le=500)
    refresh_hours: int = Field(24, ge=0, le=24 * 365, description="How often a URL is read again; 0 is never.")

    def source(self) -> Source:
        if self.url and self.text is None:
            return Link(self.url, self.site, self.page_limit, self.refresh_hours, self.title)
        if self.title and self.text is not None and not self.url:
            return Text(self.title, self.text)
        raise Refusal("Send a multipart `file`, or JSON with `title` and `text`, or JSON with `url`.")


class Document(BaseModel):
    id: UUID
    knowledge_base_id: UUID
    knowledge_base: str
    title: str
    source_type: str
    source_url: str | None
    mime_type: str | None
    file_size: int | None
    status: Literal["pending", "processing", "ready", "failed"] = Field(description="Of the latest version.")
    error_message: str | None
    version: int = Field(description="The one that search sees; 0 if none has been read.")
    chunk_count: int
    token_count: int
    embedding_model: str | None = Field(description="Null until every chunk has its vectors.")
    language: str | None
    processed_at: datetime | None
    refresh_at: datetime | None
    created_at: datetime


class AddedDocument(Document):
    unchanged: bool = Field(description="The assistant already had this content, as this document.")


class Edit(BaseModel):
    chunk_id: UUID
    original: str
    edited: str | None = Field(description="Null for a chunk that was removed.")


class DocumentReport(Document):
    skipped: list[str]
    replaced_edits: list[Edit] = Field(description="Edits made in place that this version undid.")
    edits: list[Edit] = Field(description="Edits made in place that the next version will undo.")


class DocumentFilter(Paging):
    knowledge_base_id: UUID | None = None


class Product(BaseModel):
    name: str
    sku: str | None
    variant: str | None
    price: int | float | None
    stock: int | None
    image_url: str | None


class ListedProduct(Product):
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
    product: Product | None


class Chunk(Content):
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


def _base(row: Row) -> KnowledgeBase:
    return KnowledgeBase(**row, **row["settings"])


def _number(value: Decimal | None) -> int | float | None:
    return value if value is None else int(value) if value == int(value) else float(value)


def _content(chunk: content.Chunk) -> dict[str, Any]:
    fields = asdict(chunk)
    if chunk.product:
        fields["product"]["price"] = _number(chunk.product.price)
    return fields


def _chunk(row: Row) -> Chunk:
    return Chunk.model_validate({**row, **_content(chunk_of(row)), "original_text": row["original_content"]})


@routes.get("/assistants/{assistant_id}/knowledge-bases")
async def list_bases(call: Call, assistant_id: UUID, query: Paging) -> Page[KnowledgeBase]:
    return query.slice(list(map(_base, await bases.of_assistant(call.app.db, assistant_id))))


@routes.post("/assistants/{assistant_id}/knowledge-bases", needs="knowledge", status=201)
async def create_base(call: Call, assistant_id: UUID, body: NewBase) -> KnowledgeBase:
    return _base(await bases.create(call.app.db, call.user.tenant_id, assistant_id, body.columns(bases.USUAL_SETTINGS)))


@routes.get("/knowledge-bases/{knowledge_base_id}")
async def get_base(call: Call, knowledge_base_id: UUID) -> KnowledgeBase:
    return _base(await bases.get(call.app.db, call.user.tenant_id, knowledge_base_id))


@routes.patch("/knowledge-bases/{knowledge_base_id}", needs="knowledge")
async def change_base(call: Call, knowledge_base_id: UUID, body: BaseChanges) -> KnowledgeBase:
    base = await bases.get(call.app.db, call.user.tenant_id, knowledge_base_id)
    return _base(await bases.update(call.app.db, base, body.columns(base["settings"])))


@routes.delete("/knowledge-bases/{knowledge_base_id}", needs="knowledge")
async def delete_base(call: Call, knowledge_base_id: UUID) -> None:
    """With all its documents."""
    await call.app.library.ingest.delete_base(await bases.get(call.app.db, call.user.tenant_id, knowledge_base_id))


@routes.post("/assistants/{assistant_id}/documents", needs="knowledge", status=202, reads=NewDocument, uploads=True)
async def add_document(call: Call, assistant_id: UUID) -> AddedDocument:
    """The same file name, title or URL in the same knowledge base is a new version of that document."""
    if call.is_multipart:
        upload = await call.upload(MAX_FILE_BYTES)
        placement = validated(Placement, {name: value for name, value in upload.fields.items() if value})
        source: Source = File(upload.filename, upload.content, upload.mime_type, placement.title)
    else:
        placement = await call.json(NewDocument, MAX_TEXT_BYTES)
        source = placement.source()
    added = await call.app.library.ingest.add(call.user.tenant_id, assistant_id, source, placement.knowledge_base)
    return AddedDocument(**added.document, unchanged=added.unchanged)


@routes.get("/assistants/{assistant_id}/documents")
async def list_documents(call: Call, assistant_id: UUID, query: DocumentFilter) -> Page[Document]:
    after = query.place(UUID, UUID(int=0))
    rows = await documents.of_assistant(call.app.db, assistant_id, query.knowledge_base_id, after, query.limit + 1)
    return query.page([Document(**row) for row in rows], lambda document: document.id)


@routes.get("/documents/{document_id}")
async def get_document(call: Call, document_id: UUID) -> DocumentReport:
    db = call.app.db
    document = await documents.get(db, call.user.tenant_id, document_id)
    edits = await documents.edits(db, document_id)
    return DocumentReport.model_validate({**document, **await documents.report(db, document_id), "edits": edits})


@routes.post("/documents/{document_id}/refresh", needs="knowledge", status=202)
async def refresh_document(call: Call, document_id: UUID) -> DocumentReport:
    """Fetch its URL now, or read its file again with the knowledge base's present settings."""
    await call.app.library.ingest.read_again(await documents.get(call.app.db, call.user.tenant_id, document_id))
    return await get_document(call, document_id)


@routes.delete("/documents/{document_id}", needs="knowledge")
async def delete_document(call: Call, document_id: UUID) -> None:
    await call.app.library.ingest.delete(await documents.get(call.app.db, call.user.tenant_id, document_id))


@routes.get("/documents/{document_id}/chunks")
async def list_chunks(call: Call, document_id: UUID, query: Paging) -> Page[Chunk]:
    """What was read, in the file's order."""
    after = min(max(query.place(int, -1), -1), 2**31)
    rows = await chunks.of_document(call.app.db, document_id, after, query.limit + 1)
    return query.page(list(map(_chunk, rows)), lambda chunk: chunk.chunk_index)


@routes.get("/chunks/{chunk_id}")
async def get_chunk(call: Call, chunk_id: UUID) -> Chunk:
    return _chunk(await chunks.get(call.app.db, call.user.tenant_id, chunk_id))


@routes.patch("/chunks/{chunk_id}", needs="knowledge")
async def edit_chunk(call: Call, chunk_id: UUID, body: ChunkChanges) -> Chunk:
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
async def teach(call: Call, assistant_id: UUID, body: Lesson) -> Chunk:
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
