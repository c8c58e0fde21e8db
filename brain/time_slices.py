"""Long loops in a thread that leave the event loop its turn."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
_SLICE_SECONDS = 0.001


def time_sliced(items: Iterable[T]) -> Iterator[T]:
    """Left alone, a busy thread makes the event loop wait 5 ms for the interpreter after every system call."""
    due = time.perf_counter() + _SLICE_SECONDS
    for item in items:
        yield item
        if time.perf_counter() > due:
            time.sleep(0)
            due = time.perf_counter() + _SLICE_SECONDS
