import asyncio
from uuid import UUID

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.events import Edit, MessageEvent, Person, Receipt, Unsend
from adapters.outgoing import Rules
from gateway.services.messages.parts import compose
from tests.emulators.base import eventually
from tests.harness import FAQ

SHIPPING, HOURS, _ = FAQ


async def submit(desk, *events):
    app = desk.gateway.app
    await app.intake.submit(await app.connections.get(UUID(desk.bot.platform["id"])), events)


def said(desk, key, text, **fields):
    return MessageEvent(key, Person(desk.customer), text, external_id=key, needs_answer=False, **fields)


async def test_a_bad_event_fails_nothing_beside_it(desk):
    bad = [MessageEvent("b", Person(None), "no customer"), MessageEvent("c", Person(desk.customer), 12)]
    await asyncio.gather(submit(desk, said(desk, "a", "một"), *bad, said(desk, "d", "hai")), submit(desk, *bad))
    assert [message["content"] for message in await desk.messages()] == ["một", "hai"]


async def test_a_batch_keeps_its_order_and_drops_repeats_within_it(desk):
    events = [said(desk, f"k{number}", str(number)) for number in range(700)]
    await submit(desk, *events, *events[:5])
    assert [(m["seq"], m["content"]) for m in await desk.messages()] == [(n + 1, str(n)) for n in range(700)]


async def test_an_edit_that_beats_its_message_still_applies(desk):
    await submit(desk, Edit("e", "m", "size L"))
    await submit(desk, said(desk, "m", "size M"))

    async def edited():
        return (await desk.messages())[0]["content"] == "size L"

    await eventually(edited)


async def test_an_unsend_leaves_no_trace_of_the_words(desk):
    await submit(desk, said(desk, "m", "bí mật", raw={"text": "bí mật"}), Unsend("u", "m"), Edit("e", "m", "bí mật"))
    rows = await desk.gateway.db.fetchval("SELECT concat(m, c) FROM messages m, conversations c")
    assert "thu hồi" in rows and "bí mật" not in rows


@pytest.mark.parametrize(
    ("statuses", "last"),
    [(["read", "delivered", "sent"], "read"), (["failed", "sent"], "failed"), (["delivered", "failed"], "delivered")],
)
async def test_a_status_never_moves_backwards(desk, statuses, last):
    await desk.ask(SHIPPING)
    await desk.gateway.settle()
    target = (await desk.messages())[-1]["external_id"]
    for status in statuses:
        await submit(desk, Receipt(status, status, desk.customer, target))
    assert (await desk.messages())[-1]["status"] == last


async def test_an_echo_settles_a_send_whose_outcome_is_unknown(desk):
    desk.bot.lose_answer()
    await desk.say(SHIPPING)
    await desk.received(1)
    await submit(desk, MessageEvent("echo", Person(desk.customer), FAQ[SHIPPING], author="staff", external_id="echo"))
    assert await desk.all_received() == [FAQ[SHIPPING]]
    assert [(m["sender_type"], m["status"]) for m in await desk.messages()] == [("contact", "received"), ("ai", "sent")]


async def test_our_own_echo_is_not_taken_for_staff_when_it_is_fetched_again(desk):
    for author in ("ours", "staff"):
        await submit(desk, MessageEvent("echo", Person(desk.customer), "Dạ", author=author, external_id="unknown"))
    assert await desk.ask(SHIPPING) == FAQ[SHIPPING]


async def test_an_automatic_greeting_does_not_pause_the_assistant(desk):
    await submit(desk, MessageEvent("g", Person(desk.customer), "Chào bạn!", author="automation"))
    assert await desk.ask(SHIPPING) == FAQ[SHIPPING]


async def test_polling_answers_when_there_is_no_public_url(open_desk):
    desk = await open_desk(public_url=None)
    assert desk.bot.platform["webhook_url"] is None
    assert await desk.ask(SHIPPING) == FAQ[SHIPPING]


async def test_a_changed_public_url_is_registered_again(desk, start_gateway, telegram):
    await desk.gateway.stop()
    moved = await start_gateway(**telegram.settings)
    await eventually(lambda: desk.bot.webhook["url"].startswith(moved.url))


@given(st.text(max_size=300), st.lists(st.text("abcđ", min_size=1, max_size=30), max_size=5), st.booleans())
def test_every_part_fits_its_rules_and_no_choice_is_lost(text, choices, has_file):
    rules = Rules(text_limit=60, caption_limit=20, media=frozenset({"image"}), choices=3)
    parts = compose(rules, "Dạ " + text, {"kind": "image"} if has_file else None, choices)
    assert all(rules.measure(p["content"]) <= (20 if "attachments" in p else 60) for p in parts)
    assert sum("attachments" in part for part in parts) == has_file
    offered = parts[-1].get("metadata", {}).get("choices", [])
    assert offered == choices or all(choice in "".join(p["content"] for p in parts) for choice in choices)
