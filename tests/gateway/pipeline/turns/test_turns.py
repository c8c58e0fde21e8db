import asyncio
import random
from uuid import uuid4

import pytest

from storage.pipeline import turns
from tests.emulators.base import eventually
from tests.emulators.model import Answer, Failure, echo
from tests.harness import FAQ, received, say

SHIPPING, HOURS, _ = FAQ
UNKNOWN = "Bên mình có bán máy giặt không?"


async def thinking(desk, text):
    """Write, and return while the model is slowly answering."""
    calls = len(desk.model.calls())
    desk.model.will(Answer("Bản nháp", delay=0.7))
    await desk.say(text)
    await eventually(lambda: len(desk.model.calls()) > calls)


async def test_ai_mode_is_off_by_default_and_then_only_suggests(desk, telegram):
    bot = telegram.new_account()
    assert not (await desk.shop.connect("telegram", bot, ai_mode_enabled=None))["ai_mode_enabled"]
    await say(bot, customer := await bot.new_customer(), SHIPPING)
    assert (await eventually(lambda: desk.shop.suggestions(customer)))[0]["suggestions"][0] == FAQ[SHIPPING]
    await desk.gateway.settle()
    assert not bot.sent


async def test_a_burst_gets_one_answer(model_desk):
    await model_desk.shop.configure(auto_reply_delay_ms=600)
    for text in ("cho hỏi", "áo trắng", "còn không"):
        await model_desk.say(text)
    assert await model_desk.all_received() == ["Re: cho hỏi\náo trắng\ncòn không"]
    assert len(model_desk.model.calls()) == 1


async def test_the_quiet_time_slides_only_so_far(model_desk):
    await model_desk.shop.configure(auto_reply_delay_ms=200)

    async def chatter_until_answered():
        await model_desk.say("áo trắng")
        return await model_desk.bot.received(model_desk.customer)

    assert await eventually(chatter_until_answered)


async def test_a_draft_is_redone_when_the_customer_writes_more(model_desk):
    await thinking(model_desk, "áo trắng")
    await model_desk.say("à màu đen")
    assert await model_desk.all_received() == ["Re: áo trắng\nà màu đen"]


async def test_a_chatty_customer_is_still_answered_and_nothing_is_skipped(model_desk):
    model_desk.model.will(*[Answer("Bản nháp", delay=0.5)] * 3)
    for number, text in enumerate(("áo", "quần", "váy"), 1):
        await model_desk.say(text)
        await eventually(lambda number=number: len(model_desk.model.calls()) == number)
    await model_desk.say("mũ")
    assert await model_desk.all_received() == ["Bản nháp", "Re: mũ"]


@pytest.mark.parametrize("change", ["staff reply", "ai off", "pause"])
async def test_a_draft_becomes_a_suggestion_when_staff_step_in(model_desk, change):
    shop = model_desk.shop
    await thinking(model_desk, "áo trắng")
    if change == "staff reply":
        await shop.reply(model_desk.customer, "Có em đây")
    elif change == "ai off":
        await shop.patch(model_desk.platform, {"ai_mode_enabled": False})
    else:
        await shop.patch(f"/conversations/{(await model_desk.conversation())['id']}", {"paused": True})
    assert (await model_desk.suggestions())[0]["suggestions"][0] == "Bản nháp"
    assert "Bản nháp" not in await model_desk.all_received()


async def test_a_draft_from_a_deleted_document_is_redone(model_desk):
    await thinking(model_desk, SHIPPING)
    (document,) = await model_desk.shop.items(f"{model_desk.shop.assistant}/documents")
    await model_desk.shop.delete(f"/documents/{document['id']}")
    assert await model_desk.all_received() == [f"Re: {SHIPPING}"]
    assert FAQ[SHIPPING] not in model_desk.model.calls()[-1].prompt


async def test_the_assistant_comes_back_by_itself_and_answers_nothing_old(desk):
    await desk.shop.configure(pause_minutes=0.02)
    await desk.ask(SHIPPING)
    await desk.shop.reply(desk.customer, "Có em đây")
    await desk.say(SHIPPING)
    await desk.suggestions()

    async def is_back():
        return (await desk.conversation())["ai_mode_active"]

    await eventually(is_back)
    await desk.say(HOURS)
    assert await desk.all_received() == [FAQ[SHIPPING], "Có em đây", FAQ[HOURS]]


