"""From counted feedback to the figures of a pattern."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from storage.learning.feedback import SIGNALS

HALF_LIFE_DAYS = 60
HALF_SURE_AT = 20  # fresh samples
SALE_SHARE = 0.8  # of a reply's reward; the rest is what staff thought of it


def confidence_from(weight: float) -> float:
    return weight / (weight + HALF_SURE_AT)


def figures(tallies: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """A row for `store_learned`, from one pattern's rows of `storage.learning.feedback.tallies`."""
    counts = dict.fromkeys((*SIGNALS, "automatic", "converted"), 0)
    samples, weight, approval, sales = 0, 0.0, 0.0, 0.0
    revenue = orders = Decimal(0)
    for tally in tallies:
        counts["automatic" if tally["is_auto"] else tally["action"]] += tally["samples"]
        counts["converted"] += tally["samples"] * tally["converted"]
        samples += tally["samples"]
        weight += tally["weight"]
        approval += tally["weight"] * (SIGNALS[tally["action"]] + 1) / 2
        sales += tally["weight"] * tally["converted"]
        revenue += tally["revenue"]
        orders += tally["orders"]
    reward = SALE_SHARE * sales + (1 - SALE_SHARE) * approval
    return {
        "pattern_data": {"evidence": {**counts, "weight": round(weight, 3), "reward": round(reward, 3)}},
        "confidence": approval / (weight + HALF_SURE_AT),
        "sample_count": samples,
        "success_rate": counts["converted"] / samples,
        "total_revenue": str(revenue),
        "avg_order_value": str(min(revenue / orders, Decimal(10**13 - 1))) if orders else None,
    }
