"""Sending a failed message again."""

from uuid import UUID

from config.errors import Conflict, NotFound
from gateway.app import App
from storage.db.signals import inbox_topic
from storage.operations import failures


async def retry_send(app: App, tenant_id: UUID | None, message_id: UUID | str) -> None:
    """With no `tenant_id`, the message may be any shop's."""
    try:
        message = await failures.send(app.db, tenant_id, UUID(str(message_id)))
    except ValueError:
        message = None
    if message is None:
        raise NotFound("There is no such message.")
    if message["platform_status"] != "active":
        raise Conflict("Its platform is not working; connect it again first.", code="disconnected")
    if not await failures.retry_send(app.db, message):
        raise Conflict("This message is not a failed send.", code="not_failed")
    app.signals.wake_one("outbox")
    app.signals.broadcast(inbox_topic(message["tenant_id"]))
