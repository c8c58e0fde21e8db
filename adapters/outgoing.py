"""What an adapter is asked to send, and the rules that it declares for it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Literal
from uuid import UUID

from adapters.errors import Failure, PlatformError
from adapters.events import Json

Measure = Callable[[str], int]
CARD_PRICE_LIMIT = 50


def utf16_units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def utf8_bytes(text: str) -> int:
    return len(text.encode("utf-8", "surrogatepass"))


@dataclass(frozen=True, slots=True)
class Card:
    """A product, shown beside a reply that is complete without it."""

    title: str
    price: str = ""  # or the word that it is sold out; at most `CARD_PRICE_LIMIT` long
    image_url: str = ""  # the shop's own link, which the platform or the customer's app fetches
    label: str = ""  # its button's; at most 20 characters
    tap: str = ""  # what the customer says by tapping the button; empty if it has none

    @property
    def caption(self) -> str:
        return f"{self.title}\n{self.price}".strip()


@dataclass(frozen=True, slots=True)
class CardRules:
    """How cards travel: `with_text` in the reply's last message, or `apart` in one more that has no text."""

    most: int
    buttons: Literal["with_text", "apart"]
    pictures: Literal["with_text", "apart", "attached"]  # attached: only a lone card's, as the reply's own image
    most_pictures: int = 10
    https_only: bool = False  # for pictures
    title_limit: int = 80
    tap_limit: int = 200
    text_limit: int | None = None  # a longer text can carry neither cards nor buttons


@dataclass(frozen=True, slots=True)
class Rules:
    """What one kind of thread allows. The gateway splits, falls back and refuses by these before it calls `send`."""

    text_limit: int
    measure: Measure = utf16_units
    caption_limit: int = 0  # text up to this long goes in the same message as its image or file
    media: frozenset[str] = frozenset()  # of "image" and "file"; any other goes as a link
    choices: int = 0  # how many quick replies fit; more go as lines of text
    choice_limit: int = 20
    cards: CardRules | None = None  # None: the assistant shows no cards or buttons
    window: timedelta | None = None  # since the customer last wrote, for the assistant
    staff_window: timedelta | None = None  # where staff have longer
    templates: bool = False  # staff may send an approved template, also outside the window
    idempotent: bool = False  # repeating a send with the same `Outgoing.id` cannot double it
    single_reply: bool = False  # the assistant answers once in the thread
    background: bool = False  # its replies wait behind the account's other replies


@dataclass(slots=True)
class Chat:
    customer_id: str
    thread: str = ""
    context: Json = field(default_factory=dict)
    customer_wrote_at: datetime | None = None


@dataclass(slots=True)
class OutgoingFile:
    kind: Literal["image", "file"]
    filename: str
    mime_type: str
    size: int
    url: str | None  # a signed link that lasts for days; None while the gateway has no public URL
    read: Callable[[], Awaitable[bytes]]


@dataclass(slots=True)
class PlatformTemplate:
    name: str
    language: str
    parameters: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Outgoing:
    """One message that already fits the thread's rules. Its `id` stays the same on every attempt."""

    id: UUID
    chat: Chat
    text: str
    by_staff: bool = False
    attachment: OutgoingFile | None = None
    choices: list[str] = field(default_factory=list)
    cards: list[Card] = field(default_factory=list)  # with no text, they are the whole message
    template: PlatformTemplate | None = None
    maybe_sent: bool = False  # an earlier attempt may have got through

    def with_link(self) -> "Outgoing":
        """The same message with its attachment as a link, for a file that the platform will not take."""
        if not self.attachment:
            return self
        if not self.attachment.url:
            raise PlatformError(Failure.REJECTED, "sending this file needs SCAPBOT_PUBLIC_URL")
        return replace(self, text=f"{self.text}\n{self.attachment.url}".strip(), attachment=None)

    def with_listed_choices(self) -> "Outgoing":
        return replace(self, text=with_listed_choices(self.text, self.choices), choices=[])


def with_listed_choices(text: str, choices: Sequence[str]) -> str:
    return "\n• ".join([text, *choices])
