"""What happens on a platform, in one form for all of them.

Every event has a `key` that is the same on each repeat delivery, and unique within its account.
Text may hold anything that the platform sent: the gateway cleans and normalises it.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from adapters.errors import PlatformError

Json = dict[str, Any]
MediaKind = Literal["image", "audio", "video", "file", "sticker"]
ContentType = MediaKind | Literal["text", "location", "contact", "link", "button", "reaction", "notice", "unsupported"]


@dataclass(slots=True)
class Person:
    """The customer. What is left out keeps its stored value."""

    id: str
    name: str | None = None
    avatar_url: str | None = None
    phone: str | None = None
    email: str | None = None
    language: str | None = None
    metadata: Json = field(default_factory=dict)


@dataclass(slots=True)
class Media:
    """A file to fetch in the background: `source` is a URL, or an id that `Adapter.download` knows."""

    kind: MediaKind
    source: str = ""
    filename: str | None = None
    mime_type: str | None = None
    content: bytes | None = None  # where the file came with the message


@dataclass(slots=True)
class Referral:
    """The ad, post or link that the customer came from."""

    source: str
    id: str | None = None
    title: str | None = None
    text: str | None = None
    url: str | None = None


@dataclass(slots=True)
class MessageEvent:
    """Something said in a chat, by the customer or, in an echo, by the shop's side.

    Authors: `staff` wrote in the platform's own app and pauses the assistant. `automation` is a greeting or another
    app, and does not. `ours` is the echo of our own send. Where an echo cannot be told from a staff reply, say
    `staff`: the gateway still recognises its own by `external_id`, or by the text of a send under way.
    """

    key: str
    customer: Person
    text: str = ""  # for anything but text, what a reader should see: a caption, a URL, coordinates
    content_type: ContentType = "text"
    author: Literal["customer", "staff", "automation", "ours"] = "customer"
    thread: str = ""  # separates one customer's conversations on one account
    external_id: str | None = None
    reply_to: str | None = None
    sent_at: datetime | None = None
    media: list[Media] = field(default_factory=list)
    referral: Referral | None = None
    needs_answer: bool = True  # False: stored and shown, with no turn
    opens_window: bool = True  # whether the reply window starts again
    reply_context: Json | None = None  # the newest comes back as `Chat.context`
    outbox_id: UUID | None = None  # on an echo that carries `Outgoing.id`
    follow_up: Json | None = None  # passed to `Adapter.follow_up` once the message is stored
    metadata: Json = field(default_factory=dict)
    raw: Json | None = None


@dataclass(slots=True)
class Edit:
    key: str
    target: str  # the message's `external_id`
    text: str


@dataclass(slots=True)
class Unsend:
    key: str
    target: str


@dataclass(slots=True)
class Receipt:
    """News of our own message, named by `outbox_id`, by `target`, or as all sent to the customer `until` a time."""

    key: str
    status: Literal["sent", "delivered", "read", "failed"]
    customer_id: str | None = None
    target: str | None = None
    outbox_id: UUID | None = None
    until: datetime | None = None
    error: PlatformError | None = None


@dataclass(slots=True)
class Renumbered:
    """The platform now knows a customer by another id."""

    key: str
    former_id: str
    customer_id: str


@dataclass(slots=True)
class Trouble:
    """Something about the account that its owner should know. `Failure.CREDENTIALS` marks it for reconnecting."""

    key: str
    error: PlatformError


@dataclass(slots=True)
class Withdrawal:
    """A customer asks for their data to be erased. They are named by id, or by entries of `Person.metadata`."""

    key: str
    customer_id: str
    metadata: dict[str, str] = field(default_factory=dict)


Event = MessageEvent | Edit | Unsend | Receipt | Renumbered | Trouble | Withdrawal
