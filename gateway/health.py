"""What a load balancer and Prometheus ask this process."""

import hmac
from functools import partial

from aiohttp import web

from config.errors import NotFound, Unauthorized
from gateway.app import App
from gateway.infra.tasks import within
from storage.db.database import OUTAGES, ping

PING_SECONDS = 2


def health_routes(app: App, *, takes_webhooks: bool) -> list[web.RouteDef]:
    async def alive(_: web.Request) -> web.Response:
        return web.json_response({"status": "alive"})

    async def ready(_: web.Request) -> web.Response:
        return web.json_response(await _readiness(app, takes_webhooks=takes_webhooks))

    return [web.get("/healthz", alive), web.get("/readyz", ready), web.get("/metrics", partial(_metrics, app))]


async def _metrics(app: App, request: web.Request) -> web.Response:
    if not (app.metrics and (token := app.settings.metrics_token)):
        raise NotFound("Metrics are off; set SCAPBOT_METRICS_TOKEN.")
    given = request.headers.get("Authorization", "").encode(errors="replace")
    if not hmac.compare_digest(given, f"Bearer {token.get_secret_value()}".encode()):
        raise Unauthorized("Send SCAPBOT_METRICS_TOKEN as a bearer token.")
    text_format = {"Content-Type": "text/plain; version=0.0.4; charset=utf-8"}
    return web.Response(body=await app.metrics.scrape(app.db, app.valkey), headers=text_format)


async def _readiness(app: App, *, takes_webhooks: bool) -> dict[str, str]:
    """Raises an outage if it can store nothing."""
    can_spool = takes_webhooks and app.spool is not None and await app.spool.has_room()
    try:
        await within(PING_SECONDS / 4 if can_spool else PING_SECONDS, ping(app.db))
    except OUTAGES:
        if not can_spool:
            raise
        return {"status": "ready", "database": "away"}
    return {"status": "ready"}
