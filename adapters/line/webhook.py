"""LINE's webhook events as ours."""

from collections.abc import Callable

from adapters.common.fields import coordinates_in, id_in, lines, object_in, text_in, time_in
from adapters.errors import Failure, PlatformError
from adapters.events import Edit, Event, Json, Media, MediaKind, MessageEvent, Person, Trouble, Unsend
from config.texts import translate

_FILES: dict[str, MediaKind] = {"image": "image", "video": "video", "audio": "audio", "file": "file"}


def read_event(item: Json, language: str, now: float) -> list[Event]:
    """`now` is when it arrived: a reply token lasts from then."""
    kind, source, content = text_in(item, "type"), object_in(item, "source"), object_in(item, "message")
    thread = _thread(source)
    customer_id = id_in(source, "userId") or thread.partition(":")[2]
    key = id_in(item, "webhookEventId") or f"{kind}:{customer_id}:{id_in(content, 'id')}:{id_in(item, 'timestamp')}"
    if kind == "unsend" and (target := id_in(object_in(item, "unsend"), "messageId")):
        return [Unsend(key, target)]
    if kind == "messageEdited" and (target := id_in(content, "id")):
        return [Edit(key, target, text_in(content, "text"))]
    if kind not in _FILLERS or not customer_id:
        return []
    message = MessageEvent(key, Person(customer_id), thread=thread, needs_answer=not thread, raw=item)
    message.sent_at = time_in(item, "timestamp", 1000)
    message.reply_context = {"reply_token": text_in(item, "replyToken"), "arrived": now}
    _FILLERS[kind](message, item, language)
    if item.get("mode") != "standby":
        return [message]
    message.needs_answer, message.reply_context = False, {"closed": Failure.THREAD_OWNED.value}
    return [message, Trouble(f"standby:{int(now // 3600)}", PlatformError(Failure.THREAD_OWNED, "standby"))]


def _thread(source: Json) -> str:
    kind = source.get("type")
    return f"{kind}:{id_in(source, f'{kind}Id')}" if kind in ("group", "room") else ""


def _said(message: MessageEvent, item: Json, _: str) -> None:
    content = object_in(item, "message")
    kind, message.text = text_in(content, "type"), text_in(content, "text")
    message.external_id, message.reply_to = id_in(content, "id") or None, id_in(content, "quotedMessageId") or None
    if kind in _FILES:
        message.content_type = _FILES[kind]
        if source := text_in(object_in(content, "contentProvider"), "originalContentUrl") or message.external_id:
            message.media = [Media(_FILES[kind], source, text_in(content, "fileName") or None)]
        if object_in(content, "imageSet").get("index", 1) != 1:  # an album needs one answer
            message.needs_answer = False
    elif kind == "location":
        point = coordinates_in(content, "latitude", "longitude")
        message.content_type = "location"
        message.text = lines(text_in(content, "title"), text_in(content, "address"), point)
    elif kind == "sticker":
        message.content_type = "sticker"
        message.metadata = {"package_id": id_in(content, "packageId"), "sticker_id": id_in(content, "stickerId")}
    elif kind != "text":
        message.content_type = "unsupported"


def _tapped(message: MessageEvent, item: Json, _: str) -> None:
    postback = object_in(item, "postback")
    data, picked = text_in(postback, "data"), object_in(postback, "params")
    message.content_type, message.metadata = "button", {"payload": data}
    message.text = lines(data, *(text_in(picked, name) for name in ("date", "time", "datetime")))


def _notice(message: MessageEvent, item: Json, language: str) -> None:
    message.content_type, message.text = "notice", translate(f"adapters.line.{item['type']}", language)
    message.needs_answer = message.opens_window = False
    # LINE answers a push to someone who blocked the account as if it had arrived. A redelivery may be out of date.
    if item["type"] == "unfollow":
        is_fresh = not object_in(item, "deliveryContext").get("isRedelivery")
        message.reply_context = {"closed": Failure.RECIPIENT_GONE.value} if is_fresh else None


_FILLERS: dict[str, Callable[[MessageEvent, Json, str], None]] = {
    "message": _said,
    "postback": _tapped,
    "follow": _notice,
    "unfollow": _notice,
}
