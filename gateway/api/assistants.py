"""Assistants."""

from uuid import UUID

from pydantic import BaseModel

from config.assistant import AssistantConfig
from gateway import assistants
from gateway.api.routing import Call, Page, Paging, PublicCall, Routes
from storage import assistants as stored

routes = Routes()


class Assistant(BaseModel):
    id: UUID
    tenant_id: UUID
    name: str
    slug: str
    description: str | None
    industry_id: str
    is_default: bool
    modules: list[str]
    config: AssistantConfig


class Industry(BaseModel):
    id: str
    name: str
    description: str


@routes.get("/industries")
async def list_industries(call: PublicCall, query: Paging) -> Page[Industry]:
    return query.slice([Industry(**row) for row in await stored.industries(call.app.db)])


@routes.get("/assistants")
async def list_assistants(call: Call, query: Paging) -> Page[Assistant]:
    return query.slice([Assistant(**row) for row in await stored.of_tenant(call.app.db, call.user.tenant_id)])


@routes.post("/assistants", needs="settings", status=201)
async def create(call: Call, body: assistants.NewAssistant) -> Assistant:
    return await get(call, await assistants.create(call.app.db, call.user.tenant_id, body))


@routes.get("/assistants/{assistant_id}")
async def get(call: Call, assistant_id: UUID) -> Assistant:
    return Assistant(**await stored.get(call.app.db, assistant_id))


@routes.patch("/assistants/{assistant_id}", needs="settings")
async def change(call: Call, assistant_id: UUID, body: assistants.AssistantChanges) -> Assistant:
    return Assistant(**await assistants.update(call.app.db, assistant_id, body))