async def test_an_old_request_for_a_person_does_not_hand_over_again(model_desk):
    await model_desk.ask("cho minh gap nhan vien")
    conversation = await model_desk.conversation()
    assert (conversation["handoff_reason"], conversation["priority"]) == ("requested", 2)
    await model_desk.shop.patch(f"/conversations/{conversation['id']}", {"paused": False})
    assert await model_desk.ask("áo trắng") == "Re: áo trắng"
    assert (await model_desk.conversation())["handoff_reason"] is None


async def test_the_reply_cap_ends_a_loop(desk):
    await desk.shop.configure(max_auto_replies_per_hour=2)
    for _ in range(3):
        await desk.ask(SHIPPING)
    await desk.say(SHIPPING)
    assert [text == FAQ[SHIPPING] for text in await desk.all_received()] == [True, True, False]
    assert (await desk.conversation())["handoff_reason"] == "reply_cap"


async def test_a_schedule_gives_working_hours_to_staff(desk):
    always = {day: {"start": "00:00", "end": "00:00"} for day in ("mon", "tue", "wed", "thu", "fri", "sat", "sun")}
    await desk.shop.configure(working_hours={"enabled": True, "schedule": always})
    await desk.shop.patch(desk.platform, {"ai_mode_config": {"outside_working_hours_only": True}})
    await desk.say(SHIPPING)
    assert await desk.suggestions()
    assert not await desk.all_received()
    assert not (await desk.conversation())["ai_mode_active"]


async def test_auto_assign_picks_the_least_busy(desk):
    agent = await desk.shop.invite("agent")
    await desk.shop.patch(desk.platform, {"ai_mode_config": {"auto_assign": True}})
    await desk.ask(UNKNOWN)
    await say(desk.bot, second := await desk.bot.new_customer(), UNKNOWN)
    await received(desk.bot, second, 1)
    assigned = [(await desk.shop.conversation(customer))["assigned_to"] for customer in (desk.customer, second)]
    assert assigned == [agent.user_id, desk.shop.user_id]


async def test_an_invented_price_is_mended_or_else_flagged(model_desk):
    model_desk.model.default = Answer("Dạ ship chỉ 5.000đ ạ")
    assert "30.000" in await model_desk.ask(SHIPPING)
    assert "5.000" not in await model_desk.ask("Gửi tủ lạnh ra đảo thì sao?")
    (offered,) = await model_desk.suggestions()
    assert (offered["handoff_reason"], "5.000" in offered["flag"]) == ("failed_check", True)


async def test_a_model_failure_hands_over_without_its_words(model_desk):
    model_desk.model.default = Failure(401, message="Incorrect API key sk-secret")
    assert "sk-" not in await model_desk.ask(SHIPPING)
    assert (await model_desk.conversation())["handoff_reason"] == "model_failure"


async def test_markdown_does_not_reach_the_customer(model_desk):
    model_desk.model.will(Answer("Dạ **mẫu nào** ạ"))
    assert await model_desk.ask("áo trắng") == "Dạ mẫu nào ạ"


async def test_the_last_failed_attempt_hands_over(desk, monkeypatch):
    async def broken(_):
        raise RuntimeError("a fault of ours")

    monkeypatch.setattr(desk.gateway.app.brain, "decide", broken)
    await desk.say(SHIPPING)

    async def hurried():
        await desk.gateway.db.execute("UPDATE turns SET due_at = now() WHERE lease IS NULL")
        return await desk.bot.received(desk.customer)

    assert len(await eventually(hurried)) == 1
    assert (await desk.conversation())["handoff_reason"] == "model_failure"


async def test_a_worker_whose_lease_ran_out_commits_nothing(model_desk):
    db = model_desk.gateway.db
    await thinking(model_desk, "áo trắng")
    await db.execute("UPDATE turns SET due_at = now()")  # as after a freeze
    assert await model_desk.received(1) == ["Re: áo trắng"]
    await asyncio.sleep(0.8)
    assert await model_desk.all_received() == ["Re: áo trắng"]


async def test_a_claim_shares_among_shops(open_desk, telegram):
    busy = await open_desk(role="web", public_url="http://127.0.0.1:1")
    quiet, bot = await busy.gateway.sign_up(), telegram.new_account()
    await quiet.connect("telegram", bot)
    for _ in range(12):
        await say(busy.bot, await busy.bot.new_customer(), SHIPPING)
    await say(bot, await bot.new_customer(), SHIPPING)
    claimed = await turns.claim(busy.gateway.db, uuid4(), 2, [])
    assert {str(turn.tenant_id) for turn in claimed} == {busy.shop.tenant_id, quiet.tenant_id}


