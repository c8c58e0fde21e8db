"""Our messages in Viber's shapes, within its 30 KB a request."""

import json
import math

from adapters.common.text import split_text
from adapters.events import Json
from adapters.outgoing import Outgoing, Rules, utf8_bytes, utf16_units

MAX_SENDER_UNITS = 28
MAX_PICTURE_BYTES = 10**6
MAX_FILE_BYTES = 50 * 10**6


def _weight(text: str) -> int:
    """Characters, counted so that each takes at most three bytes of JSON. A full text then takes 21 KB."""
    return max(utf16_units(text), math.ceil((utf8_bytes(json.dumps(text, ensure_ascii=False)) - 2) / 3))


# A file takes no caption. The largest keyboard fits in the 9 KB beside a full text.
RULES = Rules(text_limit=7000, measure=_weight, media=frozenset({"image", "file"}), choices=10, choice_limit=60)


def body_of(message: Outgoing, shop_name: str) -> Json:
    sender = next(iter(split_text(shop_name, MAX_SENDER_UNITS)), "Shop")
    body = {"receiver": message.chat.customer_id, "sender": {"name": sender}, **_content(message)}
    if message.choices:
        # Viber reads a button's label as HTML. A tap comes back as a text message of its `ActionBody`.
        buttons = [{"ActionType": "reply", "ActionBody": c, "Text": c.replace("<", "&lt;")} for c in message.choices]
        body["keyboard"] = {"Type": "keyboard", "Buttons": buttons}
    return body


def _content(message: Outgoing) -> Json:
    file = message.attachment
    if not file or not file.url or message.text or file.size > MAX_FILE_BYTES:
        return {"type": "text", "text": message.with_link().text}
    if file.kind == "image" and file.mime_type in ("image/jpeg", "image/png") and file.size <= MAX_PICTURE_BYTES:
        return {"type": "picture", "media": file.url, "text": ""}
    return {"type": "file", "media": file.url, "size": file.size, "file_name": file.filename[-256:]}
