"""What the gateway asks of a platform, and what it offers in return.

An adapter is one connected account. It must identify and send. The other classes here are abilities to mix in.
All failures are raised as `PlatformError`.
"""

import hashlib
import hmac
import json
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, ClassVar, Generic, Protocol, TypeVar
from uuid import UUID

from aiohttp import ClientSession, web
from pydantic import BaseModel, ConfigDict

from adapters.events import Event, Json, Media, Person
from adapters.manifest import Manifest
from adapters.outgoing import Card, Chat, Outgoing, Rules
from config.assistant import Strict
from config.settings import Settings


class Credentials(BaseModel):
    """Stored encrypted. Only those that the manifest marks `readable` are ever shown again."""

    generated: ClassVar[frozenset[str]] = frozenset()  # made by `identify`, and refused from whoever connects

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True, hide_input_in_errors=True
    )

    def __repr_args__(self) -> tuple[()]:
        return ()


class Options(Strict):
    """The shop's choices for one account. Not secret."""


C = TypeVar("C", bound=Credentials)
O = TypeVar("O", bound=Options)  # noqa: E741


@dataclass(frozen=True, slots=True)
class Identity:
    """Who the platform says that some credentials belong to."""

    external_id: str
    name: str
    linked_id: str | None = None  # a second id under which its events arrive
    credentials: Credentials | None = None  # where identifying completed or rotated them


@dataclass(slots=True)
class Account(Generic[C, O]):
    id: UUID
    external_id: str
    name: str
    credentials: C
    options: O
    connected_at: datetime
    webhook_url: str | None = None  # None while the gateway has no public URL
    webhook_secret: str = field(default="", repr=False)
    linked_id: str | None = None
    language: str = "vi"  # the shop's


@dataclass(frozen=True, slots=True)
class Download:
    content: bytes
    mime_type: str


class Services(Protocol):
    """What the gateway offers before any account is known."""

    @property
    def settings(self) -> Settings: ...

    @property
    def http(self) -> ClientSession:
        """For the hosts that the operator set. Never for a URL from a tenant or a message."""

    async def fetch(self, url: str, *, headers: Mapping[str, str] | None = None) -> Download:
        """GET a URL from a tenant or a message: public addresses only, limited in size and time."""

    async def resolve(self, host: str) -> str:
        """The address to connect to for a tenant's host name. Refuses a private one unless the operator allows it."""

    def derive_key(self, purpose: str) -> str:
        """A secret that follows from the install's secret key, in hex."""

    def client_address(self, request: web.Request) -> str:
        """The caller's address, as told by trusted proxies."""


@dataclass(frozen=True, slots=True)
class VisibleMessage:
    """One message as its own customer may see it."""

    id: UUID
    sender: str  # contact, ai, agent or system
    text: str
    at: datetime
    external_id: str | None = None
    choices: Sequence[str] = ()
    files: Sequence[Json] = ()  # each with kind, filename and url; the url is a path on the gateway
    cards: Sequence[Card] = ()


class Host(Protocol):
    """What the gateway offers to one account."""

    async def submit(self, events: Sequence[Event], cursor: Json | None = None) -> None:
        """Return once the events are stored, and the cursor after them. Raises `Unavailable` if they are not."""

    async def cursor(self) -> Json | None: ...

    async def rotate(self, stale: C, refresh: Callable[[C], Awaitable[C]]) -> C:
        """Refresh in one process at a time, and store the result before returning it.

        If the stored credentials are no longer `stale`, returns those and does not call `refresh`.
        """

    async def is_staff(self, customer_id: str) -> bool:
        """Whether this chat account was linked to one of the shop's users."""

    def follow(self, customer_id: str, after: UUID | None) -> AsyncIterator[list[VisibleMessage]]:
        """A customer's messages after one, oldest first, and then each new one. Empty lists mark quiet spells."""


