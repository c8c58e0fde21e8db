"""Zalo's webhook events and its lists of past messages, as the gateway's events."""

import json
from typing import Literal

from adapters.common.fields import coordinates_in, id_in, lines, object_in, objects_in, text_in
from adapters.events import (
    ContentType,
    Event,
    Json,
    Media,
    MediaKind,
    MessageEvent,
    Person,
    Receipt,
    Unsend,
    Withdrawal,
)
from adapters.zalo.fields import moment_in, number_in, phone_in

ANONYMOUS = "anonymous"  # the thread of a visitor who chats through Zalo's web widget without signing in

_RECEIPTS: dict[str, Literal["delivered", "read"]] = {"user_received_message": "delivered", "user_seen_message": "read"}
_MEDIA: dict[str, MediaKind] = {
    "image": "image",
    "photo": "image",
    "gif": "image",
    "audio": "audio",
    "voice": "audio",
    "video": "video",
    "file": "file",
    "sticker": "sticker",
}
_REACTIONS = {"/-strong": "👍", "/-heart": "❤️", ":>": "😆", ":o": "😮", ":-((": "😢", ":-h": "😠", "/-weak": "👎"}
_Content = tuple[ContentType, str, Media | None]


def account_id(event: Json) -> str:
    """Which field names the Official Account depends on the event."""
    if oa_id := id_in(event, "oa_id"):
        return oa_id
    name = text_in(event, "event_name")
    return _party(event, "sender" if name.startswith("oa_") or name in _RECEIPTS else "recipient")


def parse_event(event: Json, app_id: str) -> list[Event]:
    name = text_in(event, "event_name")
    if "_group" in name:
        return []
    if name.startswith(("user_send_", "anonymous_send_", "oa_send_")):
        return _message(event, name, app_id)
    if name in _RECEIPTS:
        return _receipts(event, _RECEIPTS[name])
    if name == "user_reacted_message":
        return _reaction(event)
    if name == "user_submit_info":
        return _shared_details(event)
    if name == "user_withdraw":
        return _withdrawal(event)
    return []


def listed_customer(entry: Json) -> Person:
    side = "from" if number_in(entry, "src") == 1 else "to"
    name, avatar = text_in(entry, f"{side}_display_name"), text_in(entry, f"{side}_avatar")
    return Person(id_in(entry, f"{side}_id"), name or None, avatar or None)


def parse_listed(entry: Json, customer: Person) -> MessageEvent | None:
    """One entry of a conversation's history, under the key that its webhook has."""
    if not (message_id := id_in(entry, "message_id")):
        return None
    kind = text_in(entry, "type").lower() or "text"
    payloads = objects_in(entry, "links") or [{"url": entry.get("url"), "coordinates": entry.get("location")}]
    attachments = [] if kind == "text" else [_attachment(kind.removesuffix("s"), payload) for payload in payloads]
    words = text_in(entry, "message") or text_in(entry, "description")
    message = _compose(_message_key(message_id), customer, words, attachments, kind)
    message.external_id, message.sent_at, message.raw = message_id, moment_in(entry, "time"), entry
    if number_in(entry, "src") != 1:
        # The list does not say who on the shop's side wrote. The gateway knows its own by their ids.
        message.author, message.needs_answer, message.opens_window = "staff", False, False
    return message


def _party(event: Json, role: str) -> str:
    return id_in(object_in(event, role), "id")


def _message_key(message_id: str) -> str:
    return f"message:{message_id}"


def _message(event: Json, name: str, app_id: str) -> list[Event]:
    is_echo = name.startswith("oa_")
    customer, body = _party(event, "recipient" if is_echo else "sender"), object_in(event, "message")
    if not customer or (is_echo and not body):
        return []
    message_id = id_in(body, "msg_id")
    key = _message_key(message_id) if message_id else f"{name}:{customer}:{id_in(event, 'timestamp')}"
    attachments = [
        _attachment(text_in(item, "type"), object_in(item, "payload")) for item in objects_in(body, "attachments")
    ]
    message = _compose(key, Person(customer), text_in(body, "text"), attachments, name.rpartition("_")[2])
    message.external_id, message.reply_to = message_id or None, id_in(body, "quote_msg_id") or None
    message.sent_at, message.raw = moment_in(event, "timestamp"), event
    if id_by_app := id_in(event, "user_id_by_app"):
        message.customer.metadata["user_id_by_app"] = id_by_app  # an erasure request may name only this
    if ANONYMOUS in name:
        message.thread = ANONYMOUS
        if conversation_id := id_in(body, "conversation_id"):
            message.reply_context = {"conversation_id": conversation_id}
    if is_echo:
        message.needs_answer = message.opens_window = False
        if object_in(event, "sender").get("admin_id"):
            message.author = "staff"
        else:
            message.author = "ours" if id_in(event, "app_id") == app_id else "automation"
    return [message]


