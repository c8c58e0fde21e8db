import random
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import get_args
from uuid import UUID

from gateway.jobs.insights import plan_insights
from storage.assistants import usage
from storage.learning import outcomes
from tests.emulators.base import eventually
from tests.harness import FAQ, ask
from tests.history import fill

SHIPPING, HOURS, _ = FAQ


async def metrics(desk, **query):
    return await desk.shop.get(f"{desk.shop.assistant}/metrics", params=query)


async def test_todays_figures_are_current_and_silence_is_not_satisfaction(desk):
    empty = await metrics(desk)
    assert (len(empty["by_day"]), empty["knowledge"]["chunks"], empty["knowledge"]["coverage"]) == (30, 3, None)
    await desk.ask(SHIPPING)
    await desk.ask(HOURS)
    assert (await metrics(desk))["satisfaction"] == {"pleased": 0, "displeased": 0, "silent": 1, "rate": None}

    await ask(desk.bot, await desk.bot.new_customer(), "Cảm ơn shop nhiều")
    await ask(desk.bot, upset := await desk.bot.new_customer(), "Shop lừa đảo, quá tệ")
    await ask(desk.bot, await desk.bot.new_customer(), "Có bán máy giặt không?")
    await desk.shop.reply(upset, "Shop xin lỗi ạ")
    await desk.shop.link(desk.bot)
    found = await metrics(desk)
    assert found["satisfaction"] == {"pleased": 1, "displeased": 1, "silent": 2, "rate": 0.5}
    assert found["messages"] == {"received": 5, "by_assistant": 3, "by_staff": 1}
    assert found["ai_mode"] == {"auto_replies": 3, "handoffs": 2, "handoff_rate": 0.4}
    assert (found["outcomes"]["conversations"], found["knowledge"]["coverage"], found["feedback"]["total"]) == (
        4,
        0.8,
        0,
    )
    assert [found["first_response"][who]["count"] for who in ("assistant", "staff")] == [2, 1]


async def test_days_and_waits_follow_the_shops_time_zone(desk):
    await desk.ask(SHIPPING)
    await desk.gateway.settle()
    asked = datetime.now(UTC).replace(hour=16, minute=59, second=0, microsecond=0) - timedelta(days=3)
    await desk.gateway.db.execute("SELECT make_message_partitions($1, now())", asked)
    await desk.gateway.db.execute(
        "UPDATE messages SET created_at = $1::timestamptz + (seq - 1) * interval '90s'", asked
    )

    async def two_days():
        days = (await metrics(desk, start=str(asked.date()), end=str(asked.date() + timedelta(1))))["by_day"]
        return [(day["received"], day["by_assistant"], day["first_response_seconds"]) for day in days]

    assert await two_days() == [(1, 0, None), (0, 1, 90)]
    await desk.gateway.db.execute("""UPDATE tenants SET settings = settings || '{"timezone": "Asia/Kathmandu"}'""")
    assert await two_days() == [(1, 1, 90), (0, 0, None)]


async def test_revenue_is_the_sum_of_completed_orders(desk):
    await desk.ask(SHIPPING)
    await desk.ask(HOURS)
    conversation, chance, kinds = (
        UUID((await desk.conversation())["id"]),
        random.Random(1),
        get_args(outcomes.OutcomeType)[2:],
    )
    reached = {}
    for _ in range(60):
        order, kind = chance.randrange(1, 25), chance.choices(kinds, (3, 6, 1, 1))[0]
        await outcomes.record(desk.gateway.db, conversation, kind, str(order), Decimal(order * 1000))
        reached[order] = max(reached.get(order, kind), kind, key=kinds.index)
    completed = [order * 1000 for order, kind in reached.items() if kind == "order_completed"]
    found = await metrics(desk)
    assert found["outcomes"]["revenue"] == found["outcomes"]["ai_revenue"] == sum(completed) > 0
    assert (found["outcomes"]["completed"], found["outcomes"]["conversion_rate"]) == (len(completed), 1)
    assert sum(month["total_revenue"] for month in found["ai_revenue_by_month"]) == sum(completed)


async def test_a_history_is_counted_in_the_background(desk):
    db, assistant_id, tenant_id = desk.gateway.db, UUID(desk.shop.assistant_id), UUID(desk.shop.tenant_id)
    await fill(db, assistant_id, conversations=120, days=20)
    await plan_insights(desk.gateway.app)
    await eventually(lambda: db.fetchval("SELECT sum(received) = 600 FROM conversation_days"))
    for _ in range(2):
        await usage.add(db, [(tenant_id, "model", 1, 100, 20, 0.25)])
    await db.executemany(
        """INSERT INTO ai_learning_patterns (assistant_id, pattern_type, pattern_key, confidence, sample_count,
                                             success_rate, total_revenue) VALUES ($1, 'faq', $2, $3, $4, $5, $6)""",
        [(assistant_id, *row) for row in (("a", 0.9, 60, 0.5, 10), ("b", 0.7, 80, 0.1, 20), ("c", 0.2, 5, 0, 0))],
    )
    found = await metrics(desk)
    assert (found["feedback"]["total"], found["feedback"]["accept_rate"]) == (150, 0.7)
    assert sum(week["total"] for week in found["feedback_by_week"]) == 150
    assert {date.fromisoformat(week["week"]).weekday() for week in found["feedback_by_week"]} == {0}
    assert (await metrics(desk, days=10))["feedback"]["accept_rate_change"] is not None
    assert (found["outcomes"]["conversations"], found["outcomes"]["conversations_with_order"]) == (120, 36)
    assert found["cost"] == {"tokens": 240, "dollars": 0.5}
    learning = found["learning"]
    assert (learning["patterns"], learning["high_confidence"], learning["linked_to_revenue"]) == (3, 1, 2)
    assert [[one["pattern_key"] for one in learning[name]] for name in ("top_by_revenue", "needing_work")] == [
        ["b", "a"],
        ["b"],
    ]

    other = await desk.gateway.sign_up()
    assert (await other.get(f"{other.assistant}/metrics"))["outcomes"]["revenue"] == 0
    await other.get(f"{desk.shop.assistant}/metrics", expect=404)
    for query in ("start=2026-02-02&end=2026-02-01", "start=2000-01-01", "end=0001-01-01", "days=0", "from=2026-01-01"):
        await desk.shop.get(f"{desk.shop.assistant}/metrics?{query}", expect=400)
