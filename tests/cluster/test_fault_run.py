"""The fault run in short, and whether it can fail."""

import pytest

from tests.cluster.fault_run import FAILURES, Chat, Plan, judge, run


async def test_no_acknowledged_message_suffers_from_any_fault():
    found = await run(Plan(messages=500, tenants=6, rate=40, outage=2, calm=0.5, await_jobs=False))
    assert {name: found[name] for name in FAILURES} == dict.fromkeys(FAILURES, 0)
    assert found["left_to_staff"] < found["acknowledged"] / 10
    for happened in ("kills", "freezes", "valkey_restarts", "postgres_restarts", "injected_errors"):
        assert found[happened]
    assert found["accepted_in_outage"]


async def test_a_planted_fault_is_caught():
    found = await run(Plan(messages=60, tenants=2, rate=30, plant=True, sabotage=False, await_jobs=False))
    assert found["lost"] > 0


@pytest.mark.parametrize(
    ("stored", "replied", "failures"),
    [
        ("abc", "abc", set()),
        ("abc", "ab", set()),  # c is with staff
        ("abc", "aabc", set()),  # a was in flight
        ("abc", "ac", {"lost"}),
        ("ab", "ab", {"lost"}),
        ("abc", "abbc", {"unexplained_doubles"}),
        ("aabc", "abc", {"unexplained_doubles"}),
        ("bac", "abc", {"stored_out_of_order"}),
        ("abc", "bac", {"replied_out_of_order"}),
        ("abc", "abcx", {"misrouted"}),
        ("abcx", "abc", {"misrouted"}),
    ],
)
def test_the_judge(stored, replied, failures):
    found = judge([Chat(list("abc"), list(stored), list(replied))], with_staff={"c"}, in_flight={"a"})
    assert {name for name in FAILURES if found[name]} == failures
