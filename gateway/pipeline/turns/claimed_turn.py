"""A claimed turn, as the brain wants to hear it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple
from uuid import UUID

from brain.orders.draft import OrderDraft
from brain.types import AssistantProfile, Message, TurnInput
from config.assistant import AiModeConfig
from config.texts import translations
from gateway.services.inbox.summaries import ROLES
from storage.db.database import Row


class Unanswered(NamedTuple):
    """In the order of routines/turns.sql."""

    seq: int
    id: str
    content_type: str
    content: str
    created_at: str
    media_text: str | None
    is_media_pending: bool | None


def _said(sender_type: str, content: str, content_type: str, message_id: UUID, media_text: str | None) -> Message:
    is_placeholder = content_type != "text" and content in translations("placeholders")
    return Message(ROLES[sender_type], "" if is_placeholder else content, content_type, message_id, media_text)


@dataclass(slots=True)
class ClaimedTurn:
    row: Row
    lease: UUID
    unanswered: list[Unanswered]  # those that this turn deals with
    through_seq: int

    @classmethod
    def claimed(cls, row: Row, lease: UUID) -> "ClaimedTurn":
        return cls(row, lease, [Unanswered(*fields) for fields in row["unanswered"] or ()], row["through_seq"])

    def keep_first(self, count: int) -> None:
        """Leave the later messages to the next turn."""
        if count < len(self.unanswered):
            self.through_seq = self.unanswered[count].seq - 1
            self.unanswered = self.unanswered[:count]

    def turn_input(self, assistant: AssistantProfile, ai_mode: AiModeConfig, staff_will_choose: bool) -> TurnInput:
        row, referral = self.row, self.row["referral"] or {}
        history = (row[f"history_{column}"] or () for column in ("senders", "texts", "types", "ids", "media"))
        return TurnInput(
            assistant=assistant,
            unanswered=[_said("contact", m.content, m.content_type, UUID(m.id), m.media_text) for m in self.unanswered],
            history=list(map(_said, *history)),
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
            more_before=row["more_before"],
            draft=row["order_draft"] and OrderDraft.current(row["order_draft"], datetime.now(UTC)),
            turn_name=f"{row['customer_id']}/{self.unanswered[0].seq}",
        )
