"""Our messages in Viber's shapes, within its 30 KB a request."""

import json
import math

from adapters.common.text import split_text
from adapters.events import Json
from adapters.outgoing import Card, CardRules, Outgoing, Rules, utf8_bytes, utf16_units

MAX_SENDER_UNITS = 28
MAX_PICTURE_BYTES = 10**6
MAX_FILE_BYTES = 50 * 10**6
COLUMNS, PICTURE_ROWS, TEXT_ROWS, BUTTON_ROWS = 6, 4, 2, 1


def _weight(text: str) -> int:
    """Characters, counted so that each takes at most three bytes of JSON. A full text then takes 21 KB."""
    return max(utf16_units(text), math.ceil((utf8_bytes(json.dumps(text, ensure_ascii=False)) - 2) / 3))


# A file takes no caption. The largest keyboard fits in the 9 KB beside a full text.
RULES = Rules(
    text_limit=7000,
    measure=_weight,
    media=frozenset({"image", "file"}),
    choices=10,
    choice_limit=60,
    cards=CardRules(6, buttons="apart", pictures="apart"),
)


def body_of(message: Outgoing, shop_name: str) -> Json:
    sender = next(iter(split_text(shop_name, MAX_SENDER_UNITS)), "Shop")
    body = {"receiver": message.chat.customer_id, "sender": {"name": sender}, **_content(message)}
    if message.choices:
        buttons = [_button(choice, choice) for choice in message.choices]
        body["keyboard"] = {"Type": "keyboard", "Buttons": buttons}
    return body


def _button(label: str, tap: str) -> Json:
    """A tap comes back as a text message of its `ActionBody`."""
    return {"ActionType": "reply", "ActionBody": tap, "Text": _html(label)}


def _html(text: str) -> str:
    return text.replace("<", "&lt;").replace("\n", "<br>")


def _carousel(cards: list[Card]) -> Json:
    """Cells fill blocks of one height, so a card's text takes the rows of a picture or a button that it lacks."""
    height = PICTURE_ROWS * any(card.image_url for card in cards) + TEXT_ROWS + BUTTON_ROWS
    inert, cells = {"ActionType": "none", "ActionBody": "none", "Silent": True, "Columns": COLUMNS}, []
    for card in cards:
        if card.image_url:
            cells.append(inert | {"Rows": PICTURE_ROWS, "Image": card.image_url})
        rows = height - PICTURE_ROWS * bool(card.image_url) - BUTTON_ROWS * bool(card.tap)
        cells.append(inert | {"Rows": rows, "Text": _html(card.caption)})
        if card.tap:
            cells.append(_button(card.label, card.tap) | {"Columns": COLUMNS, "Rows": BUTTON_ROWS})
    media = {"Type": "rich_media", "ButtonsGroupColumns": COLUMNS, "ButtonsGroupRows": height, "Buttons": cells}
    return {"type": "rich_media", "min_api_version": 2, "rich_media": media}


def _content(message: Outgoing) -> Json:
    if message.cards:
        return _carousel(message.cards)
    file = message.attachment
    if not file or not file.url or message.text or file.size > MAX_FILE_BYTES:
        return {"type": "text", "text": message.with_link().text}
    if file.kind == "image" and file.mime_type in ("image/jpeg", "image/png") and file.size <= MAX_PICTURE_BYTES:
        return {"type": "picture", "media": file.url, "text": ""}
    return {"type": "file", "media": file.url, "size": file.size, "file_name": file.filename[-256:]}
