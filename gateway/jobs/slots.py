"""Keeps one shop's slow jobs, such as downloads from a platform that hangs, from taking every slot."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from typing import TYPE_CHECKING

from storage import jobs as stored
from storage.db.database import Database

if TYPE_CHECKING:
    from pgqueuer import models

PER_TENANT = 10  # fewer than the pool has connections
REST_SECONDS = 0.1  # after each of a pile of jobs, which would otherwise take the CPU from replies
PATIENCE_SECONDS = 2  # the longest that a job keeps a slot while it waits for its shop's turn
RETURN_GAP_SECONDS = 0.02


@dataclass(slots=True)
class _Share:
    turns: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(PER_TENANT))
    jobs: int = 0
    last_return: float = 0


class JobSlots:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._shares: dict[object, _Share] = {}

    @asynccontextmanager
    async def taken_by(self, job: "models.Job") -> AsyncIterator[None]:
        """A job that gets no turn soon goes back to the queue, which does not count as an attempt."""
        from pgqueuer.errors import RetryRequested

        tenant = (job.headers or {}).get("tenant")
        share = self._shares.setdefault(tenant, _Share())
        share.jobs += 1
        try:
            try:
                async with asyncio.timeout(PATIENCE_SECONDS):
                    await share.turns.acquire()
            except TimeoutError:
                await stored.uncount_attempt(self._db, job.id)
                now = time.monotonic()
                share.last_return = max(now + PATIENCE_SECONDS, share.last_return + RETURN_GAP_SECONDS)
                raise RetryRequested(timedelta(seconds=share.last_return - now), "its shop is busy") from None
            try:
                yield
            finally:
                rest = REST_SECONDS if share.jobs > PER_TENANT else 0
                asyncio.get_running_loop().call_later(rest, share.turns.release)
        finally:
            share.jobs -= 1
            if not share.jobs:
                del self._shares[tenant]
