import pytest

from tests.emulators.base import eventually
from tests.harness import FAQ, ask, received, say

(QUESTION, ANSWER), *_ = FAQ.items()


@pytest.fixture(params=[{}, {"public_url": None}], ids=["webhook", "polling"])
async def gateway(request, emulator, start_gateway):
    return await start_gateway(**emulator.settings, **request.param)


@pytest.fixture
async def shop(gateway, bot):
    shop = await gateway.sign_up()
    await shop.teach()
    await shop.connect("telegram", bot)
    return shop


async def test_a_repeat_and_an_edit_get_no_second_answer(gateway, shop, bot, customer):
    delivery = await say(bot, customer, QUESTION)
    await received(bot, customer, 1)
    await bot.deliver(delivery)
    await bot.deliver(bot.edit(delivery, "Phí ship ra Huế?"))

    async def is_edited():
        return (await shop.messages(customer))[0]["content"] == "Phí ship ra Huế?"

    await eventually(is_edited)
    await gateway.settle()
    assert await bot.received(customer) == [ANSWER]


async def test_a_photo_is_saved_and_a_tap_is_settled(gateway, shop, bot, customer):
    await bot.deliver(bot.message(customer, photo=[bot.new_file(b"\xff\xd8 shirt")]))

    async def saved():
        return (await shop.messages(customer))[0]["attachments"][0]["url"]

    async with gateway.http.get(await eventually(saved)) as response:
        assert (await response.read(), response.content_type) == (b"\xff\xd8 shirt", "image/jpeg")
    await shop.reply(customer, "Chị lấy size nào ạ?", choices=["Size M", "Size L"])
    await gateway.settle()
    await bot.deliver(bot.tap(customer, "Size L"))
    await eventually(lambda: bot.settled_taps)
    assert (await shop.messages(customer))[-1].items() >= {"content_type": "button", "content": "Size L"}.items()


async def test_a_linked_owner_is_answered_for_until_they_type(gateway, shop, bot, customer):
    strangers = bot.connect_business(await bot.new_customer())
    owners = bot.connect_business(owner := await shop.link(bot))
    await bot.deliver(bot.business_message(strangers, await bot.new_customer(), QUESTION))
    await bot.deliver(bot.business_message(owners, customer, "Chào bạn", by_owner=True, is_from_offline=True))
    await bot.deliver(bot.business_message(owners, customer, QUESTION))
    assert await received(bot, customer, 1) == [ANSWER]
    assert bot.sent[-1]["business_connection_id"] == owners
    await bot.deliver(bot.business_message(owners, customer, "Để chị xem nhé", by_owner=True))
    assert (await shop.messages(customer, 4))[-1]["sender_type"] == "agent"
    assert not (await shop.conversation(customer))["ai_mode_active"]
    assert {each["contact"]["external_id"] for each in await shop.conversations()} <= {owner, customer}
    assert await ask(bot, customer, QUESTION) == ANSWER  # their own chat with the bot is not paused


async def test_a_group_hears_staff_but_not_the_assistant(gateway, shop, bot, customer):
    group = bot.new_group()
    await bot.deliver(bot.message(customer, QUESTION, chat=group))
    await shop.reply(customer, "Dạ 30k ạ")
    await gateway.settle()
    assert [(sent["chat_id"], sent["text"]) for sent in bot.sent] == [(group["id"], "Dạ 30k ạ")]
