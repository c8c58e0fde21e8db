"""Where a conversation takes place. One person may write to the bot, to an owner's own account, and in groups."""

from urllib.parse import quote, unquote

from adapters.common.fields import id_in, object_in, text_in
from adapters.events import Json
from adapters.outgoing import Chat

BUSINESS = "business:"
GROUP = "group:"


def thread_of(message: Json) -> str:
    if connection := text_in(message, "business_connection_id"):
        return BUSINESS + quote(connection, safe="", errors="replace")
    chat = object_in(message, "chat")
    if chat.get("type", "private") == "private":
        return ""
    topic = id_in(message, "message_thread_id") if message.get("is_topic_message") else ""
    return f"{GROUP}{id_in(chat, 'id')}:{topic}"


def connection_of(thread: str) -> str:
    return unquote(thread.removeprefix(BUSINESS))


def message_id(thread: str, chat_id: object, number: object) -> str:
    """Telegram numbers messages chat by chat, and a business chat apart from the bot's chat with the same person."""
    return f"{thread}:{chat_id}:{number}" if thread.startswith(BUSINESS) else f"{chat_id}:{number}"


def address_of(chat: Chat) -> Json:
    """The arguments that send something to this conversation."""
    if chat.thread.startswith(BUSINESS):
        return {"chat_id": int(chat.customer_id), "business_connection_id": connection_of(chat.thread)}
    if chat.thread.startswith(GROUP):
        _, group, topic = chat.thread.split(":")
        return {"chat_id": int(group), "message_thread_id": int(topic) if topic else None}
    return {"chat_id": int(chat.customer_id)}
