"""The Bot API calls that ScapBot makes. Import it through `loading`."""

import mimetypes
import re
from io import BytesIO
from typing import Any
from urllib.parse import quote

from aiogram import Bot, methods
from aiogram.enums import InputMediaType
from aiogram.types import BufferedInputFile, InputMediaPhoto

from adapters.common.fields import id_in, object_in, objects_in, text_in
from adapters.common.text import split_text
from adapters.contract import Download, Services
from adapters.errors import Failure, PlatformError
from adapters.events import Json, Media
from adapters.outgoing import Card, Chat, Outgoing, OutgoingFile, utf8_bytes
from adapters.telegram.manifest import TelegramSettings
from adapters.telegram.session import JsonSession
from adapters.telegram.threads import address_of, message_id
from adapters.telegram.updates import READERS

POLL_SECONDS = 25
UPLOAD_SECONDS = 120
MAX_PHOTO_BYTES = 10 * 10**6
MAX_FILE_BYTES = 50 * 10**6
MAX_BUTTON_BYTES = 64
_PHOTO_TYPES = ("image/jpeg", "image/png", "image/webp")
_UPDATE_KINDS = [*READERS, "business_connection"]


class Client:
    def __init__(self, token: str, services: Services) -> None:
        self._bot = Bot(token, JsonSession(services.http, TelegramSettings.of(services.settings).telegram_api_url))

    async def _ask(self, method: methods.TelegramMethod[Any], seconds: int | None = None) -> Json:
        result = await self._bot(method, seconds)
        return result if isinstance(result, dict) else {}

    async def me(self) -> Json:
        return await self._ask(methods.GetMe())

    async def set_webhook(self, url: str, secret: str) -> None:
        await self._ask(
            methods.SetWebhook(url=url, secret_token=secret, allowed_updates=_UPDATE_KINDS, max_connections=100)
        )

    async def webhook_info(self) -> Json:
        return await self._ask(methods.GetWebhookInfo())

    async def delete_webhook(self) -> None:
        await self._ask(methods.DeleteWebhook())

    async def updates(self, offset: int | None) -> list[Json]:
        """Waits for some. Telegram discards all those below `offset` for good."""
        method = methods.GetUpdates(offset=offset, timeout=POLL_SECONDS, allowed_updates=_UPDATE_KINDS)
        result: Any = await self._bot(method, POLL_SECONDS + 10)
        if not isinstance(result, list):
            raise PlatformError(Failure.RETRY, "getUpdates gave no list")
        return [update for update in result if isinstance(update, dict) and isinstance(update.get("update_id"), int)]

    async def business_owner(self, connection_id: str) -> str:
        connection = await self._ask(methods.GetBusinessConnection(business_connection_id=connection_id))
        return id_in(object_in(connection, "user"), "id")

    async def show_typing(self, chat: Chat) -> None:
        await self._ask(methods.SendChatAction(action="typing", **address_of(chat)))

    async def settle_tap(self, callback_query_id: str) -> None:
        await self._ask(methods.AnswerCallbackQuery(callback_query_id=callback_query_id))

    async def send(self, message: Outgoing) -> str | None:
        if message.attachment and message.attachment.size > MAX_FILE_BYTES:
            message = message.with_link()
        arguments = address_of(message.chat)
        if labels := message.choices or [card.tap for card in message.cards if card.tap]:
            arguments["reply_markup"] = _keyboard(labels)
        if message.cards and not message.text:
            sent = await self._show_photos(message.cards, **arguments)
        elif message.attachment:
            sent = await self._upload(message.attachment, caption=message.text or None, **arguments)
        else:
            sent = await self._ask(methods.SendMessage(text=message.text, **arguments))
        chat_id, number = id_in(object_in(sent, "chat"), "id") or arguments["chat_id"], id_in(sent, "message_id")
        return message_id(message.chat.thread, chat_id, number) if number else None

    async def _show_photos(self, cards: list[Card], **arguments: Any) -> Json:
        """Telegram fetches them. An album needs at least two, and is known by its first message."""
        if len(cards) == 1:
            return await self._ask(methods.SendPhoto(photo=cards[0].image_url, caption=cards[0].caption, **arguments))
        album: list[Any] = [
            InputMediaPhoto(type=InputMediaType.PHOTO, media=card.image_url, caption=card.caption) for card in cards
        ]
        sent: Any = await self._bot(methods.SendMediaGroup(media=album, **arguments))
        return next(iter(objects_in({"sent": sent}, "sent")), {})

    async def _upload(self, attachment: OutgoingFile, **arguments: Any) -> Json:
        filename = re.sub(r'[\x00-\x1f\x7f"\\]', "_", attachment.filename) or "file"  # it goes into a header
        file = BufferedInputFile(await attachment.read(), filename)
        if attachment.kind == "image" and attachment.mime_type in _PHOTO_TYPES and attachment.size <= MAX_PHOTO_BYTES:
            try:
                return await self._ask(methods.SendPhoto(photo=file, **arguments), UPLOAD_SECONDS)
            except PlatformError as error:
                if error.failure is not Failure.REJECTED:  # too long and narrow for a photo, it still goes as a file
                    raise
        return await self._ask(methods.SendDocument(document=file, **arguments), UPLOAD_SECONDS)

    async def download(self, media: Media) -> Download:
        path = text_in(await self._ask(methods.GetFile(file_id=media.source)), "file_path")
        if not path:
            raise PlatformError(Failure.REJECTED, "the file has no path")
        content = BytesIO()
        await self._bot.download_file(quote(path), content)
        mime_type = media.mime_type or mimetypes.guess_type(path)[0] or "application/octet-stream"
        return Download(content.getvalue(), mime_type)


def _keyboard(choices: list[str]) -> Json:
    return {
        "inline_keyboard": [
            [{"text": label, "callback_data": _button_data(number, label)}] for number, label in enumerate(choices, 1)
        ]
    }


def _button_data(number: int, label: str) -> str:
    """As much of the label as fits: a tap on an old message comes without its buttons."""
    if utf8_bytes(label) <= MAX_BUTTON_BYTES:
        return label
    return f"{number}. {split_text(label, MAX_BUTTON_BYTES - 4, utf8_bytes)[0]}"
