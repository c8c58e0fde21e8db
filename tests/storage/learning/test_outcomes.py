import asyncio
import random
from decimal import Decimal
from itertools import permutations
from uuid import uuid4

import pytest

from storage.accounts import tenants
from storage.assistants import assistants
from storage.learning import outcomes

STATES = ("order_created", "order_completed", "order_cancelled", "order_returned")


@pytest.fixture
async def converse(database):
    """Makes a conversation with a sent reply of each age, in days."""
    tenant = await tenants.add(database, "Tiệm", "tiem@shop.example", {})
    assistant = await assistants.add(database, tenant, "Tiệm", "tiem", "general", {})
    platform = await database.fetchval(
        """INSERT INTO platforms (tenant_id, assistant_id, type, name, external_id, credentials)
           VALUES ($1, $2, 'website', '', '', '') RETURNING id""",
        *(tenant, assistant),
    )

    async def make(*ages, action="accepted"):
        return await database.fetchval(
            """WITH k AS (INSERT INTO contacts (tenant_id, platform_id, external_id) VALUES ($1, $3, $4) RETURNING id),
               c AS (INSERT INTO conversations (tenant_id, assistant_id, platform_id, contact_id)
                     SELECT $1, $2, $3, id FROM k RETURNING id),
               s AS (INSERT INTO ai_suggestions (tenant_id, assistant_id, conversation_id, trigger_message_id,
                                                 trigger_message_time, suggestions, created_at)
                     SELECT $1, $2, id, id, now(), '[]', now() - age * interval '1 day'
                     FROM c, unnest($5::integer[]) age RETURNING *),
               f AS (INSERT INTO ai_feedback (tenant_id, assistant_id, conversation_id, suggestion_id, action,
                                              created_at)
                     SELECT $1, $2, conversation_id, id, $6, created_at FROM s)
               SELECT id FROM c""",
            *(tenant, assistant, platform, uuid4().hex, ages, action),
        )

    return make


async def test_the_order_of_reports_does_not_matter(database, converse):
    conversation = await converse(0)
    reports = [("order_created", 100), ("order_completed", 120), ("order_created", None)]
    for number, order in enumerate(permutations(reports)):
        for kind, value in order:
            row = await outcomes.record(database, conversation, kind, str(number), value)
        assert (row["type"], row["value"]) == ("order_completed", 120)
    for kind in ("order_cancelled", "order_completed"):
        row = await outcomes.record(database, conversation, kind, "0", 0)
    assert (row["type"], row["value"]) == ("order_cancelled", 120)


async def test_only_sent_replies_within_the_window_share_an_order(database, converse):
    await outcomes.record(database, await converse(8, 6, 1, 0), "order_completed", "a", Decimal(100))
    await outcomes.record(database, await converse(0, action="rejected"), "order_completed", "b", Decimal(100))
    shares = await database.fetch("SELECT outcome_value::text FROM ai_feedback ORDER BY created_at")
    assert [share for (share,) in shares] == [None, "33.33", "33.34", "33.33", None]


@pytest.mark.parametrize("seed", range(2))
async def test_replies_hold_exactly_the_completed_revenue_after_any_reports_at_once(database, converse, seed):
    chance = random.Random(seed)
    conversations = [await converse(*[0] * chance.randint(1, 7)) for _ in range(5)]
    reports, expected = [], 0
    for number in range(40):
        conversation, value = chance.choice(conversations), Decimal(chance.randrange(10**8)) / 100
        kinds = chance.choices(STATES, (4, 4, 1, 1), k=chance.randint(1, 4))
        reports += [(conversation, kind, str(number), value) for kind in kinds]
        expected += value * (max(kinds, key=STATES.index) == "order_completed")
    chance.shuffle(reports)
    await asyncio.gather(*(outcomes.record(database, *report) for report in reports))
    assert await database.fetchval("SELECT sum(value) FROM outcomes WHERE type = 'order_completed'") == expected
    credited = "SELECT sum(outcome_value) FROM ai_feedback WHERE outcome_type = 'order_completed'"
    assert await database.fetchval(credited) == expected


async def test_a_lead_and_an_order_with_one_id_stay_apart(database, converse):
    lead, order = await converse(0), await converse(0)
    await outcomes.record(database, lead, "lead_converted", "1001", Decimal(50))
    row = await outcomes.record(database, order, "order_completed", "1001", None)
    assert (row["conversation_id"], row["value"]) == (order, None)
    credited = await database.fetch("SELECT conversation_id, outcome_type FROM ai_feedback")
    assert dict(map(tuple, credited)) == {lead: "lead_converted", order: "order_completed"}
