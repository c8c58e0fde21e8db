"""A claimed turn, as the brain wants to hear it."""

from datetime import UTC, datetime
from uuid import UUID

from brain.orders.draft import OrderDraft
from brain.types import AssistantProfile, Message, TurnInput
from config.assistant import AiModeConfig
from config.texts import translations
from gateway.services.inbox.summaries import ROLES
from storage.pipeline.turn_rows import ClaimedTurn


def input_of(
    turn: ClaimedTurn, assistant: AssistantProfile, ai_mode: AiModeConfig, *, staff_will_choose: bool
) -> TurnInput:
    now, referral = datetime.now(UTC), turn.referral or {}
    history = turn.history_senders, turn.history_texts, turn.history_types, turn.history_ids, turn.history_media
    profile = {"name": turn.name, "language": turn.language, "customer_profile": turn.customer_profile}
    return TurnInput(
        assistant=assistant,
        unanswered=[_message("contact", m.content, m.content_type, UUID(m.id), m.media_text) for m in turn.unanswered],
        history=list(map(_message, *(column or () for column in history))),
        now=now,
        staff_will_choose=staff_will_choose,
        ai_mode=ai_mode,
        unsure_before=turn.unsure,
        called_at=turn.called_at,
        reminded_at=turn.reminded_at,
        replies_this_hour=turn.replies_this_hour,
        summaries=[(UUID(summary_id), text) for summary_id, text in turn.summaries or ()],
        pinned=turn.pinned_facts,
        profile={key: value for key, value in profile.items() if value},
        referral=" ".join(referral[key] for key in ("title", "text") if referral.get(key)) or None,
        contact_id=turn.contact_id,
        more_before=turn.more_before,
        draft=OrderDraft.current(turn.order_draft, now),
        turn_name=f"{turn.customer_id}/{turn.unanswered[0].seq}",
    )


def _message(sender_type: str, content: str, content_type: str, message_id: UUID, media_text: str | None) -> Message:
    is_placeholder = content_type != "text" and content in translations("placeholders")
    return Message(ROLES[sender_type], "" if is_placeholder else content, content_type, message_id, media_text)
