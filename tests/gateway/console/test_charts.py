from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.console.charts import MOST_COLUMNS, stacked


@given(st.lists(st.tuples(st.integers(0, 10**10), st.integers(0, 50)), min_size=1, max_size=200))
def test_columns_hold_every_day_once_and_stay_inside_the_chart(values):
    days = [(date(2026, 1, 1) + timedelta(place), pair) for place, pair in enumerate(values)]
    chart = stacked(days)
    assert len(chart.columns) <= MOST_COLUMNS
    assert sum((column.last - column.first).days + 1 for column in chart.columns) == len(days)
    assert chart.totals == [sum(series) for series in zip(*values, strict=True)]
    assert chart.top % 2 == 0
    for column in chart.columns:
        (lower_top, lower_height), (upper_top, upper_height) = column.boxes
        assert upper_top >= 0 and lower_top + lower_height == pytest.approx(100, abs=0.02)
        assert upper_top + upper_height == pytest.approx(lower_top, abs=0.02)
