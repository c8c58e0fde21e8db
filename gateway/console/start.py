"""The front door, and the first run's checklist."""

from aiohttp import web

from gateway.api import platforms, setup
from gateway.api.knowledge import DocumentFilter, list_documents
from gateway.console.routing import Pages, View
from gateway.web.routing import Paging

pages = Pages("start")


@pages.get("/")
async def front(view: View) -> web.Response:
    is_new = view.user.may("platforms") and not (await setup.get(view, view.assistant.id)).steps["platform"]
    raise web.HTTPSeeOther("/start" if is_new else "/inbox")


@pages.get("/start", needs="platforms")
async def checklist(view: View) -> web.Response:
    assistant_id = view.assistant.id
    connected = (await platforms.list_platforms(view, assistant_id, Paging(limit=200))).items
    return view.render(
        "start.html",
        setup=await setup.get(view, assistant_id),
        documents=(await list_documents(view, assistant_id, DocumentFilter(limit=200))).items,
        platforms=[platform for platform in connected if platform.status != "disconnected"],
    )
