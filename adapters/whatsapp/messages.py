"""WhatsApp webhook items, as the gateway's events."""

from collections.abc import Iterator
from typing import Literal

from adapters.common.fields import coordinates_in, id_in, lines, object_in, objects_in, text_in
from adapters.errors import Failure
from adapters.events import (
    ContentType,
    Edit,
    Event,
    Json,
    Media,
    MediaKind,
    MessageEvent,
    Person,
    Receipt,
    Referral,
    Renumbered,
    Trouble,
    Unsend,
)
from adapters.meta.graph import GraphError
from adapters.meta.taps import tapped_words
from adapters.meta.times import moment
from adapters.meta.webhook import marked_id
from adapters.whatsapp.failures import FAILURES, MARKETING_WITHHELD
from config.texts import translate

_SECTIONS = ("messages", "message_echoes", "statuses", "errors")
_FIELDS = ("messages", "smb_message_echoes", "standby")
_MEDIA: dict[str, MediaKind] = {
    "image": "image",
    "audio": "audio",
    "video": "video",
    "document": "file",
    "sticker": "sticker",
}
_STATUSES: dict[str, Literal["sent", "delivered", "read", "failed"]] = {
    "sent": "sent",
    "delivered": "delivered",
    "read": "read",
    "played": "read",
    "failed": "failed",
}


def split_change(change: Json) -> Iterator[tuple[str, Json]]:
    """Each message, echo, status and error, with the number that it is for and the contact that it concerns."""
    value = object_in(change, "value")
    number = id_in(object_in(value, "metadata"), "phone_number_id")
    if not number or change.get("field") not in _FIELDS:
        return
    value = object_in(value, "standby") or value
    contacts = {id_in(c, name): c for c in objects_in(value, "contacts") for name in ("wa_id", "user_id")}
    contacts.pop("", None)
    for section in _SECTIONS:
        for event in objects_in(value, section):
            side = "to" if section == "message_echoes" else "from"
            contact = contacts.get(id_in(event, f"{side}_user_id")) or contacts.get(id_in(event, side), {})
            yield number, {"section": section, "event": event, "contact": contact, "field": change["field"]}


def read_message(event: Json, contact: Json, language: str, *, is_echo: bool) -> list[Event]:
    wamid, kind = id_in(event, "id"), text_in(event, "type")
    body, customer = object_in(event, kind), _customer(event, contact, "to" if is_echo else "from")
    if not wamid or event.get("group_id"):
        return []
    if kind == "system":
        return _renumbering(wamid, event, body)
    if kind in ("edit", "revoke"):
        return _change(wamid, kind, body)
    if not customer.id:
        return []

    message = MessageEvent(wamid, customer, external_id=wamid, sent_at=moment(event.get("timestamp")), raw=event)
    message.content_type, message.text = _content(kind, event, language)
    message.reply_to = id_in(object_in(event, "context"), "id") or None
    if kind in _MEDIA and (media_id := id_in(body, "id")):
        mime_type = text_in(body, "mime_type").partition(";")[0] or None
        message.media = [Media(_MEDIA[kind], media_id, text_in(body, "filename") or None, mime_type)]
    if ad := object_in(event, "referral"):
        details = (id_in(ad, name) or None for name in ("source_id", "headline", "body", "source_url"))
        message.referral = Referral(text_in(ad, "source_type") or "ad", *details)
    if kind == "reaction":
        message.reply_to, message.needs_answer = id_in(body, "message_id") or None, False
        message.external_id = f"reaction:{'shop' if is_echo else 'customer'}:{message.reply_to}"
        if not message.text:
            return [Unsend(wamid, message.external_id)]
    if is_echo:  # our own sends give statuses, never echoes
        message.author, message.needs_answer, message.opens_window = "staff", False, False
    else:
        message.reply_context = {"message_id": wamid}
    return [message]


