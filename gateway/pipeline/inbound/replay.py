"""Feeds the webhooks that wait in Valkey to the intake, oldest first, and deletes each once it is stored.

One process at a time does so, under a lease. Should two overlap, dedupe keeps both the count and the order right.
"""

import asyncio
import logging
from collections.abc import Coroutine
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from adapters.events import Event
from config.errors import Refusal, Unavailable
from gateway.infra.http_client import CALL_SECONDS
from gateway.infra.tasks import repeat
from gateway.pipeline.inbound.intake import Intake
from gateway.pipeline.inbound.spool import Spool
from gateway.pipeline.inbound.verify import ScreeningFailed, events_of, verified_shares
from gateway.services.platforms.connection import PlatformConnection
from gateway.services.platforms.connections import Connections
from storage.db import leases
from storage.db.database import OUTAGES, Database
from storage.valkey import ASIDE, WAITING, StreamEntry

LEASE = timedelta(seconds=2)
LOOK_SECONDS = 0.1
SCREEN_SECONDS = 1  # for a platform's answer about one entry, while all others wait
ASIDE_EVERY_SECONDS = 5
ASIDE_FOR_SECONDS = 24 * 3600
Parsed = list[tuple[PlatformConnection, list[Event]]]
log = logging.getLogger(__name__)


class Replay:
    def __init__(self, db: Database, connections: Connections, intake: Intake, spool: Spool) -> None:
        self._db, self._connections, self._intake = db, connections, intake
        self._spool, self._valkey, self._token = spool, spool.valkey, uuid4()
        self._waiting = asyncio.Event()

    def loops(self) -> list[Coroutine[Any, Any, None]]:
        return [
            self._warn_unless_durable(),
            repeat(self._watch, LOOK_SECONDS),  # apart from the feeding, which hangs when PostgreSQL does
            repeat(self._feed_waiting, 1, self._waiting),
            repeat(self._feed_aside, ASIDE_EVERY_SECONDS),
        ]

    async def _warn_unless_durable(self) -> None:
        if not await self._valkey.is_durable():
            log.warning("Valkey can lose accepted webhooks; run it with appendonly yes and appendfsync always.")

    async def _watch(self) -> None:
        try:
            if await self._valkey.probe():
                self._waiting.set()
        except Unavailable:
            return  # it has been logged

    async def _feed_waiting(self) -> None:
        while await self._is_ours(WAITING) and (page := await self._valkey.read(WAITING)):
            if failed := await self._feed(page, SCREEN_SECONDS):
                kept = await self._valkey.add(ASIDE, [(entry.content, self._spool.room) for entry in failed])
                log.error("%d queued webhooks could not be stored; %d are set aside.", len(failed), sum(kept))
            await self._valkey.delete(WAITING, page)

    async def _feed_aside(self) -> None:
        after = "0"
        while await self._is_ours(ASIDE) and (page := await self._valkey.read(ASIDE, after)):
            failed = await self._feed(page, CALL_SECONDS)
            kept = {entry.id for entry in failed if entry.age < ASIDE_FOR_SECONDS}
            if given_up := len(failed) - len(kept):
                log.error("%d webhooks that were set aside a day ago are given up.", given_up)
            await self._valkey.delete(ASIDE, [entry for entry in page if entry.id not in kept])
            after = page[-1].id

    async def _is_ours(self, stream: str) -> bool:
        if self._valkey.is_away or not await self._valkey.length(stream):
            return False
        return bool(await leases.hold(self._db, [stream], self._token, LEASE))

    async def _feed(self, page: list[StreamEntry], seconds: float) -> list[StreamEntry]:
        """Gives those that failed for a cause of their own. An outage is raised, and the page comes again."""
        parsed = _unless_outage(
            await asyncio.gather(*(self._parse(entry, seconds) for entry in page), return_exceptions=True)
        )
        failed = {entry for entry, shares in zip(page, parsed, strict=True) if shares is None}
        accounts: dict[UUID, tuple[PlatformConnection, list[tuple[StreamEntry, list[Event]]]]] = {}
        for entry, shares in zip(page, parsed, strict=True):
            for connection, events in shares or ():
                accounts.setdefault(connection.id, (connection, []))[1].append((entry, events))
        stores = (self._store(*account) for account in accounts.values())
        failed.update(*_unless_outage(await asyncio.gather(*stores, return_exceptions=True)))
        return [entry for entry in page if entry in failed]

    async def _parse(self, entry: StreamEntry, seconds: float) -> Parsed | None:
        """What came in unverified is verified here, and dropped if it is not authentic."""
        patience = asyncio.timeout(None)
        try:
            shares = await verified_shares(self._connections, self._spool.unseal(entry.content))
            async with patience:
                patience.reschedule(asyncio.get_running_loop().time() + seconds)
                return [(connection, await events_of(connection, items)) for connection, items in shares]
        except OUTAGES as error:
            if not (isinstance(error, ScreeningFailed) or patience.expired()):
                raise
        except Refusal:
            return []
        except Exception as error:  # noqa: BLE001 - one entry must not hold up the rest
            log.info("Queued webhook %s cannot be read: %s", entry.id, error)
        return None

    async def _store(
        self, connection: PlatformConnection, entries: list[tuple[StreamEntry, list[Event]]]
    ) -> list[StreamEntry]:
        try:
            await self._intake.submit(connection, [event for _, events in entries for event in events])
        except OUTAGES:
            raise
        except Exception as error:  # noqa: BLE001 - as above
            if len(entries) > 1:
                return [failed for one in entries for failed in await self._store(connection, [one])]
            log.info("Queued webhook %s cannot be stored: %s", entries[0][0].id, error)
            return [entries[0][0]]
        return []


def _unless_outage(results: list[Any]) -> list[Any]:
    """All have ended before one is raised, so that nothing of this try is stored in the middle of the next."""
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results
