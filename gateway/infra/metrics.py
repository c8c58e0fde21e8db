"""Prometheus metrics. They exist only with SCAPBOT_METRICS_TOKEN, and no label names a shop or a person."""

import hmac
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING
from uuid import UUID

from aiohttp import web

from brain.llm.usage import Usage
from config.errors import NotFound, Unauthorized
from config.settings import Settings
from gateway.infra.tasks import within
from gateway.services.assistants.usage import UsageTracker
from storage.db.database import OUTAGES, Database
from storage.pipeline import turns
from storage.valkey import ASIDE, WAITING

if TYPE_CHECKING:
    from gateway.app import App

ACK_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5)
REPLY_BUCKETS = (0.1, 0.25, 0.5, 1, 2, 3, 5, 10, 30, 60, 300)
LOOK_SECONDS = 2


class PrometheusMetrics:
    """Counters and histograms are this process's own. The backlogs are the whole cluster's."""

    def __init__(self) -> None:
        from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.ack_seconds = Histogram(
            "scapbot_ack_seconds",
            "From a webhook's arrival to its answer.",
            ["platform", "result"],
            buckets=ACK_BUCKETS,
            registry=registry,
        )
        self.reply_seconds = Histogram(
            "scapbot_reply_seconds",
            "From storing a customer's message to the platform taking the assistant's reply.",
            ["platform"],
            buckets=REPLY_BUCKETS,
            registry=registry,
        )
        self.turns = Counter("scapbot_turns", "Finished turns.", ["verdict"], registry=registry)
        self.handoffs = Counter("scapbot_handoffs", "Hand-overs to staff.", ["reason"], registry=registry)
        self.tokens = Counter("scapbot_model_tokens", "Tokens used.", ["direction"], registry=registry)
        self.send_errors = Counter(
            "scapbot_send_errors", "Failed attempts to send.", ["platform", "failure"], registry=registry
        )
        self.backlog = Gauge("scapbot_backlog", "Work that waits.", ["queue"], registry=registry)
        self.backlog_age = Gauge(
            "scapbot_backlog_age_seconds", "How long the oldest has waited.", ["queue"], registry=registry
        )
        self.up = Gauge("scapbot_store_up", "Whether this process reaches it.", ["store"], registry=registry)

    async def scrape(self, app: "App") -> bytes:
        from prometheus_client import generate_latest

        backlogs: list[tuple[str, int, float]] = []
        self.up.labels("postgresql").set(0)
        with suppress(*OUTAGES):
            backlogs += await within(LOOK_SECONDS, turns.backlogs(app.db))
            self.up.labels("postgresql").set(1)
        if valkey := app.valkey:
            with suppress(*OUTAGES):
                for queue, stream in (("webhooks", WAITING), ("webhooks_aside", ASIDE)):
                    oldest = await valkey.read(stream, most=1)
                    backlogs.append((queue, await valkey.length(stream), oldest[0].age if oldest else 0))
            self.up.labels("valkey").set(not valkey.is_away)
        self.backlog.clear()
        self.backlog_age.clear()
        for queue, length, age in backlogs:
            self.backlog.labels(queue).set(length)
            self.backlog_age.labels(queue).set(age)
        return generate_latest(self.registry)


class WatchedUsageTracker(UsageTracker):
    def __init__(self, db: Database, settings: Settings, metrics: PrometheusMetrics) -> None:
        super().__init__(db, settings)
        self._in, self._out = metrics.tokens.labels("input"), metrics.tokens.labels("output")

    def count(self, tenant_id: UUID, calls: Iterable[Usage]) -> None:
        for call in calls:
            super().count(tenant_id, [call])
            self._in.inc(max(0, call.input_tokens))
            self._out.inc(max(0, call.output_tokens))


def metrics_route(app: "App") -> web.RouteDef:
    async def metrics(request: web.Request) -> web.Response:
        if not (app.metrics and (token := app.settings.metrics_token)):
            raise NotFound("Metrics are off; set SCAPBOT_METRICS_TOKEN.")
        given = request.headers.get("Authorization", "").encode(errors="replace")
        if not hmac.compare_digest(given, f"Bearer {token.get_secret_value()}".encode()):
            raise Unauthorized("Send SCAPBOT_METRICS_TOKEN as a bearer token.")
        text_format = {"Content-Type": "text/plain; version=0.0.4; charset=utf-8"}
        return web.Response(body=await app.metrics.scrape(app), headers=text_format)

    return web.get("/metrics", metrics)
