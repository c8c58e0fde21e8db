import asyncio
from datetime import UTC, datetime, timedelta

from gateway.services.inbox.lists import index_quiet_conversations
from tests.emulators import facebook
from tests.harness import FAQ, form, say

(SHIPPING, FEE), (OPENING, HOURS), _ = FAQ.items()


async def names(shop, **filters):
    found, cursor = [], {}
    while True:
        page = await shop.get(f"{shop.assistant}/inbox", params={"limit": 2, **filters, **cursor})
        found += [item["contact"]["name"] for item in page["items"]]
        if not (cursor := page["next"] and {"cursor": page["next"]}):
            return found


async def write(desk, name, *texts):
    """A new customer, and the path of their conversation."""
    customer = await desk.bot.new_customer(name)
    for text in texts:
        await say(desk.bot, customer, text)
        await desk.gateway.settle()
    return customer, f"/conversations/{(await desk.shop.conversation(customer))['id']}"


async def test_the_most_urgent_come_first_and_each_filter_keeps_its_own(desk):
    shop = desk.shop
    _, asked = await write(desk, "An", "cho mình gặp nhân viên")
    await write(desk, "Bình", "Shop có bán vé đi sao Hỏa không?")
    _, answered = await write(desk, "Chi", SHIPPING)
    await shop.patch(desk.platform, {"ai_mode_enabled": False})
    _, suggested = await write(desk, "Dung", SHIPPING)
    _, replied = await write(desk, "Én", SHIPPING)
    await shop.post(f"{replied}/messages", {"text": "Dạ 30k ạ"})
    assert await names(shop) == ["An", "Bình", "Dung", "Én", "Chi"]
    assert await names(shop, view="waiting") == ["An", "Bình", "Dung"]

    await shop.post(f"{asked}/read")
    await shop.post(f"{suggested}/read", {"through_seq": 0})
    await shop.patch(answered, {"assigned_to": shop.user_id})
    tag = await shop.post(f"{suggested}/tags", {"name": "Sỉ"})
    assert await shop.post(f"{replied}/tags", {"name": "sỉ"}) == tag
    assert await names(shop, view="unread") == ["Bình", "Dung", "Chi"]
    assert await names(shop, view="mine") == ["Chi"]
    assert await names(shop, tag_id=tag["id"], platform_id=desk.bot.platform["id"]) == ["Dung", "Én"]
    await shop.patch(asked, {"status": "closed"})
    assert await names(shop, view="closed") == ["An"]
    assert await shop.get(f"{shop.assistant}/inbox/counts") == {"waiting": 2, "mine": 1}


async def test_closing_hides_no_new_message_and_reopening_makes_no_second_open_conversation(desk):
    customer, first = await write(desk, "An", SHIPPING)
    await desk.shop.patch(first, {"status": "closed"})
    assert (await desk.shop.patch(first, {"status": "open"}))["ai_mode_active"]
    await desk.shop.patch(first, {"status": "closed"})
    await desk.shop.configure(auto_reply_delay_ms=60_000)
    await say(desk.bot, customer, OPENING)
    [newer] = await desk.shop.items(f"{first}/others")
    refusals = [
        await desk.shop.patch(first, {"status": "open"}, expect=409),
        await desk.shop.patch(f"/conversations/{newer['id']}", {"status": "closed"}, expect=409),
    ]
    assert [refusal["error"]["code"] for refusal in refusals] == ["newer_open", "just_written"]


async def test_only_suggestions_that_were_read_count_as_ignored(desk):
    await desk.shop.patch(desk.platform, {"ai_mode_enabled": False})
    chats = [(await write(desk, name, SHIPPING))[1] for name in ("An", "Bình")]
    await desk.shop.post(f"{chats[0]}/read")
    for chat in chats:
        assert (await desk.shop.get(f"{chat}/desk"))["suggestion"]["suggestions"][0] == FEE
        await desk.shop.post(f"{chat}/messages", {"text": "Miễn phí ạ"})
        assert (await desk.shop.get(f"{chat}/desk"))["suggestion"] is None
    verdicts = await desk.gateway.db.fetch("SELECT '/conversations/' || conversation_id, action FROM ai_feedback")
    assert list(map(tuple, verdicts)) == [(chats[0], "ignored")]


