"""Consultation messages ("tin tư vấn"), with plain text for whatever Zalo will not take."""

from dataclasses import replace
from pathlib import PurePath

from adapters.common.fields import id_in
from adapters.common.text import shortened, split_text
from adapters.errors import Failure, PlatformError
from adapters.events import Json
from adapters.outgoing import Outgoing, OutgoingFile
from adapters.zalo.api import ZaloApi
from adapters.zalo.parsing import ANONYMOUS

TEXT_LIMIT, BUTTON_LIMIT = 2000, 100
_IMAGE_TYPES, _IMAGE_BYTES = ("image/jpeg", "image/png"), 2**20
_FILE_TYPES, _FILE_BYTES = (".pdf", ".doc", ".docx", ".csv"), 5 * 2**20


async def send(api: ZaloApi, message: Outgoing) -> str | None:
    if message.cards and not message.text:
        card = message.cards[0]
        return await _post(api, replace(message, text=card.caption), _picture(url=card.image_url))
    if message.cards:
        return await _post(api, message, _buttons([card.tap for card in message.cards]))
    if message.attachment or message.choices:
        try:
            if attachment := await _attachment(api, message):
                return await _post(api, message, attachment)
        except PlatformError as error:
            # Uploads have a monthly quota of their own, and not every account may send buttons.
            if error.failure not in (Failure.REJECTED, Failure.QUOTA):
                raise
        message = message.with_link().with_listed_choices()
    message_id = None
    # A link or a list of choices may have made it too long.
    for part in split_text(message.text, TEXT_LIMIT):
        message_id = await _post(api, replace(message, text=part))
    return message_id


async def _post(api: ZaloApi, message: Outgoing, attachment: Json | None = None) -> str | None:
    chat = message.chat
    path, recipient = "/v3.0/oa/message/cs", {"user_id": chat.customer_id}
    if chat.thread == ANONYMOUS:
        path = "/v2.0/oa/message"
        recipient = {"anonymous_id": chat.customer_id, "conversation_id": id_in(chat.context, "conversation_id")}
    content = {name: value for name, value in (("text", message.text), ("attachment", attachment)) if value}
    return id_in(await api.post(path, {"recipient": recipient, "message": content}), "message_id") or None


async def _attachment(api: ZaloApi, message: Outgoing) -> Json | None:
    return await _upload(api, message.attachment) if message.attachment else _buttons(message.choices)


def _buttons(taps: list[str]) -> Json:
    """A tap comes back as the customer's own text message, holding the payload."""
    buttons = [{"title": shortened(tap, BUTTON_LIMIT), "type": "oa.query.show", "payload": tap} for tap in taps]
    return {"type": "template", "payload": {"buttons": buttons}}


def _picture(**source: object) -> Json:
    return {"type": "template", "payload": {"template_type": "media", "elements": [{"media_type": "image", **source}]}}


async def _upload(api: ZaloApi, file: OutgoingFile) -> Json | None:
    if file.mime_type in _IMAGE_TYPES and file.size <= _IMAGE_BYTES:
        uploaded = await api.upload("image", file.filename, file.mime_type, await file.read())
        return _picture(attachment_id=uploaded.get("attachment_id"))
    if PurePath(file.filename).suffix.lower() in _FILE_TYPES and file.size <= _FILE_BYTES:
        uploaded = await api.upload("file", file.filename, file.mime_type, await file.read())
        return {"type": "file", "payload": {"token": uploaded.get("token")}}
    return None
