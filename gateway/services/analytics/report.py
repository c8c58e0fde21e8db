"""Putting the dashboard together."""

import asyncio
from collections import defaultdict
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import chain
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from config.errors import Refusal
from config.shop import ShopSettings
from gateway.services.access import requires
from gateway.services.analytics import figures
from gateway.services.analytics.figures import LONGEST_PERIOD, Metrics, Period
from storage.accounts import tenants
from storage.accounts.users import User
from storage.analytics import metrics as stored
from storage.analytics.metrics import Span
from storage.assistants import assistants
from storage.db.database import Database, Queries, Row

WEEKS = 13


async def catch_up(db: Database, assistant_id: UUID) -> None:
    _, timezone = await shop_of(db, assistant_id)
    await stored.catch_up(db, assistant_id, timezone)


@requires("stats")
async def metrics(db: Database, user: User, assistant_id: UUID, period: Period) -> Metrics:
    tenant_id, timezone = await shop_of(db, assistant_id)
    span = _span(period, timezone)
    before = span.first - timedelta(len(span.days))
    first_week = _monday(min(span.first, span.last - timedelta(weeks=WEEKS - 1)))
    await stored.catch_up(db, assistant_id, timezone)
    # Three at a time, so that a dashboard leaves the pool to customers' messages.
    activity, customers, judged = await asyncio.gather(
        stored.activity_by_day(db, assistant_id, span),
        stored.customers(db, assistant_id, span),
        stored.verdicts_by_day(db, assistant_id, replace(span, first=min(before, first_week))),
    )
    results, months, costs = await asyncio.gather(
        stored.outcomes_by_day(db, assistant_id, span),
        stored.ai_revenue_by_month(db, assistant_id, timezone),
        stored.cost_by_day(db, tenant_id, span),
    )
    verdicts = [row for row in judged if row["day"] >= span.first]
    earlier = [row for row in judged if before <= row["day"] < span.first]
    turns, auto_replies, handoffs = (_sum(activity, name) for name in ("turns", "auto_replies", "handoffs"))
    return Metrics(
        start=span.first,
        end=span.last,
        timezone=timezone,
        knowledge=figures.Knowledge(
            **await stored.knowledge(db, assistant_id), coverage=_share(turns - _sum(activity, "unanswered"), turns)
        ),
        learning=_learning([figures.PatternFigures(**row) for row in await stored.patterns(db, assistant_id)]),
        feedback=_feedback(verdicts, earlier),
        outcomes=_outcomes(results, customers),
        messages=figures.Messages(**{name: _sum(activity, name) for name in figures.Messages.model_fields}),
        ai_mode=figures.AiMode(
            auto_replies=auto_replies, handoffs=handoffs, handoff_rate=_share(handoffs, auto_replies + handoffs)
        ),
        satisfaction=_satisfaction(customers),
        first_response=_first_response(activity),
        cost=figures.Cost(tokens=_sum(costs, "tokens"), dollars=_sum(costs, "cost")),
        by_day=_days(span, activity, [*verdicts, *results, *costs]),
        feedback_by_week=_weeks(judged, first_week, span.last),
        ai_revenue_by_month=[figures.Month(**row) for row in months],
    )


async def shop_of(db: Database, assistant_id: UUID) -> tuple[UUID, str]:
    """The shop's id and time zone."""
    tenant = await tenants.get(db, (await assistants.get(db, assistant_id))["tenant_id"])
    return tenant["id"], ShopSettings(**tenant["settings"]).timezone


@requires("stats")
async def since(db: Queries, user: User, start: datetime) -> dict[str, int]:
    """The whole shop's counts."""
    return await stored.since(db, user.tenant_id, start)


def _span(period: Period, timezone: str) -> Span:
    last = period.end or datetime.now(ZoneInfo(timezone)).date()
    first = period.start or last - timedelta(period.days - 1)
    if not 0 <= (last - first).days < LONGEST_PERIOD:
        raise Refusal(f"start: it must not be after the end, and a period may have {LONGEST_PERIOD} days.")
    return Span(first, last, timezone)


def _sum(rows: list[Row], name: str) -> Any:
    return sum(row[name] or 0 for row in rows)


