"""The first run's checklist."""

from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from config.assistant import Strict
from config.errors import Conflict
from gateway.api.assistants import check_model
from gateway.web.routing import Call, Routes
from storage.inbox import inbox

routes = Routes()


class Setup(BaseModel):
    steps: dict[str, bool] = Field(description="In their order, and whether each is done.")
    has_model: bool = Field(description="False: the operator has set no model, and assistants answer keyless.")


class SetupStep(Strict):
    step: Literal["try", "model"] = Field(description="The other steps follow from what the shop has.")


@routes.get("/assistants/{assistant_id}/setup", needs="platforms")
async def get(call: Call, assistant_id: UUID) -> Setup:
    settings = call.app.settings
    steps = dict(await inbox.setup(call.app.db, assistant_id, call.user.id))
    return Setup(steps=steps, has_model=bool(settings.llm_base_url or settings.llm_api_key))


@routes.post("/assistants/{assistant_id}/setup", needs="platforms")
async def finish_step(call: Call, assistant_id: UUID, body: SetupStep) -> Setup:
    """`model` first asks the model, if there is one, and gives 409 if it does not answer."""
    if body.step == "model" and (check := await check_model(call)).result == "failing":
        raise Conflict(check.problem or "The model does not answer; tell the operator.", code="model_check")
    await inbox.mark_step(call.app.db, assistant_id, body.step)
    return await get(call, assistant_id)
