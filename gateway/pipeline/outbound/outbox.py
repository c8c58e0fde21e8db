"""Sends what is stored, in order within a conversation and at each account's own pace."""

import asyncio
import logging
import time
from collections import OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from uuid import UUID, uuid4

from gateway.infra.metrics import PrometheusMetrics
from gateway.infra.tasks import cancel, repeat, running, through_outage
from gateway.pipeline.outbound.pacing import Pace, SharedPlaces
from gateway.pipeline.outbound.sending import Sender
from gateway.services.platforms.connection import PlatformConnection
from gateway.services.platforms.connections import Connections
from storage.db.batching import Batcher
from storage.db.database import OUTAGES, Database
from storage.db.leases import LEASE, RENEW_SECONDS
from storage.db.signals import Signals, inbox_topic
from storage.pipeline import outbox
from storage.pipeline.outbox import ClaimedSend, SettledSend
from storage.valkey import Valkey

SENDERS = 200  # for each account
MAX_QUEUED = 2000  # for each account; the rest wait in the database
DRAIN_SECONDS = 3
STALE_SECONDS = LEASE.total_seconds() - RENEW_SECONDS
log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Lane:
    """One account's conversations that have something to send. A slow account fills only its own lane."""

    pace: Pace
    inbox: OrderedDict[UUID, None] = field(default_factory=OrderedDict)
    background: OrderedDict[UUID, None] = field(default_factory=OrderedDict)
    sending: dict[UUID, bool] = field(default_factory=dict)  # True: something new was stored meanwhile
    senders: int = 0

    def __len__(self) -> int:
        return len(self.inbox) + len(self.background)


class Outbox:
    def __init__(
        self,
        db: Database,
        signals: Signals,
        connections: Connections,
        sender: Sender,
        valkey: Valkey | None,
        metrics: PrometheusMetrics | None,
    ) -> None:
        self._db, self._signals, self._connections = db, signals, connections
        self._sender, self._metrics, self._lease = sender, metrics, uuid4()
        self._lanes: dict[UUID, _Lane] = {}
        self._places = SharedPlaces(valkey) if valkey else None
        self._senders: set[asyncio.Task[None]] = set()
        self._claims = Batcher(self._claim, gather=True)
        self._results = Batcher(self._settle, gather=True)

    @property
    def unwritten(self) -> int:
        """Claims and results that wait for the database."""
        return len(self._claims) + len(self._results)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        with self._signals.watch("outbox") as due:
            async with running(repeat(self._renew, RENEW_SECONDS)):
                try:
                    async with running(repeat(self._look_for_due, 0.5, due)):
                        yield
                finally:
                    for lane in self._lanes.values():  # they stay stored, for the next process
                        lane.inbox.clear()
                        lane.background.clear()
                    await cancel(self._senders, DRAIN_SECONDS)

    def send_next(self, connection: PlatformConnection, conversation_id: UUID, thread: str) -> None:
        lane = self._lanes.get(connection.id)
        if lane is None:
            lane = self._lanes[connection.id] = _Lane(Pace(connection.id, self._places))
        if conversation_id in lane.sending:
            lane.sending[conversation_id] = True
        elif len(lane) < MAX_QUEUED:
            (lane.background if connection.adapter.rules(thread).background else lane.inbox)[conversation_id] = None
            # Under a rate limit, a few seconds' worth of senders keeps up with it.
            if lane.senders < min(SENDERS, 3 * connection.send_rate + 1 if connection.send_rate else SENDERS):
                lane.senders += 1
                sender = asyncio.create_task(self._work(connection.id, lane))
                self._senders.add(sender)
                sender.add_done_callback(self._senders.discard)

    async def _look_for_due(self) -> None:
        for row in await outbox.due(self._db, MAX_QUEUED // 4):
            if connection := await self._connections.get(row["platform_id"]):
                if connection.is_dead:  # the database says that it has been reconnected
                    connection = await self._connections.reload(connection.id) or connection
                self.send_next(connection, row["conversation_id"], row["thread"])

    async def _work(self, platform_id: UUID, lane: _Lane) -> None:
        try:
            while len(lane):
                conversation_id, _ = (lane.inbox or lane.background).popitem(last=False)
                lane.sending[conversation_id] = False
                try:
                    while await self._send_first(platform_id, lane, conversation_id) or lane.sending[conversation_id]:
                        lane.sending[conversation_id] = False
                except OUTAGES:
                    pass  # it stays due, and is found again
                except Exception:
                    log.exception("Sending in conversation %s failed.", conversation_id)
                finally:
                    del lane.sending[conversation_id]
        finally:
            lane.senders -= 1

    async def _send_first(self, platform_id: UUID, lane: _Lane, conversation_id: UUID) -> bool:
        """Whether the conversation has more to send now."""
        connection = await self._connections.get(platform_id)
        if connection and (connection.send_rate or lane.pace.is_held_back):
            if not await lane.pace.wait_for_place(conversation_id, connection.send_rate):
                return False
            connection = await self._connections.get(platform_id)
        if connection is None:
            return False
        if (claim := await self._claims.add(conversation_id)) is None:
            lane.pace.give_back()
            return False
        claimed, asked_at = claim
        if time.monotonic() - asked_at > STALE_SECONDS:
            return False  # this process was frozen, and another may have sent it
        result, told_to_wait = await self._sender.attempt(connection, claimed)
        if metrics := self._metrics:
            if "error_code" in result and not claimed.is_withdrawn:
                metrics.send_errors.labels(connection.type, result["error_code"]).inc()
            elif result["status"] == "sent" and claimed.waited is not None:
                metrics.reply_seconds.labels(connection.type).observe(claimed.waited + time.monotonic() - asked_at)
        if told_to_wait:
            await lane.pace.note_limited(conversation_id, told_to_wait)
        has_more = await self._results.add(result)
        self._signals.broadcast(inbox_topic(connection.tenant_id))
        if connection.adapter.is_followed:
            self._signals.broadcast(connection.follower_topic(claimed.customer_id))
        return has_more

    async def _claim(self, conversation_ids: list[UUID]) -> list[tuple[ClaimedSend, float] | None]:
        asked_at = time.monotonic()
        rows = await outbox.claim(self._db, self._lease, conversation_ids, timed=bool(self._metrics))
        claimed = {row.conversation_id: (row, asked_at) for row in rows}
        return [claimed.get(conversation_id) for conversation_id in conversation_ids]

    async def _settle(self, results: list[SettledSend]) -> list[bool]:
        with_more = await through_outage(lambda: outbox.settle(self._db, results))
        return [result["conversation_id"] in with_more for result in results]

    async def _renew(self) -> None:
        if sending := [conversation_id for lane in self._lanes.values() for conversation_id in lane.sending]:
            await outbox.renew(self._db, sending, self._lease)
