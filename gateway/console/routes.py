"""Every page of the console, and its navigation."""

from functools import partial
from typing import Any
from urllib.parse import quote

from aiohttp import web

from config.errors import Refusal, Unauthorized
from gateway.app import App
from gateway.console import (
    assets,
    auth,
    dashboard,
    inbox,
    knowledge,
    operator,
    patterns,
    platforms,
    settings,
    start,
    studio,
)
from gateway.console.routing import Section, open_view, render_public
from gateway.modules.sale import pages
from gateway.web.routing import PublicCall, Route

MODULES = (
    auth,
    start,
    inbox,
    pages,
    knowledge,
    dashboard,
    platforms,
    patterns,
    settings,
    operator,
    studio,
)
PAGES: list[tuple[str, Route]] = [(module.pages.subject, page) for module in MODULES for page in module.pages]
# Each is shown, at /NAME, to those who may open that page. A phone's bar has the first four.
_NAVIGATION = ("inbox", "orders", "knowledge", "dashboard", "platforms", "patterns", "studio", "settings", "operator")
SECTIONS = [Section(name, page.path, page) for name in _NAVIGATION for _, page in PAGES if page.path == f"/{name}"]


def console_routes(app: App) -> list[web.RouteDef]:
    routes = [web.route(page.method, page.path, partial(_show, app, subject, page)) for subject, page in PAGES]
    return [web.get("/static/{version}/{name}", assets.serve), *routes]


async def _show(app: App, subject: str, page: Route, request: web.Request) -> Any:
    if page.is_public:
        return await page.run(PublicCall(app, request))
    try:
        view = await open_view(app, request, subject, SECTIONS)
    except Unauthorized:
        raise web.HTTPSeeOther(f"/login?next={quote(request.path_qs, safe='')}") from None
    try:
        return await page.run(view)
    except Refusal as refusal:
        if refusal.status >= 500:
            return render_public(PublicCall(app, request), "refused.html", refusal.status, refusal=refusal)
        return view.render("missing.html", refusal.status, refusal=refusal)
