"""Telegram's updates as events. They are read as plain dicts, which costs a fraction of building aiogram's models."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from adapters.common.fields import id_in, object_in, objects_in, text_in, time_in
from adapters.events import Edit, Event, Json, MessageEvent, Person, Referral, Unsend
from adapters.telegram.content import content_of, full_name
from adapters.telegram.threads import BUSINESS, GROUP, message_id, thread_of
from config.texts import translate


@dataclass(frozen=True, slots=True)
class Reader:
    bot_id: str
    language: str

    def read(self, update: Json) -> list[Event]:
        for kind, body in update.items():
            if kind in READERS and isinstance(body, dict):
                return READERS[kind](self, id_in(update, "update_id"), body)
        return []

    def message(self, update_id: str, body: Json) -> list[Event]:
        content, sender = content_of(body), object_in(body, "sender_chat") or object_in(body, "from")
        if not content or not (event := _blank(update_id, body, sender)):
            return []
        event.content_type, event.text, event.media = content
        event.external_id, event.sent_at, event.raw = _id_of(body, event.thread), time_in(body, "date"), body
        if event.thread.startswith(BUSINESS):
            event.author = self._author(body, event.customer.id)
        if quoted := id_in(object_in(body, "reply_to_message"), "message_id"):
            event.reply_to = message_id(event.thread, body["chat"]["id"], quoted)
        if album := id_in(body, "media_group_id"):
            event.metadata["album"] = album
        if event.text.startswith("/start "):
            event.text, event.referral = "/start", Referral("link", event.text.removeprefix("/start "))
        if (contact := object_in(body, "contact")) and id_in(contact, "user_id") == event.customer.id:
            event.customer.phone = id_in(contact, "phone_number") or None
        return [event]

    def _author(self, body: Json, customer_id: str) -> Literal["customer", "staff", "automation", "ours"]:
        if bot := object_in(body, "sender_business_bot"):
            return "ours" if id_in(bot, "id") == self.bot_id else "automation"
        # Only two people are in a business chat, and it bears the customer's id.
        if id_in(object_in(body, "from"), "id") in (customer_id, ""):
            return "customer"
        return "automation" if body.get("is_from_offline") else "staff"

    def edit(self, update_id: str, body: Json) -> list[Event]:
        content, target = content_of(body), _id_of(body, thread_of(body))
        return [Edit(f"{update_id}:{target}", target, content[1])] if content and target else []

    def deletion(self, update_id: str, body: Json) -> list[Event]:
        thread, chat_id, numbers = thread_of(body), id_in(object_in(body, "chat"), "id"), body.get("message_ids")
        if not thread.startswith(BUSINESS) or not isinstance(numbers, list):
            return []
        targets = (message_id(thread, chat_id, number) for number in numbers)
        return [Unsend(f"{update_id}:{target}", target) for target in targets]

    def tap(self, update_id: str, body: Json) -> list[Event]:
        sender = object_in(body, "from")
        under = object_in(body, "message") or {"chat": sender}
        if not (event := _blank(update_id, under, sender)):
            return []
        data = text_in(body, "data")
        event.content_type, event.text, event.raw = "button", _label(under, data) or data, body
        event.reply_to, event.metadata["payload"] = _id_of(under, event.thread), data
        event.follow_up = {"callback_query_id": id_in(body, "id")}
        if event.thread.startswith(BUSINESS):
            event.opens_window = False
            if id_in(sender, "id") != event.customer.id:
                event.author = "automation"
        return [event]

    def reaction(self, update_id: str, body: Json) -> list[Event]:
        reactions, event = objects_in(body, "new_reaction"), _blank(update_id, body, object_in(body, "user"))
        if not reactions or not event:
            return []
        event.content_type, event.text = "reaction", "".join(text_in(each, "emoji") for each in reactions)
        event.reply_to, event.sent_at = _id_of(body, event.thread), time_in(body, "date")
        event.needs_answer = event.opens_window = False
        return [event]

    def membership(self, update_id: str, body: Json) -> list[Event]:
        before, now = (object_in(body, name).get("status") for name in ("old_chat_member", "new_chat_member"))
        event = _blank(update_id, body, object_in(body, "from"))
        if not event or event.thread or "kicked" not in (before, now):
            return []
        event.text = translate(
            "adapters.telegram.blocked" if now == "kicked" else "adapters.telegram.unblocked", self.language
        )
        event.content_type, event.sent_at = "notice", time_in(body, "date")
        event.needs_answer = event.opens_window = False
        return [event]


READERS: dict[str, Callable[[Reader, str, Json], list[Event]]] = {
    "message": Reader.message,
    "business_message": Reader.message,
    "edited_message": Reader.edit,
    "edited_business_message": Reader.edit,
    "deleted_business_messages": Reader.deletion,
    "callback_query": Reader.tap,
    "message_reaction": Reader.reaction,
    "my_chat_member": Reader.membership,
}


def _blank(update_id: str, body: Json, sender: Json) -> MessageEvent | None:
    """A message with its key, customer and thread; None if it names no chat."""
    chat, thread = object_in(body, "chat"), thread_of(body)
    if type(chat.get("id")) is not int:
        return None
    in_group = thread.startswith(GROUP)
    is_sender = type(sender.get("id")) is int and (in_group or sender["id"] == chat["id"])
    # Update ids start again at a random value after a quiet week, so one alone could match an old key.
    key = f"{update_id}:{chat['id']}:{id_in(body, 'message_id')}"
    return MessageEvent(key, _person(sender if is_sender else chat), thread=thread, needs_answer=not in_group)


def _person(user: Json) -> Person:
    username = text_in(user, "username")
    return Person(
        str(user["id"]),
        full_name(user) or username or None,
        language=text_in(user, "language_code") or None,
        metadata={"username": username} if username else {},
    )


def _id_of(body: Json, thread: str) -> str | None:
    number = id_in(body, "message_id")
    return message_id(thread, id_in(object_in(body, "chat"), "id"), number) if number else None


def _label(message: Json, data: str) -> str:
    rows = object_in(message, "reply_markup").get("inline_keyboard")
    for row in rows if isinstance(rows, list) else ():
        for button in row if isinstance(row, list) else ():
            if isinstance(button, dict) and button.get("callback_data") == data:
                return text_in(button, "text")
    return ""
