from datetime import timedelta

import pytest

from gateway.commands.ai_mode import split_duration
from tests.emulators.base import eventually
from tests.harness import FAQ, ask, say

SHIPPING, HOURS, _ = FAQ


async def is_on(desk, platform=None):
    return (await desk.shop.get(f"/platforms/{(platform or desk.bot.platform)['id']}"))["ai_mode_enabled"]


async def test_a_strangers_command_is_ordinary_text(model_desk):
    assert await model_desk.ask("/ai off") == "Re: /ai off"
    assert await is_on(model_desk)


async def test_a_link_code_works_once_in_its_own_shop_and_expires(desk):
    rival = await desk.gateway.sign_up()
    code, expired, foreign = [(await s.post("/me/link-codes"))["code"] for s in (desk.shop, desk.shop, rival)]
    await desk.gateway.db.execute(
        "UPDATE tokens SET expires_at = now() WHERE token_hash = sha256($1)", expired.encode()
    )
    assert "Đã liên kết" in await ask(desk.bot, await desk.bot.new_customer(), f"/LINK {code.lower()}")
    for wrong in (code, expired, foreign):
        assert "không đúng" in await desk.ask(f"/link {wrong}")


async def test_guessing_is_cut_off(desk):
    for _ in range(5):
        await desk.ask("/link AAAAAAAAAA")
    assert "quá nhiều" in await desk.ask(f"/link {(await desk.shop.post('/me/link-codes'))['code']}")


async def test_ai_switches_this_platform_a_named_one_or_all(desk, telegram):
    other = await desk.shop.connect("telegram", telegram.new_account(), name="Cửa hàng 2")
    owner = await desk.shop.link(desk.bot)
    for command, expected in [
        ("/ai off", (False, True)),
        ("/ai tắt cua hang 2", (False, False)),
        ("/ai@may_bot status all", (False, False)),
        ("/bật tất cả", (True, True)),
        ("/ai off zalo", (True, True)),
        ("/ai off 30", (True, True)),
        ("/ai maybe", (True, True)),
    ]:
        assert await ask(desk.bot, owner, command)
        assert (await is_on(desk), await is_on(desk, other)) == expected, command


async def test_a_timed_switch_ends_by_itself_across_a_restart(desk, start_gateway, telegram):
    assert "Tự chuyển lại" in await ask(desk.bot, await desk.shop.link(desk.bot), "/ai off 2s")
    assert not await is_on(desk)
    await desk.gateway.stop()
    again = await start_gateway(**telegram.settings)
    await eventually(lambda: again.db.fetchval("SELECT ai_mode_enabled AND ai_mode_until IS NULL FROM platforms"))


@pytest.mark.parametrize(
    ("words", "rest", "minutes"),
    [("30m", "", 30), ("zalo 2 gio", "zalo", 120), ("all 1h30", "all", 90), ("trong 1,5 tieng", "", 90),
     ("1d 2h", "", 1560), ("shop 2", "shop 2", None), ("0m", "0m", None), ("5m30", "5m30", None)],
)  # fmt: skip
def test_durations(words, rest, minutes):
    assert split_duration(words) == (rest, minutes and timedelta(minutes=minutes))


async def test_roles_limit_commands_and_removal_ends_them(desk):
    agent = await desk.shop.invite("agent")
    chat = await agent.link(desk.bot)
    assert "/teach" not in await ask(desk.bot, chat, "/help")
    for command in ("/ai off", "/teach a | b", "/stats"):
        assert "không được" in await ask(desk.bot, chat, command)
    assert "BẬT" in await ask(desk.bot, chat, "/ai status")
    await desk.shop.delete(f"/users/{agent.user_id}")
    assert "BẬT" not in await ask(desk.bot, chat, "/ai status")


async def test_commands_run_in_order_among_messages_and_while_paused(desk):
    owner = await desk.shop.link(desk.bot)
    await desk.shop.configure(auto_reply_delay_ms=300)
    await desk.shop.reply(owner, "Có em đây")
    for text in (SHIPPING, "/ai off", "/ai on", "/ai off"):
        await say(desk.bot, owner, text)
    await desk.gateway.settle()
    assert ["TẮT" in text for text in (await desk.bot.received(owner))[2:]] == [True, False, True]
    assert not await is_on(desk)


async def test_reply_pause_and_resume_from_the_phone(desk):
    owner = await desk.shop.link(desk.bot)
    await desk.ask(SHIPPING)
    code = (await desk.conversation())["id"][:8]
    await ask(desk.bot, owner, "/reply Dạ còn hàng ạ")  # names nobody
    await ask(desk.bot, owner, f"/traloi {code} Dạ còn\nạ")
    await ask(desk.bot, owner, f"/pause {desk.customer}")
    await desk.gateway.db.execute("UPDATE conversations SET paused_until = paused_until - interval '1 year'")
    await desk.say(SHIPPING)
    await desk.suggestions()
    await ask(desk.bot, owner, "/resume")
    await desk.say(HOURS)
    assert await desk.all_received() == [FAQ[SHIPPING], "Dạ còn\nạ", FAQ[HOURS]]


async def test_another_shops_conversation_cannot_be_named(desk, telegram):
    await desk.ask(SHIPPING)
    rival, bot = await desk.gateway.sign_up(), telegram.new_account()
    await rival.connect("telegram", bot)
    chat = await rival.link(bot)
    for name in ((await desk.conversation())["id"], desk.customer):
        assert "MÃ" in await ask(bot, chat, f"/reply {name} xin chào")
    assert await desk.all_received() == [FAQ[SHIPPING]]


@pytest.mark.parametrize("separator", [" | ", "\n", " ", " => "])
async def test_teach_answers_at_once(desk, separator):
    await ask(desk.bot, await desk.shop.link(desk.bot), f"/teach Shop có gói quà không?{separator}Dạ có, miễn phí ạ.")
    assert await desk.ask("shop co goi qua khong") == "Dạ có, miễn phí ạ."


async def test_stats_count_today_without_the_commands(desk):
    await desk.shop.patch("/shop", {"settings": {"language": "en"}})
    owner = await desk.shop.link(desk.bot)
    await desk.ask(SHIPPING)
    await desk.ask(HOURS)
    await desk.gateway.settle()
    lines = (await ask(desk.bot, owner, "/stats")).splitlines()
    assert {"Conversations: 1", "Assistant's replies: 2", "Staff replies: 0"} <= set(lines)


async def test_a_taught_answer_takes_the_place_of_a_files(desk):
    await desk.shop.upload("Hỏi,Đáp\nCó gói quà không?,Dạ không ạ\nCó may đo không?,Dạ không ạ".encode(), "faq.csv")
    await ask(desk.bot, await desk.shop.link(desk.bot), "/teach co goi qua khong | Dạ có ạ")
    assert [await desk.ask(text) for text in ("Có gói quà không?", "Có may đo không?")] == ["Dạ có ạ", "Dạ không ạ"]


async def test_the_list_of_waiting_customers_shows_their_own_words(desk):
    owner = await desk.shop.link(desk.bot)
    await desk.ask("Cho mình gặp nhân viên")
    await desk.gateway.settle()
    await say(desk.bot, owner, "/reply")
    await desk.gateway.settle()
    code = (await desk.conversation())["id"][:8]
    lines = "\n".join(await desk.bot.received(owner)).splitlines()
    assert [line.partition("): ")[2] for line in lines if line.startswith(f"{code} · ")][-1] == "Cho mình gặp nhân viên"
