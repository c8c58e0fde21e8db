"""Claims due turns under a lease, has them worked out, and commits each after a second look."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from uuid import UUID, uuid4

from gateway.infra.metrics import PrometheusMetrics
from gateway.infra.tasks import cancel, repeat, running, wait_for_signal
from gateway.pipeline.outbound.outbox import Outbox
from gateway.pipeline.turns.answering import Answerer
from gateway.pipeline.turns.finishing import TurnFinisher
from gateway.services.platforms.connections import Connections
from storage.db.batching import GATHER_SECONDS, WORTH_A_WRITE
from storage.db.database import OUTAGES, Database
from storage.db.leases import RENEW_SECONDS
from storage.db.signals import Signals, inbox_topic
from storage.pipeline import turns
from storage.pipeline.turn_rows import ClaimedTurn

AT_ONCE = 2500
AT_ONCE_PER_TENANT = 1000
CLAIM = 24  # small, so that the database works on one batch while this process works on another
# Where there are several shops, each gets a step of turns at a time, and past its fair share only while there is slack.
STEP, FAIR_SHARE = 8, 16
BUSY_SECONDS = 0.002  # of CPU, in one round of the event loop
SLACK_WAIT_SECONDS = 0.02
DRAIN_SECONDS = 5
log = logging.getLogger(__name__)


class TurnWorker:
    def __init__(
        self,
        db: Database,
        signals: Signals,
        connections: Connections,
        answerer: Answerer,
        outbox: Outbox,
        metrics: PrometheusMetrics | None,
    ) -> None:
        self._db, self._signals, self._connections = db, signals, connections
        self._answerer, self._outbox, self._metrics = answerer, outbox, metrics
        self._working: dict[asyncio.Task[None], ClaimedTurn] = {}
        self._per_tenant: Counter[UUID] = Counter()
        self._finisher = TurnFinisher(db)
        self._last_activity = 0.0

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        with self._signals.watch("turns") as due:
            async with running(repeat(self._renew, RENEW_SECONDS)):
                try:
                    async with running(repeat(lambda: self._claim_while_due(due), 0)):
                        yield
                finally:
                    await cancel(self._working, DRAIN_SECONDS)

    async def _claim_while_due(self, due: asyncio.Event) -> None:
        while True:
            room, per_tenant = min(CLAIM, AT_ONCE - len(self._working)), AT_ONCE_PER_TENANT
            if self._connections.tenant_count > 1:
                room = min(room, STEP * max(1, len(self._per_tenant)))
                if max(self._per_tenant.values(), default=0) >= FAIR_SHARE and not await self._finds_slack():
                    per_tenant = FAIR_SHARE
            claimed = await self._claim(room, per_tenant) if room > 0 else 0
            if room > 0 and (claimed == room or per_tenant == FAIR_SHARE):
                continue
            if 0 < claimed < WORTH_A_WRITE and len(self._working) > 1:  # a trickle: let the next claim take several
                await asyncio.sleep(GATHER_SECONDS)
            # A quiet time ends with no signal, so look often while customers are writing.
            if await wait_for_signal(due, 0.05 if time.monotonic() - self._last_activity < 6 else 0.5):
                self._last_activity = time.monotonic()

    async def _finds_slack(self) -> bool:
        """Whether the process soon has a moment to spare. Work taken on beyond that only queues, ahead of others'."""
        deadline = time.monotonic() + SLACK_WAIT_SECONDS
        while time.monotonic() < deadline:
            before = time.thread_time()
            await asyncio.sleep(0.001)
            if time.thread_time() - before < BUSY_SECONDS and self._finisher.unwritten + self._outbox.unwritten < STEP:
                return True
        return False

    async def _claim(self, most: int, per_tenant: int) -> int:
        crowded = [tenant for tenant, count in self._per_tenant.items() if count >= per_tenant]
        claimed = await turns.claim(self._db, uuid4(), most, crowded)
        for turn in claimed:
            self._per_tenant[turn.tenant_id] += 1
            task = asyncio.create_task(self._take(turn))
            self._working[task] = turn
            task.add_done_callback(self._forget)
            self._last_activity = time.monotonic()
        return len(claimed)

    def _forget(self, task: asyncio.Task[None]) -> None:
        tenant_id = self._working.pop(task).tenant_id
        self._per_tenant[tenant_id] -= 1
        if not self._per_tenant[tenant_id]:
            del self._per_tenant[tenant_id]

    async def _renew(self) -> None:
        if held := [(turn.conversation_id, turn.lease) for turn in self._working.values()]:
            await turns.renew(self._db, held)

    async def _take(self, turn: ClaimedTurn) -> None:
        try:
            if any(message.is_media_pending for message in turn.unanswered):
                await self._release(turn, 0.3, failed=False)  # its photo or voice note is still being read
                return
            if turn.is_read_back_in_flight:
                await self._release(turn, 0.05, failed=False)  # a yes counts only once the read-back is known as sent
                return
            connection = await self._connections.get(turn.platform_id)
            outcome = await self._answerer.work_out(turn, connection)
            verdict = await self._finisher.finish(outcome)
        except asyncio.CancelledError:
            await self._release(turn, 0, failed=False)
            raise
        except OUTAGES:
            await self._release(turn, 1, failed=False)
        except Exception:
            log.exception("A turn in conversation %s failed.", turn.conversation_id)
            await self._release(turn, min(2 ** (turn.attempts - 1), 600), failed=True)
        else:
            self._signals.broadcast(inbox_topic(turn.tenant_id))
            if connection and verdict in ("reply", "command"):
                self._outbox.send_next(connection, turn.conversation_id, turn.thread)
            if metrics := self._metrics:
                metrics.turns.labels(verdict).inc()
                if verdict == "reply" and "handoff" in outcome.row:
                    metrics.handoffs.labels(outcome.row["handoff"]).inc()
            if verdict == "redo" or turn.through_seq < turn.due_seq:
                self._signals.wake_one("turns")

    async def _release(self, turn: ClaimedTurn, seconds: float, *, failed: bool) -> None:
        with suppress(*OUTAGES):  # then its lease runs out
            await turns.release(self._db, turn.conversation_id, turn.lease, seconds, failed=failed)