async def test_search_finds_the_same_before_and_after_indexing_and_forgets_what_is_gone(desk):
    shop, db = desk.shop, desk.gateway.db
    customer, chat = await write(desk, "Đặng Thị Hồng", "Đầm hoa nhí còn không?", "sđt mình 0912 345 678")
    await write(desk, "Minh", "hoa với đầm, 100% lụa", "có màu hồng không")
    expected = {
        "dang hong": ["Đặng Thị Hồng"],
        "HỒNG": ["Đặng Thị Hồng", "Minh"],
        "5678": ["Đặng Thị Hồng"],
        "+84912": ["Đặng Thị Hồng"],
        "đa\u0302\u0300m ho": ["Đặng Thị Hồng"],
        "lua 100%": ["Minh"],
        "'):* & !\\ %": [],
        "gấm": [],
    }
    for _ in ("read through", "indexed"):
        assert {text: await names(shop, search=text) for text in expected} == expected
        await index_quiet_conversations(db, timedelta(0))

    await shop.patch(chat, {"pinned_facts": {"name": "Cô Ba"}})
    assert await names(shop, search="co ba") == ["Đặng Thị Hồng"]
    delivery = await say(desk.bot, customer, "lấy vải gấm")
    assert await names(shop, search="gam") == ["Đặng Thị Hồng"]
    await desk.gateway.settle()
    await index_quiet_conversations(db, timedelta(0))
    await desk.bot.deliver(desk.bot.edit(delivery, "lấy vải đũi"))
    await db.execute("DELETE FROM messages WHERE content LIKE '%lụa'")
    assert [await names(shop, search=text) for text in ("gam", "lua", "vai dui")] == [[], [], ["Đặng Thị Hồng"]]
    assert not await db.fetchval("SELECT count(*) FROM conversation_words WHERE words @@ 'gam | lua'")


async def test_a_template_is_filled_without_staffs_notes_and_its_image_outlives_it_in_the_thread(desk):
    shop = desk.shop
    _, chat = await write(desk, "An", SHIPPING)
    await shop.patch(chat, {"pinned_facts": {"notes": "hay bom hàng", "size": "M"}})
    made = await shop.post(f"{shop.assistant}/templates", {"name": "Size", "content": "{name} mặc {size} {notes}"})
    [filled] = await shop.items(f"{chat}/templates")
    assert (filled["text"], filled["is_complete"]) == ("An mặc M {notes}", False)
    await shop.post(f"/templates/{made['id']}/image", data=form(b"<svg/>", "size.svg"), expect=400)
    await shop.post(f"/templates/{made['id']}/image", data=form(b"chart", "size.png"))
    sent = await shop.post(f"{chat}/messages", {"image_of": made["id"]})
    await shop.delete(f"/templates/{made['id']}")
    async with shop.http.get(sent["attachments"][0]["url"]) as image:
        assert await image.read() == b"chart"
    assert len([path async for path in desk.gateway.app.files.paths(f"{shop.tenant_id}/attachments")]) == 1


async def test_a_note_is_no_message_and_an_agent_deletes_only_their_own(desk):
    _, chat = await write(desk, "An", SHIPPING)
    agent = await desk.shop.invite("agent")
    notes = [await user.post(f"{chat}/notes", {"text": "khách quen"}) for user in (desk.shop, agent)]
    assert [message["content"] for message in await agent.items(f"{chat}/messages")] == [SHIPPING, FEE]
    await agent.delete(f"/notes/{notes[0]['id']}", expect=403)
    await agent.delete(f"/notes/{notes[1]['id']}")
    assert await agent.items(f"{chat}/notes") == notes[:1]


async def test_the_desk_gives_staffs_own_reply_window(start_gateway):
    emulator = facebook.Emulator()
    await emulator.start()
    shop, page = await (await start_gateway(**emulator.settings)).sign_up(), emulator.new_account()
    await shop.connect("facebook", page, ai_mode_enabled=False)
    await page.deliver(page.message(customer := await page.new_customer(), SHIPPING, ago=7200))
    desk = await shop.get(f"/conversations/{(await shop.conversation(customer))['id']}/desk")
    left = datetime.fromisoformat(desk["reply_until"]) - datetime.now(UTC)
    assert round(left / timedelta(hours=1)) == 7 * 24 - 2
    await emulator.stop()


async def test_a_stream_tells_only_of_its_own_shop_and_ends_when_its_reader_is_removed(desk, start_gateway):
    agent, stranger = await desk.shop.invite("agent"), await desk.gateway.sign_up()
    elsewhere = await start_gateway(role="web")

    def stream_of(user):
        return user.http.get(f"{elsewhere.url}/api/v1/inbox/stream", headers={"Authorization": f"Bearer {user.token}"})

    await asyncio.sleep(0.1)  # the signals of setting up pass
    async with stream_of(agent) as own, stream_of(stranger) as foreign:
        for stream in (own, foreign):
            assert (await stream.content.readuntil(b"\n\n")).startswith(b"event: change")
        await desk.ask(SHIPPING)
        assert (await own.content.readuntil(b"\n\n")).startswith(b"event: change")
        await desk.shop.delete(f"/users/{agent.user_id}")
        assert (await own.read()).endswith(b"event: end\ndata: {}\n\n")
        await stranger.delete("/session")
        assert await foreign.read() == b"event: end\ndata: {}\n\n"
