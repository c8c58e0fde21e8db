import re
from datetime import timedelta
from uuid import UUID

import pytest

from adapters.facebook import catch_up
from tests.adapters.meta.support import once, open_shop, stored_file
from tests.emulators.base import eventually
from tests.harness import FAQ, ask, form, received, say

QUESTION, ANSWER = next(iter(FAQ.items()))
HOUR = 3600


@pytest.fixture
async def gateway(emulator, start_gateway):
    return await start_gateway(**emulator.settings, **emulator.operator_settings)


@pytest.fixture
async def shop(gateway, page):
    return await open_shop(gateway, page, options={"hide_phone_comments": True})


async def test_an_owner_signs_in_picks_a_page_and_its_customers_are_answered(gateway, emulator):
    shop, pages = await gateway.sign_up(), [emulator.new_account(emulator.operator_app) for _ in range(2)]
    await shop.teach()
    callback = emulator.approve((await shop.post(f"{shop.assistant}/oauth/facebook"))["url"], pages)
    async with gateway.http.get(callback) as response:
        picker = await response.text()
    assert all(page.name in picker and page.token not in picker for page in pages)
    choice = {"token": re.search(r'name="token" value="([^"]+)"', picker)[1], "index": "1"}
    async with gateway.http.post(f"{gateway.url}/oauth/facebook/connect", data=choice) as response:
        assert response.status == 200

    [platform], page = await shop.items(f"{shop.assistant}/platforms"), pages[1]
    assert (platform["external_id"], platform["error_message"]) == (page.id, None)
    assert emulator.operator_app.subscriptions["page"]["callback_url"] == platform["webhook_url"]
    await shop.patch(f"/platforms/{platform['id']}", {"ai_mode_enabled": True})
    page.gateway_url = gateway.url
    assert await ask(page, await page.new_customer(), QUESTION) == ANSWER


async def test_instagrams_unmarked_echo_makes_no_second_message_or_conversation(gateway, shop, page):
    customer = await page.new_customer(instagram=True)
    page.echo_first()
    assert await ask(page, customer, QUESTION) == ANSWER
    await gateway.settle()
    await page.deliver(page.last_echo)
    [conversation] = await shop.conversations()
    assert (conversation["thread"], conversation["message_count"], conversation["ai_mode_active"]) == (
        "instagram",
        2,
        True,
    )


async def test_a_commenter_gets_one_private_reply_a_post_and_the_talk_goes_on_in_messenger(gateway, shop, page):
    asker, follower, post = await page.new_customer(), await page.new_customer(), page.new_post("Váy mới về")
    page.echo_first()
    await page.deliver(page.comment(follower, ".", post))
    await page.deliver(page.comment(asker, QUESTION, post))
    await gateway.settle()
    await page.deliver(page.comment(asker, "Shop mở cửa lúc mấy giờ?", post))
    await gateway.settle()
    assert page.texts == {asker: [ANSWER]}
    assert [conversation["ai_mode_active"] for conversation in await shop.conversations()] == [True, True]
    assert (await shop.conversation(asker))["referral"]["text"] == "Váy mới về"
    assert await ask(page, asker, QUESTION) == ANSWER


async def test_a_comment_with_a_phone_number_is_hidden_and_staff_still_see_it(shop, page):
    await page.deliver(page.comment("7", "lấy 1 cái 0912.345.678", page.new_post("Váy"), comment_id="2_3"))
    await eventually(lambda: page.comments["2_3"]["hidden"])
    assert (await shop.messages("7"))[0]["content"] == "lấy 1 cái 0912.345.678"


async def test_standby_gets_no_answer_and_warns_the_owner(gateway, shop, page):
    await page.deliver(page.message("7", QUESTION, section="standby"))
    await gateway.settle()
    assert ([message["content"] for message in await shop.messages("7")], page.sent) == ([QUESTION], [])
    assert "ứng dụng khác" in (await shop.get(f"/platforms/{page.platform['id']}"))["error_message"]


