"""Hints between processes, by LISTEN and NOTIFY. One may be lost, so listeners also look by themselves."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from uuid import UUID

from storage.db.database import OUTAGES, Database, dedicated

CHANNEL = "scapbot"
GATHER_SECONDS = 0.06  # a NOTIFY holds a lock through its commit, so under load they go together


@lru_cache(maxsize=4096)
def inbox_topic(tenant_id: UUID) -> str:
    """Signalled whenever one of the shop's conversations changes."""
    return f"inbox {tenant_id}"


class Signals:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._listeners: dict[str, set[asyncio.Event]] = {}
        self._unsent: set[str] = set()
        self._sender: asyncio.Task[None] | None = None

    @contextmanager
    def watch(self, topic: str) -> Iterator[asyncio.Event]:
        """An event that each signal sets. The watcher clears it."""
        event = asyncio.Event()
        self._listeners.setdefault(topic, set()).add(event)
        try:
            yield event
        finally:
            self._listeners[topic].discard(event)
            if not self._listeners[topic]:
                del self._listeners[topic]

    def wake_one(self, topic: str) -> None:
        """For work that any process can take: this one, if it listens."""
        if topic in self._listeners:
            self._deliver(topic)
        else:
            self.broadcast(topic)

    def broadcast(self, topic: str) -> None:
        self._deliver(topic)
        self._unsent.add(topic)
        if self._sender is None or self._sender.done():
            self._sender = asyncio.create_task(self._send())

    async def flush(self) -> None:
        if self._sender:
            await asyncio.wait([self._sender], timeout=0.5)

    async def listen(self) -> None:
        """Returns when the connection is lost."""
        lost = asyncio.Event()

        async with dedicated(self._db) as connection:
            connection.add_termination_listener(lambda _: lost.set())
            await connection.add_listener(CHANNEL, lambda _connection, _pid, _channel, topic: self._deliver(str(topic)))
            for topic in self._listeners:
                self._deliver(topic)
            await lost.wait()

    def _deliver(self, topic: str) -> None:
        for event in self._listeners.get(topic, ()):
            event.set()

    async def _send(self) -> None:
        while self._unsent:
            topics, self._unsent = list(self._unsent), set()
            with suppress(*OUTAGES):
                await self._db.execute("SELECT pg_notify($1, topic) FROM unnest($2::text[]) topic", CHANNEL, topics)
            await asyncio.sleep(GATHER_SECONDS)
