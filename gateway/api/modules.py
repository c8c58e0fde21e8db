"""Modules, plans, and how an assistant sells."""

from typing import Any
from uuid import UUID

from pydantic import AwareDatetime, BaseModel, RootModel

from config.assistant import Strict
from config.selling import Selling
from gateway.services.assistants import modules
from gateway.web.routing import Call, Page, Paging, Routes
from storage.assistants import modules as stored

routes = Routes()


class Activation(Strict):
    expires_at: AwareDatetime | None = None


class ShopPlan(BaseModel):
    """Null is no limit."""

    name: str
    max_assistants: int | None
    modules: list[str] | None


@routes.get("/modules")
async def catalogue(call: Call, query: Paging) -> Page[modules.Module]:
    return query.slice(await modules.catalogue(call.app.db))


@routes.get("/assistants/{assistant_id}/modules")
async def list_modules(call: Call, assistant_id: UUID, query: Paging) -> Page[modules.AssistantModule]:
    return query.slice(await modules.of_assistant(call.app.db, assistant_id))


@routes.post("/assistants/{assistant_id}/modules/{module}", needs="settings")
async def activate(call: Call, assistant_id: UUID, module: str, body: Activation) -> modules.AssistantModule:
    await modules.activate(call.app.db, assistant_id, module, body.expires_at)
    return next(one for one in await modules.of_assistant(call.app.db, assistant_id) if one.id == module)


@routes.delete("/assistants/{assistant_id}/modules/{module}", needs="settings")
async def deactivate(call: Call, assistant_id: UUID, module: str) -> None:
    await modules.deactivate(call.app.db, assistant_id, module)


@routes.get("/assistants/{assistant_id}/selling")
async def get_selling(call: Call, assistant_id: UUID) -> Selling:
    return await modules.selling(call.app.db, assistant_id)


@routes.patch("/assistants/{assistant_id}/selling", needs="knowledge", reads=Selling)
async def change_selling(call: Call, assistant_id: UUID) -> Selling:
    """Each key that is given replaces the stored one; null puts it back to its default."""
    changes = await call.json(RootModel[dict[str, Any]])
    return await modules.change_selling(call.app.db, assistant_id, changes.root)


@routes.get("/plan")
async def get_plan(call: Call) -> ShopPlan:
    return ShopPlan(**await stored.plan_of(call.app.db, call.user.tenant_id))
