"""Platforms."""

from uuid import UUID

from pydantic import BaseModel

from gateway.services.paging import Page, Paging
from gateway.services.platforms import types
from gateway.services.platforms.forms import NewPlatform, Platform, PlatformChanges, PlatformType
from gateway.services.platforms.manage import Platforms
from gateway.web.routing import Call, Routes

routes = Routes("platforms")


class Redirect(BaseModel):
    url: str


@routes.get("/platform-types", needs=types.listed)
async def list_types(call: Call, query: Paging) -> Page[PlatformType]:
    return query.slice(await types.listed(call.app.connections.services, call.app.address, call.user))


@routes.get("/platforms")
async def list_all(call: Call, query: Paging) -> Page[Platform]:
    """Those of all the shop's assistants."""
    return query.slice(await call.app.platforms.listed(call.user))


@routes.get("/assistants/{assistant_id}/platforms")
async def list_platforms(call: Call, assistant_id: UUID, query: Paging) -> Page[Platform]:
    return query.slice(await call.app.platforms.listed(call.user, assistant_id))


@routes.post("/assistants/{assistant_id}/platforms", needs=Platforms.connect, status=201)
async def connect(call: Call, assistant_id: UUID, body: NewPlatform) -> Platform:
    """Checks the credentials with the platform, then connects it. 409 if another assistant has it."""
    return await call.app.platforms.connect(call.user, assistant_id, body)


@routes.post("/assistants/{assistant_id}/oauth/{type_name}")
async def begin_oauth(call: Call, assistant_id: UUID, type_name: str) -> Redirect:
    """The address to open in a browser, to connect by signing in at the platform."""
    return Redirect(url=await call.app.oauth.begin(call.user, assistant_id, type_name))


@routes.get("/platforms/{platform_id}")
async def get(call: Call, platform_id: UUID) -> Platform:
    return await call.app.platforms.get(call.user, platform_id)


@routes.patch("/platforms/{platform_id}", needs=Platforms.update)
async def change(call: Call, platform_id: UUID, body: PlatformChanges) -> Platform:
    return await call.app.platforms.update(call.user, platform_id, body)


@routes.delete("/platforms/{platform_id}")
async def disconnect(call: Call, platform_id: UUID) -> Platform:
    """Erases the credentials and frees the account. The history stays."""
    return await call.app.platforms.disconnect(call.user, platform_id)
