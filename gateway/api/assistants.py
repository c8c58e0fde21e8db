"""Assistants."""

import time
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from config.assistant import AssistantConfig
from config.throttle import Throttle
from gateway.services.assistants import assistants
from gateway.web.routing import Call, Page, Paging, PublicCall, Routes
from storage.assistants import assistants as stored

routes = Routes()
_model_checks = Throttle(5, 300)  # each is a call that the operator pays for


class Assistant(BaseModel):
    id: UUID
    tenant_id: UUID
    name: str
    slug: str
    description: str | None
    industry_id: str
    is_default: bool
    modules: list[str]
    total_conversations: int = Field(description="With the next, counted hourly.")
    total_messages: int
    config: AssistantConfig


class Industry(BaseModel):
    id: str
    name: str
    description: str


class ModelCheck(BaseModel):
    result: Literal["keyless", "working", "failing"]
    milliseconds: int
    problem: str | None = Field(description="What is wrong and how to mend it. Only the operator is told.")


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


@routes.post("/model/check", needs="settings")
async def check_model(call: Call) -> ModelCheck:
    """Asks the operator's model, and its fallback, one question. A shop may do so five times in five minutes."""
    if not call.app.settings.llm_base_url and not call.app.settings.llm_api_key:
        return ModelCheck(result="keyless", milliseconds=0, problem=None)
    _model_checks.take(call.user.tenant_id)
    started = time.monotonic()
    problem = await call.app.brain.check_model()
    return ModelCheck(
        result="failing" if problem else "working",
        milliseconds=round((time.monotonic() - started) * 1000),
        problem=problem if call.user.is_operator else None,
    )
