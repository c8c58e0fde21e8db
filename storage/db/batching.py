"""Group commit: whatever is waiting when the last write ends goes in the next."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

from storage.db.database import DEADLOCKS, OUTAGES

Item = TypeVar("Item")
Result = TypeVar("Result")
MAX_BATCH = 500  # keeps each transaction, and so each lock, short
DEADLOCK_RETRIES = 3
# A write costs about as much as ten items in it.
WORTH_A_WRITE, GATHER_SECONDS = 10, 0.015


class Batcher(Generic[Item, Result]):
    """`write` gives one result for each item. An item that cannot be stored fails alone.

    An outage fails all that wait, so that none is stored ahead of an earlier one that will be given again.
    """

    def __init__(self, write: Callable[[list[Item]], Awaitable[Sequence[Result]]], *, gather: bool = False) -> None:
        """With `gather`, a steady trickle of items is written in fewer, larger batches. A lone item never waits."""
        self._write, self._gather = write, gather
        self._waiting: list[tuple[Item, asyncio.Future[Result]]] = []
        self._writer: asyncio.Task[None] | None = None

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, item: Item) -> asyncio.Future[Result]:
        loop = asyncio.get_running_loop()
        future: asyncio.Future[Result] = loop.create_future()
        self._waiting.append((item, future))
        if self._writer is None or self._writer.done():
            self._writer = loop.create_task(self._drain())
        return future

    async def _drain(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:MAX_BATCH], self._waiting[MAX_BATCH:]
            try:
                await self._settle(batch)
            except OUTAGES as error:
                _fail(batch + self._waiting, error)
                self._waiting = []
            if self._gather and 1 < len(batch) + len(self._waiting) < WORTH_A_WRITE:
                await asyncio.sleep(GATHER_SECONDS)

    async def _settle(self, batch: list[tuple[Item, asyncio.Future[Result]]], retries: int = DEADLOCK_RETRIES) -> None:
        try:
            results = await self._write([item for item, _ in batch])
        except OUTAGES:
            raise
        except Exception as error:  # noqa: BLE001 - raised again in its caller
            if len(batch) > 1:
                await self._settle(batch[: len(batch) // 2])
                await self._settle(batch[len(batch) // 2 :])
            elif retries and isinstance(error, DEADLOCKS):
                await self._settle(batch, retries - 1)
            else:
                _fail(batch, error)
        else:
            for (_, future), result in zip(batch, results, strict=True):
                if not future.done():
                    future.set_result(result)


def _fail(batch: list[tuple[Item, asyncio.Future[Result]]], error: Exception) -> None:
    for _, future in batch:
        if not future.done():
            future.set_exception(error)
            future.exception()  # a caller that has stopped waiting is no cause for a log line
