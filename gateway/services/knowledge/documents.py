"""Documents."""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field, StringConstraints

from brain.documents.report import TableReport
from brain.knowledge.embedding import Progress
from brain.knowledge.library import Library
from brain.knowledge.products import edits_of
from brain.knowledge.sources import Link, Source, Text
from config.assistant import Strict
from config.errors import Refusal
from config.validation import Name
from gateway.services.access import requires
from gateway.services.paging import Page, Paging
from storage.accounts.users import User
from storage.db.database import Queries
from storage.knowledge import documents

Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500, pattern=r"^[^\n]*$")]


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


class Override(BaseModel):
    """A product's field that was edited by hand, and that its source has since changed."""

    product: str
    field: str
    edited: Any
    now: Any
    is_gone: bool = Field(description="The source no longer lists the product.")


class ChunkEdit(BaseModel):
    chunk_id: UUID
    original: str
    edited: str | None = Field(description="Null for a chunk that was removed.")
    override: Override | None = None


class DocumentReport(Document):
    skipped: list[str]
    tables: list[TableReport] = Field(description="How each table of products was understood.")
    replaced_edits: list[ChunkEdit] = Field(description="Edits made in place that this version undid.")
    edits: list[ChunkEdit] = Field(description="Edits made in place that still hold.")


class DocumentFilter(Paging):
    knowledge_base_id: UUID | None = None


@requires("knowledge")
async def add(
    db: Queries,
    library: Library,
    user: User,
    assistant_id: UUID,
    source: Source,
    base: str | None = None,
    progress: Progress | None = None,
) -> AddedDocument:
    """Stores it for a worker to read or, given a `progress` to tell, reads it here and now."""
    if progress:
        added = await library.ingest.add_now(user.tenant_id, assistant_id, source, base, progress)
    else:
        added = await library.ingest.add(user.tenant_id, assistant_id, source, base)
    return AddedDocument(**added.document, unchanged=added.unchanged)


@requires()
async def listed(db: Queries, user: User, assistant_id: UUID, query: DocumentFilter) -> Page[Document]:
    after = query.place(UUID, UUID(int=0))
    rows = await documents.of_assistant(db, assistant_id, query.knowledge_base_id, after, query.limit + 1)
    return query.page([Document(**row) for row in rows], lambda document: document.id)


@requires()
async def get(db: Queries, user: User, document_id: UUID) -> DocumentReport:
    document = await documents.get(db, user.tenant_id, document_id)
    edits = await documents.edits(db, document_id)
    if document["source_type"] != "manual":
        edits += await edits_of(db, document_id)
    return DocumentReport.model_validate({**document, **await documents.report(db, document_id), "edits": edits})


@requires("knowledge")
async def read_again(db: Queries, library: Library, user: User, document_id: UUID) -> DocumentReport:
    await library.ingest.read_again(await documents.get(db, user.tenant_id, document_id))
    return await get(db, user, document_id)


@requires("knowledge")
async def delete(db: Queries, library: Library, user: User, document_id: UUID) -> None:
    await library.ingest.delete(await documents.get(db, user.tenant_id, document_id))
