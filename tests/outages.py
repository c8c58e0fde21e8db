"""Outages of a test's database."""

import os
import signal
from contextlib import asynccontextmanager, contextmanager
from urllib.parse import urlsplit

import asyncpg


class Faults:
    """Ways for the test's own database to fail, while the server goes on for other tests."""

    def __init__(self, admin, url):
        self._admin, self._url, self._name = admin, url, urlsplit(url).path[1:]

    @asynccontextmanager
    async def refusing(self):
        await self._admin.execute(f"ALTER DATABASE {self._name} ALLOW_CONNECTIONS false")
        await self._admin.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1", self._name
        )
        try:
            yield
        finally:
            await self._admin.execute(f"ALTER DATABASE {self._name} ALLOW_CONNECTIONS true")

    @asynccontextmanager
    async def locked(self):
        connection = await asyncpg.connect(self._url)
        try:
            await connection.execute("BEGIN; LOCK event_keys")
            yield
        finally:
            await connection.close()

    @asynccontextmanager
    async def frozen(self):
        """Its backends answer nothing, not even a request to cancel."""
        await self._admin.execute(f"ALTER DATABASE {self._name} ALLOW_CONNECTIONS false")
        rows = await self._admin.fetch(
            "SELECT pid FROM pg_stat_activity WHERE datname = $1 AND application_name = 'scapbot'", self._name
        )
        with _stopped([row["pid"] for row in rows]):
            yield
        await self._admin.execute(f"ALTER DATABASE {self._name} ALLOW_CONNECTIONS true")


@contextmanager
def _stopped(pids):
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)
