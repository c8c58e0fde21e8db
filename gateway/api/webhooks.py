"""Outgoing webhooks."""

from uuid import UUID

from gateway.services.paging import Page, Paging
from gateway.services.webhooks import Delivery, NewWebhook, OutgoingWebhook, Webhooks
from gateway.web.routing import Call, Routes

routes = Routes("webhooks")


@routes.get("/webhooks", needs=Webhooks.listed)
async def list_webhooks(call: Call, query: Paging) -> Page[OutgoingWebhook]:
    return query.slice(await call.app.webhooks.listed(call.user))


@routes.post("/webhooks", needs=Webhooks.add, status=201)
async def create(call: Call, body: NewWebhook) -> OutgoingWebhook:
    return await call.app.webhooks.add(call.user, body)


@routes.delete("/webhooks/{webhook_id}")
async def delete(call: Call, webhook_id: UUID) -> None:
    await call.app.webhooks.remove(call.user, webhook_id)


@routes.get("/webhooks/{webhook_id}/deliveries", needs=Webhooks.deliveries)
async def list_deliveries(call: Call, webhook_id: UUID, query: Paging) -> Page[Delivery]:
    """Newest first, for 30 days."""
    return await call.app.webhooks.deliveries(call.user, webhook_id, query)


@routes.post("/webhooks/{webhook_id}/retry")
async def retry(call: Call, webhook_id: UUID) -> None:
    """Start again each delivery that was given up."""
    await call.app.webhooks.retry_failed(call.user, webhook_id)
