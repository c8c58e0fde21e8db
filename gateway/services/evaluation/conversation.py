"""A test's conversation. It carries from turn to turn what the database does for a real one."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from uuid import uuid4

from adapters.common.text import without_markdown
from brain.orders.draft import OrderDraft
from brain.orders.wording import OrderWording
from brain.reply.context_pack import MAX_HISTORY
from brain.text.signals import read_signals
from brain.types import PAUSING_REASONS, AssistantProfile, Decision, Message, TurnInput

ORDER_CODE = "TEST"


def confirmed_order(decision: Decision) -> OrderDraft | None:
    step = decision.order
    return step.draft if step and step.is_confirmed and not decision.handoff else None


@dataclass(slots=True)
class SimulatedConversation:
    history: list[Message] = field(default_factory=list)
    pinned: dict[str, str] = field(default_factory=dict)
    language: str | None = None
    draft: OrderDraft | None = None
    was_unsure: bool = False
    called_at: datetime | None = None
    paused_by: str | None = None  # the hand-over's reason

    @classmethod
    def after(cls, history: list[Message]) -> "SimulatedConversation":
        """Goes on from messages that others wrote."""
        said = (read_signals([message.text]).facts for message in history if message.role == "customer")
        return cls(history, {name: value for facts in said for name, value in facts.items()})

    def turn(self, assistant: AssistantProfile, texts: list[str]) -> TurnInput:
        return TurnInput(
            assistant,
            [Message("customer", text, id=uuid4()) for text in texts],
            self.history[-MAX_HISTORY:],
            datetime.now(UTC),
            unsure_before=self.was_unsure,
            called_at=self.called_at,
            pinned=dict(self.pinned),
            profile={"language": self.language} if self.language else {},
            draft=self.draft,
        )

    def take(self, turn_input: TurnInput, decision: Decision) -> str:
        """Moves on by one turn, and gives what the customer would be sent."""
        reply = Message("assistant", without_markdown(decision.reply), id=(reply_id := uuid4()))
        self.pinned |= decision.facts
        self.language = decision.language
        self.was_unsure = decision.handoff in ("unknown", "unsure_twice") and not decision.is_answer
        if decision.handoff:
            self.called_at = self.called_at or turn_input.now
            self.paused_by = decision.handoff if decision.handoff in PAUSING_REASONS else None
        if (order := confirmed_order(decision)) and order.totals and (sale := turn_input.assistant.sale):
            wording = OrderWording(sale.selling, decision.language)
            reply.text, self.draft = wording.placed(ORDER_CODE, order.totals.total, order.lines), None
            self.pinned.pop("order", None)
        elif step := decision.order:
            read_back = [reply_id] if step.reads_back and not decision.handoff else []
            self.draft = step.draft and step.draft.model_copy(update={"read_back": read_back})
        self.history += [*turn_input.unanswered, *[reply] * bool(reply.text)]
        return reply.text
