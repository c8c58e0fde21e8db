"""Between what the widget sends and shows, and the gateway's messages."""

import re
from dataclasses import asdict
from urllib.parse import unquote

from adapters.contract import VisibleMessage
from adapters.events import Json, Media, MediaKind, MessageEvent, Person, Referral
from adapters.website.domains import host_of
from adapters.website.limits import TEXT_LIMIT
from config.errors import Refusal, TooLarge

_CLIENT_ID = re.compile(r"[\w-]{1,64}", re.ASCII)
_PICTURES = frozenset({"image/jpeg", "image/png", "image/gif", "image/webp"})


def _blank_message(visitor: str, client_id: object) -> MessageEvent:
    if not (isinstance(client_id, str) and _CLIENT_ID.fullmatch(client_id)):
        raise Refusal("The message needs an id of 1 to 64 letters, digits and hyphens.")
    # Under the visitor's id, so that nobody can take up the id of another's message.
    key = f"{visitor}:{client_id}"
    return MessageEvent(key, Person(visitor), external_id=key)


def text_message(visitor: str, body: Json, site: str) -> MessageEvent:
    message, text = _blank_message(visitor, body.get("id")), body.get("text")
    if not (isinstance(text, str) and text.strip()):
        raise Refusal("The message needs a text.")
    if len(text) > TEXT_LIMIT:
        raise TooLarge(f"A message holds at most {TEXT_LIMIT} characters.")
    message.text = text
    url, title = body.get("page_url"), body.get("page_title")
    if isinstance(url, str) and len(url) <= 2000 and host_of(url) == site:
        message.referral = Referral("page", url=url, title=title[:200] if isinstance(title, str) else None)
    return message


def file_message(visitor: str, client_id: object, quoted_name: str, mime_type: str, content: bytes) -> MessageEvent:
    message = _blank_message(visitor, client_id)
    if not content:
        raise Refusal("The file is empty.")
    kind: MediaKind = "image" if mime_type in _PICTURES else "file"
    message.content_type = kind
    message.media = [Media(kind, filename=unquote(quoted_name), mime_type=mime_type, content=content)]
    return message


def as_shown(message: VisibleMessage) -> Json:
    is_own = message.sender == "contact"
    return {
        "id": str(message.id),
        "client_id": (message.external_id or "").partition(":")[2] if is_own else None,
        "sender": message.sender,
        "text": "" if is_own and message.files else message.text,  # visitors write no captions: that is a placeholder
        "at": message.at.isoformat(),
        "choices": list(message.choices),
        "cards": list(map(asdict, message.cards)),
        "files": [{name: file.get(name) for name in ("kind", "filename", "url")} for file in message.files],
    }
