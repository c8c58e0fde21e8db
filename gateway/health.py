"""Whether a load balancer should send this process requests."""

from gateway.app import App
from gateway.infra.tasks import within
from storage.db.database import OUTAGES, ping

PING_SECONDS = 2


async def readiness(app: App, *, takes_webhooks: bool) -> dict[str, str]:
    """Raises an outage if it can store nothing."""
    can_spool = takes_webhooks and app.spool is not None and await app.spool.has_room()
    try:
        await within(PING_SECONDS / 4 if can_spool else PING_SECONDS, ping(app.db))
    except OUTAGES:
        if not can_spool:
            raise
        return {"status": "ready", "database": "away"}
    return {"status": "ready"}
