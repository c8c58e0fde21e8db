"""What the brain is told about a conversation, and what it decides."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from brain.catalogue.variant import Variant
from brain.learning.playbook import Playbook
from brain.llm.usage import Usage
from brain.orders.draft import OrderDraft, OrderStep
from brain.orders.sale import Sale
from config.assistant import AiModeConfig, AssistantConfig

Json = dict[str, Any]

HandoffReason = Literal[
    "unknown", "unsure_twice", "requested", "negative", "failed_check", "reply_cap", "model_failure"
]
PAUSING_REASONS = frozenset({"requested", "negative", "reply_cap"})  # the others call staff, and the assistant goes on


@dataclass(frozen=True, slots=True)
class LookupResult:
    text: str  # a keyless answer as it stands, and a source for a model's
    is_whole: bool = True  # it answers every word of the message; otherwise keyless mode calls staff too
    needs_staff: bool = False  # the message asks what the records cannot say, whoever words the reply


@dataclass(frozen=True, slots=True)
class Lookup:
    """Facts about one customer, in the shop's own words, for messages that have one of the intents."""

    intents: frozenset[str]
    find: Callable[[UUID, str, str], Awaitable[LookupResult | None]]  # given the contact, their language and words
    pattern: re.Pattern[str] | None = None  # a message that has it is looked up whatever its intent

    def is_wanted(self, intent: str, text: str) -> bool:
        return intent in self.intents or bool(self.pattern and self.pattern.search(text))


@dataclass(frozen=True, slots=True)
class AssistantProfile:
    id: UUID
    tenant_id: UUID
    shop_name: str
    config: AssistantConfig
    knowledge_version: int  # rises with every change to what the assistant knows
    budget_spent: bool = False  # this month's; the assistant then answers keyless
    playbook: Playbook = field(default_factory=Playbook.empty)
    sale: Sale | None = None
    may_chat: bool = True  # whether it has the module 'chat' now
    lookups: Sequence[Lookup] = ()  # from the modules that it has now


@dataclass(slots=True)
class Message:
    role: Literal["customer", "assistant", "staff"]
    text: str  # for a photo or voice note, its caption
    content_type: str = "text"
    id: UUID | None = None
    media_text: str | None = None  # the description of a photo, or the transcript of a voice note


@dataclass(slots=True)
class TurnInput:
    assistant: AssistantProfile
    unanswered: list[Message]  # the customer's burst; never empty
    history: list[Message]  # recent messages before it, oldest first
    now: datetime
    staff_will_choose: bool = False  # nothing is sent: offer three different suggestions
    ai_mode: AiModeConfig = field(default_factory=AiModeConfig)
    unsure_before: bool = False  # the last turn had no answer
    called_at: datetime | None = None  # when staff were called, if they have not come yet
    reminded_at: datetime | None = None  # when the reminder was sent, if it is the assistant's last message
    replies_this_hour: int = 0
    summaries: list[tuple[UUID, str]] = field(default_factory=list)  # of older messages, oldest first
    pinned: dict[str, str] = field(default_factory=dict)  # name, phone, address, size, order, notes
    profile: Json = field(default_factory=dict)  # the contact's name, language and customer_profile
    referral: str | None = None  # the words of the ad or post that the customer came from
    contact_id: UUID | None = None  # None where nothing is stored, as in the playground
    more_before: datetime | None = None  # when the history begins, if the conversation began earlier
    draft: OrderDraft | None = None  # the order that is being gathered
    turn_name: str | None = None  # the same whenever this turn is worked out; it decides whether the turn explores


@dataclass(slots=True)
class Citation:
    chunk_id: UUID
    document_id: UUID
    title: str
    text: str
    score: float


@dataclass(slots=True)
class Context:
    """What went into the prompt, to answer "why did it say that?"."""

    text: str
    token_count: int
    message_ids: list[UUID] = field(default_factory=list)
    summary_ids: list[UUID] = field(default_factory=list)
    chunk_ids: list[UUID] = field(default_factory=list)


@dataclass(slots=True)
class Decision:
    reply: str  # for the customer: the answer or, on a hand-over, the word that a person will follow, if one is due
    handoff: HandoffReason | None = None
    is_answer: bool = False  # on a hand-over: the reply does answer, and leaves only the rest to staff
    suggestions: list[str] = field(default_factory=list)  # for staff, best first; never the hand-over notice
    patterns: dict[str, str] = field(default_factory=dict)  # the `intent:strategy` of each suggestion, by its text
    flag: str | None = None  # a warning for staff on the suggestions, such as the figure that has no source
    intent: str = "other"
    sentiment: float = 0
    emotions: dict[str, float] = field(default_factory=dict)
    confidence: float = 0
    language: str = "vi"  # the customer's
    topic: str | None = None
    facts: dict[str, str] = field(default_factory=dict)  # newly stated by the customer, to pin; may include email
    sources: list[Citation] = field(default_factory=list)
    image_url: str | None = None  # one of the shop's own images, to send with the reply
    products: list[Variant] = field(default_factory=list)  # that the reply is about, each as one variant
    template_ids: list[UUID] = field(default_factory=list)  # the shop's templates that the reply is made of
    order: OrderStep | None = None  # None leaves the draft as it is
    context: Context | None = None
    usage: list[Usage] = field(default_factory=list)  # empty in keyless mode
    query_vector: tuple[str, bytes] | None = None  # the embedding model, and the question's vector as float16
    generation_ms: int = 0

    @property
    def action(self) -> Literal["reply", "handoff"]:
        return "handoff" if self.handoff else "reply"
