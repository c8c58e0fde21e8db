"""Prints timings at two sizes as a Markdown table, and judges how they grew."""

from collections.abc import Iterable
from statistics import median
from typing import NamedTuple

GROWTH = 10  # of the large input over the small one
SLACK = 1.5  # leaves room for a sort, and for a cache that the large input outgrows
NOISE_SECONDS = 0.025


class Timing(NamedTuple):
    name: str
    small: float  # seconds
    large: float
    growth: float = GROWTH  # of what the job has to touch: 1 for a page of fifty rows, however large the shop

    @property
    def grew_too_fast(self) -> bool:
        return self.large > self.small * self.growth * SLACK + NOISE_SECONDS


def _ms(seconds: float) -> str:
    return f"{seconds * 1000:,.1f} ms"


def report(rows: Iterable[Timing | tuple[str, float, float]], subject: str = "Call") -> int:
    """Gives the exit status: 1 if anything grew faster than its input."""
    timings = sorted((Timing(*row) for row in rows), key=lambda timing: -timing.large)
    print(f"| {subject} | Small | Large | Ratio | Its input grew |\n|---|--:|--:|--:|--:|")
    for name, small, large, growth in timings:
        print(f"| {name} | {_ms(small)} | {_ms(large)} | {large / small:.1f}× | {growth:g}× |")
    smalls, larges = [timing.small for timing in timings], [timing.large for timing in timings]
    print(
        f"\n{len(timings)} timed. Small: median {_ms(median(smalls))}, worst {_ms(max(smalls))}. "
        f"Large: median {_ms(median(larges))}, worst {_ms(max(larges))}."
    )
    too_fast = [timing.name for timing in timings if timing.grew_too_fast]
    if too_fast:
        print(f"Grew faster than its input: {'; '.join(too_fast)}")
    return 1 if too_fast else 0
