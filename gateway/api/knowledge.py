"""Knowledge bases and their documents."""

from uuid import UUID

from brain.documents import MAX_FILE_BYTES
from brain.knowledge.sources import File, Source
from config.validation import validated
from gateway.services.knowledge import bases, decisions, documents
from gateway.services.knowledge.reports import AddedDocument, Document, DocumentReport
from gateway.services.paging import Page, Paging
from gateway.web.routing import Call, Routes

routes = Routes("knowledge")

MAX_TEXT_BYTES = 10 * 2**20


@routes.get("/assistants/{assistant_id}/knowledge-bases")
async def list_bases(call: Call, assistant_id: UUID, query: Paging) -> Page[bases.KnowledgeBase]:
    return query.slice(await bases.listed(call.app.db, call.user, assistant_id))


@routes.post("/assistants/{assistant_id}/knowledge-bases", needs=bases.create, status=201)
async def create_base(call: Call, assistant_id: UUID, body: bases.NewBase) -> bases.KnowledgeBase:
    return await bases.create(call.app.db, call.user, assistant_id, body)


@routes.get("/knowledge-bases/{knowledge_base_id}")
async def get_base(call: Call, knowledge_base_id: UUID) -> bases.KnowledgeBase:
    return await bases.get(call.app.db, call.user, knowledge_base_id)


@routes.patch("/knowledge-bases/{knowledge_base_id}", needs=bases.change)
async def change_base(call: Call, knowledge_base_id: UUID, body: bases.BaseChanges) -> bases.KnowledgeBase:
    return await bases.change(call.app.db, call.user, knowledge_base_id, body)


@routes.delete("/knowledge-bases/{knowledge_base_id}")
async def delete_base(call: Call, knowledge_base_id: UUID) -> None:
    """With all its documents."""
    await bases.delete(call.app.db, call.app.library, call.user, knowledge_base_id)


@routes.post(
    "/assistants/{assistant_id}/documents", needs=documents.add, status=202, reads=documents.NewDocument, uploads=True
)
async def add_document(call: Call, assistant_id: UUID) -> AddedDocument:
    """The same file name, title or URL in the same knowledge base is a new version of that document."""
    if call.is_multipart:
        upload = await call.upload(MAX_FILE_BYTES)
        placement = validated(documents.Placement, {name: value for name, value in upload.fields.items() if value})
        source: Source = File(upload.filename, upload.content, upload.mime_type, placement.title)
    else:
        placement = await call.json(documents.NewDocument, MAX_TEXT_BYTES)
        source = placement.source()
    return await documents.add(call.app.db, call.app.library, call.user, assistant_id, source, placement.knowledge_base)


@routes.get("/assistants/{assistant_id}/documents")
async def list_documents(call: Call, assistant_id: UUID, query: documents.DocumentFilter) -> Page[Document]:
    return await documents.listed(call.app.db, call.user, assistant_id, query)


@routes.get("/documents/{document_id}")
async def get_document(call: Call, document_id: UUID) -> DocumentReport:
    return await documents.get(call.app.db, call.user, document_id)


@routes.post("/documents/{document_id}/refresh", status=202)
async def refresh_document(call: Call, document_id: UUID) -> DocumentReport:
    """Fetch its URL now, or read its file again with the knowledge base's present settings."""
    return await documents.read_again(call.app.db, call.app.library, call.user, document_id)


@routes.post("/assistants/{assistant_id}/column-answers", needs=decisions.answer_question, status=202)
async def answer_question(call: Call, assistant_id: UUID, body: decisions.ColumnAnswer) -> Page[Document]:
    """Settles a question about a table's columns, for later uploads too. Gives the documents that are read again."""
    again = await decisions.answer_question(call.app.db, call.app.library, call.user, assistant_id, body)
    return Page(items=again, next=None)


@routes.post("/documents/{document_id}/overlaps", needs=decisions.settle_overlap)
async def settle_overlap(call: Call, document_id: UUID, body: decisions.OverlapChoice) -> DocumentReport:
    """Replaces an older list of the same products with this one, or keeps both."""
    return await decisions.settle_overlap(call.app.db, call.app.library, call.user, document_id, body)


@routes.delete("/documents/{document_id}")
async def delete_document(call: Call, document_id: UUID) -> None:
    await documents.delete(call.app.db, call.app.library, call.user, document_id)
