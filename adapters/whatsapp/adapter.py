"""One connected phone number."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from yarl import URL

from adapters.common.fields import lines, object_in, objects_in, text_in
from adapters.common.transport import download
from adapters.contract import Credentials, Download, Identity, Services, Typist
from adapters.errors import Failure, PlatformError
from adapters.events import Event, Json, Media, MessageEvent
from adapters.meta.graph import Graph, GraphError, NodeId, Secret, if_permitted
from adapters.meta.settings import MetaSettings
from adapters.meta.webhook import MetaAdapter, MetaOptions, misdirected, on_standby, require_public_url
from adapters.outgoing import Chat, Outgoing, Rules
from adapters.whatsapp import sending
from adapters.whatsapp.failures import FAILURES
from adapters.whatsapp.manifest import MANIFEST
from adapters.whatsapp.messages import read_error, read_message, read_status, split_change

_MEDIA_DOMAINS = (".fbsbx.com", ".facebook.com", ".fbcdn.net", ".whatsapp.net")
_INVALID_VALUE = 131009


class NumberCredentials(Credentials):
    phone_number_id: NodeId
    access_token: Secret
    app_secret: Secret
    waba_id: NodeId | None = None

    def graph(self, services: Services) -> Graph:
        return Graph(services, self.access_token, self.app_secret, FAILURES)


def is_meta_host(url: str, api_url: str) -> bool:
    """Whether a media URL may be shown the token: Meta's own, or on the API host that the operator set."""
    with suppress(ValueError):
        parsed = URL(url)
        is_meta = parsed.scheme == "https" and (parsed.host or "").endswith(_MEDIA_DOMAINS)
        return not parsed.user and (is_meta or parsed.origin() == URL(api_url).origin())
    return False


async def _may_send_from(graph: Graph, number_id: str) -> bool:
    """Marks no real message as read. Meta objects to its id only once it has accepted the token for this number."""
    body = {"messaging_product": "whatsapp", "status": "read", "message_id": "wamid.0"}
    try:
        await graph.request("POST", number_id, "messages", body=body)
    except GraphError as error:
        return error.code == _INVALID_VALUE
    return True


class WhatsApp(MetaAdapter[NumberCredentials, MetaOptions], Typist):
    manifest = MANIFEST
    credentials_type = NumberCredentials
    options_type = MetaOptions
    hook_path = "/hooks/whatsapp"
    send_rate = 60  # of the number's 80 a second, which incoming messages share
    typing_lasts = 25

    @property
    def app_secret(self) -> str:
        return self.account.credentials.app_secret

    @property
    def graph(self) -> Graph:
        return self.account.credentials.graph(self.services)

    @classmethod
    async def identify(cls, credentials: NumberCredentials, services: Services) -> Identity:
        number_id, fields = credentials.phone_number_id, "id,display_phone_number,verified_name"
        graph = credentials.graph(services)
        try:
            number = await graph.confirm(number_id, number_id, fields, "adapters.whatsapp.unconfirmed")
        except PlatformError as error:
            # A 404 without Meta's error comes from a proxy that relays only messaging calls.
            if error.detail != "HTTP 404" or not await _may_send_from(graph, number_id):
                raise
            number = {}
        return Identity(
            number_id, text_in(number, "verified_name") or text_in(number, "display_phone_number") or number_id
        )

    @classmethod
    def split(cls, payload: Json) -> Iterator[tuple[str, Json]]:
        if payload.get("object") == "whatsapp_business_account":
            for entry in objects_in(payload, "entry"):
                for change in objects_in(entry, "changes"):
                    yield from split_change(change)

    def parse(self, item: Json) -> list[Event]:
        section, event, is_standby = item["section"], item["event"], item["field"] == "standby"
        if section == "statuses":
            return read_status(event)
        if section == "errors":  # they have no id and no time
            return read_error(event, f"{datetime.now(UTC):%Y%m%d%H}")
        events = read_message(event, item["contact"], self.account.language, is_echo=section == "message_echoes")
        for echo in events:
            if isinstance(echo, MessageEvent) and echo.author == "staff":
                is_no_reply = is_standby or echo.content_type == "reaction"
                if is_no_reply or self.account.options.is_automatic(echo.text):
                    echo.author = "automation"
        return on_standby(events) if is_standby else events

    def rules(self, thread: str) -> Rules:
        return sending.RULES

    async def send(self, message: Outgoing) -> str | None:
        return await sending.send(self.graph, self.account.external_id, message, self.account.language)

    async def show_typing(self, chat: Chat) -> None:
        if message_id := chat.context.get("message_id"):
            body = {"messaging_product": "whatsapp", "status": "read", "message_id": message_id}
            body["typing_indicator"] = {"type": "text"}
            await self.graph.request("POST", self.account.external_id, "messages", body=body)

    async def download(self, media: Media) -> Download:
        # A URL lasts five minutes, so each attempt asks for its own.
        url = text_in(await self.graph.get(media.source), "url")
        if not is_meta_host(url, MetaSettings.of(self.services.settings).meta_api_url):
            raise PlatformError(Failure.REJECTED, "the file is not on Meta's servers")
        return await download(self.services.http, url, self.graph.authorization)

    async def upkeep(self) -> None:
        """Subscribes, and never unsubscribes or overrides a callback: other numbers and tools may share both."""
        if waba_id := self.account.credentials.waba_id:
            await self.graph.subscribe(waba_id, "adapters.whatsapp.not_subscribed")
        number: Json = {}
        with if_permitted():
            number = await self.graph.get(self.account.external_id, fields="webhook_configuration,health_status")
        url, callbacks = require_public_url(self.account.webhook_url), object_in(number, "webhook_configuration")
        in_force = callbacks.get("phone_number") or callbacks.get("whatsapp_business_account")
        if "webhook_configuration" in number and (in_force or callbacks.get("application")) != url:
            raise misdirected(url)
        health = object_in(number, "health_status")
        if health.get("can_send_message") == "BLOCKED":
            blocked = (
                entity for entity in objects_in(health, "entities") if entity.get("can_send_message") == "BLOCKED"
            )
            reasons = (
                text_in(error, "error_description") for entity in blocked for error in objects_in(entity, "errors")
            )
            raise PlatformError(Failure.ACCOUNT, lines(*reasons))
