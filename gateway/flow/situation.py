"""A claimed turn, as the brain wants to hear it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple
from uuid import UUID

from brain.reply.decision import Assistant, Said, Situation
from brain.reply.ordering.draft import Draft
from config.assistant import AiModeConfig
from config.texts import translations
from storage.database import Row

ROLES: dict[str, Literal["customer", "assistant", "staff"]] = {
    "contact": "customer",
    "ai": "assistant",
    "system": "assistant",
    "agent": "staff",
}


class Stored(NamedTuple):
    """One message of a claimed turn, in the order of routines/turns.sql."""

    seq: int
    id: str
    sender_type: str
    content_type: str
    content: str
    needs_answer: bool
    unanswered_since: str | None
    media: dict[str, Any] | None

    def said(self) -> Said:
        text = self.content
        if self.content_type != "text" and text in translations("placeholders"):
            text = ""
        return Said(ROLES[self.sender_type], text, self.content_type, UUID(self.id), (self.media or {}).get("text"))


@dataclass(slots=True)
class Turn:
    row: Row
    lease: UUID
    messages: list[Stored]
    unanswered: list[Stored]  # those that this turn deals with
    through_seq: int

    @classmethod
    def claimed(cls, row: Row, lease: UUID) -> "Turn":
        messages = [Stored(*fields) for fields in row["messages"] or ()]
        unanswered = [message for message in messages if message.unanswered_since]
        return cls(row, lease, messages, unanswered, row["through_seq"])

    def keep_first(self, count: int) -> None:
        """Leave the later messages to the next turn."""
        if count < len(self.unanswered):
            self.through_seq = self.unanswered[count].seq - 1
            self.unanswered = self.unanswered[:count]

    def situation(self, assistant: Assistant, ai_mode: AiModeConfig, staff_will_choose: bool) -> Situation:
        row, referral = self.row, self.row["referral"] or {}
        history = [m for m in self.messages if not m.unanswered_since and m.content_type not in ("reaction", "notice")]
        return Situation(
            assistant=assistant,
            unanswered=[message.said() for message in self.unanswered],
            history=[message.said() for message in history],
            now=datetime.now(UTC),
            staff_will_choose=staff_will_choose,
            ai_mode=ai_mode,
            unsure_before=row["unsure"],
            replies_this_hour=row["replies_this_hour"],
            summaries=[(UUID(summary_id), text) for summary_id, text in row["summaries"] or ()],
            pinned=row["pinned_facts"],
            profile={key: row[key] for key in ("name", "language", "customer_profile") if row[key]},
            referral=" ".join(referral[key] for key in ("title", "text") if referral.get(key)) or None,
            contact_id=row["contact_id"],
            message_count=row["message_count"],
            draft=row["order_draft"] and Draft.current(row["order_draft"], datetime.now(UTC)),
            turn_name=f"{row['customer_id']}/{self.unanswered[0].seq}",
        )
