"""Feedback on suggestions, and the patterns that are learned from it."""

from dataclasses import asdict
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from config.assistant import Strict
from gateway.services.learning import feedback, patterns, pooling
from gateway.services.learning.pooling import SharedPattern
from gateway.services.paging import Page, Paging
from gateway.web.routing import Call, Routes

routes = Routes("learning")


class Learned(BaseModel):
    samples: int
    patterns: int
    changed: int


class PatternReport(BaseModel):
    source: Literal["global", "industry", "assistant"]
    pattern_type: str
    pattern_key: str = Field(description="A strategy, `intent:strategy` for its record, or `general_style`.")
    strategy: str
    wording: dict[str, str]
    intents: list[str]
    keywords: list[str]
    example_responses: list[str]
    avoid_patterns: list[str]
    is_pinned: bool
    is_active: bool
    is_override: bool
    confidence: float
    sample_count: int
    success_rate: float | None = Field(description="Null until there are samples.")
    total_revenue: float = Field(description="Its share of completed orders.")
    avg_order_value: float | None
    evidence: dict[str, int | float] = Field(description="Counts of each verdict, and the faded weight and reward.")
    updated_at: datetime | None


class LongPaging(Paging):
    limit: int = Field(200, ge=1, le=200)


class Verification(Strict):
    is_verified: bool


@routes.post("/suggestions/{suggestion_id}/feedback")
async def give_feedback(call: Call, suggestion_id: UUID, body: feedback.Verdict) -> feedback.Feedback:
    """`accepted` and `edited` also send. A second verdict on the same suggestions gets 409, and sends nothing."""
    return await feedback.judge(call.app.db, call.app.replies, call.user, suggestion_id, body)


@routes.post("/assistants/{assistant_id}/learn")
async def learn(call: Call, assistant_id: UUID) -> Learned:
    """Runs the learning job now, and answers when it is done."""
    return Learned(**asdict(await patterns.learn_now(call.app.db, call.user, assistant_id)))


@routes.get("/assistants/{assistant_id}/patterns", needs=patterns.listed)
async def list_patterns(call: Call, assistant_id: UUID, query: LongPaging) -> Page[PatternReport]:
    """Its own, then those that it inherits."""
    page = query.slice(await patterns.listed(call.app.db, call.user, assistant_id))
    return Page(items=[PatternReport(**asdict(pattern)) for pattern in page.items], next=page.next)


@routes.patch("/assistants/{assistant_id}/patterns/{key}", needs=patterns.change)
async def change_pattern(call: Call, assistant_id: UUID, key: str, body: patterns.PatternChanges) -> PatternReport:
    """Edit, pin or switch off a pattern, named by its `pattern_key`."""
    return PatternReport(**asdict(await patterns.change(call.app.db, call.user, assistant_id, key, body)))


@routes.get("/global-patterns")
async def list_shared(call: Call, query: LongPaging) -> Page[SharedPattern]:
    """For the operator: pooled patterns, then the starter patterns with their use."""
    return query.slice(await pooling.listed(call.app.db, call.user))


@routes.post("/global-patterns/aggregate")
async def aggregate(call: Call) -> None:
    """For the operator: pool now, as the daily job does."""
    await pooling.aggregate(call.app.db, call.user)


@routes.patch("/global-patterns/{pattern}")
async def verify(call: Call, pattern: str, body: Verification) -> SharedPattern:
    """For the operator: let assistants use a pooled pattern, named by its `id`, or stop them."""
    return await pooling.verify(call.app.db, call.user, pattern, body.is_verified)
