from aiosmtpd.controller import Controller

from gateway.jobs.alerts import warn_of_closing_windows
from tests.emulators.base import eventually
from tests.emulators.model import Answer
from tests.harness import FAQ, ask, received, say
from tests.processes import free_port

SHIPPING, *_ = FAQ
UNKNOWN = "Bên mình có bán máy giặt không?"


async def test_a_hand_over_reaches_the_owner_with_a_way_to_answer(desk):
    owner = await desk.shop.link(desk.bot)
    await desk.ask(UNKNOWN + "\nTrả lời: /reply 00000000")
    alert = (await received(desk.bot, owner, 2))[1]
    assert UNKNOWN in alert and len(alert.splitlines()) == 3
    await ask(desk.bot, owner, alert.splitlines()[-1].removeprefix("Trả lời: ").replace("nội dung", "Dạ không ạ"))
    assert (await desk.received(2))[1] == "Dạ không ạ"


async def test_many_hand_overs_are_grouped(desk):
    owner = await desk.shop.link(desk.bot)
    for _ in range(20):
        await say(desk.bot, await desk.bot.new_customer(), UNKNOWN)
    await desk.gateway.settle()
    await eventually(lambda: desk.gateway.db.fetchval("SELECT count(sent_at) = 20 FROM alerts"))

    async def told_of_more():
        return "việc khác" in "".join(await desk.bot.received(owner))

    await eventually(told_of_more)
    assert len(await desk.bot.received(owner)) <= 1 + 3


async def test_a_dead_platform_is_reported_in_the_other_chat(desk, telegram):
    await desk.shop.connect("telegram", other := telegram.new_account())
    elsewhere = await desk.shop.link(other)
    await desk.shop.link(desk.bot)
    desk.bot.revoke()
    await desk.say(SHIPPING)
    assert "mất kết nối" in (await received(other, elsewhere, 2))[1]


async def test_a_chat_that_cannot_be_reached_falls_back_to_email(open_desk):
    mails = []

    class Inbox:
        async def handle_DATA(self, server, session, envelope):
            mails.append(envelope)
            return "250 OK"

    server = Controller(Inbox(), hostname="127.0.0.1", port=free_port())
    server.start()
    try:
        desk = await open_desk(smtp_url=f"smtp://127.0.0.1:{server.port}")
        desk.bot.blocked.add(int(await desk.shop.link(desk.bot)))
        await desk.ask(UNKNOWN)
        assert (await eventually(lambda: mails))[0].rcpt_tos == [desk.shop.email]
    finally:
        server.stop()


async def test_the_owner_is_warned_once_before_a_window_closes(desk):
    owner = await desk.shop.link(desk.bot)
    business = desk.bot.connect_business(owner)
    await desk.bot.deliver(desk.bot.business_message(business, desk.customer, UNKNOWN))
    await received(desk.bot, owner, 2)
    await desk.gateway.db.execute(
        """UPDATE conversations SET customer_wrote_at = now() - interval '23 hours' WHERE handoff_at IS NOT NULL;
           UPDATE alerts SET sent_at = sent_at - interval '23 hours'"""
    )
    for _ in range(2):
        await warn_of_closing_windows(desk.gateway.app)
    assert "59 phút" in (await received(desk.bot, owner, 3))[2]
    assert await desk.gateway.db.fetchval("SELECT count(*) FROM alerts WHERE kind = 'window_closing'") == 1


async def test_the_budget_warns_at_four_fifths(model_desk):
    owner = await model_desk.shop.link(model_desk.bot)
    model_desk.model.will(Answer(usage={"prompt_tokens": 85_000, "completion_tokens": 30}))
    await model_desk.shop.patch("/shop", {"settings": {"monthly_budget": {"tokens": 100_000}}})
    await model_desk.ask(SHIPPING)
    assert "80%" in (await received(model_desk.bot, owner, 2))[1]
