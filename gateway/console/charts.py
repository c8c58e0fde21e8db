"""The geometry of stacked column charts. templates/chart.html draws them as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import accumulate

MOST_COLUMNS = 62


@dataclass(frozen=True, slots=True)
class Column:
    first: date
    last: date
    values: list[float]  # one for each series
    boxes: list[tuple[float, float]]  # the top and the height of each, in hundredths of the chart's height


@dataclass(frozen=True, slots=True)
class Chart:
    columns: list[Column]
    top: float  # a round figure whose half is round too
    totals: list[float]


def _round_top(largest: float, smallest_step: float) -> float:
    half = max(largest / 2, smallest_step)
    unit = 10.0 ** math.floor(math.log10(half))
    steps = (1, 2, 3, 4, 5, 6, 8, 10) if unit < 10 * smallest_step else (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)
    return 2 * unit * next(step for step in steps if step * unit >= half)


def stacked(days: Sequence[tuple[date, Sequence[float]]], smallest_step: float = 1) -> Chart:
    """Days are summed by weeks when there are too many to draw; the last column is always a whole one."""
    size = 1 if len(days) <= MOST_COLUMNS else 7
    groups = [days[max(0, end - size) : end] for end in range(len(days), 0, -size)][::-1]
    sums = [[sum(series) for series in zip(*(values for _, values in group), strict=True)] for group in groups]
    top = _round_top(max(map(sum, sums), default=0), smallest_step)
    columns = []
    for group, values in zip(groups, sums, strict=True):
        heights = [100 * value / top for value in values]
        boxes = [
            (round(100 - end, 2), round(height, 2)) for end, height in zip(accumulate(heights), heights, strict=True)
        ]
        columns.append(Column(group[0][0], group[-1][0], values, boxes))
    return Chart(columns, top, [sum(series) for series in zip(*sums, strict=True)])
