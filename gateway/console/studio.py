"""Studio's page, and the storefront's preview."""

from aiohttp import web

from brain.studio.spec import TOPICS
from gateway.api import studio as api
from gateway.console.routing import Pages, View
from gateway.services.studio import storefront
from gateway.web.routing import PublicCall

pages = Pages("studio")


@pages.get("/studio", needs="settings")
async def studio(view: View) -> web.Response:
    project = await api.overview(view, view.assistant.id)
    difference = await api.difference(view, view.assistant.id) if project.files else None
    return view.render("studio.html", project=project, difference=difference, topics=TOPICS)


@pages.get("/studio/preview/{ticket}/{name}")
async def preview(call: PublicCall, ticket: str, name: str) -> web.Response:
    return await storefront.preview(call.app, ticket, name)
