import pytest

from tests.adapters.meta.support import once, open_shop, stored_file
from tests.harness import FAQ, ask, received

QUESTION, ANSWER = next(iter(FAQ.items()))


@pytest.fixture
async def gateway(number, start_gateway):
    return await start_gateway(**number.emulator.settings)


@pytest.fixture
async def shop(gateway, number):
    return await open_shop(gateway, number)


async def test_an_early_status_is_kept_and_a_late_one_moves_nothing_back(gateway, shop, number, customer):
    number.echo_first()
    assert await ask(number, customer, QUESTION) == ANSWER
    await gateway.settle()
    await once(shop, customer, lambda message: message["status"] == "delivered")
    await number.deliver(number.status(number.sent[0], "sent"))
    assert (await shop.messages(customer))[-1]["status"] == "delivered"


async def test_a_message_that_was_accepted_can_still_fail_with_a_reason(gateway, shop, number, customer):
    await ask(number, customer, QUESTION)
    await gateway.settle()
    await number.deliver(number.status(number.sent[0], "failed", 131026))
    failed = await once(shop, customer, lambda message: message["status"] == "failed")
    assert failed["error_code"] == "recipient_gone"


async def test_after_a_day_only_a_template_goes(gateway, shop, number, customer):
    await number.deliver(number.inbound(customer, "text", {"body": QUESTION}, ago=25 * 3600))
    await gateway.settle()
    await shop.reply(customer, "Chị ơi")
    await once(shop, customer, lambda message: message["error_code"] == "window_closed")
    await shop.reply(customer, template={"name": "don_hang", "language": "vi", "parameters": ["DH7"]})
    assert await received(number, customer, 1) == ["don_hang DH7"]
    assert len(number.sent) == 1


async def test_a_customer_with_a_new_id_keeps_their_conversation(gateway, shop, number, customer):
    await ask(number, customer, QUESTION)
    renamed = await number.new_customer(phone=False)
    change = {"type": "user_changed_user_id", "previous_user_id": customer, "user_id": renamed}
    await number.deliver(number.inbound(customer, "system", change))
    assert await ask(number, renamed, QUESTION) == ANSWER
    assert [(c["contact"]["external_id"], c["message_count"]) for c in await shop.conversations()] == [(renamed, 4)]


async def test_a_customers_file_is_stored(shop, number, customer):
    await shop.patch(f"/platforms/{number.platform['id']}", {"ai_mode_enabled": False})
    await number.deliver(number.inbound(customer, "document", {"id": number.add_media(b"%PDF", "application/pdf")}))
    assert await stored_file(shop, customer) == b"%PDF"
