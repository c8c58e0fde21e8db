"""Studio's page, and the storefront's preview."""

from aiohttp import web

from brain.studio.spec import TOPICS
from gateway.console.routing import Pages, View
from gateway.web.routing import PublicCall

pages = Pages("studio")


@pages.get("/studio", needs="settings")
async def studio(view: View) -> web.Response:
    project = await view.app.studio.overview(view.user, view.assistant.id)
    difference = await view.app.studio.difference(view.user, view.assistant.id) if project.files else None
    return view.render("studio.html", project=project, difference=difference, topics=TOPICS)


@pages.get("/studio/preview/{ticket}/{name}")
async def preview(call: PublicCall, ticket: str, name: str) -> web.Response:
    headers = {
        # `sandbox` holds in a tab of its own too: no script, no form, and an origin that equals no other.
        "Content-Security-Policy": "sandbox; default-src 'none'; "
        f"style-src 'self' {call.app.address.base_url}/studio/preview/; frame-ancestors 'self'; base-uri 'none'",
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "no-store",
    }
    text = await call.app.studio.preview(ticket, name)
    return web.Response(text=text, content_type=f"text/{name.rpartition('.')[2]}", headers=headers)