class Adapter(ABC, Generic[C, O]):
    manifest: ClassVar[Manifest]
    credentials_type: ClassVar[type[Credentials]]
    options_type: ClassVar[type[Options]] = Options
    send_rate: ClassVar[float] = 0  # messages a second for one account, unless the shop sets another; 0 is no limit
    takes_commands: ClassVar[bool] = True  # False where a sender's identity is easy to forge
    is_followed: ClassVar[bool] = False  # whether customers read through `Host.follow`

    def __init__(self, account: Account[C, O], services: Services, host: Host) -> None:
        self.account, self.services, self.host = account, services, host

    @classmethod
    @abstractmethod
    async def identify(cls, credentials: C, services: Services) -> Identity:
        """Have the platform confirm the credentials, and the id that they claim."""

    @abstractmethod
    def rules(self, thread: str) -> Rules: ...

    @abstractmethod
    async def send(self, message: Outgoing) -> str | None:
        """Make one attempt, and return the platform's id for the message."""

    async def upkeep(self) -> None:
        """Register webhooks, refresh tokens and fetch what was missed.

        Runs once the account is stored and served, then at each start and every quarter of an hour.
        """

    async def release(self) -> None:
        """Undo the registration, on disconnecting."""

    async def follow_up(self, task: Json) -> None:
        """Carry out a stored message's `follow_up`, in the background. May be repeated."""

    async def download(self, media: Media) -> Download:
        return await self.services.fetch(media.source)

    @classmethod
    def setup(cls, services: Services, base_url: str, external_id: str | None) -> dict[str, str]:
        """What the owner pastes elsewhere, for one account or before there is any."""
        return {}

    @classmethod
    def routes(cls, services: Services, directory: "Directory") -> Iterable[web.RouteDef]:
        """Public routes of the platform's own, beside its webhook."""
        return ()


AnyAdapter = Adapter[Any, Any]


class Directory(Protocol):
    """The connected accounts of one platform type."""

    async def find(self, external_id: str) -> AnyAdapter | None: ...

    async def all(self) -> list[AnyAdapter]: ...


@dataclass
class Webhook:
    """One delivery. Its headers ignore letter case."""

    body: bytes
    headers: Mapping[str, str]
    _digests: dict[str, bytes] = field(default_factory=dict, repr=False)

    @cached_property
    def payload(self) -> Any:
        return json.loads(self.body)

    def hmac_sha256(self, secret: str) -> bytes:
        # One batch may name a thousand accounts that share a secret.
        if secret not in self._digests:
            self._digests[secret] = hmac.digest(secret.encode(), self.body, hashlib.sha256)
        return self._digests[secret]

    def header_is(self, name: str, expected: str) -> bool:
        """Compare in constant time. An empty expectation matches nothing."""
        given = self.headers.get(name, "").encode(errors="replace")
        return bool(expected) and hmac.compare_digest(given, expected.encode())


class Receiver(ABC):
    """Takes webhooks at `/hooks/<type>/<platform id>`, or at `/hooks/<type>` for all accounts if `shares_url`."""

    shares_url: ClassVar[bool] = False
    bad_signature_status: ClassVar[int] = 403

    @classmethod
    def split(cls, payload: Json) -> Iterable[tuple[str, Json]]:
        """Each item of a delivery, with the account id that it names where the URL is shared. Not yet verified."""
        return [("", payload)]

    @classmethod
    def is_for_whole_app(cls, payload: Json) -> bool:
        """True for an item that names no account, and goes to each one whose secret signs it."""
        return False

    @abstractmethod
    def verify(self, webhook: Webhook) -> bool: ...

    @abstractmethod
    def parse(self, item: Json) -> list[Event]:
        """Pure. If it raises, the gateway logs that and goes on with the other items."""


class Screener(ABC):
    """Needs to ask someone before it accepts some events."""

    @abstractmethod
    async def screen(self, events: list[Event]) -> list[Event]:
        """The parsed events that should be stored. A `PlatformError` has the delivery refused, to come again."""


class Listener(ABC):
    """Fetches its own events. One process at a time listens to an account."""

    @property
    def listens(self) -> bool:
        return True

    @abstractmethod
    async def listen(self) -> None:
        """Submit events until cancelled. After an error the gateway calls again, with back-off."""


class Typist(ABC):
    typing_lasts: ClassVar[float]  # seconds

    @abstractmethod
    async def show_typing(self, chat: Chat) -> None: ...


class Profiler(ABC):
    """Its events lack the customer's name, so a new contact is looked up in the background."""

    @abstractmethod
    async def profile(self, customer_id: str, thread: str) -> Person | None: ...


@dataclass(frozen=True, slots=True)
class Grant:
    """One account that the owner may connect after signing in."""

    name: str
    credentials: Credentials


class OAuth(ABC):
    """Connects by signing in, through the operator's app. `verifier` is 43 letters and digits, for PKCE."""

    @classmethod
    @abstractmethod
    def authorize_url(cls, settings: Settings, redirect_uri: str, state: str, verifier: str) -> str:
        """Raises `Refusal`, naming the settings, if the operator has set no app."""

    @classmethod
    @abstractmethod
    async def exchange(cls, services: Services, redirect_uri: str, code: str, verifier: str) -> list[Grant]: ...
