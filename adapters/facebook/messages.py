"""Messenger and Instagram webhook events, as the gateway's events."""

from typing import Literal

from adapters.common.fields import coordinates_in, id_in, lines, object_in, objects_in, text_in
from adapters.errors import Failure, PlatformError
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
    Trouble,
    Unsend,
)
from adapters.facebook.page import Page
from adapters.meta.taps import tapped_words
from adapters.meta.times import moment
from adapters.meta.webhook import marked_id
from config.texts import translate

# Meta's own inboxes. The Page inbox's id is published in two spellings; the last is Instagram's.
_INBOX_APPS = frozenset({"263902037430900", "26390203743090", "1217981644879628"})
_THUMBS_UP = frozenset({"369239263222822", "369239343222814", "369239383222810"})
_MEDIA: dict[str, MediaKind] = {"image": "image", "audio": "audio", "video": "video", "file": "file"}
# A story's media may not be stored, so it too is kept as a link.
_SHARED = frozenset({"fallback", "share", "post", "ig_post", "reel", "ig_reel", "story_mention", "ig_story"})


def read_event(event: Json, thread: str, page: Page, app_id: str) -> list[Event]:
    at = id_in(event, "timestamp")
    if policy := object_in(event, "policy_enforcement") or object_in(event, "policy-enforcement"):
        action = text_in(policy, "action")
        error = PlatformError(Failure.ACCOUNT, f"{action}: {text_in(policy, 'reason')}")
        return [] if action == "unblock" else [Trouble(f"policy:{action}:{at}", error)]

    sender = id_in(object_in(event, "sender"), "id")
    content = object_in(event, "message")
    from_shop = content.get("is_echo") is True or sender in (page.external_id, page.linked_id)
    customer = id_in(object_in(event, "recipient"), "id") if from_shop else sender
    if not customer:
        return []
    if change := _change(event, content) or (None if from_shop else _receipt(event, customer)):
        return [change]

    message = MessageEvent(f"{customer}:{at}", Person(customer), thread=thread, raw=event)
    message.sent_at = moment(event.get("timestamp"))
    if content:
        _fill_content(message, content)
        if from_shop:
            message.outbox_id = marked_id(content.get("metadata"))
            message.author = "ours" if message.outbox_id else _author(content, message.text, page, app_id)
            message.needs_answer = message.opens_window = False
        return [message]
    return [] if from_shop else _action(message, event, page.language)


def _change(event: Json, content: Json) -> Edit | Unsend | None:
    if content.get("is_deleted") is True and (mid := text_in(content, "mid")):
        return Unsend(f"{mid}:deleted", mid)
    edit = object_in(event, "message_edit")
    if (mid := text_in(edit, "mid")) and (text := text_in(edit, "text")):
        return Edit(f"{mid}:edit:{id_in(edit, 'num_edit') or id_in(event, 'timestamp')}", mid, text)
    return None


def _receipt(event: Json, customer: str) -> Receipt | None:
    status: Literal["read", "delivered"] = "read" if "read" in event else "delivered"
    news = object_in(event, "read") or object_in(event, "delivery")
    if until := moment(news.get("watermark")):
        return Receipt(f"{status}:{customer}:{id_in(news, 'watermark')}", status, customer, until=until)
    if mid := text_in(news, "mid"):
        return Receipt(f"{mid}:{status}", status, customer, target=mid)
    return None


def _author(content: Json, text: str, page: Page, own_app: str) -> Literal["staff", "automation", "ours"]:
    app = id_in(content, "app_id")
    if app and app == own_app:
        return "ours"
    # Instagram's echoes may name no app, and no person types a carousel.
    by_person = (not app and not _is_carousel(content)) or app in _INBOX_APPS or app in page.options.staff_app_ids
    return "staff" if by_person and not page.options.is_automatic(text) else "automation"


def _is_carousel(content: Json) -> bool:
    payloads = (object_in(attachment, "payload") for attachment in objects_in(content, "attachments"))
    return any("generic" in payload or payload.get("template_type") == "generic" for payload in payloads)


