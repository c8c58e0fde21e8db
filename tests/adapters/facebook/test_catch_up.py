from adapters.errors import Failure
from adapters.events import Media
from tests.adapters.meta.support import failure_of, read
from tests.emulators.meta import Refused

HOUR = 3600


async def caught_up(adapter):
    adapter.host.events = []
    await adapter.upkeep()
    return adapter.host.events


async def test_missed_messages_get_the_keys_that_their_webhooks_would(adapter, page):
    customers = [await page.new_customer(), await page.new_customer(instagram=True)]
    by_webhook = [read(adapter, page.message(customer, "Còn không?", ago=HOUR))[0] for customer in customers]
    assert [(m.key, m.thread, m.customer.id, m.text, m.needs_answer) for m in await caught_up(adapter)] == [
        (m.key, m.thread, m.customer.id, m.text, True) for m in by_webhook
    ]


async def test_nothing_comes_from_before_connecting_nor_ahead_of_its_webhook_nor_twice(adapter, page):
    for text, ago in (("before", 3 * HOUR + 60), ("missed", HOUR), ("on its way", 0)):
        page.record("7", text, ago=ago)
    assert [message.text for message in await caught_up(adapter)] == ["missed"]
    assert await caught_up(adapter) == []


async def test_every_page_of_conversations_and_of_messages_is_read(adapter, emulator, page):
    emulator.page_size = 2
    for customer in "12345":
        for place in range(5):
            page.record(customer, f"{customer}.{place}", ago=HOUR - place)
    texts = [message.text for message in await caught_up(adapter)]
    assert sorted(texts, key=lambda text: text[0]) == [f"{c}.{place}" for c in "12345" for place in range(5)]


async def test_what_staff_answered_meanwhile_is_not_answered_again_but_a_greeting_is_no_answer(adapter, page):
    for customer, delay in (("1", 90), ("2", 1)):
        page.record(customer, "Giá?", ago=HOUR)
        page.record(customer, "Dạ", ago=HOUR - delay, from_page=True)
    page.record("3", "You are responding to a comment", ago=2 * HOUR, from_page=True)
    assert [(m.customer.id, m.author, m.needs_answer) for m in await caught_up(adapter)] == [
        ("1", "customer", False),
        ("1", "staff", False),
        ("2", "customer", True),
        ("2", "automation", False),
        ("3", "automation", False),
    ]


async def test_missed_media_is_fetched_too(adapter, page):
    page.record("7", "", ago=HOUR, attachments={"data": [{"image_data": {"url": "https://cdn.example/a"}}]})
    assert (await caught_up(adapter))[0].media == [Media("image", "https://cdn.example/a")]


async def test_a_failed_catch_up_is_made_good_later(adapter, emulator, page):
    page.record("7", "missed", ago=HOUR)
    emulator.refusals[page.id, "conversations"] = Refused(2)
    assert (await failure_of(adapter.upkeep())).failure is Failure.RETRY
    emulator.refusals[page.id, "conversations"] = Refused(200)
    assert await caught_up(adapter) == []
    emulator.refusals.clear()
    assert [message.text for message in await caught_up(adapter)] == ["missed"]
