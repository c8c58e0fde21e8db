import time

import pytest

from tests.emulators.base import eventually
from tests.harness import FAQ, ask, form, received

(QUESTION, ANSWER), *_ = FAQ.items()


@pytest.fixture
async def gateway(channel, start_gateway):
    return await start_gateway(**channel.emulator.settings)


@pytest.fixture
async def shop(gateway, channel):
    shop = await gateway.sign_up()
    await shop.teach()
    await shop.connect("line", channel)
    return shop


async def test_the_answer_is_free_and_a_failing_push_arrives_once(gateway, shop, channel, customer):
    assert await ask(channel, customer, QUESTION) == ANSWER
    channel.lose_answer(500)
    await shop.reply(customer, "Em gửi hàng hôm nay ạ")
    await gateway.settle()
    assert [way for way, _, _ in channel.sent] == ["reply", "push"]
    assert (await shop.messages(customer))[-1]["status"] == "sent"


async def test_an_expired_token_costs_the_customer_nothing(shop, channel, customer):
    delivery = channel.message(customer, QUESTION)
    channel.reply_tokens.clear()
    await channel.deliver(delivery)
    assert await received(channel, customer, 1) == [ANSWER]


async def test_the_name_and_a_photo_are_fetched(gateway, shop, channel, customer):
    photo = {"type": "image", "id": channel.new_file(b"shirt")}
    await channel.deliver(channel.batch(channel.event(customer, "message", message=photo)))

    async def fetched():
        has_name = (await shop.conversation(customer))["contact"]["name"] == "Lan"
        return has_name and (await shop.messages(customer))[0]["attachments"][0]["url"]

    async with gateway.http.get(await eventually(fetched)) as response:
        assert await response.read() == b"shirt"


async def test_the_link_to_an_image_works_for_weeks(gateway, shop, channel, customer, monkeypatch):
    await ask(channel, customer, QUESTION)
    path = f"/conversations/{(await shop.conversation(customer))['id']}/messages"
    await shop.post(path, data=form(b"shirt", "áo.jpg", "image/jpeg"))
    await gateway.settle()
    later = time.time() + 14 * 24 * 3600
    with monkeypatch.context() as patch:
        patch.setattr("gateway.infra.signing.time", type("Clock", (), {"time": lambda: later}))
        async with gateway.http.get(channel.sent[-1][2][0]["originalContentUrl"]) as response:
            assert await response.read() == b"shirt"


async def test_a_reply_to_someone_who_blocked_the_shop_fails_visibly(gateway, shop, channel, customer):
    await channel.deliver(channel.batch(channel.event(customer, "unfollow")))
    await shop.reply(customer, "Chị ơi")
    await gateway.settle()
    assert (await shop.messages(customer))[-1]["error_code"] == "recipient_gone"
    await channel.deliver(channel.batch(channel.event(customer, "follow")))
    await shop.reply(customer, "Chào chị")
    assert await received(channel, customer, 1) == ["Chào chị"]
