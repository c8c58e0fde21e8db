"""One conversation: reading how it stands, and what staff change on it."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal, TypeVar
from uuid import UUID

from pydantic import BaseModel, Field, StringConstraints

from config.assistant import AiModeConfig, AssistantConfig, Strict
from config.errors import NotFound
from gateway.services.access import requires
from gateway.services.inbox.suggestions import OpenQuestion, Suggestion, note_seen
from gateway.services.inbox.tags import Tag
from gateway.services.messages.send_rule import may_send
from gateway.services.platforms.connections import Connections
from storage.accounts import users
from storage.accounts.users import User
from storage.assistants import assistants
from storage.db.database import Database, Queries, Row, transaction
from storage.inbox import contacts, conversations, inbox

TYPING_LASTS = timedelta(seconds=6)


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


class ConversationChanges(Strict):
    status: Literal["open", "closed"] | None = Field(None, description="Once closed, a new message starts another.")
    assigned_to: UUID | None = Field(None, description="Null takes it from whoever has it.")
    paused: bool | None = Field(None, description="True lasts until set to false, which also ends a hand-over.")
    pinned_facts: dict[
        Literal["name", "phone", "email", "address", "size", "order", "notes"],
        Annotated[str, StringConstraints(max_length=2000)] | None,
    ] = Field({}, description="The contact's; in every prompt. Null removes one.")


class ConversationState(BaseModel):
    """What is going on in a conversation now."""

    typing: list[str] = Field(description="Colleagues' names.")
    suggestion: Suggestion | None = Field(description="The newest that waits for staff's choice.")
    questions: list[OpenQuestion] = Field(description="All that waits for staff's answer, newest first.")
    can_reply: bool = Field(description="False once the platform is disconnected.")
    reply_until: datetime | None = Field(description="When the platform's window closes for staff, if it has one.")
    takes_templates: bool = Field(description="Whether an approved template may be sent, also outside the window.")


Shown = TypeVar("Shown", bound=Conversation)


async def shown(db: Queries, model: type[Shown], rows: Sequence[Row | Mapping[str, Any]]) -> list[Shown]:
    """Reads each assistant's settings afresh: its cached profile would be loaded again after every order."""
    configs = {
        one: AssistantConfig.model_validate((await assistants.get(db, one))["config"])
        for one in {row["assistant_id"] for row in rows}
    }

    def is_answered(row: Row | Mapping[str, Any]) -> bool:
        ai_mode = AiModeConfig(**row["ai_mode_config"])
        return may_send(row["may_send"], ai_mode, configs[row["assistant_id"]].working_hours, datetime.now(UTC))

    return [model(**{**row, "ai_mode_active": is_answered(row)}) for row in rows]


@requires()
async def get(db: Queries, user: User, conversation_id: UUID) -> Conversation:
    return (await shown(db, Conversation, [await conversations.get(db, conversation_id)]))[0]


@requires()
async def change(db: Database, user: User, conversation_id: UUID, changes: ConversationChanges) -> Conversation:
    assignee = await users.by_id(db, changes.assigned_to) if changes.assigned_to else None
    if changes.assigned_to and not (assignee and assignee.tenant_id == user.tenant_id):
        raise NotFound("There is no such user.")
    async with transaction(db) as connection:
        contact_id = await conversations.lock(connection, conversation_id)
        if changes.pinned_facts:
            await contacts.pin(
                connection, contact_id, {name: value or None for name, value in changes.pinned_facts.items()}
            )
        if "assigned_to" in changes.model_fields_set:
            await inbox.assign(connection, conversation_id, changes.assigned_to)
        if changes.status:
            await (inbox.close if changes.status == "closed" else inbox.reopen)(connection, conversation_id)
        if changes.paused is not None:
            await conversations.set_paused(connection, conversation_id, changes.paused)
    return await get(db, user, conversation_id)


@requires()
async def state(db: Queries, connections: Connections, user: User, conversation_id: UUID) -> ConversationState:
    row = await conversations.get(db, conversation_id)
    connection = await connections.get(row["platform_id"])
    rules = connection.adapter.rules(row["thread"]) if connection else None
    window = (rules.staff_window or rules.window) if rules else None
    questions = [OpenQuestion(**one) for one in await inbox.open_decisions(db, conversation_id)]
    return ConversationState(
        typing=await inbox.typists(db, conversation_id, user.id),
        suggestion=next((question for question in questions if question.suggestions), None),
        questions=questions,
        can_reply=connection is not None,
        reply_until=row["customer_wrote_at"] + window if window and row["customer_wrote_at"] else None,
        takes_templates=bool(rules and rules.templates),
    )


@requires()
async def mark_read(db: Database, user: User, conversation_id: UUID, through_seq: int | None) -> None:
    async with transaction(db) as connection:
        await inbox.mark_read(connection, conversation_id, through_seq)
        waiting = await inbox.open_decisions(connection, conversation_id)
        await note_seen(connection, (one for one in waiting if one["suggestions"]))


@requires()
async def note_typing(db: Queries, user: User, conversation_id: UUID, is_typing: bool) -> None:
    await inbox.note_typing(db, conversation_id, user.id, TYPING_LASTS * is_typing)
