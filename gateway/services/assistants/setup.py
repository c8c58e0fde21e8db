"""The first run's checklist, and checking that the model answers."""

import time
from dataclasses import dataclass, field
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from brain.reply.brain import Brain
from config.errors import Conflict
from config.settings import Settings
from config.throttle import Throttle
from gateway.services.access import requires
from storage.accounts.users import User
from storage.db.database import Database, Queries
from storage.inbox import inbox


class ModelCheck(BaseModel):
    result: Literal["keyless", "working", "failing"]
    milliseconds: int
    problem: str | None = Field(description="What is wrong and how to mend it. Only the operator is told.")


class Setup(BaseModel):
    steps: dict[str, bool] = Field(description="In their order, and whether each is done.")
    has_model: bool = Field(description="False: the operator has set no model, and assistants answer keyless.")


@dataclass(frozen=True, slots=True)
class ModelChecker:
    db: Database
    settings: Settings
    brain: Brain
    throttle: Throttle = field(default_factory=lambda: Throttle(5, 300))  # the operator pays for each call

    @requires("settings")
    async def check(self, user: User) -> ModelCheck:
        if not self.settings.has_model:
            return ModelCheck(result="keyless", milliseconds=0, problem=None)
        self.throttle.take(user.tenant_id)
        started = time.monotonic()
        problem = await self.brain.check_model()
        return ModelCheck(
            result="failing" if problem else "working",
            milliseconds=round((time.monotonic() - started) * 1000),
            problem=problem if user.is_operator else None,
        )


@requires("platforms")
async def checklist(db: Queries, settings: Settings, user: User, assistant_id: UUID) -> Setup:
    return Setup(steps=dict(await inbox.setup(db, assistant_id, user.id)), has_model=settings.has_model)


@requires("platforms")
async def finish_step(db: Queries, model: ModelChecker, user: User, assistant_id: UUID, step: str) -> Setup:
    if step == "model" and (check := await model.check(user)).result == "failing":
        raise Conflict(check.problem or "The model does not answer; tell the operator.", code="model_check")
    await inbox.mark_step(db, assistant_id, step)
    return await checklist(db, model.settings, user, assistant_id)
