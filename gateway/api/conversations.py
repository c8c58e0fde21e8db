"""Conversations, their messages, and what the assistant decided in them."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, TypeVar
from uuid import UUID

from pydantic import BaseModel, Field, StringConstraints

from adapters.outgoing import PlatformTemplate
from config.assistant import AiModeConfig, AssistantConfig, Phrase, Strict
from gateway.infra import signing
from gateway.services.assistants.assistants import is_assistants_shift
from gateway.services.inbox import conversations as inbox
from gateway.services.inbox import replies as staff
from gateway.services.learning.feedback import note_seen
from gateway.services.messages.parts import store_outbound_file
from gateway.web.routing import Call, Page, Paging, Routes
from storage.assistants import assistants
from storage.db.database import Row
from storage.inbox import contacts, conversations
from storage.inbox import inbox as stored_inbox

routes = Routes()
MAX_FILE = 25 * 2**20
Newest = tuple[datetime, UUID]
NEWEST: Newest = (datetime(9999, 1, 1, tzinfo=UTC), UUID(int=0))


class Contact(BaseModel):
    id: UUID
    external_id: str
    name: str | None
    phone: str | None
    email: str | None
    language: str | None
    avatar_url: str | None
    pinned_facts: dict[str, str]
    first_contact: datetime
    last_contact: datetime
    message_count: int


class Tag(BaseModel):
    id: UUID
    name: str


class Conversation(BaseModel):
    id: UUID
    assistant_id: UUID
    platform_id: UUID
    platform_type: str
    platform_name: str
    contact: Contact
    thread: str
    status: Literal["open", "closed"]
    ai_mode_active: bool = Field(description="Whether the assistant would answer here now.")
    handoff_reason: str | None = Field(description="Set while the customer waits for a person.")
    paused: bool
    has_draft: bool = Field(description="Whether an order is being gathered.")
    urgency: int = Field(description="0 unless it waits for a person; 4 is an unhappy customer.")
    assigned_to: UUID | None
    tags: list[Tag]
    topic: str | None
    intent: str | None
    priority: int
    avg_sentiment: float | None
    referral: dict[str, str | None] | None
    message_count: int
    unread_count: int
    ai_handled_count: int = Field(description="Replies by the assistant.")
    human_handled_count: int
    closed_at: datetime | None
    last_message_at: datetime
    last_message_preview: str | None


Shown = TypeVar("Shown", bound=Conversation)


class ConversationChanges(Strict):
    status: Literal["open", "closed"] | None = Field(None, description="Once closed, a new message starts another.")
    assigned_to: UUID | None = Field(None, description="Null takes it from whoever has it.")
    paused: bool | None = Field(None, description="True lasts until set to false, which also ends a hand-over.")
    pinned_facts: dict[
        Literal["name", "phone", "email", "address", "size", "order", "notes"],
        Annotated[str, StringConstraints(max_length=2000)] | None,
    ] = Field({}, description="The contact's; in every prompt. Null removes one.")


class Attachment(BaseModel):
    id: UUID
    kind: str
    filename: str
    mime_type: str
    size: int
    status: Literal["pending", "ready", "failed"]
    error_message: str | None
    url: str | None = Field(description="Signed, and good for about a day.")
    ai_description: str | None
    ai_transcript: str | None


class ConversationMessage(BaseModel):
    id: UUID
    seq: int
    direction: Literal["inbound", "outbound"]
    sender_type: Literal["contact", "ai", "agent", "system"]
    sender_id: UUID | None
    decision_id: UUID | None = Field(description="For the assistant's: see GET /suggestions/{id}.")
    content_type: str
    content: str
    status: Literal["received", "pending", "sending", "sent", "delivered", "read", "failed"]
    error_code: str | None
    error_message: str | None
    external_id: str | None
    reply_to_external_id: str | None
    metadata: dict[str, Any]
    attachments: list[Attachment]
    created_at: datetime


class MessagePaging(Paging):
    after_seq: int = Field(0, ge=0, lt=2**31, description="Where the first page starts.")


class ApprovedTemplate(Strict):
    name: Phrase
    language: Phrase
    parameters: list[Annotated[str, StringConstraints(max_length=1024)]] = Field([], max_length=50)


class Reply(Strict):
    text: str = ""
    choices: list[Phrase] = Field([], max_length=20, description="Quick replies.")
    template: ApprovedTemplate | None = Field(None, description="WhatsApp's, for outside its reply window.")
    image_of: UUID | None = Field(None, description="The id of one of the shop's templates, whose image goes too.")
    template_id: UUID | None = Field(
        None, description="The shop's template that it was written from, to count its use."
    )


class Suggestion(BaseModel):
    id: UUID
    trigger_message_id: UUID
    suggestions: list[str]
    auto_sent: bool
    handoff_reason: str | None
    flag: str | None = Field(description="A warning, such as a figure that has no source.")
    intent: str | None
    confidence: float | None
    sources: list[dict[str, str]]
    model_used: str | None
    generation_ms: int | None
    created_at: datetime


class DecisionRecord(Suggestion):
    context: dict[str, Any] | None = Field(description="What went into the prompt.")


async def config_of(call: Call, assistant_id: UUID) -> AssistantConfig:
    """Without the assistant's stock and patterns, which every order or change would have it load again."""
    return AssistantConfig.model_validate((await assistants.get(call.app.db, assistant_id))["config"])


