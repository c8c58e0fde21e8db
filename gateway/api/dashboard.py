"""Metrics."""

from uuid import UUID

from gateway import dashboard
from gateway.api.routing import Call, Routes
from gateway.dashboard import Metrics, Period

routes = Routes()


@routes.get("/assistants/{assistant_id}/metrics", needs="stats")
async def metrics(call: Call, assistant_id: UUID, query: Period) -> Metrics:
    """The last 30 days unless told otherwise, in the shop's time zone and up to this moment."""
    return await dashboard.metrics(call.app, assistant_id, query)
