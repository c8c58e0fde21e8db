"""Documents."""

from typing import Annotated
from uuid import UUID

from pydantic import Field, StringConstraints

from brain.knowledge.embedding import Progress
from brain.knowledge.library import Library
from brain.knowledge.sources import Link, Source, Text
from config.assistant import Strict
from config.errors import Refusal
from config.validation import Name
from gateway.services.access import requires
from gateway.services.knowledge.reports import AddedDocument, Document, DocumentReport, full_report, summaries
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
    replace: bool = Field(True, description="False: other text under this title is refused with `title_taken`.")
    url: str | None = Field(None, max_length=2000)
    site: bool = Field(False, description="Read every page in the sitemap of the URL's site.")
    page_limit: int = Field(50, ge=1, le=500)
    refresh_hours: int = Field(24, ge=0, le=24 * 365, description="How often a URL is read again; 0 is never.")

    def source(self) -> Source:
        if self.url and self.text is None:
            return Link(self.url, self.site, self.page_limit, self.refresh_hours, self.title)
        if self.title and self.text is not None and not self.url:
            return Text(self.title, self.text, self.replace)
        raise Refusal("Send a multipart `file`, or JSON with `title` and `text`, or JSON with `url`.")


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
    (document,) = await summaries(db, [added.document])
    return AddedDocument(**dict(document), unchanged=added.unchanged)


@requires()
async def listed(db: Queries, user: User, assistant_id: UUID, query: DocumentFilter) -> Page[Document]:
    after = query.place(UUID, UUID(int=0))
    rows = await documents.of_assistant(db, assistant_id, query.knowledge_base_id, after, query.limit + 1)
    return query.page(await summaries(db, rows), lambda document: document.id)


@requires()
async def get(db: Queries, user: User, document_id: UUID) -> DocumentReport:
    return await full_report(db, await documents.get(db, user.tenant_id, document_id))


@requires("knowledge")
async def read_again(db: Queries, library: Library, user: User, document_id: UUID) -> DocumentReport:
    await library.ingest.read_again(await documents.get(db, user.tenant_id, document_id))
    return await get(db, user, document_id)


@requires("knowledge")
async def delete(db: Queries, library: Library, user: User, document_id: UUID) -> None:
    await library.ingest.delete(await documents.get(db, user.tenant_id, document_id))
