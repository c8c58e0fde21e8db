"""What the assistant knows, what it lacks, and trying it."""

from uuid import UUID

from aiohttp import web

from brain.documents import MAX_FILE_BYTES
from config.texts import texts_of
from gateway.console.routing import Pages, View
from gateway.services.assistants import selling
from gateway.services.knowledge import chunks, documents
from gateway.services.learning import imports
from gateway.services.learning.gaps.review import GapQuery
from gateway.services.paging import Paging

pages = Pages("knowledge_page")


@pages.get("/knowledge", needs="knowledge")
async def listed(view: View, query: documents.DocumentFilter) -> web.Response:
    found = await documents.listed(view.app.db, view.user, view.assistant.id, query)
    return view.render(
        "knowledge/documents.html", also_texts=["uploads"], documents=found, megabytes=MAX_FILE_BYTES >> 20
    )


@pages.get("/knowledge/documents/{document_id}", needs="knowledge")
async def document(view: View, document_id: UUID, query: Paging) -> web.Response:
    found = await documents.get(view.app.db, view.user, document_id)
    return view.render(
        "knowledge/document.html",
        document=found,
        currency=(await selling.get(view.app.db, view.user, found.assistant_id)).currency,
        chunks=await chunks.listed(view.app.db, view.user, document_id, query),
    )


@pages.get("/knowledge/playground", needs="knowledge")
async def playground(view: View) -> web.Response:
    return view.render("knowledge/playground.html", labels=texts_of("labels", view.language))


@pages.get("/knowledge/gaps", needs="knowledge")
async def unanswered(view: View, query: GapQuery) -> web.Response:
    found = await view.app.gaps.ranked(view.user, view.assistant.id, query)
    return view.render("knowledge/gaps.html", gaps=found, is_open=query.status == "open")


@pages.get("/knowledge/imports", needs="knowledge")
async def past_chats(view: View) -> web.Response:
    return view.render("knowledge/imports.html", megabytes=imports.MAX_FILE_BYTES >> 20)
