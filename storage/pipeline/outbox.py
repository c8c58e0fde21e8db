"""Messages on their way out. Each row type has the fields of its namesake in routines/."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict
from uuid import UUID

from storage.db.database import Queries, Row
from storage.db.leases import LEASE

Json = dict[str, Any]
CARDS = "cards"  # the content type of a message that only shows products, after the reply's text


class ReplyPart(TypedDict):
    """One message of a reply."""

    id: UUID
    content_type: str
    content: str
    token_count: int
    metadata: NotRequired[Json]
    attachments: NotRequired[list[Json]]


class ClaimedSend(NamedTuple):
    """A message that is leased for one attempt."""

    conversation_id: UUID
    seq: int
    lease: UUID
    message_id: UUID
    attempts: int
    unknown_outcomes: int
    maybe_sent: bool
    is_settled: bool  # by an echo or a receipt
    is_withdrawn: bool  # the send rule no longer allows it
    by_staff: bool
    content_type: str
    content: str
    metadata: Json
    attachment: Json | None
    customer_id: str
    thread: str
    reply_context: Json | None
    customer_wrote_at: datetime | None
    waited: float | None


SendStatus = Literal["sent", "failed", "pending"]  # pending: try again


class SettledSend(TypedDict):
    """An attempt's result."""

    conversation_id: UUID
    seq: int
    lease: UUID
    status: SendStatus
    external_id: NotRequired[str | None]
    error_code: NotRequired[str]
    error_message: NotRequired[str]
    retry_in: NotRequired[float | None]
    is_bare: NotRequired[bool]  # it went without its cards and buttons


async def add(db: Queries, conversation_id: UUID, staff_id: UUID | None, parts: list[ReplyPart]) -> None:
    """A staff reply, which pauses the assistant; or, with no `staff_id`, the gateway's own word to staff."""
    await db.execute("SELECT send_reply($1, $2, $3)", conversation_id, staff_id, parts)


async def due(db: Queries, most_each: int) -> list[Row]:
    """The platform, conversation and thread of messages that are first in line and due."""
    return await db.fetch(
        """WITH RECURSIVE busy (id) AS (
               (SELECT platform_id FROM outbox ORDER BY platform_id LIMIT 1)
               UNION ALL
               SELECT (SELECT platform_id FROM outbox WHERE platform_id > busy.id ORDER BY platform_id LIMIT 1)
               FROM busy WHERE id IS NOT NULL)
           SELECT p.id AS platform_id, o.conversation_id,
                  (SELECT thread FROM conversations WHERE id = o.conversation_id)
           FROM busy p, LATERAL (
               SELECT conversation_id FROM outbox o
               WHERE platform_id = p.id AND due_at <= now()
                 AND seq = (SELECT min(seq) FROM outbox WHERE conversation_id = o.conversation_id)
               ORDER BY due_at LIMIT $1) o
           WHERE (SELECT status FROM platforms WHERE id = p.id) = 'active'""",
        most_each,
    )


async def claim(db: Queries, lease: UUID, conversation_ids: list[UUID], *, timed: bool = False) -> list[ClaimedSend]:
    rows = await db.fetch("SELECT * FROM claim_sends($1, $2, $3, $4)", lease, conversation_ids, LEASE, timed)
    return list(map(ClaimedSend._make, rows))


async def renew(db: Queries, conversation_ids: Collection[UUID], lease: UUID) -> None:
    await db.execute(
        """UPDATE outbox SET due_at = now() + $3 WHERE (conversation_id, seq) IN (
               SELECT conversation_id, seq FROM outbox WHERE conversation_id = ANY ($1) AND lease = $2
               FOR UPDATE SKIP LOCKED)""",
        *(list(conversation_ids), lease, LEASE),
    )


async def settle(db: Queries, results: list[SettledSend]) -> set[UUID]:
    """Gives the conversations that have more to send."""
    return set(await db.fetchval("SELECT settle_sends($1)", results))
