"""Meta's webhooks: one URL for all accounts, a handshake, and deliveries signed with the app secret."""

import hmac
from abc import abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, ClassVar
from unicodedata import normalize
from uuid import UUID

from aiohttp import web
from pydantic import Field

from adapters.contract import Adapter, C, Directory, O, Options, Receiver, Services, Webhook
from adapters.errors import Failure, PlatformError
from adapters.events import Event, MessageEvent, Trouble

_MARK = "scapbot:"
# Only what greets or puts off. A bare "thank you for writing" also opens many a real answer.
_USUAL_IN_AUTOMATIC_REPLIES = (
    "tin nhắn tự động",
    "chúng tôi đã nhận được tin nhắn",
    "chúng tôi có thể giúp gì cho bạn",
    "chúng tôi hiện không có mặt",
    "chúng tôi đang vắng mặt",
    "sẽ phản hồi trong thời gian sớm nhất",
    "sẽ trả lời trong thời gian sớm nhất",
    "this is an automated",
    "this is an automatic",
    "we've received your message",
    "we have received your message",
    "let us know how we can help",
    "we're away",
    "we're unavailable right now",
    "we're not here right now",
)


def verify_token(services: Services) -> str:
    return services.derive_key("meta verify token")


def mark(outbox_id: UUID) -> str:
    """What a send carries, and its echo or status brings back, even before the send has been answered."""
    return f"{_MARK}{outbox_id}"


def marked_id(value: object) -> UUID | None:
    if isinstance(value, str) and value.startswith(_MARK):
        with suppress(ValueError):
            return UUID(value.removeprefix(_MARK))
    return None


def on_standby(events: list[Event]) -> list[Event]:
    """Another app owns the thread: keep what is said, answer nothing, and tell the owner."""
    said = [event for event in events if isinstance(event, MessageEvent) and event.author == "customer"]
    for message in said:
        message.needs_answer = False
    if not said:
        return events
    hour = f"{said[0].sent_at:%Y%m%d%H}" if said[0].sent_at else said[0].key
    return [*events, Trouble(f"standby:{hour}", PlatformError(Failure.THREAD_OWNED))]


def require_public_url(webhook_url: str | None) -> str:
    if not webhook_url:
        raise PlatformError(Failure.ACCOUNT, advice="adapters.meta.no_public_url")
    return webhook_url


def misdirected(webhook_url: str) -> PlatformError:
    return PlatformError(Failure.ACCOUNT, webhook_url, advice="adapters.meta.misdirected")


class MetaOptions(Options):
    # Meta's own greetings and away messages arrive just as a reply typed by staff does.
    automatic_replies: list[Annotated[str, Field(min_length=8, max_length=500)]] = Field([], max_length=50)

    def is_automatic(self, text: str) -> bool:
        phrases = (*_USUAL_IN_AUTOMATIC_REPLIES, *self.automatic_replies)
        return any(_comparable(phrase) in _comparable(text) for phrase in phrases if phrase.strip())


def _comparable(text: str) -> str:
    return " ".join(normalize("NFC", text).replace("’", "'").casefold().split())


class MetaAdapter(Adapter[C, O], Receiver):
    shares_url = True
    hook_path: ClassVar[str]

    @property
    @abstractmethod
    def app_secret(self) -> str: ...

    def verify(self, webhook: Webhook) -> bool:
        secret = self.app_secret
        return bool(secret) and webhook.header_is("X-Hub-Signature-256", f"sha256={webhook.hmac_sha256(secret).hex()}")

    @classmethod
    def setup(cls, services: Services, base_url: str, external_id: str | None) -> dict[str, str]:
        return {"verify_token": verify_token(services)}

    @classmethod
    def routes(cls, services: Services, directory: Directory) -> Iterable[web.RouteDef]:
        expected = verify_token(services).encode()

        async def handshake(request: web.Request) -> web.Response:
            given = request.query.get("hub.verify_token", "").encode(errors="replace")
            if request.query.get("hub.mode") != "subscribe" or not hmac.compare_digest(given, expected):
                return web.Response(status=403, text="Wrong verify token.")
            return web.Response(
                text=request.query.get("hub.challenge", ""), headers={"X-Content-Type-Options": "nosniff"}
            )

        return [web.get(cls.hook_path, handshake)]
