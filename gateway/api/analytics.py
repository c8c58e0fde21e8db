"""Metrics."""

from uuid import UUID

from gateway.services.analytics import report
from gateway.services.analytics.figures import Metrics, Period
from gateway.web.routing import Call, Routes

routes = Routes("dashboard")


@routes.get("/assistants/{assistant_id}/metrics", needs=report.metrics)
async def metrics(call: Call, assistant_id: UUID, query: Period) -> Metrics:
    """The last 30 days unless told otherwise, in the shop's time zone and up to this moment."""
    return await report.metrics(call.app.db, call.user, assistant_id, query)
