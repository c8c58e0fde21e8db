"""The first run's checklist."""

from typing import Literal
from uuid import UUID

from pydantic import Field

from config.assistant import Strict
from gateway.services.assistants import setup
from gateway.web.routing import Call, Routes

routes = Routes("setup")


class SetupStep(Strict):
    step: Literal["try", "model"] = Field(description="The other steps follow from what the shop has.")


@routes.get("/assistants/{assistant_id}/setup")
async def get(call: Call, assistant_id: UUID) -> setup.Setup:
    return await setup.checklist(call.app.db, call.app.settings, call.user, assistant_id)


@routes.post("/assistants/{assistant_id}/setup", needs=setup.finish_step)
async def finish_step(call: Call, assistant_id: UUID, body: SetupStep) -> setup.Setup:
    """`model` first asks the model, if there is one, and gives 409 if it does not answer."""
    return await setup.finish_step(call.app.db, call.app.model_check, call.user, assistant_id, body.step)
