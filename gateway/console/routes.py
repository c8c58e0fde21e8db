"""Every page of the console, and its navigation."""

from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import quote

from aiohttp import web

from config.errors import Refusal, Unauthorized
from gateway.app import App
from gateway.console import (
    auth,
    dashboard,
    evaluations,
    inbox,
    knowledge,
    operator,
    patterns,
    platforms,
    price_conflicts,
    products,
    settings,
    start,
    studio,
)
from gateway.console.assets import assets_with
from gateway.console.routing import Layout, Pages, open_view, render_public
from gateway.services.assistants.assistants import Assistant
from gateway.services.module_hooks import ModuleHooks
from gateway.web.routing import PublicCall, Route
from storage.accounts.users import User

# In the order of the menu, where modules follow the first. A phone's bar has four entries.
_IN_MENU = {
    "inbox": inbox.pages,
    "products": products.pages,
    "knowledge": knowledge.pages,
    "dashboard": dashboard.pages,
    "platforms": platforms.pages,
    "patterns": patterns.pages,
    "studio": studio.pages,
    "settings": settings.pages,
    "operator": operator.pages,
}
PAGES = [
    *auth.pages,
    *start.pages,
    *price_conflicts.pages,
    *evaluations.pages,
    *(page for pages in _IN_MENU.values() for page in pages),
]
_MENU = [pages.link(f"/{name}", f"console.{name}", name) for name, pages in _IN_MENU.items()]


def console_routes(app: App, of_modules: Mapping[ModuleHooks, Pages]) -> list[web.RouteDef]:
    pages = [*PAGES, *(page for pages in of_modules.values() for page in pages)]
    routes = [web.route(page.method, page.path, partial(_show, app, of_modules, page)) for page in pages]
    return [web.get("/static/{version}/{name}", assets_with(tuple(app.modules)).serve), *routes]


def _layout(of_modules: Mapping[ModuleHooks, Pages], user: User, assistant: Assistant) -> Layout:
    """A module shows once it is on. A default one always does, since its pages offer to switch it on."""
    shown = [pages for module, pages in of_modules.items() if module.is_default or module.id in assistant.modules]
    menu = [_MENU[0], *(link for pages in shown for link in pages.menu), *_MENU[1:]]
    tabs = settings.tabs([link for pages in shown for link in pages.settings_tabs])
    return Layout(
        [link for link in menu if link.needs.is_met_by(user)],
        [link for link in tabs if link.needs.is_met_by(user)],
        [panel for pages in shown for panel in pages.inbox_panels],
    )


async def _show(app: App, of_modules: Mapping[ModuleHooks, Pages], page: Route, request: web.Request) -> Any:
    if page.is_public:
        return await page.run(PublicCall(app, request))
    try:
        view = await open_view(app, request, page.subject, partial(_layout, of_modules))
    except Unauthorized:
        raise web.HTTPSeeOther(f"/login?next={quote(request.path_qs, safe='')}") from None
    try:
        return await page.run(view)
    except Refusal as refusal:
        if refusal.status >= 500:
            return render_public(PublicCall(app, request), "refused.html", refusal.status, refusal=refusal)
        return view.render("missing.html", refusal.status, refusal=refusal)
