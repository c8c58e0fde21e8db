"""The inbox: its list, its search and its live stream, and what staff add to a conversation."""

import asyncio
import time
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from aiohttp import web
from pydantic import BaseModel, Field, StringConstraints

from config.assistant import Strict
from config.errors import Forbidden, Unauthorized
from gateway.api.conversations import NEWEST, Conversation, Suggestion, Tag, config_of, shown
from gateway.infra.tasks import wait_for_signal
from gateway.services.inbox import conversations as inbox
from gateway.services.inbox.replies import filled_templates
from gateway.services.learning import patterns
from gateway.web.routing import Call, Page, Paging, Routes, signed_in
from storage.accounts import tenants
from storage.db.database import OUTAGES
from storage.db.signals import inbox_topic
from storage.inbox import conversations
from storage.inbox import inbox as stored
from storage.learning import feedback

routes = Routes()
CHECK_SECONDS = 2  # a sign-in that is ended from outside the API sends no signal
HEARTBEAT_SECONDS = 20
LEAST_GAP_SECONDS = 0.05


class InboxFilter(Paging):
    view: Literal["open", "waiting", "mine", "unread", "closed"] = Field("open", description="`waiting`: for a person.")
    platform_id: UUID | None = None
    tag_id: UUID | None = None
    search: str = Field("", max_length=200, description="Looks in all conversations, whatever else is set; one page.")


class InboxItem(Conversation):
    found_seq: int | None = Field(None, description="In a search, the message that matched, unless the contact did.")
    found_text: str | None = None


class Counts(BaseModel):
    waiting: int
    mine: int


class ReadMark(Strict):
    through_seq: int | None = Field(None, ge=0, lt=2**31, description="Later messages stay unread.")


class Typing(Strict):
    active: bool = True


class ConversationState(BaseModel):
    """What is going on in a conversation now."""

    typing: list[str] = Field(description="Colleagues' names.")
    suggestion: Suggestion | None = Field(description="What waits for staff's choice.")
    can_reply: bool = Field(description="False once the platform is disconnected.")
    reply_until: datetime | None = Field(description="When the platform's window closes for staff, if it has one.")
    takes_templates: bool = Field(description="Whether an approved template may be sent, also outside the window.")


class NewTag(Strict):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=40)]


class NewNote(Strict):
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=5000)]


class Note(BaseModel):
    id: UUID
    user_id: UUID | None
    author: str | None
    text: str
    created_at: datetime


class FilledTemplate(BaseModel):
    id: UUID
    name: str
    text: str
    is_complete: bool = Field(description="False if a variable has no value, and still stands in the text.")
    has_image: bool


class Passage(BaseModel):
    document_id: UUID
    title: str
    text: str | None = Field(description="As it stands now; null if it has been deleted.")


class UsedPattern(BaseModel):
    pattern_key: str
    strategy: str | None
    sample_count: int
    success_rate: float | None


class Reasons(Suggestion):
    passages: list[Passage]
    patterns: list[UsedPattern] = Field(description="One for each suggestion.")


@routes.get("/assistants/{assistant_id}/inbox")
async def list_inbox(call: Call, assistant_id: UUID, query: InboxFilter) -> Page[InboxItem]:
    """Those that wait for a person first, by urgency; then the most recently active."""
    db, user = call.app.db, call.user
    for kind in ("platform_id", "tag_id"):
        if getattr(query, kind):
            await tenants.require_owned(db, user.tenant_id, kind, getattr(query, kind))
    config = await config_of(call, assistant_id)
    if text := query.search.strip():
        found = await stored.search(db, assistant_id, text, query.limit)
        return Page(items=[shown(InboxItem, row, config) for row in found])
    wanted = stored.ListFilter(
        status="closed" if query.view == "closed" else "open",
        waiting=query.view == "waiting",
        unread=query.view == "unread",
        assigned_to=user.id if query.view == "mine" else None,
        platform_id=query.platform_id,
        tag_id=query.tag_id,
    )
    before = query.place(tuple[int, datetime, UUID], (1000, *NEWEST))
    items = [
        shown(InboxItem, row, config) for row in await stored.listed(db, assistant_id, wanted, before, query.limit + 1)
    ]
    return query.page(items, lambda item: (item.urgency, item.last_message_at, item.id))


@routes.get("/assistants/{assistant_id}/inbox/counts")
async def count(call: Call, assistant_id: UUID) -> Counts:
    return Counts(**await stored.counts(call.app.db, assistant_id, call.user.id))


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
async def desk(call: Call, conversation_id: UUID) -> ConversationState:
    db = call.app.db
    row = await conversations.get(db, conversation_id)
    connection = await call.app.connections.get(row["platform_id"])
    rules = connection.adapter.rules(row["thread"]) if connection else None
    window = (rules.staff_window or rules.window) if rules else None
    return ConversationState(
        typing=await stored.typists(db, conversation_id, call.user.id),
        suggestion=next((Suggestion(**one) for one in await stored.open_suggestions(db, conversation_id)), None),
        can_reply=connection is not None,
        reply_until=row["customer_wrote_at"] + window if window and row["customer_wrote_at"] else None,
        takes_templates=bool(rules and rules.templates),
    )


