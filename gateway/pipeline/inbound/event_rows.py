"""An adapter's events as rows to store."""

import hashlib
import unicodedata
from dataclasses import asdict
from datetime import UTC, datetime
from typing import get_args
from uuid import UUID, uuid5

from adapters.contract import Profiler
from adapters.events import Edit, Event, Json, MediaKind, MessageEvent, Receipt, Unsend
from brain.text.tokens import count_tokens
from config.texts import translate
from gateway.services.messages.files import describe_file, store_file
from gateway.services.platforms.connection import PlatformConnection
from storage.files import FileStore

MAX_TEXT = 100_000
MAX_ID = 300
MAX_FILES = 50
_SENDERS = {"customer": "contact", "staff": "agent", "automation": "system"}
_MEDIA_KINDS = get_args(MediaKind)


def _hash(text: str, platform_id: UUID) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16, salt=platform_id.bytes).hexdigest()


def _tidy(text: str | None, limit: int = MAX_TEXT) -> str | None:
    return unicodedata.normalize("NFC", text[:limit]).strip() or None if text else None


def _short(external_id: str | None) -> str | None:
    """Ids are indexed, and an index entry has a size limit."""
    if external_id and len(external_id) > MAX_ID:
        return hashlib.sha256(external_id.encode(errors="replace")).hexdigest()
    return external_id


def message_row(connection: PlatformConnection, message: MessageEvent) -> Json:
    customer, is_inbound = message.customer, message.author == "customer"
    kind = message.content_type if message.content_type in _MEDIA_KINDS else "other"
    content = _tidy(message.text) or translate(f"placeholders.{kind}", connection.language)
    row = {
        "platform_id": connection.id,
        "key": _hash(message.key, connection.id),
        "thread": _short(message.thread),
        "customer_id": customer.id,
        "name": _tidy(customer.name, 255),
        "avatar_url": customer.avatar_url,
        "phone": customer.phone,
        "email": customer.email,
        "language": customer.language,
        "customer_metadata": customer.metadata or None,
        "sender_type": _SENDERS[message.author],
        "external_id": _short(message.external_id),
        "reply_to": _short(message.reply_to),
        "content_type": message.content_type,
        "content": content,
        "token_count": count_tokens(content),
        "metadata": message.metadata or None,
        "raw": message.raw,
        "sent_at": message.sent_at or datetime.now(UTC),
        "needs_answer": is_inbound and message.needs_answer,
        "is_urgent": content.startswith("/"),  # a command does not wait out the quiet time
        "opens_window": is_inbound and message.opens_window,
        "reply_context": message.reply_context,
        "follow_up": message.follow_up,
        "needs_profile": isinstance(connection.adapter, Profiler),
    }
    if message.referral:
        row["referral"] = asdict(message.referral)
        row["metadata"] = {**message.metadata, "referral": row["referral"]}
    return {name: value for name, value in row.items() if value is not None}


async def attachment_rows(files: FileStore, connection: PlatformConnection, message: MessageEvent) -> list[Json]:
    """Files that came with the message are stored now, under ids that a repeat delivery gives again."""
    rows = []
    for position, media in enumerate(message.media[:MAX_FILES]):
        attachment_id = uuid5(connection.id, f"{_hash(message.key, connection.id)} {position}")
        row = describe_file(attachment_id, media.kind, media.filename, media.mime_type)
        if media.content is None:
            rows.append({**row, "source": media.source})
        else:
            rows.append(await store_file(files, connection.tenant_id, row, media.content))
    return rows


def key_of(connection: PlatformConnection, event: Event) -> tuple[UUID, str]:
    return connection.id, _hash(event.key, connection.id)


def echo_row(message: MessageEvent) -> Json:
    return {
        "outbox_id": message.outbox_id,
        "external_id": _short(message.external_id),
        "customer_id": message.customer.id,
        "content": _tidy(message.text) or "",
    }


def update_row(connection: PlatformConnection, event: Edit | Unsend | Receipt) -> Json:
    row: Json = {"platform_id": connection.id, "key": _hash(event.key, connection.id), "target": _short(event.target)}
    if isinstance(event, Edit):
        return {**row, "kind": "edit", "text": _tidy(event.text) or ""}
    if isinstance(event, Unsend):
        return {**row, "kind": "unsend", "text": translate("placeholders.unsent", connection.language)}
    if event.error:
        row |= {"error_code": event.error.failure.value, "text": event.error.explain(connection.language)}
    elif event.status == "failed":
        row |= {"error_code": "rejected", "text": translate("failures.rejected", connection.language)}
    return row | {
        "kind": event.status,
        "message_id": event.outbox_id,
        "customer_id": event.customer_id,
        "until": event.until,
    }
