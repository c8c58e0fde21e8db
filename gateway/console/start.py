"""The front door, and the first run's checklist."""

from aiohttp import web

from gateway.console.routing import Pages, View
from gateway.services.assistants import setup
from gateway.services.knowledge import documents

pages = Pages("start")


@pages.get("/")
async def front(view: View) -> web.Response:
    is_new = view.user.may("platforms") and not (await _checklist(view)).steps["platform"]
    raise web.HTTPSeeOther("/start" if is_new else "/inbox")


@pages.get("/start", needs="platforms")
async def checklist(view: View) -> web.Response:
    found = await documents.listed(view.app.db, view.user, view.assistant.id, documents.DocumentFilter(limit=200))
    connected = await view.app.platforms.listed(view.user, view.assistant.id)
    return view.render(
        "start.html", also_texts=["uploads"], setup=await _checklist(view), documents=found.items, platforms=connected
    )


async def _checklist(view: View) -> setup.Setup:
    return await setup.checklist(view.app.db, view.app.settings, view.user, view.assistant.id)