@routes.get("/conversations/{conversation_id}/others")
async def list_others(call: Call, conversation_id: UUID) -> Page[Conversation]:
    """The same customer's other conversations: the latest 20."""
    rows = await stored.others_of_contact(call.app.db, conversation_id, 20)
    configs = {one: await config_of(call, one) for one in {row["assistant_id"] for row in rows}}
    return Page(items=[shown(Conversation, row, configs[row["assistant_id"]]) for row in rows])


@routes.post("/conversations/{conversation_id}/read")
async def mark_read(call: Call, conversation_id: UUID, body: ReadMark) -> None:
    """Clears its unread count. Its suggestions count as seen, so writing something else counts as ignoring them."""
    await inbox.read(call.app, conversation_id, body.through_seq)


@routes.post("/conversations/{conversation_id}/typing")
async def note_typing(call: Call, conversation_id: UUID, body: Typing) -> None:
    """Colleagues see it for six seconds. The customer does not."""
    await stored.note_typing(call.app.db, conversation_id, call.user.id, inbox.TYPING_LASTS * body.active)


@routes.get("/tags")
async def list_tags(call: Call, query: Paging) -> Page[Tag]:
    return query.slice([Tag(**row) for row in await stored.tags(call.app.db, call.user.tenant_id)])


@routes.delete("/tags/{tag_id}", needs="knowledge")
async def delete_tag(call: Call, tag_id: UUID) -> None:
    """From the shop, and from every conversation."""
    await stored.delete_tag(call.app.db, tag_id)


@routes.post("/conversations/{conversation_id}/tags")
async def add_tag(call: Call, conversation_id: UUID, body: NewTag) -> Tag:
    """By its name; a new name makes a new tag."""
    return Tag(**await stored.add_tag(call.app.db, call.user.tenant_id, conversation_id, call.user.id, body.name))


@routes.delete("/conversations/{conversation_id}/tags/{tag_id}")
async def untag(call: Call, conversation_id: UUID, tag_id: UUID) -> None:
    await stored.untag(call.app.db, conversation_id, tag_id)


@routes.get("/conversations/{conversation_id}/notes")
async def list_notes(call: Call, conversation_id: UUID, query: Paging) -> Page[Note]:
    """Newest first."""
    return query.slice([Note(**row) for row in reversed(await stored.notes(call.app.db, conversation_id))])


@routes.post("/conversations/{conversation_id}/notes", status=201)
async def add_note(call: Call, conversation_id: UUID, body: NewNote) -> Note:
    """For staff only: neither the customer nor the assistant sees it."""
    return Note(**await stored.add_note(call.app.db, conversation_id, call.user.id, body.text), author=call.user.name)


@routes.delete("/notes/{note_id}")
async def delete_note(call: Call, note_id: UUID) -> None:
    """One's own or, for those who manage the team, anyone's."""
    if not await stored.delete_note(call.app.db, note_id, None if call.user.may("team") else call.user.id):
        raise Forbidden("You can delete only your own notes.")


@routes.get("/conversations/{conversation_id}/templates")
async def list_filled_templates(call: Call, conversation_id: UUID, query: Paging) -> Page[FilledTemplate]:
    """The assistant's templates, with this customer's details in their variables."""
    return query.slice(
        [
            FilledTemplate(id=one.id, name=one.name, text=text, is_complete=is_complete, has_image=bool(one.image))
            for one, text, is_complete in await filled_templates(call.app.db, conversation_id)
        ]
    )


@routes.get("/suggestions/{suggestion_id}")
async def explain(call: Call, suggestion_id: UUID) -> Reasons:
    """Why this answer: the passages and patterns behind one decision, such as a message's `decision_id`."""
    db = call.app.db
    row = dict(await feedback.suggestion(db, suggestion_id) or {})
    texts = await stored.passages(db, call.user.tenant_id, [UUID(source["chunk_id"]) for source in row["sources"]])
    known = {one.pattern_key: one for one in await patterns.listed(call.app, row["assistant_id"])}
    used = []
    for key in row["patterns_used"]:
        record, general = known.get(key), known.get(key.rpartition(":")[2])
        used.append(
            UsedPattern(
                pattern_key=key,
                strategy=(general and general.strategy) or None,
                sample_count=record.sample_count if record else 0,
                success_rate=record.success_rate if record else None,
            )
        )
    passages = [Passage(**source, text=texts.get(UUID(source["chunk_id"]))) for source in row["sources"]]
    return Reasons(**row, passages=passages, patterns=used)
