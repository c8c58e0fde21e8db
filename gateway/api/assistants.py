"""Assistants."""

from uuid import UUID

from gateway.services.assistants import assistants
from gateway.services.assistants.assistants import Assistant
from gateway.services.assistants.setup import ModelCheck
from gateway.services.paging import Page, Paging
from gateway.web.routing import Call, PublicCall, Routes

routes = Routes("assistants")


@routes.get("/industries")
async def list_industries(call: PublicCall, query: Paging) -> Page[assistants.Industry]:
    return query.slice(await assistants.industries(call.app.db))


@routes.get("/assistants")
async def list_assistants(call: Call, query: Paging) -> Page[Assistant]:
    return query.slice(await assistants.listed(call.app.db, call.user))


@routes.post("/assistants", needs=assistants.create, status=201)
async def create(call: Call, body: assistants.NewAssistant) -> Assistant:
    return await assistants.create(call.app.db, call.user, body)


@routes.get("/assistants/{assistant_id}")
async def get(call: Call, assistant_id: UUID) -> Assistant:
    return await assistants.get(call.app.db, call.user, assistant_id)


@routes.patch("/assistants/{assistant_id}", needs=assistants.update)
async def change(call: Call, assistant_id: UUID, body: assistants.AssistantChanges) -> Assistant:
    return await assistants.update(call.app.db, call.user, assistant_id, body)


@routes.post("/model/check")
async def check_model(call: Call) -> ModelCheck:
    """Asks the operator's model, and its fallback, one question. A shop may do so five times in five minutes."""
    return await call.app.model_check.check(call.user)
