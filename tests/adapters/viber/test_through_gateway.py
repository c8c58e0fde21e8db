import pytest

from tests.emulators.base import eventually
from tests.harness import FAQ, ask, form, received, say

(QUESTION, ANSWER), *_ = FAQ.items()


@pytest.fixture
async def gateway(bot, start_gateway):
    return await start_gateway(**bot.emulator.settings)


@pytest.fixture
async def shop(gateway, bot):
    shop = await gateway.sign_up()
    await shop.teach()
    await shop.connect("viber", bot)
    return shop


async def test_the_check_passes_at_the_first_try_and_disconnecting_unregisters(shop, bot):
    assert await eventually(lambda: bot.webhook_url) == bot.platform["webhook_url"]
    assert [method for method, _ in bot.calls] == ["get_account_info", "set_webhook"]
    await shop.delete(f"/platforms/{bot.platform['id']}")
    await eventually(lambda: not bot.webhook_url)


async def test_a_first_message_sent_again_is_answered_once_though_viber_lags(gateway, shop, bot, customer):
    bot.refuse(6, "notSubscribed")
    await bot.deliver(await say(bot, customer, QUESTION))
    await received(bot, customer, 1)
    await gateway.settle()
    assert await bot.received(customer) == [ANSWER]


async def test_receipts_never_move_a_status_back(gateway, shop, bot, customer):
    await ask(bot, customer, QUESTION)
    await shop.reply(customer, "Chị cần gì thêm không ạ?")
    await gateway.settle()
    first, second = bot.sent
    for receipt in (
        bot.receipt("seen", first),
        bot.receipt("delivered", first),
        bot.receipt("failed", second, desc="old"),
    ):
        assert await bot.deliver(receipt) == 200
    _, answer, reply = await shop.messages(customer)
    assert (answer["status"], reply["status"], reply["error_code"]) == ("read", "failed", "rejected")


async def test_pictures_go_both_ways(gateway, shop, bot, customer):
    await bot.deliver(bot.message(customer, type="picture", media=bot.new_file(b"theirs")))
    path = f"/conversations/{(await shop.conversation(customer))['id']}/messages"
    await shop.post(path, data=form(b"ours", "áo.jpg", "image/jpeg", text="Mẫu này ạ"))
    await gateway.settle()
    assert [(sent["type"], sent["text"]) for sent in bot.sent[-2:]] == [("text", "Mẫu này ạ"), ("picture", "")]

    async def saved():
        return (await shop.messages(customer))[0]["attachments"][0]["url"]

    for url, content in ((await eventually(saved), b"theirs"), (bot.sent[-1]["media"], b"ours")):
        async with gateway.http.get(url) as response:
            assert await response.read() == content
