"""Comments on the Page's posts. One person's comments on one post are a thread."""

import asyncio
import time
from contextlib import suppress
from zlib import crc32

from adapters.common.fields import id_in, object_in, objects_in, text_in
from adapters.errors import PlatformError
from adapters.events import Edit, Event, Json, Media, MessageEvent, Person, Referral, Unsend
from adapters.facebook.comment_text import asks_for_something
from adapters.facebook.page import POST, Page
from adapters.meta.graph import Graph
from adapters.meta.times import moment
from config.phones import has_phone_number
from config.texts import translate

LOOKUP_SECONDS = 0.8  # Meta is waiting for its acknowledgement meanwhile
_POSTS_KEPT = 100
_POST_KEPT_SECONDS = 120  # a post may be edited, its prices too
_POST_LENGTH = 1500


def read_comment(change: Json, page: Page) -> list[Event]:
    value = object_in(change, "value")
    comment_id, author = id_in(value, "comment_id"), object_in(value, "from")
    is_comment = change.get("field") == "feed" and value.get("item") == "comment"
    if not is_comment or not comment_id or id_in(author, "id") == page.external_id:
        return []
    verb, text, post_id = value.get("verb"), text_in(value, "message"), id_in(value, "post_id")
    if verb == "remove":
        return [Unsend(f"{comment_id}:remove", comment_id)]

    hides = page.options.hide_phone_comments and has_phone_number(text)
    message = MessageEvent(
        key=f"{comment_id}:add",
        # Meta withholds some authors. A private reply still reaches them, by the comment's id.
        customer=Person(id_in(author, "id") or f"comment:{comment_id}", text_in(author, "name") or None),
        text=text,
        thread=POST + post_id,
        sent_at=moment(value.get("created_time")),
        follow_up={"hide": comment_id} if hides else None,
        raw=change,
    )
    if verb == "add":
        return [_as_new(message, value, page)]
    if verb != "edited":
        return []
    version = f"{id_in(value, 'created_time')}:{crc32(text.encode(errors='replace'))}"
    edit = Edit(f"{comment_id}:edited:{version}", comment_id, text)
    if not hides:
        return [edit]
    message.key, message.content_type = f"{comment_id}:hide:{version}", "notice"
    message.text = translate("adapters.facebook.phone_added", page.language)
    message.needs_answer = message.opens_window = False
    return [edit, message]


def _as_new(message: MessageEvent, value: Json, page: Page) -> MessageEvent:
    post_id, parent_id = id_in(value, "post_id"), id_in(value, "parent_id")
    message.external_id = id_in(value, "comment_id")
    message.reply_context = {"comment_id": message.external_id}
    message.reply_to = parent_id if parent_id not in ("", post_id) else None
    message.referral = Referral("post", post_id or None, url=text_in(object_in(value, "post"), "permalink_url") or None)
    friends = (text_in(tag, "name") for tag in objects_in(value, "message_tags") if tag.get("type") != "page")
    asked = message.text.replace(page.name, "shop") if page.name else message.text
    message.needs_answer = page.options.answer_comments and asks_for_something(asked, friends)
    if photo := text_in(value, "photo"):
        message.content_type, message.media = "image", [Media("image", photo)]
    elif video := text_in(value, "video"):
        message.content_type, message.media = "video", [Media("video", video)]
    elif not message.text:
        message.content_type = "unsupported"
    return message


class Posts:
    """The text of recent posts. "How much?" under a post means nothing without it."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[float, str | None]] = {}

    async def describe(self, events: list[Event], graph: Graph) -> None:
        """Add each question's post to its referral, if Meta tells it quickly."""
        referrals = [
            (event.referral.id, event.referral)
            for event in events
            if isinstance(event, MessageEvent) and event.needs_answer and event.thread.startswith(POST)
            if event.referral and event.referral.id
        ]
        if not referrals:
            return
        now = time.monotonic()
        self._known = {post: known for post, known in list(self._known.items())[-_POSTS_KEPT:] if known[0] > now}
        wanted = list({post for post, _ in referrals} - self._known.keys())[:_POSTS_KEPT]
        texts = await asyncio.gather(*(self._look_up(post, graph) for post in wanted))
        self._known |= {post: (now + _POST_KEPT_SECONDS, text) for post, text in zip(wanted, texts, strict=True)}
        for post, referral in referrals:
            referral.text = self._known.get(post, (0, None))[1]

    @staticmethod
    async def _look_up(post: str, graph: Graph) -> str | None:
        with suppress(PlatformError, TimeoutError):
            async with asyncio.timeout(LOOKUP_SECONDS):
                return text_in(await graph.get(post, fields="message"), "message")[:_POST_LENGTH] or None
        return None
