"""Messages whose webhooks never came, from the Conversations API. They get the keys that the webhooks would give."""

from collections.abc import AsyncIterator
from datetime import UTC, datetime, timedelta

from adapters.common.fields import id_in, object_in, objects_in, text_in
from adapters.events import Json, MessageEvent, Person
from adapters.facebook.messages import fill_attachments
from adapters.facebook.page import LONG_WINDOW, Page
from adapters.meta.graph import Graph
from adapters.meta.times import moment

SETTLING = timedelta(seconds=15)  # a newer message is left to its webhook, which says more about it
_OVERLAP = timedelta(minutes=5)  # for Meta's clock and its lag in listing
_TYPING_TAKES = timedelta(seconds=5)
_FIELDS = "id,created_time,from,to,message,sticker,attachments,shares"


def span(page: Page, caught_up: datetime | None) -> tuple[datetime, datetime]:
    """Nothing from before the Page was connected, and nothing too old for anyone to answer."""
    now = datetime.now(UTC)
    return max(page.connected_at, now - LONG_WINDOW, (caught_up or page.connected_at) - _OVERLAP), now - SETTLING


async def missed(
    graph: Graph, page: Page, thread: str, since: datetime, until: datetime
) -> AsyncIterator[list[MessageEvent]]:
    """Each conversation's messages of that time, oldest first."""
    path = (page.external_id, "conversations")
    fields = f"updated_time,messages.limit(20){{{_FIELDS}}}"
    newest = await graph.get(*path, platform=thread or "messenger", fields=fields, limit="25")
    async for conversation in graph.walk(newest, *path, most_pages=200):
        if (moment(conversation.get("updated_time")) or until) < since:
            return
        found = []
        listing, edge = object_in(conversation, "messages"), (id_in(conversation, "id"), "messages")
        async for item in graph.walk(listing, *edge, most_pages=10):
            at = moment(item.get("created_time"))
            if at and at < since:
                break
            if at and at <= until and (message := _message(item, at, thread, page)):
                found.append(message)
        if found:
            yield _with_staff_replies(found[::-1], page)


def _message(item: Json, at: datetime, thread: str, page: Page) -> MessageEvent | None:
    person = object_in(item, "from")
    from_shop = id_in(person, "id") in (page.external_id, page.linked_id)
    if from_shop:
        person = next(iter(objects_in(object_in(item, "to"), "data")), {})
    mid, customer = id_in(item, "id"), id_in(person, "id")
    if not mid or not customer:
        return None
    name = text_in(person, "name") or text_in(person, "username") or None
    message = MessageEvent(mid, Person(customer, name), text_in(item, "message"), thread=thread, sent_at=at, raw=item)
    message.external_id = mid
    if from_shop:
        message.author, message.needs_answer, message.opens_window = "automation", False, False
    if attachments := _attachments(item):
        fill_attachments(message, attachments)
    elif not message.text:
        message.content_type = "unsupported"
    return message


def _attachments(item: Json) -> list[Json]:
    """In the shape that a webhook gives them."""
    found = [("sticker", item["sticker"], None)] if item.get("sticker") else []
    for file in objects_in(object_in(item, "attachments"), "data"):
        kind = next((kind for kind in ("image", "video", "audio") if f"{kind}_data" in file), "file")
        url = object_in(file, f"{kind}_data").get("url") or file.get("file_url")
        is_sound = text_in(file, "mime_type").startswith("audio/")
        found.append(("audio" if is_sound else kind, url, file.get("name")))
    if not item.get("sticker"):
        found += [("share", share.get("link"), None) for share in objects_in(object_in(item, "shares"), "data")]
    return [{"type": kind, "payload": {"url": url, "name": name}} for kind, url, name in found]


def _with_staff_replies(messages: list[MessageEvent], page: Page) -> list[MessageEvent]:
    """The listing names no app, and holds greetings and Meta's own notes too.

    So only what follows a customer's message by the time it takes to type counts as staff's, and settles that message.
    """
    waiting: list[MessageEvent] = []
    for message in messages:
        if message.author == "customer":
            waiting.append(message)
        elif waiting and _seems_typed(message, waiting[-1], page):
            message.author = "staff"
            while waiting:
                waiting.pop().needs_answer = False
    return messages


def _seems_typed(reply: MessageEvent, question: MessageEvent, page: Page) -> bool:
    took_time = reply.sent_at and question.sent_at and reply.sent_at - question.sent_at >= _TYPING_TAKES
    return bool(took_time) and not page.options.is_automatic(reply.text)