def _share(part: float, whole: float) -> float | None:
    return round(float(part / whole), 4) if whole else None


def _monday(day: date) -> date:
    return day - timedelta(day.weekday())


def _learning(patterns: list[figures.PatternFigures]) -> figures.Learning:
    weak = [
        pattern
        for pattern in patterns
        if pattern.sample_count > 50
        and (pattern.confidence < 0.5 or (pattern.success_rate is not None and pattern.success_rate < 0.3))
    ]
    return figures.Learning(
        patterns=len(patterns),
        high_confidence=sum(pattern.confidence > 0.8 for pattern in patterns),
        linked_to_revenue=sum(pattern.total_revenue > 0 for pattern in patterns),
        top_by_revenue=[pattern for pattern in patterns if pattern.confidence > 0.6][:10],
        needing_work=sorted(weak, key=lambda pattern: -pattern.sample_count),
    )


def _verdicts(days: list[Row]) -> dict[str, Any]:
    counts = {action: _sum(days, action) for action in ("accepted", "edited", "rejected", "ignored")}
    total = sum(counts.values())
    return {**counts, "total": total, "accept_rate": _share(counts["accepted"], total)}


def _feedback(days: list[Row], earlier: list[Row]) -> figures.FeedbackFigures:
    now, then = _verdicts(days), _verdicts(earlier)
    change = round(now["accept_rate"] - then["accept_rate"], 4) if now["total"] and then["total"] else None
    return figures.FeedbackFigures(**now, accept_rate_change=change)


def _weeks(days: list[Row], first: date, last: date) -> list[figures.Week]:
    by_week = defaultdict(list)
    for row in days:
        by_week[_monday(row["day"])].append(row)
    mondays = (first + timedelta(offset) for offset in range(0, (last - first).days + 1, 7))
    return [figures.Week(week=monday, **_verdicts(by_week[monday])) for monday in mondays]


def _outcomes(days: list[Row], customers: Row) -> figures.Outcomes:
    names = ("orders", "completed", "cancelled", "returned", "leads", "resolved", "revenue", "ai_revenue")
    sums, valued = {name: _sum(days, name) for name in names}, _sum(days, "valued")
    return figures.Outcomes(
        **sums,
        conversations=customers["conversations"],
        conversations_with_order=customers["ordered"],
        conversion_rate=_share(customers["ordered"], customers["conversations"]),
        ai_revenue_share=_share(sums["ai_revenue"], sums["revenue"]),
        avg_order_value=round(sums["revenue"] / valued, 2) if valued else None,
    )


def _satisfaction(customers: Row) -> figures.Satisfaction:
    pleased, displeased = customers["pleased"], customers["displeased"]
    silent = customers["conversations"] - pleased - displeased
    return figures.Satisfaction(
        pleased=pleased, displeased=displeased, silent=silent, rate=_share(pleased, pleased + displeased)
    )


def _waits(seconds: list[float]) -> figures.Waits:
    """Sorts the list in place."""
    seconds.sort()
    if not (count := len(seconds)):
        return figures.Waits(count=0, median_seconds=None, p90_seconds=None)
    median = (seconds[(count - 1) // 2] + seconds[count // 2]) / 2
    return figures.Waits(
        count=count, median_seconds=round(median, 2), p90_seconds=round(seconds[(9 * count - 1) // 10], 2)
    )


def _first_response(days: list[Row]) -> figures.FirstResponse:
    assistant, staff = (list(chain(*(row[name] or () for row in days))) for name in ("assistant_waits", "staff_waits"))
    return figures.FirstResponse(assistant=_waits(assistant), staff=_waits(staff), **dict(_waits(assistant + staff)))


def _days(span: Span, activity: list[Row], others: list[Row]) -> list[figures.Day]:
    days: dict[date, dict[str, Any]] = {day: {"day": day} for day in span.days}
    for row in (*activity, *others):
        days[row["day"]] |= {name: value for name, value in row.items() if value is not None}
    for day in days.values():
        waits = [*day.get("assistant_waits", ()), *day.get("staff_waits", ())]
        day["first_response_seconds"] = _waits(waits).median_seconds
    return [figures.Day(**day) for day in days.values()]