def read_status(event: Json) -> list[Event]:
    wamid, name = id_in(event, "id"), text_in(event, "status")
    if not wamid or name not in _STATUSES:
        return []
    customer = id_in(event, "recipient_user_id") or id_in(event, "recipient_id") or None
    receipt = Receipt(f"{wamid}:{name}", _STATUSES[name], customer, wamid)
    receipt.outbox_id = marked_id(event.get("biz_opaque_callback_data"))
    if name != "failed":
        return [receipt]
    receipt.error = advised(GraphError(next(iter(objects_in(event, "errors")), {}), FAILURES))
    concerns_owner = receipt.error.failure in (Failure.ACCOUNT, Failure.QUOTA)
    return [receipt, Trouble(f"{wamid}:trouble", receipt.error)] if concerns_owner else [receipt]


def read_error(event: Json, at: str) -> list[Event]:
    error = GraphError(event, FAILURES)
    return [Trouble(f"error:{error.code}:{at}", error)]


def advised(error: GraphError) -> GraphError:
    if error.code in MARKETING_WITHHELD:
        error.advice = "adapters.whatsapp.withheld"
    return error


def _customer(event: Json, contact: Json, side: str) -> Person:
    """Known by the business-scoped id where there is one: the phone number comes and goes for one person."""
    phone, profile = id_in(event, side) or id_in(contact, "wa_id"), object_in(contact, "profile")
    username = text_in(profile, "username")
    return Person(
        id=id_in(event, f"{side}_user_id") or id_in(contact, "user_id") or phone,
        name=text_in(profile, "name") or username or None,
        phone=f"+{phone}" if phone.isdecimal() else None,
        metadata={"username": username} if username else {},
    )


def _renumbering(wamid: str, event: Json, system: Json) -> list[Event]:
    former = id_in(system, "previous_user_id") or id_in(event, "from_user_id") or id_in(event, "from")
    current = id_in(system, "user_id") or id_in(system, "wa_id")
    is_change = system.get("type") in ("user_changed_number", "user_changed_user_id")
    return [Renumbered(wamid, former, current)] if is_change and former and current and former != current else []


def _change(wamid: str, kind: str, body: Json) -> list[Event]:
    if not (target := id_in(body, "original_message_id")):
        return []
    if kind == "revoke":
        return [Unsend(wamid, target)]
    edited = object_in(body, "message")
    content = object_in(edited, text_in(edited, "type"))
    return [Edit(wamid, target, text_in(content, "body") or text_in(content, "caption"))]


def _content(kind: str, event: Json, language: str) -> tuple[ContentType, str]:
    body = object_in(event, kind)
    match kind:
        case "text":
            return "text", text_in(body, "body")
        case _ if kind in _MEDIA:
            return _MEDIA[kind], text_in(body, "caption")
        case "reaction":
            return "reaction", text_in(body, "emoji")
        case "location":
            return "location", lines(
                text_in(body, "name"), text_in(body, "address"), coordinates_in(body, "latitude", "longitude")
            )
        case "contacts":
            return "contact", lines(*map(_card, objects_in(event, kind)))
        case "button":
            return "button", text_in(body, "text") or text_in(body, "payload")
        case "interactive":
            tap = object_in(body, text_in(body, "type"))
            text = lines(text_in(tap, "title"), text_in(tap, "description"), text_in(tap, "response_json"))
            text = tapped_words(text_in(tap, "id")) or text
            return "button" if text else "unsupported", text
        case "order":
            items = map(_order_line, objects_in(body, "product_items"))
            return "text", lines(translate("adapters.whatsapp.order", language), *items, text_in(body, "text"))
    return "unsupported", ""


def _card(card: Json) -> str:
    phones = (text_in(phone, "phone") for phone in objects_in(card, "phones"))
    return ", ".join(filter(None, (text_in(object_in(card, "name"), "formatted_name"), *phones)))


def _order_line(item: Json) -> str:
    line = f"{id_in(item, 'quantity') or 1} × {id_in(item, 'product_retailer_id')}"
    price = item.get("item_price")
    return f"{line} ({price} {text_in(item, 'currency')})" if isinstance(price, int | float | str) else line
