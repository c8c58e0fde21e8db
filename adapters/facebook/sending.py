"""The Send API: what each kind of thread allows, and one attempt at a message."""

from dataclasses import replace
from datetime import UTC, datetime

from adapters.common.fields import id_in
from adapters.errors import Failure, PlatformError
from adapters.events import Json
from adapters.facebook.page import INSTAGRAM, LONG_WINDOW, POST, WINDOW
from adapters.meta.graph import Graph, GraphError
from adapters.meta.taps import tap_payload
from adapters.meta.webhook import mark
from adapters.outgoing import Card, CardRules, Outgoing, OutgoingFile, Rules, utf8_bytes

_MESSENGER = Rules(
    1999,
    media=frozenset({"image", "file"}),
    choices=13,
    cards=CardRules(10, buttons="apart", pictures="apart"),
    window=WINDOW,
    staff_window=LONG_WINDOW,
)
_INSTAGRAM = replace(_MESSENGER, text_limit=1000, measure=utf8_bytes)
_COMMENT = Rules(1999, window=LONG_WINDOW, idempotent=True, single_reply=True, background=True)

_ALREADY_REPLIED = 10900
_UNUSABLE_FILE = (2018047, 2018109)
_TAG_NOT_APPROVED = 2018276
_MEGABYTE = 10**6


def rules_for(thread: str) -> Rules:
    return _COMMENT if thread.startswith(POST) else _INSTAGRAM if thread == INSTAGRAM else _MESSENGER


async def send(graph: Graph, page_id: str, message: Outgoing) -> str | None:
    if message.chat.thread.startswith(POST):
        return await _reply_privately(graph, page_id, message)
    if message.attachment and not _fits(message.attachment, message.chat.thread):
        message = message.with_link()
    needs_tag = _needs_human_agent_tag(message)
    kind = {"messaging_type": "MESSAGE_TAG", "tag": "HUMAN_AGENT"} if needs_tag else {"messaging_type": "RESPONSE"}
    try:
        return await _post(graph, page_id, message, {"recipient": {"id": message.chat.customer_id}, **kind})
    except GraphError as error:
        if message.attachment and error.subcode in _UNUSABLE_FILE:
            return await send(graph, page_id, message.with_link())
        if needs_tag and (
            error.subcode == _TAG_NOT_APPROVED or (error.failure is Failure.ACCOUNT and error.subcode < 0)
        ):
            raise PlatformError(
                Failure.WINDOW_CLOSED, error.detail, advice="adapters.facebook.no_human_agent"
            ) from None
        raise


def _needs_human_agent_tag(message: Outgoing) -> bool:
    """Meta allows the tag on what a person wrote, and penalises the app for any other use."""
    wrote_at = message.chat.customer_wrote_at
    if not message.by_staff or not wrote_at:
        return False
    return WINDOW < datetime.now(UTC) - wrote_at <= LONG_WINDOW


def _fits(attachment: OutgoingFile, thread: str) -> bool:
    if not attachment.url or attachment.size > 25 * _MEGABYTE:
        return False
    if thread != INSTAGRAM:
        return True
    if attachment.kind == "image":
        return attachment.mime_type in ("image/png", "image/jpeg") and attachment.size <= 8 * _MEGABYTE
    return attachment.mime_type == "application/pdf"


async def _reply_privately(graph: Graph, page_id: str, message: Outgoing) -> str | None:
    recipient = {"comment_id": id_in(message.chat.context, "comment_id")}
    try:
        return await _post(graph, page_id, message, {"recipient": recipient})
    except GraphError as error:
        if error.code != _ALREADY_REPLIED:
            raise
        if message.maybe_sent:
            return None
        spent = PlatformError(Failure.WINDOW_CLOSED, error.detail, advice="adapters.facebook.comment_answered")
    if not message.by_staff:
        raise spent
    # If the customer has answered the private reply, Messenger is open to staff.
    addressed = {"recipient": {"id": message.chat.customer_id}, "messaging_type": "RESPONSE"}
    try:
        return await _post(graph, page_id, message, addressed)
    except GraphError as error:
        if error.failure.is_passing:
            raise
        raise spent from None


async def _post(graph: Graph, page_id: str, message: Outgoing, envelope: Json) -> str | None:
    content: Json = {"text": message.text}
    if message.attachment:
        content = {"attachment": {"type": message.attachment.kind, "payload": {"url": message.attachment.url}}}
    if message.cards:
        payload = {"template_type": "generic", "elements": list(map(_element, message.cards))}
        content = {"attachment": {"type": "template", "payload": payload}}
    if message.choices:
        content["quick_replies"] = [{"content_type": "text", "title": c, "payload": c} for c in message.choices]
    if message.chat.thread != INSTAGRAM:
        content["metadata"] = mark(message.id)
    answer = await graph.request("POST", page_id, "messages", body={**envelope, "message": content})
    return id_in(answer, "message_id") or None


def _element(card: Card) -> Json:
    button = {"type": "postback", "title": card.label, "payload": tap_payload(card.tap)}
    element = {"title": card.title, "subtitle": card.price, "image_url": card.image_url}
    return {name: value for name, value in element.items() if value} | ({"buttons": [button]} if card.tap else {})
