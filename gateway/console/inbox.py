"""The inbox: the list, beside one conversation and its customer."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from aiohttp import web
from pydantic import Field

from brain.text.signals import INTENTS
from gateway.console import rendering
from gateway.console.routing import Pages, View
from gateway.services.accounts import team
from gateway.services.inbox import conversations, lists, notes, tags
from gateway.services.inbox.messages import ConversationMessage, MessagePaging
from gateway.services.inbox.notes import Note
from gateway.services.learning import reasons

pages = Pages("inbox")
LATEST = 50  # messages


class Place(lists.InboxFilter):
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
    chat = await conversations.get(view.app.db, view.user, conversation_id)
    return view.render(
        "inbox/page.html", **await _list(view, query), **await _thread(view, chat, query), **await _customer(view, chat)
    )


@pages.get("/inbox/why/{suggestion_id}")
async def why(view: View, suggestion_id: UUID) -> web.Response:
    return view.render(
        "inbox/why.html", reasons=await reasons.explain(view.app.db, view.user, suggestion_id), intents=INTENTS
    )


async def _list(view: View, place: Place) -> dict[str, Any]:
    db, user, assistant_id = view.app.db, view.user, view.assistant.id
    return {
        "also_texts": [panel.subject for panel in view.layout.inbox_panels],
        "place": place,
        "listed": await lists.by_urgency(db, user, assistant_id, place),
        "counts": await lists.counts(db, user, assistant_id),
        "platforms": await view.app.platforms.listed(user, assistant_id),
        "tags": await tags.listed(db, user),
        "team": {member.id: member.name for member in await team.members(db, user)},
    }


async def _thread(view: View, chat: conversations.Conversation, place: Place) -> dict[str, Any]:
    start = max(0, chat.message_count - LATEST) if place.start is None else place.start
    page = await view.app.messages.listed(view.user, chat.id, MessagePaging(limit=200, after_seq=start))
    messages, state = page.items, await conversations.state(view.app.db, view.app.connections, view.user, chat.id)
    in_range = [
        note
        for note in await notes.listed(view.app.db, view.user, chat.id)
        if not (start and messages and note.created_at < messages[0].created_at)
        and not (page.next and note.created_at > messages[-1].created_at)
    ]
    return {
        "chat": chat,
        "state": state,
        "seconds_left": (state.reply_until - datetime.now(UTC)).total_seconds() if state.reply_until else None,
        "timeline": _interleaved(messages, in_range),
        "quoted": {message.external_id: message.content for message in messages if message.external_id},
        "earlier": max(0, start - LATEST) if start else None,
        "has_later": page.next is not None,
        "last_seq": messages[-1].seq if messages else chat.message_count,
    }


def _interleaved(messages: list[ConversationMessage], notes: list[Note]) -> list[Any]:
    """Messages keep their own order, which their times may not follow. `notes` are newest first."""
    timeline: list[Any] = []
    for message in messages:
        while notes and notes[-1].created_at < message.created_at:
            timeline.append(notes.pop())
        timeline.append(message)
    return timeline + notes[::-1]


async def _customer(view: View, chat: conversations.Conversation) -> dict[str, Any]:
    panels = [
        rendering.macros(
            view, panel.template, panel.subject, view.language, {"chat": chat, **await panel.values(view, chat)}
        )
        for panel in view.layout.inbox_panels
    ]
    return {"panels": panels, "others": await lists.of_same_customer(view.app.db, view.user, chat.id)}
