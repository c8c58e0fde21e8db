"""Outgoing webhooks."""

from datetime import datetime
from uuid import UUID

from gateway.services import webhooks
from gateway.services.webhooks import Delivery, NewWebhook, OutgoingWebhook
from gateway.web.routing import Call, Page, Paging, Routes
from storage import webhooks as stored

routes = Routes()


@routes.get("/webhooks", needs="settings")
async def list_webhooks(call: Call, query: Paging) -> Page[OutgoingWebhook]:
    return query.slice(await webhooks.of_tenant(call.app, call.user.tenant_id))


@routes.post("/webhooks", needs="settings", status=201)
async def create(call: Call, body: NewWebhook) -> OutgoingWebhook:
    return await webhooks.add(call.app, call.user.tenant_id, body)


@routes.delete("/webhooks/{webhook_id}", needs="settings")
async def delete(call: Call, webhook_id: UUID) -> None:
    await stored.remove(call.app.db, webhook_id)


@routes.get("/webhooks/{webhook_id}/deliveries", needs="settings")
async def list_deliveries(call: Call, webhook_id: UUID, query: Paging) -> Page[Delivery]:
    """Newest first, for 30 days."""
    rows = await stored.deliveries(call.app.db, webhook_id, query.place(tuple[datetime, UUID], None), query.limit + 1)
    return query.page([Delivery(**row) for row in rows], lambda delivery: (delivery.created_at, delivery.id))


@routes.post("/webhooks/{webhook_id}/retry", needs="settings")
async def retry(call: Call, webhook_id: UUID) -> None:
    """Start again each delivery that was given up."""
    await webhooks.retry_failed(call.app, webhook_id)
