"""Runs the accounts that fetch their own events, each in one process at a time."""

import asyncio
import logging
import time
from contextlib import suppress
from typing import cast
from uuid import UUID, uuid4

from adapters.contract import Listener
from adapters.errors import PlatformError
from config.errors import Refusal
from gateway.infra.tasks import cancel, within
from gateway.services.platforms.connection import PlatformConnection
from gateway.services.platforms.connections import Connections
from storage.db import leases
from storage.db.database import OUTAGES, Database

RENEW_WITHIN = leases.LEASE.total_seconds() - leases.RENEW_SECONDS
log = logging.getLogger(__name__)


class Listeners:
    def __init__(self, db: Database, connections: Connections) -> None:
        self._db, self._connections, self._token = db, connections, uuid4()
        self._running: dict[UUID, tuple[PlatformConnection, asyncio.Task[None]]] = {}

    async def adjust(self) -> None:
        """Renew or take the leases, and listen to just those accounts whose lease is held."""
        wanted = {
            f"listen {connection.id}": connection
            for connection in self._connections.loaded()
            if isinstance(connection.adapter, Listener) and connection.adapter.listens and not connection.is_dead
        }
        try:
            held = await within(RENEW_WITHIN, leases.hold(self._db, wanted, self._token)) if wanted else set()
        except OUTAGES:  # what it fetched could not be stored, and it would contend with the next owner
            held = set()
        mine = {wanted[name].id: wanted[name] for name in held}
        outdated = [key for key, (connection, _) in self._running.items() if mine.get(key) is not connection]
        await cancel([self._running.pop(key)[1] for key in outdated])
        for key in mine.keys() - self._running.keys():
            self._running[key] = (mine[key], asyncio.create_task(self._listen(mine[key])))

    async def stop(self) -> None:
        await cancel([task for _, task in self._running.values()])
        with suppress(*OUTAGES):
            await within(0.5, leases.release(self._db, self._token))

    async def _listen(self, connection: PlatformConnection) -> None:
        pause = 0.25
        while True:
            began, at_least = time.monotonic(), 0.0
            try:
                await cast("Listener", connection.adapter).listen()
            except PlatformError as error:
                log.warning("Platform %s cannot be listened to: %s", connection.id, error)
                at_least = error.retry_after or 0
                with suppress(*OUTAGES):
                    await self._connections.report(connection, error)
            except (Refusal, *OUTAGES) as error:
                log.warning("Listening to platform %s was interrupted (%s).", connection.id, type(error).__name__)
            except Exception:
                log.exception("Listening to platform %s failed.", connection.id)
            pause = 0.5 if time.monotonic() - began > 30 else min(pause * 2, 30)
            await asyncio.sleep(max(pause, at_least))
