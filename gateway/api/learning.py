"""Feedback on suggestions, and the patterns that are learned from it."""

from dataclasses import asdict
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from config.assistant import Strict
from gateway.services.learning import feedback, patterns, pooling
from gateway.web.routing import Call, Page, Paging, Routes
from storage.learning.feedback import Action

routes = Routes()


class Feedback(BaseModel):
    id: UUID
    suggestion_id: UUID
    action: Action
    pattern_key: str
    message_id: UUID | None = Field(description="The first part of what is being sent.")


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


class SharedPattern(BaseModel):
    id: UUID
    source: Literal["pooled", "industry", "global"]
    pattern_type: str
    pattern_key: str
    industries: list[str] | None
    usage_count: int
    sample_count: int | None
    contributor_count: int | None
    success_rate: float | None
    confidence: float | None
    avg_revenue_impact: float | None
    lift: float | None = Field(description="How far it does better than a shop's other replies to the same intent.")
    verified_lift: float | None = Field(description="The figure that assistants use.")
    is_verified: bool


class Verification(Strict):
    is_verified: bool


@routes.post("/suggestions/{suggestion_id}/feedback")
async def give_feedback(call: Call, suggestion_id: UUID, body: feedback.Verdict) -> Feedback:
    """`accepted` and `edited` also send. A second verdict on the same suggestions gets 409, and sends nothing."""
    return Feedback(**await feedback.judge(call.app, suggestion_id, call.user.id, body))


@routes.post("/assistants/{assistant_id}/learn", needs="knowledge")
async def learn(call: Call, assistant_id: UUID) -> Learned:
    """Runs the learning job now, and answers when it is done."""
    return Learned(**asdict(await patterns.learn(call.app, assistant_id)))


@routes.get("/assistants/{assistant_id}/patterns", needs="stats")
async def list_patterns(call: Call, assistant_id: UUID, query: LongPaging) -> Page[PatternReport]:
    """Its own, then those that it inherits."""
    page = query.slice(await patterns.listed(call.app, assistant_id))
    return Page(items=[PatternReport(**asdict(pattern)) for pattern in page.items], next=page.next)


@routes.patch("/assistants/{assistant_id}/patterns/{key}", needs="settings")
async def change_pattern(call: Call, assistant_id: UUID, key: str, body: patterns.PatternChanges) -> PatternReport:
    """Edit, pin or switch off a pattern, named by its `pattern_key`."""
    return PatternReport(**asdict(await patterns.change(call.app, assistant_id, key, body)))


@routes.get("/global-patterns")
async def list_shared(call: Call, query: LongPaging) -> Page[SharedPattern]:
    """For the operator: pooled patterns, then the starter patterns with their use."""
    return query.slice([SharedPattern(**row) for row in await pooling.listed(call.app, call.user)])


@routes.post("/global-patterns/aggregate")
async def aggregate(call: Call) -> None:
    """For the operator: pool now, as the daily job does."""
    await pooling.aggregate(call.app, call.user)


@routes.patch("/global-patterns/{pattern}")
async def verify(call: Call, pattern: str, body: Verification) -> SharedPattern:
    """For the operator: let assistants use a pooled pattern, named by its `id`, or stop them."""
    return SharedPattern(**await pooling.verify(call.app, call.user, pattern, body.is_verified))
