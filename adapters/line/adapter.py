"""One LINE channel."""

import base64
import time
from collections.abc import Iterable

from pydantic import Field

from adapters.common.fields import id_in, objects_in, text_in
from adapters.contract import (
    Adapter,
    Credentials,
    Download,
    Identity,
    Options,
    Profiler,
    Receiver,
    Services,
    Typist,
    Webhook,
)
from adapters.errors import Failure, PlatformError
from adapters.events import Event, Json, Media, Person
from adapters.line.api import LineApi, segment
from adapters.line.bubbles import RULES, bubbles_of
from adapters.line.manifest import MANIFEST
from adapters.line.webhook import read_event
from adapters.outgoing import Chat, Outgoing, Rules

REPLY_TOKEN_SECONDS = 50  # LINE allows about a minute


class LineCredentials(Credentials):
    channel_access_token: str = Field(min_length=1)
    channel_secret: str = Field(min_length=1)


class Line(Adapter[LineCredentials, Options], Receiver, Typist, Profiler):
    manifest = MANIFEST
    credentials_type = LineCredentials
    send_rate = 2000
    typing_lasts = 10
    _webhook_works = False

    @property
    def _api(self) -> LineApi:
        return LineApi(self.services, self.account.credentials.channel_access_token)

    @classmethod
    async def identify(cls, credentials: LineCredentials, services: Services) -> Identity:
        bot = await LineApi(services, credentials.channel_access_token).ask("GET", "info")
        if not (bot_id := id_in(bot, "userId")):
            raise PlatformError(Failure.RETRY, "the answer names no account")
        return Identity(bot_id, text_in(bot, "displayName") or text_in(bot, "basicId"))

    def rules(self, thread: str) -> Rules:
        return RULES

    async def send(self, message: Outgoing) -> str | None:
        chat, bubbles = message.chat, bubbles_of(message)
        if closed := chat.context.get("closed"):
            raise PlatformError(Failure(closed))
        # After a doubtful attempt only the retry key can prevent a double, and only a push takes it.
        answer = None if message.maybe_sent else await self._reply(chat, bubbles)
        if answer is None:
            answer = await self._api.push(chat.thread.partition(":")[2] or chat.customer_id, bubbles, message.id)
        return next((id_in(sent, "id") for sent in objects_in(answer, "sentMessages")), None) or None

    async def _reply(self, chat: Chat, bubbles: list[Json]) -> Json | None:
        """The free way. None if there is no token, or it is old or spent."""
        token = chat.context.get("reply_token")
        if not token or time.time() - chat.context["arrived"] > REPLY_TOKEN_SECONDS:
            return None
        return await self._api.ask_unless_refused("POST", "message/reply", {"replyToken": token, "messages": bubbles})

    async def show_typing(self, chat: Chat) -> None:
        if not chat.thread and not chat.context.get("closed"):
            body = {"chatId": chat.customer_id, "loadingSeconds": self.typing_lasts}
            await self._api.ask("POST", "chat/loading/start", body)

    async def profile(self, customer_id: str, thread: str) -> Person | None:
        kind, _, place = thread.partition(":")
        path = f"{kind}/{segment(place)}/member" if thread else "profile"
        if not (found := await self._api.ask_unless_refused("GET", f"{path}/{segment(customer_id)}")):
            return None
        name, picture, language = (text_in(found, key) or None for key in ("displayName", "pictureUrl", "language"))
        return Person(customer_id, name, picture, language=language)

    async def download(self, media: Media) -> Download:
        if media.source.startswith(("https://", "http://")):  # someone else's host: it must not see the token
            return await super().download(media)
        return await self._api.content(media.source)

    async def upkeep(self) -> None:
        if not self.account.webhook_url:
            raise PlatformError(Failure.ACCOUNT, advice="adapters.line.needs_public_url")
        endpoint = {"endpoint": self.account.webhook_url}
        await self._api.ask("PUT", "channel/webhook/endpoint", endpoint)
        if not self._webhook_works:
            await self._test_webhook(endpoint)
        if (await self._api.ask_unless_refused("GET", "channel/webhook/endpoint") or {}).get("active") is False:
            raise PlatformError(Failure.ACCOUNT, advice="adapters.line.webhook_off")

    async def _test_webhook(self, endpoint: Json) -> None:
        """No call confirms the channel secret, but a test delivery shows whether it verifies."""
        result = await self._api.ask_unless_refused("POST", "channel/webhook/test", endpoint) or {}
        if result.get("success") is False:
            advice = (
                "adapters.line.wrong_secret"
                if result.get("statusCode") == self.bad_signature_status
                else "adapters.line.unreachable"
            )
            raise PlatformError(Failure.ACCOUNT, text_in(result, "reason"), advice=advice)
        self._webhook_works = True

    @classmethod
    def split(cls, payload: Json) -> Iterable[tuple[str, Json]]:
        return [("", item) for item in objects_in(payload, "events")]

    def verify(self, webhook: Webhook) -> bool:
        signature = base64.b64encode(webhook.hmac_sha256(self.account.credentials.channel_secret))
        return webhook.header_is("X-Line-Signature", signature.decode())

    def parse(self, item: Json) -> list[Event]:
        return read_event(item, self.account.language, time.time())
