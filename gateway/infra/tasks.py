"""Background loops that outlive errors, and the database's absence."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

from storage.db.database import OUTAGES

T = TypeVar("T")
log = logging.getLogger(__name__)


async def wait_for_signal(signal: asyncio.Event, seconds: float) -> bool:
    """Whether it came in time. Clears it."""
    if not signal.is_set():
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await signal.wait()
    came = signal.is_set()
    signal.clear()
    return came


async def within(seconds: float, work: Awaitable[T]) -> T:
    """Raises `TimeoutError` in time even if PostgreSQL hangs.

    A cancelled query waits for the server to confirm that. The outer deadline ends this wait too.
    """
    async with asyncio.timeout(seconds + 0.1), asyncio.timeout(seconds):
        return await work


async def repeat(step: Callable[[], Awaitable[Any]], every: float, signal: asyncio.Event | None = None) -> None:
    """Run `step` until cancelled: again after `every` seconds, or sooner on a signal."""
    signal = signal or asyncio.Event()
    failing = False
    while True:
        try:
            await step()
            failing = False
        except Exception as error:
            if not isinstance(error, OUTAGES):
                log.exception("A background loop failed, and goes on.")
            elif not failing:
                log.warning("Background work waits for a store that is away: %s", error)
            failing = True
            await asyncio.sleep(0.3)
        await wait_for_signal(signal, every)


async def through_outage(attempt: Callable[[], Awaitable[T]], seconds: float = 300) -> T:
    """For a repeatable write whose loss would cost a model call, or double a send."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return await attempt()
        except OUTAGES:
            if time.monotonic() > deadline:
                raise
            await asyncio.sleep(0.3)


async def cancel(tasks: Collection[asyncio.Task[Any]], grace: float = 0) -> None:
    """End the tasks, after giving them `grace` seconds to finish."""
    tasks = list(tasks)
    if tasks and grace:
        await asyncio.wait(tasks, timeout=grace)
    while tasks := [task for task in tasks if task.cancel()]:
        await asyncio.wait(tasks, timeout=0.5)  # and again, should a library have swallowed the first


class UnfinishedWork:
    """Tasks that must get time to end before the process does."""

    def __init__(self) -> None:
        self.tasks: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return task


@asynccontextmanager
async def running(*loops: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    tasks = [asyncio.create_task(loop) for loop in loops]
    try:
        yield
    finally:
        await cancel(tasks)