def shown(model: type[Shown], row: Row | Mapping[str, Any], config: AssistantConfig) -> Shown:
    on_shift = is_assistants_shift(config, AiModeConfig(**row["ai_mode_config"]), datetime.now(UTC))
    return model(**{**row, "ai_mode_active": row["may_answer"] and on_shift})


def _message(call: Call, row: Row) -> ConversationMessage:
    app = call.app
    files = [
        {**file, "url": file["path"] and app.base_url + signing.file_path(app.outside, file["id"], file["filename"])}
        for file in row["attachments"]
    ]
    return ConversationMessage(**{**row, "attachments": files})


@routes.get("/assistants/{assistant_id}/conversations")
async def list_conversations(call: Call, assistant_id: UUID, query: Paging) -> Page[Conversation]:
    """The most recently active first."""
    config = await config_of(call, assistant_id)
    rows = await conversations.of_assistant(call.app.db, assistant_id, query.place(Newest, NEWEST), query.limit + 1)
    return query.page([shown(Conversation, row, config) for row in rows], lambda item: (item.last_message_at, item.id))


@routes.get("/conversations/{conversation_id}")
async def get(call: Call, conversation_id: UUID) -> Conversation:
    row = await conversations.get(call.app.db, conversation_id)
    return shown(Conversation, row, await config_of(call, row["assistant_id"]))


@routes.patch("/conversations/{conversation_id}")
async def change(call: Call, conversation_id: UUID, body: ConversationChanges) -> Conversation:
    db = call.app.db
    if "assigned_to" in body.model_fields_set:
        await inbox.assign(db, call.user.tenant_id, conversation_id, body.assigned_to)
    if body.status:
        await (stored_inbox.close if body.status == "closed" else stored_inbox.reopen)(db, conversation_id)
    if body.paused is not None:
        await conversations.set_paused(db, conversation_id, body.paused)
    if body.pinned_facts:
        facts: dict[str, str | None] = {name: value or None for name, value in body.pinned_facts.items()}
        await contacts.pin(db, (await conversations.get(db, conversation_id))["contact_id"], facts)
    return await get(call, conversation_id)


@routes.get("/conversations/{conversation_id}/messages")
async def list_messages(call: Call, conversation_id: UUID, query: MessagePaging) -> Page[ConversationMessage]:
    """Oldest first."""
    rows = await conversations.messages(
        call.app.db, conversation_id, query.place(int, query.after_seq), query.limit + 1
    )
    return query.page([_message(call, row) for row in rows], lambda item: item.seq)


@routes.post("/conversations/{conversation_id}/messages", status=201, reads=Reply, uploads=True)
async def reply(call: Call, conversation_id: UUID) -> ConversationMessage:
    """A staff reply, which pauses the assistant. A long one goes in parts, and the first is returned.

    To send an image or a file, post a multipart form with `file`, and `text` if you wish.
    """
    app, user = call.app, call.user
    if call.is_multipart:
        upload = await call.upload(MAX_FILE)
        file = await store_outbound_file(app.files, user.tenant_id, upload.content, upload.filename, upload.mime_type)
        message_id = await staff.reply(app, conversation_id, user.id, upload.fields.get("text", ""), file=file)
    else:
        body = await call.json(Reply)
        template = PlatformTemplate(**body.template.model_dump()) if body.template else None
        image = await inbox.copy_of_template_image(app, user.tenant_id, body.image_of) if body.image_of else None
        message_id = await staff.reply(
            app,
            conversation_id,
            user.id,
            body.text,
            file=image,
            choices=body.choices,
            template=template,
            template_id=body.template_id or body.image_of,
        )
    return _message(call, await conversations.message(app.db, conversation_id, message_id))


@routes.get("/conversations/{conversation_id}/suggestions")
async def list_suggestions(call: Call, conversation_id: UUID, query: Paging) -> Page[Suggestion]:
    """What the assistant offered to staff, newest first."""
    before = query.place(Newest, NEWEST)
    rows = await conversations.decisions(call.app.db, conversation_id, before, query.limit + 1, for_staff=True)
    await note_seen(call.app, rows[: query.limit])
    return query.page([Suggestion(**row) for row in rows], lambda item: (item.created_at, item.id))


@routes.get("/conversations/{conversation_id}/decisions")
async def list_decisions(call: Call, conversation_id: UUID, query: Paging) -> Page[DecisionRecord]:
    """Why the assistant said what it did: every turn with its sources and context, newest first."""
    before = query.place(Newest, NEWEST)
    rows = await conversations.decisions(call.app.db, conversation_id, before, query.limit + 1, for_staff=False)
    return query.page([DecisionRecord(**row) for row in rows], lambda item: (item.created_at, item.id))