def _action(message: MessageEvent, event: Json, language: str) -> list[Event]:
    """A tap, a reaction or an arrival. Each opens the reply window, as a message does."""
    if postback := object_in(event, "postback"):
        message.external_id = text_in(postback, "mid") or None
        message.key = message.external_id or f"postback:{message.key}"
        payload = text_in(postback, "payload")
        message.content_type, message.text = "button", tapped_words(payload) or text_in(postback, "title") or payload
        message.metadata = {"payload": payload}
        message.referral = _referral(postback)
    elif reaction := object_in(event, "reaction"):
        message.reply_to = text_in(reaction, "mid") or None
        message.key = f"reaction:{text_in(reaction, 'action')}:{message.reply_to}:{message.key}"
        message.external_id = f"reaction:{message.reply_to}"
        if reaction.get("action") == "unreact":
            return [Unsend(message.key, message.external_id)]
        message.content_type, message.text = "reaction", text_in(reaction, "emoji") or text_in(reaction, "reaction")
        message.needs_answer = False
    elif referral := _referral(event):
        message.key, message.referral = f"referral:{message.key}", referral
        message.content_type, message.text = "notice", translate("adapters.facebook.arrived", language)
        message.needs_answer = False
    else:
        return []
    return [message]


def _fill_content(message: MessageEvent, content: Json) -> None:
    if mid := text_in(content, "mid"):
        message.key = message.external_id = mid
    message.text = text_in(content, "text")
    message.referral = _referral(content)
    if quoted := object_in(content, "reply_to"):
        message.reply_to = text_in(quoted, "mid") or None
        if story := object_in(quoted, "story"):
            message.referral = Referral("story", id_in(story, "id") or None, url=text_in(story, "url") or None)
    if tap := object_in(content, "quick_reply"):
        message.content_type, message.metadata = "button", {"payload": text_in(tap, "payload")}
    if attachments := objects_in(content, "attachments"):
        fill_attachments(message, attachments)
    elif not message.text:
        message.content_type = "unsupported"


def fill_attachments(message: MessageEvent, attachments: list[Json]) -> None:
    kinds: list[ContentType] = []
    shown, sources = [message.text], set()
    for attachment in attachments:
        kind, text, media = _attachment(attachment)
        kinds.append(kind)
        shown.append("" if text in message.text else text)
        if media and media.source not in sources:  # a sticker may come twice, under its old type and its new
            sources.add(media.source)
            message.media.append(media)
    message.text = lines(*dict.fromkeys(shown))
    readable = [kind for kind in kinds if kind != "unsupported"]
    message.content_type = readable[0] if readable else "text" if shown[0] else "unsupported"


def _attachment(attachment: Json) -> tuple[ContentType, str, Media | None]:
    kind, payload = text_in(attachment, "type"), object_in(attachment, "payload")
    url = text_in(payload, "url") or text_in(attachment, "url")
    title = text_in(payload, "title") or text_in(attachment, "title")
    sticker = id_in(payload, "sticker_id")
    if sticker in _THUMBS_UP:
        return "sticker", "👍", None
    if media_kind := "sticker" if sticker or kind == "sticker" else _MEDIA.get(kind):
        return media_kind, "", Media(media_kind, url, text_in(payload, "name") or None) if url else None
    if kind == "location":
        return "location", lines(title, coordinates_in(object_in(payload, "coordinates"), "lat", "long")), None
    if kind == "template":
        cards = objects_in(object_in(payload, "product") or object_in(payload, "generic") or payload, "elements")
        text = lines(
            text_in(payload, "text"), *(lines(text_in(card, "title"), text_in(card, "subtitle")) for card in cards)
        )
        return "text" if text else "unsupported", text, None
    return "link" if kind in _SHARED else "unsupported", lines(title, url), None


def _referral(holder: Json) -> Referral | None:
    if not (referral := object_in(holder, "referral")):
        return None
    ad, source = object_in(referral, "ads_context_data"), text_in(referral, "source").lower()
    product = id_in(object_in(referral, "product"), "id")
    return Referral(
        source="ad" if source == "ads" else "link" if source in ("", "shortlink") else source,
        id=id_in(referral, "ad_id") or id_in(ad, "post_id") or product or text_in(referral, "ref") or None,
        title=text_in(ad, "ad_title") or None,
        url=text_in(ad, "photo_url") or text_in(ad, "video_url") or text_in(referral, "referer_uri") or None,
    )
