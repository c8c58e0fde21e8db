"""Messages that could not be sent, and sending one again."""

from contextlib import suppress
from datetime import datetime
from uuid import UUID

from pydantic import BaseModel

from config.errors import Conflict, NotFound
from gateway.services.access import requires, shell_user
from gateway.services.paging import Page, Paging
from storage.accounts.users import User
from storage.db.database import Database, Queries, Row
from storage.db.signals import Signals, inbox_topic
from storage.operations import failures


class FailedSend(BaseModel):
    id: UUID
    conversation_id: UUID
    platform_id: UUID
    sender_type: str
    content: str
    error_code: str | None
    error_message: str | None
    created_at: datetime


@requires()
async def listed(db: Queries, user: User, paging: Paging) -> Page[FailedSend]:
    rows = await failures.sends(db, user.tenant_id, paging.place(tuple[datetime, UUID], None), paging.limit + 1)
    return paging.page([FailedSend(**row) for row in rows], lambda item: (item.created_at, item.id))


async def shop_of(db: Queries, name: str) -> User:
    """The command line's caller in the shop whose message this is."""
    return shell_user((await _find(db, None, name))["tenant_id"])


@requires()
async def retry(db: Database, signals: Signals, user: User, name: str) -> None:
    """`name` is the message's id."""
    message = await _find(db, user.tenant_id, name)
    if message["platform_status"] != "active":
        raise Conflict("Its platform is not working; connect it again first.", code="disconnected")
    if not await failures.retry_send(db, message):
        raise Conflict("This message is not a failed send.", code="not_failed")
    signals.wake_one("outbox")
    signals.broadcast(inbox_topic(user.tenant_id))


async def _find(db: Queries, tenant_id: UUID | None, name: str) -> Row:
    with suppress(ValueError):
        if message := await failures.send(db, tenant_id, UUID(name)):
            return message
    raise NotFound("There is no such message.")
