"""Messages that could not be sent."""

from datetime import datetime
from uuid import UUID

from pydantic import BaseModel

from gateway.services.inbox import failed_sends
from gateway.web.routing import Call, Page, Paging, Routes
from storage.operations import failures

routes = Routes()


class FailedSend(BaseModel):
    id: UUID
    conversation_id: UUID
    platform_id: UUID
    sender_type: str
    content: str
    error_code: str | None
    error_message: str | None
    created_at: datetime


@routes.get("/failed-sends")
async def list_failed_sends(call: Call, query: Paging) -> Page[FailedSend]:
    """The past week's, newest first."""
    before = query.place(tuple[datetime, UUID], None)
    rows = await failures.sends(call.app.db, call.user.tenant_id, before, query.limit + 1)
    return query.page([FailedSend(**row) for row in rows], lambda item: (item.created_at, item.id))


@routes.post("/failed-sends/{message}/retry")
async def retry_send(call: Call, message: str) -> None:
    """Puts the message back in line. 409 unless it has failed and its platform works."""
    await failed_sends.retry_send(call.app, call.user.tenant_id, message)