def _compose(key: str, customer: Person, words: str, attachments: list[_Content], kind: str) -> MessageEvent:
    content_type: ContentType = attachments[0][0] if attachments else "text" if kind == "text" else "unsupported"
    if content_type == "unsupported" and words and kind in ("text", "link", "list"):
        content_type = "text"
    text = lines(words, *(shown for _, shown, _ in attachments if shown not in words))
    media = [file for _, _, file in attachments if file]
    return MessageEvent(key, customer, text, content_type, media=media)


def _attachment(kind: str, payload: Json) -> _Content:
    url = text_in(payload, "url")
    if media_kind := _MEDIA.get(kind):
        source = url or text_in(payload, "thumbnail")
        return media_kind, "", Media(media_kind, source, text_in(payload, "name") or None) if source else None
    if kind == "location":
        return "location", coordinates_in(_maybe_json(payload.get("coordinates")), "latitude", "longitude"), None
    if kind == "link":
        return "link", url, None
    if kind == "business_card":
        card = {**payload, **_maybe_json(payload.get("description"))}
        return "contact", " ".join(filter(None, (text_in(card, "name"), phone_in(card, "phone")))), None
    return "unsupported", url, None


def _maybe_json(value: object) -> Json:
    """Some objects arrive encoded once more, as a string."""
    try:
        found = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def _receipts(event: Json, status: Literal["delivered", "read"]) -> list[Event]:
    body, customer = object_in(event, "message"), _party(event, "recipient") or None
    listed = body.get("msg_ids")
    targets = listed if isinstance(listed, list) else [body.get("msg_id")]
    return [Receipt(f"{status}:{target}", status, customer, target) for target in targets if isinstance(target, str)]


def _aside(event: Json, key: str, customer: Person, words: str, content_type: ContentType) -> MessageEvent:
    """Stored and shown, but neither answered nor counted by Zalo as an interaction."""
    sent_at = moment_in(event, "timestamp")
    return MessageEvent(
        key, customer, words, content_type, sent_at=sent_at, needs_answer=False, opens_window=False, raw=event
    )


def _reaction(event: Json) -> list[Event]:
    body, customer = object_in(event, "message"), _party(event, "sender")
    target, icon = id_in(body, "msg_id"), text_in(body, "react_icon")
    key, reaction_id = f"reaction:{target}:{id_in(event, 'timestamp')}:{icon}", f"reaction:{customer}:{target}"
    if not (customer and icon):
        return []
    if icon == "/-remove":
        return [Unsend(key, reaction_id)]
    message = _aside(event, key, Person(customer), _REACTIONS.get(icon, icon), "reaction")
    message.external_id, message.reply_to = reaction_id, target or None
    return [message]


def _shared_details(event: Json) -> list[Event]:
    if not (customer_id := _party(event, "sender")):
        return []
    details = object_in(event, "info")
    customer = Person(customer_id, text_in(details, "name") or None, phone=phone_in(details, "phone"))
    address = ", ".join(filter(None, (id_in(details, part) for part in ("address", "ward", "district", "city"))))
    words = lines(customer.name or "", customer.phone or "", address)
    return [_aside(event, f"details:{customer_id}:{id_in(event, 'timestamp')}", customer, words, "contact")]


def _withdrawal(event: Json) -> list[Event]:
    customer_id, id_by_app = id_in(event, "user_id"), id_in(event, "user_id_by_app")
    key = f"withdraw:{customer_id}:{id_by_app}:{id_in(event, 'timestamp')}"
    return [Withdrawal(key, customer_id, {"user_id_by_app": id_by_app} if id_by_app else {})]
