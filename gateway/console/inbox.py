"""The inbox: the list, beside one conversation and its customer."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from aiohttp import web
from pydantic import Field

from brain.text.signals import INTENTS
from gateway.api import accounts, conversations, inbox, modules, platforms
from gateway.console.routing import Pages, View
from gateway.modules.sale import api
from gateway.modules.sale import orders as book
from gateway.web.routing import Paging

pages = Pages("inbox")
ALL = Paging(limit=200)
LATEST = 50  # messages


class Place(inbox.InboxFilter):
    limit: int = Field(30, ge=1, le=200)
    start: int | None = Field(None, ge=0, lt=2**31)  # the thread is shown from after this message
    found: int | None = None

    def link(self, path: str, **changes: object) -> str:
        """An address that keeps the list as it is, apart from the changes."""
        kept = self.model_dump(exclude_defaults=True, exclude={"start", "found"}) | changes
        query = urlencode({name: value for name, value in kept.items() if value is not None})
        return f"{path}?{query}" if query else path


@pages.get("/inbox")
async def front(view: View, query: Place) -> web.Response:
    return view.render("inbox/page.html", **await _list(view, query), chat=None)


@pages.get("/inbox/{conversation_id}")
async def conversation(view: View, conversation_id: UUID, query: Place) -> web.Response:
    chat = await conversations.get(view, conversation_id)
    return view.render(
        "inbox/page.html", **await _list(view, query), **await _thread(view, chat, query), **await _customer(view, chat)
    )


@pages.get("/inbox/why/{suggestion_id}")
async def why(view: View, suggestion_id: UUID) -> web.Response:
    return view.render("inbox/why.html", reasons=await inbox.explain(view, suggestion_id), intents=INTENTS)


async def _list(view: View, place: Place) -> dict[str, Any]:
    assistant_id = view.assistant.id
    return {
        "place": place,
        "listed": await inbox.list_inbox(view, assistant_id, place),
        "counts": await inbox.count(view, assistant_id),
        "platforms": (await platforms.list_platforms(view, assistant_id, ALL)).items,
        "tags": (await inbox.list_tags(view, ALL)).items,
        "team": {member.id: member.name for member in (await accounts.list_users(view, ALL)).items},
    }


async def _thread(view: View, chat: conversations.Conversation, place: Place) -> dict[str, Any]:
    start = max(0, chat.message_count - LATEST) if place.start is None else place.start
    page = await conversations.list_messages(view, chat.id, conversations.MessagePaging(limit=200, after_seq=start))
    messages, desk = page.items, await inbox.desk(view, chat.id)
    notes = [
        note
        for note in (await inbox.list_notes(view, chat.id, ALL)).items
        if not (start and messages and note.created_at < messages[0].created_at)
        and not (page.next and note.created_at > messages[-1].created_at)
    ]
    return {
        "chat": chat,
        "desk": desk,
        "seconds_left": (desk.reply_until - datetime.now(UTC)).total_seconds() if desk.reply_until else None,
        "timeline": _interleaved(messages, notes),
        "quoted": {message.external_id: message.content for message in messages if message.external_id},
        "earlier": max(0, start - LATEST) if start else None,
        "has_later": page.next is not None,
        "last_seq": messages[-1].seq if messages else chat.message_count,
    }


def _interleaved(messages: list[conversations.ConversationMessage], notes: list[inbox.Note]) -> list[Any]:
    """Messages keep their own order, which their times may not follow. `notes` are newest first."""
    timeline: list[Any] = []
    for message in messages:
        while notes and notes[-1].created_at < message.created_at:
            timeline.append(notes.pop())
        timeline.append(message)
    return timeline + notes[::-1]


async def _customer(view: View, chat: conversations.Conversation) -> dict[str, Any]:
    theirs = api.OrderQuery(contact_id=chat.contact.id, limit=5)
    own_modules = (await modules.list_modules(view, chat.assistant_id, ALL)).items
    return {
        "draft": await book.draft_of(view.app.db, chat.id),
        "orders": (await api.list_orders(view, chat.assistant_id, theirs)).items,
        "can_sell": any(module.id == "sale" and module.active for module in own_modules),
        "currency": (await modules.get_selling(view, chat.assistant_id)).currency,
        "others": (await inbox.list_others(view, chat.id)).items,
    }
