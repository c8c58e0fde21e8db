"""A turn on its way in and out. Each type has the fields of its namesake in routines/turns.sql."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple, Required, TypedDict
from uuid import UUID

from storage.pipeline.outbox import ReplyPart

Json = dict[str, Any]
TurnPlan = Literal["reply", "suggest", "command", "nothing"]
TurnVerdict = TurnPlan | Literal["redo", "lost"]


class Unanswered(NamedTuple):
    """A customer's message. It travels as a JSON array, in this order."""

    seq: int
    id: str
    content_type: str
    content: str
    created_at: str
    media_text: str | None
    is_media_pending: bool | None
    may_send: bool  # the send rule's verdict on an answer to it


@dataclass(slots=True)
class ClaimedTurn:
    """A leased turn, with all that the brain needs."""

    conversation_id: UUID
    lease: UUID
    tenant_id: UUID
    assistant_id: UUID
    platform_id: UUID
    contact_id: UUID
    customer_id: str
    user_id: UUID | None  # set if the contact is one of the staff
    thread: str
    attempts: int
    due_seq: int  # the newest message that needs an answer
    through_seq: int  # the turn deals with all up to here
    more_before: datetime | None
    is_read_back_in_flight: bool
    unsure: bool
    called_at: datetime | None  # None unless the customer waits for a person
    reminded_at: datetime | None
    replies_sent: int
    replies_this_hour: int
    customer_wrote_at: datetime | None
    reply_context: Json | None
    referral: Json | None
    name: str | None
    language: str | None
    customer_profile: Json | None
    pinned_facts: dict[str, str]
    assistant_updated_at: datetime
    knowledge_version: int
    sales_version: int
    order_draft: Json | None
    summaries: list[list[str]] | None  # each is an id and a text
    unanswered: list[Unanswered]
    history_ids: list[UUID] | None
    history_senders: list[str] | None
    history_types: list[str] | None
    history_texts: list[str] | None
    history_media: list[str | None] | None
    shown_cards: list[list[Json]] | None  # those of each recent message that had any

    def keep_first(self, count: int) -> None:
        """Leaves the later messages to the next turn."""
        if count < len(self.unanswered):
            self.through_seq = self.unanswered[count].seq - 1
            self.unanswered = self.unanswered[:count]


class FinishedTurn(TypedDict, total=False):
    """What a turn commits. It is a dict so that the fields that a turn leaves out are never encoded or parsed."""

    conversation_id: Required[UUID]
    lease: Required[UUID]
    tenant_id: Required[UUID]
    assistant_id: Required[UUID]
    contact_id: Required[UUID]
    seen_seq: Required[int]
    through_seq: Required[int]
    plan: Required[TurnPlan]
    trigger_seq: int
    trigger_id: str
    trigger_time: str
    order_draft: list[Json | None] | None  # [None] drops the draft, and None leaves it
    parts: list[ReplyPart]
    suggestions: list[str]
    handoff: str
    is_notice: bool
    calls_staff: bool  # even if the customer already waits for them
    pauses: bool
    flag: str
    intent: str
    topic: str | None
    sentiment: float
    emotions: dict[str, float]
    confidence: float
    language: str
    sources: list[Json]
    question: str
    knowledge_version: int
    model: str
    generation_ms: int
    contact_changes: Json | None
    context_id: UUID
    context: str
    context_tokens: int
    message_ids: list[UUID]
    summary_ids: list[UUID]
    chunk_ids: list[UUID]
    contact_context: dict[str, str] | None
    embedding_model: str
    patterns_used: list[str]
    template_ids: list[UUID]
    vector_index: int  # set by `turns.finish`
    suggestion_id: UUID  # these two are set in SQL
    reply_id: UUID
