"""Values that many turns need at once, loaded once."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar
from uuid import UUID

Value = TypeVar("Value")
MAX_ENTRIES = 20_000


class VersionedCache(Generic[Value]):
    """Keeps each value for as long as callers bring the same stamp."""

    def __init__(self, load: Callable[[UUID], Awaitable[Value]]) -> None:
        self._load = load
        self._entries: dict[UUID, tuple[Hashable, asyncio.Future[Value]]] = {}

    async def get(self, key: UUID, stamp: Hashable) -> Value:
        known_stamp, value = self._entries.get(key, (None, None))
        if value is None or known_stamp != stamp or (value.done() and (value.cancelled() or value.exception())):
            if len(self._entries) >= MAX_ENTRIES:
                self._entries.clear()
            value = asyncio.ensure_future(self._load(key))
            self._entries[key] = (stamp, value)
        return value.result() if value.done() else await asyncio.shield(value)
