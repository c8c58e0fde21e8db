"""Prometheus metrics. They exist only with SCAPBOT_METRICS_TOKEN, and no label names a shop or a person."""

from contextlib import suppress

from gateway.infra.tasks import within
from storage.db.database import OUTAGES, Database
from storage.pipeline import turns
from storage.valkey import ASIDE, WAITING, Valkey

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
        for direction in ("input", "output"):  # so that both are shown from the start
            self.tokens.labels(direction)
        self.send_errors = Counter(
            "scapbot_send_errors", "Failed attempts to send.", ["platform", "failure"], registry=registry
        )
        self.backlog = Gauge("scapbot_backlog", "Work that waits.", ["queue"], registry=registry)
        self.backlog_age = Gauge(
            "scapbot_backlog_age_seconds", "How long the oldest has waited.", ["queue"], registry=registry
        )
        self.up = Gauge("scapbot_store_up", "Whether this process reaches it.", ["store"], registry=registry)

    async def scrape(self, db: Database, valkey: Valkey | None) -> bytes:
        from prometheus_client import generate_latest

        backlogs: list[tuple[str, int, float]] = []
        self.up.labels("postgresql").set(0)
        with suppress(*OUTAGES):
            backlogs += await within(LOOK_SECONDS, turns.backlogs(db))
            self.up.labels("postgresql").set(1)
        if valkey:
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