async def test_a_missed_message_is_answered_once_though_its_webhook_comes_late(gateway, shop, page, monkeypatch):
    await gateway.db.execute(
        "UPDATE platforms SET connected_at = connected_at - interval '2 hours', version = version + 1"
    )
    late, page.subscribed = page.message("7", QUESTION, ago=HOUR), []
    await gateway.app.platforms.keep_up(UUID(page.platform["id"]))
    await received(page, "7", 1)
    await page.deliver(late)
    await gateway.settle()
    assert page.texts == {"7": [ANSWER]} and page.subscribed

    monkeypatch.setattr(catch_up, "SETTLING", timedelta())
    await gateway.app.platforms.keep_up(UUID(page.platform["id"]))  # lists our own reply too
    conversation = await shop.conversation("7")
    assert (conversation["message_count"], conversation["ai_mode_active"]) == (2, True)


async def test_after_a_day_only_staff_get_through(gateway, shop, page):
    await page.deliver(page.message("7", QUESTION, ago=30 * HOUR))
    await gateway.settle()
    await shop.reply("7", "Xin lỗi chị, em trả lời muộn")
    assert await received(page, "7", 1) == ["Xin lỗi chị, em trả lời muộn"]
    assert page.sent[0]["tag"] == "HUMAN_AGENT"


async def test_names_receipts_and_files_both_ways(gateway, emulator, shop, page):
    customer = await page.new_customer()
    await say(page, customer, QUESTION)
    await gateway.settle()
    await page.deliver(page.event(customer, {"read": {"watermark": round(page.wrote_at[customer] + 60)}}))
    await once(shop, customer, lambda message: message["status"] == "read")

    path = f"/conversations/{(await shop.conversation(customer))['id']}/messages"
    await shop.post(path, data=form(b"ours", "mau.png", "image/png", text="Mẫu đây ạ"))
    await gateway.settle()
    assert (await page.received(customer))[-1] == "Mẫu đây ạ"
    async with gateway.http.get(page.sent[-1]["message"]["attachment"]["payload"]["url"]) as response:
        assert await response.read() == b"ours"

    photo = {"type": "image", "payload": {"url": emulator.host_file(b"theirs", "image/png")}}
    await page.deliver(page.event(customer, {"message": {"mid": "m_1", "attachments": [photo]}}))
    assert await stored_file(shop, customer) == b"theirs"
    assert (await shop.conversation(customer))["contact"]["name"] == "Đỗ Thu Hà"


async def is_paused_by(shop, page, text, *, asked_ago=0):
    """Whether a new customer's conversation pauses when the Page's inbox sends this."""
    customer = await page.new_customer()
    if asked_ago is not None:
        await page.deliver(page.message(customer, QUESTION, ago=asked_ago))
    await page.deliver(page.staff_reply(customer, text))
    is_paused = not (await shop.conversation(customer))["ai_mode_active"]
    senders = [message["sender_type"] for message in await shop.messages(customer) if message["content"] == text]
    assert senders == ["agent" if is_paused else "system"]
    return is_paused


async def test_a_greeting_in_the_usual_words_does_not_pause_and_thanks_with_an_answer_does(shop, page):
    assert not await is_paused_by(shop, page, "Chào Hà! Chúng tôi có thể giúp gì cho bạn?")
    assert not await is_paused_by(shop, page, "Hi! We’ve received your message.")
    assert await is_paused_by(shop, page, "Cảm ơn bạn đã nhắn tin, áo này 350k ạ")


async def test_a_shops_own_greeting_is_learned_from_coming_at_once_to_several_customers(shop, page):
    greeting = "{} ơi, Tiệm Mây đây! Nàng đang tìm mẫu nào thế?"
    for _ in range(3):  # too late, or too short, to tell from staff
        assert await is_paused_by(shop, page, greeting.format("Lan"), asked_ago=60)
        assert await is_paused_by(shop, page, "Dạ chị")
    names = ("Lan", "Hoa", "Thu Hà")
    assert [await is_paused_by(shop, page, greeting.format(name)) for name in names] == [True, True, False]
    assert not await is_paused_by(shop, page, greeting.format("Mai"), asked_ago=None)  # as from an ad
    assert await is_paused_by(shop, page, greeting.format("Mai"), asked_ago=60)


async def test_staff_who_send_a_saved_reply_at_once_in_their_own_talks_teach_nothing(shop, page):
    saved = "Chị cho em xin số điện thoại và địa chỉ ạ"
    for _ in range(3):
        await say(page, customer := await page.new_customer(), QUESTION)
        for text in ("Dạ chị", saved):
            await page.deliver(page.staff_reply(customer, text))
    assert await is_paused_by(shop, page, saved)
