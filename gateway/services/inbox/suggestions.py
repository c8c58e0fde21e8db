"""What the assistant decided in a conversation, as staff are shown it."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import BaseModel, Field

from gateway.services.access import requires
from gateway.services.paging import NEWEST, Newest, Page, Paging
from storage.accounts.users import User
from storage.db.database import Queries, Row
from storage.inbox import conversations
from storage.learning import feedback


class Suggestion(BaseModel):
    id: UUID
    trigger_message_id: UUID
    suggestions: list[str]
    auto_sent: bool
    handoff_reason: str | None
    flag: str | None = Field(description="A warning, such as a figure that has no source.")
    intent: str | None
    confidence: float | None
    sources: list[dict[str, str]]
    model_used: str | None
    generation_ms: int | None
    created_at: datetime


class OpenQuestion(Suggestion):
    question: str = Field(description="What the customer wrote.")


class DecisionRecord(Suggestion):
    context: dict[str, Any] | None = Field(description="What went into the prompt.")


async def note_seen(db: Queries, suggestions: Iterable[Row]) -> None:
    """Call with the rows of `ai_suggestions` that staff are being shown: only those can count as ignored."""
    if unseen := [row["id"] for row in suggestions if row["seen_at"] is None]:
        await feedback.mark_seen(db, unseen)


@requires()
async def offered(db: Queries, user: User, conversation_id: UUID, paging: Paging) -> Page[Suggestion]:
    before = paging.place(Newest, NEWEST)
    rows = await conversations.decisions(db, conversation_id, before, paging.limit + 1, for_staff=True)
    await note_seen(db, rows[: paging.limit])
    return paging.page([Suggestion(**row) for row in rows], lambda item: (item.created_at, item.id))


@requires()
async def decisions(db: Queries, user: User, conversation_id: UUID, paging: Paging) -> Page[DecisionRecord]:
    before = paging.place(Newest, NEWEST)
    rows = await conversations.decisions(db, conversation_id, before, paging.limit + 1, for_staff=False)
    return paging.page([DecisionRecord(**row) for row in rows], lambda item: (item.created_at, item.id))
