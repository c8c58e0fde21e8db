"""Knowledge bases and their documents."""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field, StringConstraints

from brain.documents import MAX_FILE_BYTES
from brain.knowledge.sources import File, Link, Source, Text
from config.assistant import Strict
from config.errors import Refusal
from config.validation import Name, validated
from gateway.web.routing import Call, Page, Paging, Routes
from storage.db.database import Row
from storage.knowledge import bases, documents

routes = Routes()

MAX_TEXT_BYTES = 10 * 2**20
Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500, pattern=r"^[^\n]*$")]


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


class ChunkEdit(BaseModel):
    chunk_id: UUID
    original: str
    edited: str | None = Field(description="Null for a chunk that was removed.")


class DocumentReport(Document):
    skipped: list[str]
    replaced_edits: list[ChunkEdit] = Field(description="Edits made in place that this version undid.")
    edits: list[ChunkEdit] = Field(description="Edits made in place that the next version will undo.")


class DocumentFilter(Paging):
    knowledge_base_id: UUID | None = None


def _base(row: Row) -> KnowledgeBase:
    return KnowledgeBase(**row, **row["settings"])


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
