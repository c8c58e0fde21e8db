"""Webhooks: verify, parse, store, and only then answer 200."""

import asyncio
import time
from functools import partial
from typing import cast
from uuid import UUID

from aiohttp import web

from adapters.contract import Receiver, Webhook
from adapters.registry import ADAPTERS, adapter_type
from config.errors import NotFound, Unavailable
from gateway.infra.metrics import PrometheusMetrics
from gateway.infra.tasks import within
from gateway.pipeline.inbound.intake import Intake, Outdated
from gateway.pipeline.inbound.spool import Spool
from gateway.pipeline.inbound.verify import InboundWebhook, Share, events_of, verified_shares
from gateway.services.platforms.connections import Connections, TypeDirectory, webhook_path
from storage.db.database import OUTAGES

STORE_SECONDS = 4  # then 503. The write stays in line, for platforms that never deliver again
SPOOL_AFTER_SECONDS = 1  # Zalo and LINE wait two
MAX_HELD_BYTES = 128 * 2**20
REQUEST_BYTES = 16 * 2**10  # what a request holds beside its body


class WebhookReceiver:
    def __init__(
        self, connections: Connections, intake: Intake, spool: Spool | None, metrics: PrometheusMetrics | None
    ) -> None:
        self._connections, self._intake, self._spool, self._metrics = connections, intake, spool, metrics
        self._held_bytes = 0

    def routes(self) -> list[web.RouteDef]:
        """Each platform's webhook, and any public routes of its own."""
        routes: list[web.RouteDef] = []
        for name in ADAPTERS:
            kind = adapter_type(name)
            routes += kind.routes(self._connections.services, TypeDirectory(self._connections, name))
            if issubclass(kind, Receiver):
                routes.append(web.post(cast("str", webhook_path(name, "{platform_id}")), partial(self.receive, name)))
        return routes

    async def receive(self, type_name: str, request: web.Request) -> web.Response:
        began, status = time.perf_counter(), "refused"
        try:
            await self._admit(type_name, request)
            status = "accepted"
        except OUTAGES:
            status = "unavailable"
            raise
        finally:
            if metrics := self._metrics:
                metrics.ack_seconds.labels(type_name, status).observe(time.perf_counter() - began)
        return web.Response()

    async def _admit(self, type_name: str, request: web.Request) -> None:
        try:
            platform_id = UUID(named) if (named := request.match_info.get("platform_id")) else None
        except ValueError:
            raise NotFound("There is no such webhook.") from None
        if self._held_bytes > MAX_HELD_BYTES:
            raise Unavailable("The gateway is overloaded; try again shortly.", retry_after=5)
        delivery = InboundWebhook(type_name, platform_id, Webhook(await request.read(), request.headers))
        self._held_bytes += (size := len(delivery.webhook.body) + REQUEST_BYTES)
        try:
            if spool := self._spool:
                await self._store_or_spool(delivery, spool)
            else:
                await within(STORE_SECONDS, self._verify_and_store(delivery))
        except OSError as error:  # the database's, and not to be taken for a caller who hung up
            raise Unavailable("The event could not be stored; try again shortly.") from error
        finally:
            self._held_bytes -= size

    async def _store_or_spool(self, delivery: InboundWebhook, spool: Spool) -> None:
        try:
            shares = await within(SPOOL_AFTER_SECONDS, verified_shares(self._connections, delivery))
        except OUTAGES:
            await spool.add(delivery)
            return
        if not shares:
            return
        delivery.verified_for = [connection.id for connection, _ in shares]
        if await spool.is_empty():
            try:
                await within(STORE_SECONDS if spool.valkey.is_away else SPOOL_AFTER_SECONDS, self._store(shares))
            except OUTAGES:
                await spool.add(delivery)
            return
        try:
            await spool.add(delivery)
        except Unavailable:  # out of order is better than lost
            await within(STORE_SECONDS, self._store(shares))

    async def _verify_and_store(self, delivery: InboundWebhook) -> None:
        try:
            await self._store(await verified_shares(self._connections, delivery))
        except Outdated:
            await self._connections.sync()
            await self._store(await verified_shares(self._connections, delivery))

    async def _store(self, shares: list[Share]) -> None:
        if len(shares) == 1:
            await self._intake.submit(shares[0][0], await events_of(*shares[0]))
        else:
            await asyncio.gather(*(self._store([share]) for share in shares))
