"""One Viber bot."""

from datetime import UTC, datetime, timedelta

from pydantic import Field

from adapters.common.fields import id_in, text_in
from adapters.contract import Adapter, Credentials, Identity, Options, Receiver, Services, Webhook
from adapters.errors import Failure, PlatformError
from adapters.events import Event, Json
from adapters.outgoing import Outgoing, Rules
from adapters.viber.api import NOT_SUBSCRIBED, WEBHOOK_NOT_SET, ViberError, ask
from adapters.viber.callbacks import read_callback
from adapters.viber.manifest import MANIFEST
from adapters.viber.sending import RULES, body_of

EVENT_TYPES = ["delivered", "seen", "failed", "subscribed", "unsubscribed", "conversation_started"]
SUBSCRIBING_TAKES = timedelta(seconds=5)  # a first message subscribes its sender, and a fast answer can get ahead


class ViberCredentials(Credentials):
    auth_token: str = Field(min_length=1)


class Viber(Adapter[ViberCredentials, Options], Receiver):
    manifest = MANIFEST
    credentials_type = ViberCredentials

    async def _ask(self, method: str, body: Json) -> Json:
        return await ask(self.services, self.account.credentials.auth_token, method, body)

    @classmethod
    async def identify(cls, credentials: ViberCredentials, services: Services) -> Identity:
        bot = await ask(services, credentials.auth_token, "get_account_info", {})
        if not (bot_id := id_in(bot, "id")):
            raise PlatformError(Failure.RETRY, "the answer names no account")
        return Identity(bot_id, text_in(bot, "name") or text_in(bot, "uri"))

    def rules(self, thread: str) -> Rules:
        return RULES

    async def send(self, message: Outgoing) -> str | None:
        try:
            return id_in(await self._ask("send_message", body_of(message, self.account.name)), "message_token") or None
        except ViberError as error:
            wrote_at = message.chat.customer_wrote_at
            if error.status == NOT_SUBSCRIBED and wrote_at and datetime.now(UTC) - wrote_at < SUBSCRIBING_TAKES:
                raise PlatformError(Failure.RETRY, error.detail, retry_after=2) from None
            if error.status == WEBHOOK_NOT_SET:
                await self.upkeep()
                raise PlatformError(Failure.RETRY, error.detail) from None
            if error.failure is Failure.REJECTED and message.attachment:  # it refuses files by their extension
                return await self.send(message.with_link())
            raise

    async def upkeep(self) -> None:
        """Viber posts to the webhook before it answers, so the account must be served by now."""
        if not self.account.webhook_url:
            raise PlatformError(Failure.ACCOUNT, advice="adapters.viber.needs_public_url")
        wanted = {"event_types": EVENT_TYPES, "send_name": True, "send_photo": True}
        await self._ask("set_webhook", {"url": self.account.webhook_url, **wanted})

    async def release(self) -> None:
        if self.account.webhook_url:
            await self._ask("set_webhook", {"url": ""})

    def verify(self, webhook: Webhook) -> bool:
        signature = webhook.hmac_sha256(self.account.credentials.auth_token).hex()
        return webhook.header_is("X-Viber-Content-Signature", signature)

    def parse(self, item: Json) -> list[Event]:
        return read_callback(item, self.account.language)
