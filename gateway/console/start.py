"""The first run."""

from aiohttp import web

from gateway.console.routing import Pages, View

pages = Pages("start")


@pages.get("/start")
async def checklist(view: View) -> web.Response:
    return view.render("start.html")
