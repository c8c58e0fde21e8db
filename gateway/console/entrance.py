"""The pages that come before a sign-in."""

from aiohttp import web
from pydantic import BaseModel

from gateway.api.routing import PublicCall
from gateway.console.routing import Pages, render_public

pages = Pages("pages")


class Destination(BaseModel):
    next: str = "/"


@pages.get("/login")
async def log_in(call: PublicCall, query: Destination) -> web.Response:
    return render_public(call, "entrance/login.html", next=query.next, open_signup=call.app.settings.open_signup)
