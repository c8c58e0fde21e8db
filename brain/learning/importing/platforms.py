"""Facebook's and Telegram's JSON exports. Fields are type-checked as they are read."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from brain.documents.document import clean
from brain.learning.importing.chats import ChatLine, Export, Hints
from brain.time_slices import time_sliced

Json = dict[str, Any]


def read(data: object, export: Export, hints: Hints) -> None:
    """Leaves alone what is no chat: an account's export holds many other files."""
    if isinstance(data, list):
        for item in _objects(data):
            read(item, export, hints)
    elif not isinstance(data, dict):
        return
    elif isinstance(chats := data.get("chats"), dict):
        for chat in _objects(chats.get("list")):
            _telegram(chat, export, hints)
    elif "messages" in data and "participants" in data:
        _facebook(data, export)
    elif "messages" in data and "type" in data and "id" in data:
        _telegram(data, export, hints)


def _objects(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _text(value: object) -> str:
    return clean(value) if isinstance(value, str) else ""


def _mended(value: object) -> str:
    """Facebook writes each byte of UTF-8 as a character of its own."""
    if isinstance(value, str):
        with suppress(UnicodeError):
            value = value.encode("latin-1").decode()
    return _text(value)


def _moment(value: Any, per_second: int) -> datetime | None:
    try:
        return datetime.fromtimestamp(float(value) / per_second, UTC)
    except (TypeError, ValueError, OverflowError, OSError):
        return None


def _facebook(thread: Json, export: Export) -> None:
    """A download of one's information, or Messenger's own of encrypted chats, which names its fields otherwise."""
    messages = _objects(thread["messages"])
    listed = thread["participants"] if isinstance(thread["participants"], list) else []
    people = [_mended(person.get("name") if isinstance(person, dict) else person) for person in listed]
    if len(people) > 2:
        export.skipped["group_chat"] += len(messages)
        return
    # A chat with one person has their name as its title.
    title = _mended(thread.get("title")) or re.sub(r"_\d+$", "", _mended(thread.get("threadName")))
    key = _mended(thread.get("thread_path") or thread.get("threadName")).rpartition("/")[2]
    number = re.search(r"_(\d{6,})$", key)  # the rest changes when the customer changes their name
    chat = export.chat("facebook", number[1] if number else key or title or ", ".join(sorted(people)), title)
    is_titled = len(set(people)) == 2 and title in people
    for message in time_sliced(reversed(messages) if "threadName" not in thread else messages):
        sender = _mended(message.get("sender_name") or message.get("senderName"))
        text = _mended(message.get("content") or message.get("text"))
        at = _moment(message.get("timestamp_ms") or message.get("timestamp"), 1000)
        if message.get("is_unsent") or message.get("isUnsent") or "call_duration" in message:
            text = ""
        export.add(chat, ChatLine(sender, text, at, sender != title if is_titled else None))


def _telegram(thread: Json, export: Export, hints: Hints) -> None:
    messages = _objects(thread.get("messages"))
    if thread.get("type") != "personal_chat":
        export.skipped["group_chat"] += len(messages)
        return
    # A private chat has the id of the other person.
    key = str(thread.get("id"))[:40]
    chat = export.chat("telegram", _text(key), _text(thread.get("name")))
    authors = [str(message.get("from_id", "")).removeprefix("user") for message in messages]
    sides_are_told = key in authors or len(set(authors) - {""}) == 1
    for message, author in time_sliced(zip(messages, authors, strict=True)):
        text = message.get("text") if message.get("type") == "message" else ""
        if isinstance(text, list):
            pieces = (piece.get("text") if isinstance(piece, dict) else piece for piece in text)
            text = "".join(piece for piece in pieces if isinstance(piece, str))
        at = _moment(message.get("date_unixtime"), 1)
        if at is None:
            with suppress(ValueError):
                at = datetime.fromisoformat(_text(message.get("date")))
                at = at if at.tzinfo else at.replace(tzinfo=ZoneInfo(hints.timezone))
        export.add(
            chat,
            ChatLine(_text(message.get("from")), _text(text), at, author != key if author and sides_are_told else None),
        )
