"""Texts that disagree with the catalogue or the selling rules, and the ways to mend each."""

from aiohttp import web

from gateway.console.routing import Pages, View
from gateway.services.assistants import selling
from gateway.services.assistants.price_conflicts import ConflictQuery

pages = Pages("knowledge_page")


@pages.get("/knowledge/conflicts", needs="knowledge")
async def listed(view: View, query: ConflictQuery) -> web.Response:
    app, user, assistant_id = view.app, view.user, view.assistant.id
    return view.render(
        "knowledge/conflicts.html",
        conflicts=await app.price_conflicts.listed(user, assistant_id, query, view.language),
        rules=(await selling.get(app.db, user, assistant_id)).model_dump(mode="json"),
    )
