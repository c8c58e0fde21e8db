"""Metrics."""

from uuid import UUID

from gateway.services import analytics
from gateway.services.analytics import Metrics, Period
from gateway.web.routing import Call, Routes

routes = Routes()


@routes.get("/assistants/{assistant_id}/metrics", needs="stats")
async def metrics(call: Call, assistant_id: UUID, query: Period) -> Metrics:
    """The last 30 days unless told otherwise, in the shop's time zone and up to this moment."""
    return await analytics.metrics(call.app, assistant_id, query)
