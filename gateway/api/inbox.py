"""The inbox: its list, its search and its live stream, and what staff add to a conversation."""

import asyncio
import time
from contextlib import suppress
from uuid import UUID

from aiohttp import web
from pydantic import Field

from config.assistant import Strict
from config.errors import Unauthorized
from gateway.infra.tasks import wait_for_signal
from gateway.services.inbox import conversations, lists, notes, replies, tags
from gateway.services.learning import reasons
from gateway.services.paging import Page, Paging
from gateway.web.routing import Call, Routes, signed_in
from storage.db.database import OUTAGES
from storage.db.signals import inbox_topic

routes = Routes("inbox")

CHECK_SECONDS = 2  # a sign-in that is ended from outside the API sends no signal
HEARTBEAT_SECONDS = 20
LEAST_GAP_SECONDS = 0.05


class ReadMark(Strict):
    through_seq: int | None = Field(None, ge=0, lt=2**31, description="Later messages stay unread.")


class Typing(Strict):
    active: bool = True


@routes.get("/assistants/{assistant_id}/inbox")
async def list_inbox(call: Call, assistant_id: UUID, query: lists.InboxFilter) -> Page[lists.InboxItem]:
    """Those that wait for a person first, by urgency; then the most recently active."""
    return await lists.by_urgency(call.app.db, call.user, assistant_id, query)


@routes.get("/assistants/{assistant_id}/inbox/counts")
async def count(call: Call, assistant_id: UUID) -> lists.Counts:
    return await lists.counts(call.app.db, call.user, assistant_id)


@routes.get("/inbox/stream")
async def stream(call: Call) -> web.StreamResponse:
    """Server-sent events. `change` says to read again what you show: it comes on connecting, so nothing is missed.

    `end` comes, and the stream closes, once the sign-in is no longer good.
    """
    app = call.app
    response = web.StreamResponse(
        headers={"Content-Type": "text/event-stream", "Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    )
    with app.signals.watch(inbox_topic(call.user.tenant_id)) as changed, suppress(*OUTAGES):
        await response.prepare(call.request)
        has_changed, told_at = True, 0.0
        try:
            while call.request.transport and await signed_in(app, call.request):
                if has_changed or time.monotonic() - told_at > HEARTBEAT_SECONDS:
                    await response.write(b"event: change\ndata: {}\n\n")
                    told_at = time.monotonic()
                    await asyncio.sleep(LEAST_GAP_SECONDS)
                has_changed = await wait_for_signal(changed, CHECK_SECONDS)
        except Unauthorized:
            await response.write(b"event: end\ndata: {}\n\n")
    return response


@routes.get("/conversations/{conversation_id}/desk")
async def desk(call: Call, conversation_id: UUID) -> conversations.ConversationState:
    return await conversations.state(call.app.db, call.app.connections, call.user, conversation_id)


@routes.get("/conversations/{conversation_id}/others")
async def list_others(call: Call, conversation_id: UUID) -> Page[conversations.Conversation]:
    """The same customer's other conversations: the latest 20."""
    return Page(items=await lists.of_same_customer(call.app.db, call.user, conversation_id))


@routes.post("/conversations/{conversation_id}/read")
async def mark_read(call: Call, conversation_id: UUID, body: ReadMark) -> None:
    """Clears its unread count. Its suggestions count as seen, so writing something else counts as ignoring them."""
    await conversations.mark_read(call.app.db, call.user, conversation_id, body.through_seq)


@routes.post("/conversations/{conversation_id}/typing")
async def note_typing(call: Call, conversation_id: UUID, body: Typing) -> None:
    """Colleagues see it for six seconds. The customer does not."""
    await conversations.note_typing(call.app.db, call.user, conversation_id, body.active)


@routes.get("/tags")
async def list_tags(call: Call, query: Paging) -> Page[tags.Tag]:
    return query.slice(await tags.listed(call.app.db, call.user))


@routes.delete("/tags/{tag_id}")
async def delete_tag(call: Call, tag_id: UUID) -> None:
    """From the shop, and from every conversation."""
    await tags.delete(call.app.db, call.user, tag_id)


@routes.post("/conversations/{conversation_id}/tags")
async def add_tag(call: Call, conversation_id: UUID, body: tags.NewTag) -> tags.Tag:
    """By its name; a new name makes a new tag."""
    return await tags.add(call.app.db, call.user, conversation_id, body)


@routes.delete("/conversations/{conversation_id}/tags/{tag_id}")
async def untag(call: Call, conversation_id: UUID, tag_id: UUID) -> None:
    await tags.remove(call.app.db, call.user, conversation_id, tag_id)


@routes.get("/conversations/{conversation_id}/notes")
async def list_notes(call: Call, conversation_id: UUID, query: Paging) -> Page[notes.Note]:
    """Newest first."""
    return query.slice(await notes.listed(call.app.db, call.user, conversation_id))


@routes.post("/conversations/{conversation_id}/notes", status=201)
async def add_note(call: Call, conversation_id: UUID, body: notes.NewNote) -> notes.Note:
    """For staff only: neither the customer nor the assistant sees it."""
    return await notes.add(call.app.db, call.user, conversation_id, body)


@routes.delete("/notes/{note_id}")
async def delete_note(call: Call, note_id: UUID) -> None:
    """One's own or, for those who manage the team, anyone's."""
    await notes.delete(call.app.db, call.user, note_id)


@routes.get("/conversations/{conversation_id}/templates")
async def list_filled_templates(call: Call, conversation_id: UUID, query: Paging) -> Page[replies.FilledTemplate]:
    """The assistant's templates, with this customer's details in their variables."""
    return query.slice(
        await replies.filled_templates(call.app.db, call.app.price_conflicts, call.user, conversation_id)
    )


@routes.get("/suggestions/{suggestion_id}")
async def explain(call: Call, suggestion_id: UUID) -> reasons.Reasons:
    """Why this answer: the passages and patterns behind one decision, such as a message's `decision_id`."""
    return await reasons.explain(call.app.db, call.user, suggestion_id)
