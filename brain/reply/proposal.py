"""What a turn could send, before it is decided whether it does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from brain.catalogue.variant import Variant
from brain.knowledge.hits import Hit
from brain.llm.usage import Usage
from brain.matching.answer import KeylessAnswer
from brain.orders.draft import OrderStep
from brain.types import Context, HandoffReason


@dataclass(frozen=True, slots=True)
class MessageReading:
    """What was made of the customer's words, beyond the rules."""

    intent: str | None = None
    sentiment: float | None = None
    topic: str | None = None
    facts: Mapping[str, str] = field(default_factory=dict)
    is_forbidden: bool = False


@dataclass(frozen=True, slots=True)
class Proposal:
    reply: str | None = None
    confidence: float = 0
    suggestions: Sequence[str] = ()  # for staff, best first
    patterns: Mapping[str, str] | None = None  # of a model's suggestions; None where code found them
    hits: Sequence[Hit] = ()  # what it rests on
    image_url: str | None = None
    products: Sequence[Variant] = ()
    template_ids: Sequence[UUID] = ()
    needs_staff: bool = False  # it answers, and leaves the rest to them
    failure: HandoffReason | None = None  # why it may not be sent
    flags: Sequence[str] = ()  # warnings for staff
    order: OrderStep | None = None
    reading: MessageReading = MessageReading()
    # What it took.
    context: Context | None = None
    usage: Sequence[Usage] = ()
    query_vector: tuple[str, bytes] | None = None

    @classmethod
    def of(cls, answer: KeylessAnswer) -> "Proposal":
        return cls(
            answer.reply,
            answer.confidence,
            answer.suggestions,
            hits=answer.hits,
            image_url=answer.image_url,
            products=answer.products,
            template_ids=answer.template_ids,
            needs_staff=answer.incomplete,
        )

    @classmethod
    def certain(cls, reply: str, order: OrderStep | None = None, intent: str | None = None) -> "Proposal":
        return cls(reply, 1, [reply], order=order, reading=MessageReading(intent))
