"""Spaces one account's sends evenly: across all processes through Valkey, or else within this one."""

import asyncio
import time
from contextlib import suppress
from uuid import UUID

from config.errors import Unavailable
from storage.db.batching import Batcher
from storage.valkey import Valkey

SPARE_SECONDS = 0.005


class SharedPlaces:
    def __init__(self, valkey: Valkey) -> None:
        self.valkey, self.reservations = valkey, Batcher(valkey.reserve_sends)


class Pace:
    def __init__(self, platform_id: UUID, shared: SharedPlaces | None) -> None:
        self._id, self._shared = platform_id, shared
        self._next_place = self._held_until = self._spare_until = 0.0
        self._last_limited: tuple[UUID | None, float] = (None, 0)

    @property
    def is_held_back(self) -> bool:
        return time.monotonic() < self._held_until

    async def wait_for_place(self, conversation_id: UUID, rate: float) -> bool:
        """False, at once, if another process already waits for a place for this conversation."""
        while True:
            if self.is_held_back:
                await asyncio.sleep(self._held_until - time.monotonic())
            if time.monotonic() < self._spare_until:
                self._spare_until = 0
            elif rate:
                if (wait := await self._reserve(conversation_id, rate)) is None:
                    return False
                await asyncio.sleep(wait)
            if not self.is_held_back:
                return True

    def give_back(self) -> None:
        """The place went unused, as when another process had sent the message. The next in line may have it."""
        self._spare_until = time.monotonic() + SPARE_SECONDS

    async def note_limited(self, conversation_id: UUID, seconds: float) -> None:
        """A platform does not say whether a wait is for one chat. Told to wait in two at once, the account does."""
        now = time.monotonic()
        (other, until), self._last_limited = self._last_limited, (conversation_id, now + seconds)
        if other != conversation_id and now < until:
            self._held_until = max(self._held_until, min(until, now + seconds))
            if self._shared:
                with suppress(Unavailable):
                    await self._shared.valkey.hold_back_sends(self._id, self._held_until - now)

    async def _reserve(self, conversation_id: UUID, rate: float) -> float | None:
        if self._shared:
            with suppress(Unavailable):
                return await self._shared.reservations.add((self._id, conversation_id, rate))
        now = time.monotonic()
        place = max(now, self._next_place)
        self._next_place = place + 1 / rate
        return place - now
