"""Viber's callbacks as events."""

from adapters.common.fields import coordinates_in, id_in, lines, object_in, text_in, time_in
from adapters.errors import Failure, PlatformError
from adapters.events import ContentType, Event, Json, Media, MediaKind, MessageEvent, Person, Receipt, Referral
from config.texts import translate

_FILES: dict[str, MediaKind] = {"picture": "image", "video": "video", "file": "file", "sticker": "sticker"}


def read_callback(item: Json, language: str) -> list[Event]:
    kind, token = text_in(item, "event"), id_in(item, "message_token")
    user = object_in(item, "sender") or object_in(item, "user")
    customer_id = id_in(user, "id") or id_in(item, "user_id")
    # A receipt bears the token of the message that it describes.
    key = f"{kind}:{token}" if token else f"{kind}:{customer_id}:{id_in(item, 'timestamp')}"
    if token and kind in ("delivered", "seen"):
        return [Receipt(key, "read" if kind == "seen" else "delivered", customer_id or None, token)]
    if token and kind == "failed":
        error = PlatformError(Failure.REJECTED, text_in(item, "desc"))
        return [Receipt(key, "failed", customer_id or None, token, error=error)]
    if not customer_id:
        return []
    name, avatar, spoken = (text_in(user, field) or None for field in ("name", "avatar", "language"))
    message = MessageEvent(key, Person(customer_id, name, avatar, language=spoken), raw=item)
    message.sent_at, link = time_in(item, "timestamp", 1000), text_in(item, "context")
    if kind == "message":
        message.content_type, message.text, message.media = _content(object_in(item, "message"))
        message.external_id = token or None
    # Opening the chat is worth a record only when it tells where the customer came from.
    elif kind in ("subscribed", "unsubscribed") or (kind == "conversation_started" and link):
        message.content_type, message.text = "notice", translate(f"adapters.viber.{kind}", language)
        message.referral = Referral("link", link) if link else None
        message.needs_answer = message.opens_window = False
    else:
        return []
    return [message]


def _content(message: Json) -> tuple[ContentType, str, list[Media]]:
    kind, text, url = text_in(message, "type"), text_in(message, "text"), text_in(message, "media")
    if kind == "text":
        return "text", text, []
    if kind in _FILES:
        return _FILES[kind], text, [Media(_FILES[kind], url, text_in(message, "file_name") or None)] if url else []
    if kind == "url":
        return "link", lines(text, url), []
    if kind == "contact":
        contact = object_in(message, "contact")
        return "contact", lines(text_in(contact, "name"), id_in(contact, "phone_number")), []
    if kind == "location":
        place = object_in(message, "location")
        return "location", lines(text_in(place, "address"), coordinates_in(place, "lat", "lon")), []
    return "unsupported", text, []
