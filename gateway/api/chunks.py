"""What was read from documents: chunks, corrections to them, and search."""

from uuid import UUID

from gateway.services.knowledge import chunks
from gateway.services.knowledge.chunks import StoredChunk
from gateway.services.paging import Page, Paging
from gateway.web.routing import Call, Routes

routes = Routes("chunks")


@routes.get("/documents/{document_id}/chunks")
async def list_chunks(call: Call, document_id: UUID, query: Paging) -> Page[StoredChunk]:
    """What was read, in the file's order."""
    return await chunks.listed(call.app.db, call.user, document_id, query)


@routes.get("/chunks/{chunk_id}")
async def get_chunk(call: Call, chunk_id: UUID) -> StoredChunk:
    return await chunks.get(call.app.db, call.user, chunk_id)


@routes.patch("/chunks/{chunk_id}", needs=chunks.edit)
async def edit_chunk(call: Call, chunk_id: UUID, body: chunks.ChunkChanges) -> StoredChunk:
    """Holds until the document changes the same thing, which it then lists. A product's id works too."""
    return await chunks.edit(call.app.db, call.app.library, call.user, chunk_id, body)


@routes.delete("/chunks/{chunk_id}")
async def remove_chunk(call: Call, chunk_id: UUID) -> None:
    await chunks.remove(call.app.db, call.app.library, call.user, chunk_id)


@routes.post("/assistants/{assistant_id}/answers", needs=chunks.teach, status=201)
async def teach(call: Call, assistant_id: UUID, body: chunks.Lesson) -> chunks.TaughtChunk:
    """Add one FAQ answer at once. Teaching the same question again replaces its answer."""
    app = call.app
    return await chunks.teach(
        app.db, app.library, app.price_conflicts, call.user, assistant_id, body.question, body.answer
    )


@routes.post("/assistants/{assistant_id}/search")
async def search(call: Call, assistant_id: UUID, body: chunks.Search) -> Page[chunks.Found]:
    return Page(items=await chunks.search(call.app.playground, call.user, assistant_id, body))
