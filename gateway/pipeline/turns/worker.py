"""Claims due turns under a lease, has them worked out, and commits each after a second look."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from uuid import UUID, uuid4

from adapters.events import Json
from gateway.infra.metrics import PrometheusMetrics
from gateway.infra.tasks import cancel, repeat, running, through_outage, wait_for_signal
from gateway.pipeline.outbound.outbox import Outbox
from gateway.pipeline.turns.answering import Answerer
from gateway.pipeline.turns.claimed_turn import ClaimedTurn
from gateway.services.platforms.connections import Connections
from storage.db.batching import GATHER_SECONDS, WORTH_A_WRITE, Batcher
from storage.db.database import OUTAGES, Database
from storage.db.leases import RENEW_SECONDS
from storage.db.signals import Signals, inbox_topic
from storage.pipeline import turns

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
        self._finished: Batcher[tuple[Json, bytes | None], str] = Batcher(
            lambda batch: through_outage(lambda: turns.finish(db, batch)), gather=True
        )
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
            if time.thread_time() - before < BUSY_SECONDS and len(self._finished) + self._outbox.unwritten < STEP:
                return True
        return False

    async def _claim(self, most: int, per_tenant: int) -> int:
        lease = uuid4()
        crowded = [tenant for tenant, count in self._per_tenant.items() if count >= per_tenant]
        rows = await turns.claim(self._db, lease, most, crowded)
        for row in rows:
            turn = ClaimedTurn.claimed(row, lease)
            self._per_tenant[row["tenant_id"]] += 1
            task = asyncio.create_task(self._take(turn))
            self._working[task] = turn
            task.add_done_callback(self._forget)
            self._last_activity = time.monotonic()
        return len(rows)

    def _forget(self, task: asyncio.Task[None]) -> None:
        tenant_id = self._working.pop(task).row["tenant_id"]
        self._per_tenant[tenant_id] -= 1
        if not self._per_tenant[tenant_id]:
            del self._per_tenant[tenant_id]

    async def _renew(self) -> None:
        if held := [(turn.row["conversation_id"], turn.lease) for turn in self._working.values()]:
            await turns.renew(self._db, held)

    async def _take(self, turn: ClaimedTurn) -> None:
        row = turn.row
        try:
            if any(message.is_media_pending for message in turn.unanswered):
                await self._release(turn, 0.3, failed=False)  # its photo or voice note is still being read
                return
            connection = await self._connections.get(row["platform_id"])
            outcome, vector = await self._answerer.work_out(turn, connection)
            verdict = await self._finished.add((outcome, vector))
        except asyncio.CancelledError:
            await self._release(turn, 0, failed=False)
            raise
        except OUTAGES:
            await self._release(turn, 1, failed=False)
        except Exception:
            log.exception("A turn in conversation %s failed.", row["conversation_id"])
            await self._release(turn, min(2 ** (row["attempts"] - 1), 600), failed=True)
        else:
            self._signals.broadcast(inbox_topic(row["tenant_id"]))
            if connection and verdict in ("reply", "command"):
                self._outbox.send_next(connection, row["conversation_id"], row["thread"])
            if metrics := self._metrics:
                metrics.turns.labels(verdict).inc()
                if verdict == "reply" and "handoff" in outcome:
                    metrics.handoffs.labels(outcome["handoff"]).inc()
            if verdict == "redo" or turn.through_seq < row["due_seq"]:
                self._signals.wake_one("turns")

    async def _release(self, turn: ClaimedTurn, seconds: float, *, failed: bool) -> None:
        with suppress(*OUTAGES):  # then its lease runs out
            await turns.release(self._db, turn.row["conversation_id"], turn.lease, seconds, failed=failed)
