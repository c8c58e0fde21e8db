import time

import pytest

from gateway.pipeline.outbound import sending
from tests.emulators.base import eventually
from tests.harness import FAQ, ask, form, received, say

SHIPPING, HOURS, _ = FAQ


async def test_staff_do_not_wait_behind_a_reply_in_back_off(desk):
    desk.bot.refuse(429, "Too Many Requests: retry after 500", retry_after=500)
    await desk.say(SHIPPING)
    await eventually(lambda: desk.gateway.db.fetchval("SELECT true FROM outbox WHERE attempts = 1 AND lease IS NULL"))
    await desk.shop.reply(desk.customer, "Có em đây")
    await eventually(lambda: desk.gateway.db.fetchval("SELECT true FROM messages WHERE error_code = 'withdrawn'"))
    assert (await desk.suggestions())[0]["suggestions"] == [FAQ[SHIPPING]]
    assert FAQ[SHIPPING] not in await desk.bot.received(desk.customer)


async def test_a_reply_over_an_hour_old_becomes_a_suggestion(desk):
    desk.bot.refuse(502, "Bad Gateway")
    desk.bot.hold_sends()
    await desk.say(SHIPPING)
    await desk.messages(2)
    await desk.gateway.db.execute(
        """SELECT make_message_partitions(now() - interval '1 day', now());
           UPDATE messages SET created_at = created_at - interval '2 hours' WHERE direction = 'outbound';
           UPDATE outbox SET message_time = message_time - interval '2 hours'"""
    )
    desk.bot.release_sends()
    assert (await desk.suggestions())[0]["suggestions"] == [FAQ[SHIPPING]]
    assert not await desk.all_received()


@pytest.mark.parametrize(("unanswered", "copies", "status"), [(1, 2, "sent"), (4, 5, "sent"), (6, 5, "failed")])
async def test_an_unknown_outcome_is_repeated_a_few_times(desk, monkeypatch, unanswered, copies, status):
    monkeypatch.setattr(sending, "ECHO_SECONDS", 0.01)
    for _ in range(unanswered):
        desk.bot.lose_answer()
    await desk.say(SHIPPING)
    assert await desk.all_received() == [FAQ[SHIPPING]] * copies
    assert (await desk.messages())[-1]["status"] == status


async def test_a_permanent_failure_has_a_reason_and_holds_up_nothing(desk):
    desk.bot.refuse(403, "Forbidden: bot was blocked by the user")
    await desk.say(SHIPPING)
    await desk.gateway.settle()
    assert await desk.ask(HOURS) == FAQ[HOURS]
    failed = (await desk.messages())[1]
    assert (failed["status"], failed["error_code"]) == ("failed", "recipient_gone")
    assert "chặn" in failed["error_message"]


async def test_a_platform_that_hangs_holds_up_no_other(desk, telegram):
    desk.bot.hold_sends()
    await desk.say(SHIPPING)
    await eventually(lambda: desk.bot.sends_waiting)
    assert (await desk.messages())[-1]["status"] == "sending"
    await desk.shop.connect("telegram", other := telegram.new_account())
    assert await ask(other, await other.new_customer(), HOURS) == FAQ[HOURS]
    desk.bot.release_sends()
    assert await desk.all_received() == [FAQ[SHIPPING]]


async def test_sends_keep_to_the_platforms_rate(desk):
    await desk.shop.patch(desk.platform, {"send_rate": 10})
    customers = [await desk.bot.new_customer() for _ in range(8)]
    began = time.monotonic()
    for customer in customers:
        await say(desk.bot, customer, SHIPPING)
    for customer in customers:
        await received(desk.bot, customer, 1)
    assert time.monotonic() - began >= 0.7  # a floor, which a slow machine cannot break


async def test_replies_stored_before_a_stop_go_out_after_it(desk, start_gateway, telegram):
    desk.bot.refuse(429, "Too Many Requests: retry after 1", retry_after=1)
    await desk.say(SHIPPING)
    await desk.messages(2)
    await desk.gateway.stop()
    await start_gateway(**telegram.settings)
    assert await desk.received(1) == [FAQ[SHIPPING]]


async def test_disconnecting_fails_what_is_unsent(desk):
    desk.bot.refuse(429, "Too Many Requests: retry after 500", retry_after=500)
    await desk.say(SHIPPING)
    await desk.messages(2)
    await desk.shop.delete(desk.platform)
    assert (await desk.messages())[-1]["error_code"] == "disconnected"
    await desk.shop.post(f"/conversations/{(await desk.conversation())['id']}/messages", {"text": "x"}, expect=409)


async def test_a_file_link_is_signed_expires_and_cannot_run_as_a_page(desk, monkeypatch):
    await desk.ask(SHIPPING)
    path = f"/conversations/{(await desk.conversation())['id']}/messages"
    sent = await desk.shop.post(path, data=form(b"<script>alert(1)</script>", "a/../b.html", "text/html", text="Đây ạ"))
    await desk.received(2)
    (file,) = sent["attachments"]
    async with desk.gateway.http.get(file["url"]) as answer:
        assert await answer.read() == b"<script>alert(1)</script>"
        assert (file["filename"], answer.content_type) == ("b.html", "application/octet-stream")
        assert "sandbox" in answer.headers["Content-Security-Policy"]
    *start, expires, signature, name = file["url"].split("/")
    async with desk.gateway.http.get("/".join([*start, str(int(expires) + 1), signature, name])) as answer:
        assert answer.status == 404
    monkeypatch.setattr("gateway.infra.signing.time", type("Later", (), {"time": lambda: int(expires) + 1}))
    async with desk.gateway.http.get(file["url"]) as answer:
        assert answer.status == 404
