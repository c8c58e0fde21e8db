"""One Telegram bot."""

import logging
import re
import time
from collections import OrderedDict
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING

from pydantic import Field, field_validator

from adapters.common.fields import id_in, text_in, time_in
from adapters.contract import (
    Account,
    Adapter,
    Credentials,
    Download,
    Host,
    Identity,
    Listener,
    Options,
    Receiver,
    Screener,
    Services,
    Typist,
    Webhook,
)
from adapters.errors import Failure, PlatformError
from adapters.events import Event, Json, Media, MessageEvent
from adapters.outgoing import CardRules, Chat, Outgoing, Rules
from adapters.telegram.content import full_name
from adapters.telegram.loading import load_client
from adapters.telegram.manifest import MANIFEST
from adapters.telegram.threads import BUSINESS, connection_of
from adapters.telegram.updates import Reader

if TYPE_CHECKING:
    from adapters.telegram.client import Client

log = logging.getLogger(__name__)

REMEMBERED = 1000
RECENT_SECONDS = 300  # Telegram repeats a failed delivery at least every two minutes
RULES = Rules(
    text_limit=4096,
    caption_limit=1024,
    media=frozenset({"image", "file"}),
    choices=20,
    choice_limit=64,
    cards=CardRules(6, buttons="with_text", pictures="apart"),
)
BUSINESS_RULES = replace(RULES, window=timedelta(hours=24))


class TelegramCredentials(Credentials):
    bot_token: str

    @field_validator("bot_token")
    @classmethod
    def _fits_a_path(cls, token: str) -> str:
        if not re.fullmatch(r"\d{1,20}:[\w-]{1,200}", token, re.ASCII):
            raise ValueError("must be the whole token from BotFather: digits, a colon, then letters and digits")
        return token


class TelegramOptions(Options):
    business_owners: list[int] = Field([], max_length=100)  # user ids, beside those of linked staff


async def _open_client(credentials: TelegramCredentials, services: Services) -> "Client":
    return (await load_client())(credentials.bot_token, services)


def _remember(memory: OrderedDict[str, str], name: str, value: str) -> str:
    """The first value given for a name."""
    if len(memory) > REMEMBERED:
        memory.popitem(last=False)
    return memory.setdefault(name, value)


class Telegram(Adapter[TelegramCredentials, TelegramOptions], Receiver, Listener, Screener, Typist):
    manifest = MANIFEST
    credentials_type = TelegramCredentials
    options_type = TelegramOptions
    send_rate = 30
    typing_lasts = 5

    def __init__(self, account: Account[TelegramCredentials, TelegramOptions], services: Services, host: Host) -> None:
        super().__init__(account, services, host)
        self._reader = Reader(account.external_id, account.language)
        self._clients: dict[str, Client] = {}
        self._owners: OrderedDict[str, str] = OrderedDict()  # by business thread
        self._album_heads: OrderedDict[str, str] = OrderedDict()  # the key of each album's first item
        self._registered_at: float | None = None

    async def _client(self) -> "Client":
        token = self.account.credentials.bot_token
        if token not in self._clients:
            self._clients = {token: await _open_client(self.account.credentials, self.services)}
        return self._clients[token]

    @classmethod
    async def identify(cls, credentials: TelegramCredentials, services: Services) -> Identity:
        bot = await (await _open_client(credentials, services)).me()
        if not (bot_id := id_in(bot, "id")):
            raise PlatformError(Failure.RETRY, "getMe gave no id")
        return Identity(bot_id, full_name(bot) or text_in(bot, "username"))

    def rules(self, thread: str) -> Rules:
        return BUSINESS_RULES if thread.startswith(BUSINESS) else RULES

    async def send(self, message: Outgoing) -> str | None:
        return await (await self._client()).send(message)

    async def show_typing(self, chat: Chat) -> None:
        await (await self._client()).show_typing(chat)

    async def download(self, media: Media) -> Download:
        return await (await self._client()).download(media)

    async def follow_up(self, task: Json) -> None:
        try:
            await (await self._client()).settle_tap(task["callback_query_id"])
        except PlatformError as error:
            if error.failure is not Failure.REJECTED:  # answered before, or too old: the button no longer spins
                raise

    async def upkeep(self) -> None:
        if not self.account.webhook_url:
            return
        client = await self._client()
        await client.set_webhook(self.account.webhook_url, self.account.webhook_secret)
        if self._registered_at is None:  # any failure so far dates from before this start
            self._registered_at = time.time()
            return
        info = await client.webhook_info()
        failed_at, since = time_in(info, "last_error_date"), max(self._registered_at, time.time() - RECENT_SECONDS)
        if info.get("pending_update_count") and failed_at and failed_at.timestamp() >= int(since):
            raise PlatformError(
                Failure.ACCOUNT, text_in(info, "last_error_message"), advice="adapters.telegram.unreachable"
            )

    async def release(self) -> None:
        if self.account.webhook_url:
            await (await self._client()).delete_webhook()

    def verify(self, webhook: Webhook) -> bool:
        return webhook.header_is("X-Telegram-Bot-Api-Secret-Token", self.account.webhook_secret)

    def parse(self, item: Json) -> list[Event]:
        return self._reader.read(item)

    async def screen(self, events: list[Event]) -> list[Event]:
        kept = []
        for event in events:
            if isinstance(event, MessageEvent):
                if event.thread.startswith(BUSINESS) and not await self._serves(event.thread):
                    continue
                # An album comes item by item, and needs one answer.
                album = event.metadata.get("album")
                if album and _remember(self._album_heads, album, event.key) != event.key and not event.text:
                    event.needs_answer = False
            kept.append(event)
        return kept

    async def _serves(self, thread: str) -> bool:
        """Anyone can attach a bot to their own account, and would get the shop's assistant for nothing."""
        if not (owner := self._owners.get(thread)):
            try:
                owner = await (await self._client()).business_owner(connection_of(thread))
            except PlatformError as error:
                if error.failure.is_passing or error.failure is Failure.CREDENTIALS:
                    raise
            if not owner:
                return False
            _remember(self._owners, thread, owner)
        return owner in map(str, self.account.options.business_owners) or await self.host.is_staff(owner)

    @property
    def listens(self) -> bool:
        return not self.account.webhook_url

    async def listen(self) -> None:
        """Telegram keeps what was not confirmed, so there is no cursor to store.

        An offset is used once, to confirm a stored batch. Kept longer, it would discard the updates that come
        when ids start again from a lower number.
        """
        client, offset = await self._client(), None
        await client.delete_webhook()
        while True:
            updates = await client.updates(offset)
            if events := await self.screen([event for update in updates for event in self._parse_or_skip(update)]):
                await self.host.submit(events)
            offset = updates[-1]["update_id"] + 1 if updates else None

    def _parse_or_skip(self, update: Json) -> list[Event]:
        try:
            return self.parse(update)
        except Exception:  # left unconfirmed, it would come back for ever and hold up the rest
            log.exception("Skipped Telegram update %s of platform %s", update["update_id"], self.account.id)
            return []