async def test_typing_shows_while_the_model_is_slow(model_desk):
    await thinking(model_desk, "áo trắng")
    assert await eventually(lambda: model_desk.bot.typing)


@pytest.mark.parametrize("seed", range(2))
async def test_every_message_is_answered_once_and_in_order(model_desk, start_gateway, telegram, seed):
    """Two processes, with customers who write at random moments."""
    chooser = random.Random(seed)

    def slow_echo(body):
        answer = echo(body)
        answer.delay = chooser.random() * 0.05
        return answer

    model_desk.model.default = slow_echo
    await start_gateway(**telegram.settings, **model_desk.model.settings, public_url=model_desk.gateway.url)
    words = [f"áo{letter}" for letter in "abcdefgh"]

    async def write(customer):
        for word in words:
            await say(model_desk.bot, customer, word)
            await asyncio.sleep(chooser.random() * 0.08)

    customers = [await model_desk.bot.new_customer() for _ in range(12)]
    await asyncio.gather(*map(write, customers))
    await model_desk.gateway.settle()
    for customer in customers:
        replies = await model_desk.bot.received(customer)
        assert [word for reply in replies for word in reply.removeprefix("Re: ").split("\n")] == words


async def test_a_long_conversation_is_summarised_and_keeps_its_phone_number(model_desk):
    await model_desk.shop.configure(max_auto_replies_per_hour=0)
    model_desk.model.default = Answer("Dạ vâng ạ", summary="Khách hỏi về áo")
    await model_desk.ask("số của mình là 0912345678 nhé")
    for _ in range(32):
        await model_desk.ask("áo trắng còn không")
    await eventually(lambda: model_desk.gateway.db.fetchval("SELECT count(*) FROM conversation_summaries"))
    await model_desk.ask("giao cho mình nhé")
    last = model_desk.model.calls()[-1]
    assert "Khách hỏi về áo" in last.prompt
    assert "0912345678" in last.prompt
    assert len(last.body["messages"]) == 4 + 66 - 40  # all since the summary, and ten messages into it
    assert (await model_desk.conversation())["contact"]["phone"] == "0912345678"


async def test_each_decision_is_recorded_with_its_reasons(model_desk):
    model_desk.model.will(Answer(FAQ[SHIPPING], sources=[1], sentiment=0.4, intent="shipping"))
    await model_desk.ask(SHIPPING)
    conversation = await model_desk.conversation()
    (decision,) = await model_desk.shop.items(f"/conversations/{conversation['id']}/decisions")
    assert decision["auto_sent"] and decision["sources"][0]["chunk_id"] in decision["context"]["kb_chunks_used"]
    assert (conversation["intent"], conversation["avg_sentiment"]) == ("shipping", 0.4)
    assert await model_desk.shop.suggestions(model_desk.customer) == []
    for table in ("sentiment_scores", "message_embeddings"):
        assert await model_desk.gateway.db.fetchval(f"SELECT count(*) FROM {table}") == 1


async def test_a_spent_budget_answers_keyless(model_desk):
    await model_desk.shop.patch("/shop", {"settings": {"monthly_budget": {"tokens": 100}}})
    assert await model_desk.ask(SHIPPING) == f"Re: {SHIPPING}"
    assert await model_desk.ask(SHIPPING) == FAQ[SHIPPING]
    usage = await model_desk.shop.get("/usage")
    assert usage["tokens"] >= 230 and usage["budget_used"] > 1


async def test_a_photo_is_described_before_it_is_answered(model_desk):
    bot = model_desk.bot
    model_desk.model.will(Answer("Một chiếc áo lụa đỏ"))
    photo = bot.new_file(b"\xff\xd8\xff\xe0 a photo") | {"width": 9, "height": 9}
    await bot.deliver(bot.message(model_desk.customer, photo=[photo], caption="mẫu này còn không"))
    assert "áo lụa đỏ" in (await model_desk.received(1))[0]
    assert (await model_desk.messages())[0]["attachments"][0]["ai_description"] == "Một chiếc áo lụa đỏ"
