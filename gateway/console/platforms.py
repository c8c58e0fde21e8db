"""Connecting platforms, and looking after them."""

from uuid import UUID

from aiohttp import web

from adapters.registry import ADAPTERS, manifests
from config.errors import NotFound
from gateway.console import platform_forms
from gateway.console.routing import Pages, View
from gateway.services.paging import Paging
from gateway.services.platforms import types

pages = Pages("platforms_page")


@pages.get("/platforms", needs="ai_mode")
async def connected(view: View, query: Paging) -> web.Response:
    return view.render("platforms/list.html", platforms=query.slice(await view.app.platforms.listed(view.user)))


@pages.get("/platforms/new/{type_name}", needs="platforms")
async def guide(view: View, type_name: str) -> web.Response:
    if type_name not in ADAPTERS:
        raise NotFound("There is no such kind of platform.")
    return view.render(
        "platforms/new.html",
        kind=await types.get(view.app.connections.services, view.app.address, view.user, type_name),
        credentials=platform_forms.credentials(type_name),
        is_reachable=bool(view.app.settings.public_url) or not manifests()[type_name].needs_public_url,
    )


@pages.get("/platforms/{platform_id}", needs="platforms")
async def one(view: View, platform_id: UUID) -> web.Response:
    platform = await view.app.platforms.get(view.user, platform_id)
    if platform.status == "disconnected":
        raise web.HTTPSeeOther(f"/platforms/new/{platform.type}")
    return view.render(
        "platforms/one.html",
        platform=platform,
        kind=await types.get(view.app.connections.services, view.app.address, view.user, platform.type),
        credentials=platform_forms.credentials(platform.type),
        options=platform_forms.options(platform.type),
    )
