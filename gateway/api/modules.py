"""Modules, plans, and how an assistant sells."""

from typing import Any
from uuid import UUID

from pydantic import AwareDatetime, RootModel

from config.assistant import Strict
from config.selling import Selling
from gateway.services.accounts import shops
from gateway.services.assistants import modules, selling
from gateway.services.paging import Page, Paging
from gateway.web.routing import Call, Routes

routes = Routes("modules")


class Activation(Strict):
    expires_at: AwareDatetime | None = None


@routes.get("/modules")
async def catalogue(call: Call, query: Paging) -> Page[modules.ModuleListing]:
    return query.slice(await modules.catalogue(call.app.db, call.user))


@routes.get("/assistants/{assistant_id}/modules")
async def list_modules(call: Call, assistant_id: UUID, query: Paging) -> Page[modules.AssistantModule]:
    return query.slice(await modules.of_assistant(call.app.db, call.user, assistant_id))


@routes.post("/assistants/{assistant_id}/modules/{module}", needs=modules.activate)
async def activate(call: Call, assistant_id: UUID, module: str, body: Activation) -> modules.AssistantModule:
    return await modules.activate(call.app.db, call.user, assistant_id, module, body.expires_at)


@routes.delete("/assistants/{assistant_id}/modules/{module}")
async def deactivate(call: Call, assistant_id: UUID, module: str) -> None:
    await modules.deactivate(call.app.db, call.user, assistant_id, module)


@routes.get("/assistants/{assistant_id}/selling")
async def get_selling(call: Call, assistant_id: UUID) -> Selling:
    return await selling.get(call.app.db, call.user, assistant_id)


@routes.patch("/assistants/{assistant_id}/selling", needs=selling.change, reads=Selling)
async def change_selling(call: Call, assistant_id: UUID) -> Selling:
    """Each key that is given replaces the stored one; null puts it back to its default."""
    changes = await call.json(RootModel[dict[str, Any]])
    return await selling.change(call.app.db, call.user, assistant_id, changes.root)


@routes.get("/plan")
async def get_plan(call: Call) -> shops.ShopPlan:
    return await shops.plan(call.app.db, call.user)
