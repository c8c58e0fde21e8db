"""Conversations, their messages, and what the assistant decided in them."""

from uuid import UUID

from gateway.services.inbox import conversations, lists, replies, suggestions
from gateway.services.inbox.conversations import Conversation
from gateway.services.inbox.messages import ConversationMessage, MessagePaging
from gateway.services.paging import Page, Paging
from gateway.web.routing import Call, Routes

routes = Routes("conversations")


@routes.get("/assistants/{assistant_id}/conversations")
async def list_conversations(call: Call, assistant_id: UUID, query: Paging) -> Page[Conversation]:
    """The most recently active first."""
    return await lists.by_activity(call.app.db, call.user, assistant_id, query)


@routes.get("/conversations/{conversation_id}")
async def get(call: Call, conversation_id: UUID) -> Conversation:
    return await conversations.get(call.app.db, call.user, conversation_id)


@routes.patch("/conversations/{conversation_id}")
async def change(call: Call, conversation_id: UUID, body: conversations.ConversationChanges) -> Conversation:
    return await conversations.change(call.app.db, call.user, conversation_id, body)


@routes.get("/conversations/{conversation_id}/messages")
async def list_messages(call: Call, conversation_id: UUID, query: MessagePaging) -> Page[ConversationMessage]:
    """Oldest first."""
    return await call.app.messages.listed(call.user, conversation_id, query)


@routes.post("/conversations/{conversation_id}/messages", status=201, reads=replies.Reply, uploads=True)
async def reply(call: Call, conversation_id: UUID) -> ConversationMessage:
    """A staff reply, which pauses the assistant. A long one goes in parts, and the first is returned.

    To send an image or a file, post a multipart form with `file`, and `text` if you wish.
    """
    upload = await call.upload(replies.MAX_FILE) if call.is_multipart else None
    body = replies.Reply(text=upload.fields.get("text", "")) if upload else await call.json(replies.Reply)
    return await call.app.replies.send(call.user, conversation_id, body, upload)


@routes.get("/conversations/{conversation_id}/suggestions")
async def list_suggestions(call: Call, conversation_id: UUID, query: Paging) -> Page[suggestions.Suggestion]:
    """What the assistant offered to staff, newest first."""
    return await suggestions.offered(call.app.db, call.user, conversation_id, query)


@routes.get("/conversations/{conversation_id}/decisions")
async def list_decisions(call: Call, conversation_id: UUID, query: Paging) -> Page[suggestions.DecisionRecord]:
    """Why the assistant said what it did: every turn with its sources and context, newest first."""
    return await suggestions.decisions(call.app.db, call.user, conversation_id, query)
