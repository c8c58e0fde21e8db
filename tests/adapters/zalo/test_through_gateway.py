import asyncio
import re
from uuid import UUID

import pytest

from tests.emulators.base import eventually
from tests.emulators.zalo import DAY_MS, now_ms
from tests.harness import FAQ, ask, form, received, say

QUESTION, ANSWER = next(iter(FAQ.items()))
CODE = "Ab1_cD2-eF3gH4iJ5"


@pytest.fixture
async def gateway(start_gateway, emulator):
    return await start_gateway(**emulator.settings, zalo_site_verification="operators-own-code")


@pytest.fixture
async def shop(gateway, oa):
    shop = await gateway.sign_up()
    await shop.teach()
    await shop.connect("zalo", oa, send_rate=0)
    return shop


async def last_once(shop, customer, status):
    async def last():
        message = (await shop.messages(customer))[-1]
        return message["status"] == status and message

    return await eventually(last)


async def test_signing_in_connects_through_the_operators_app(gateway, emulator):
    shop, oa = await gateway.sign_up(), emulator.new_account(emulator.operator_app)
    emulator.signed_in, oa.gateway_url = oa, gateway.url
    async with gateway.http.get((await shop.post(f"{shop.assistant}/oauth/zalo"))["url"]) as picker:
        token = re.search(r'name="token" value="([^"]+)"', await picker.text())[1]
    async with gateway.http.post(f"{gateway.url}/oauth/zalo/connect", data={"token": token, "index": "0"}) as page:
        assert page.status == 200
    await say(oa, "7", "alo")
    await shop.reply("7", "Dạ")
    assert (await received(oa, "7", 1), oa.refreshes) == (["Dạ"], 0)


async def test_two_processes_spend_the_refresh_token_once(shop, oa, start_gateway, emulator):
    other = await start_gateway(**emulator.settings)
    adapter = (await other.app.connections.find("zalo", [oa.oa_id]))[oa.oa_id].adapter
    customers = [str(number) for number in range(1, 7)]
    oa.expire_access_token()
    *answers, _ = await asyncio.gather(*(ask(oa, customer, QUESTION) for customer in customers), adapter.upkeep())
    assert (answers, oa.refreshes) == ([ANSWER] * 6, 1)


async def test_a_restart_fetches_what_was_missed_and_nothing_twice(gateway, shop, oa, start_gateway, emulator):
    await ask(oa, "7", QUESTION)
    await gateway.settle()
    await gateway.stop()
    late = oa.message("7", list(FAQ)[1])
    again = await start_gateway(**emulator.settings)
    shop.http, shop.url, oa.gateway_url = again.http, again.url, again.url
    assert await received(oa, "7", 2) == list(FAQ.values())[:2]
    await oa.deliver(late)
    await again.settle()
    assert [message["sender_type"] for message in await shop.messages("7")] == ["contact", "ai", "contact", "ai"]


async def test_after_48_hours_only_staff_pay_unless_the_shop_chooses(shop, oa):
    async def write_days_ago(customer):
        await oa.deliver(oa.message(customer, QUESTION, at=now_ms() - 3 * DAY_MS))

    await write_days_ago("7")
    assert ((await last_once(shop, "7", "failed"))["error_code"], oa.charged) == ("window_closed", 0)
    await shop.reply("7", "Dạ")
    assert await received(oa, "7", 1) == ["Dạ"]
    await shop.patch(f"/platforms/{oa.platform['id']}", {"options": {"paid_messages": True}})
    await write_days_ago("8")
    assert (await received(oa, "8", 1), oa.charged) == ([ANSWER], 2)


async def test_a_read_receipt_is_not_undone_by_a_late_delivery(shop, oa):
    await ask(oa, "7", QUESTION)
    sent = (await last_once(shop, "7", "sent"))["external_id"]
    await oa.deliver(oa.to_customer("user_seen_message", "7", message={"msg_ids": [sent]}))
    await oa.deliver(oa.to_customer("user_received_message", "7", message={"msg_id": sent}))
    assert (await shop.messages("7"))[-1]["status"] == "read"


async def test_pictures_travel_both_ways_and_the_customer_gets_a_name(shop, oa, emulator):
    emulator.files["in.png"] = b"\x89PNG in"
    await oa.deliver(oa.attachment("7", "image", url=f"{emulator.url}/files/in.png"))

    async def fetched():
        conversation, [file] = await shop.conversation("7"), (await shop.messages("7"))[0]["attachments"]
        return conversation["contact"]["name"] == "Khách Zalo" and file["url"]

    async with shop.http.get(await eventually(fetched)) as download:
        assert await download.read() == b"\x89PNG in"
    path = f"/conversations/{(await shop.conversation('7'))['id']}/messages"
    await shop.post(path, data=form(b"\x89PNG out", "mẫu.png", "image/png", text="Mẫu này ạ"))
    await eventually(lambda: any("attachment" in message for message in oa.sent["7"]))
    assert list(oa.uploads.values()) == [("mẫu.png", b"\x89PNG out")]
    assert "Mẫu này ạ" in await eventually(lambda: oa.received("7"))


@pytest.mark.parametrize(
    "names",
    [{"user_id": "7"}, {"user_id": "", "user_id_by_app": "55"}, {"oa_id": "", "user_id": "", "user_id_by_app": "55"}],
)
async def test_an_erasure_request_erases_that_customer_once_and_for_good(gateway, shop, oa, names):
    async def customers():
        return sorted(conversation["contact"]["external_id"] for conversation in await shop.conversations())

    async def only_the_other():
        return await customers() == ["8"]

    await ask(oa, "7", QUESTION)
    await ask(oa, "8", QUESTION)
    await oa.deliver(oa.event("user_send_text", sender={"id": "7"}, recipient={"id": oa.oa_id}, user_id_by_app="55"))
    await gateway.settle()
    request = oa.event("user_withdraw", **{"oa_id": oa.oa_id, **names})
    await oa.deliver(request)
    await eventually(only_the_other)

    await gateway.db.execute("UPDATE platforms SET cursor = NULL")
    await gateway.app.platforms.keep_up(UUID(oa.platform["id"]))  # Zalo still lists the conversation
    assert await customers() == ["8"]

    none_waits = "SELECT count(*) = 0 FROM pgqueuer WHERE entrypoint = 'erase_contact'"
    await eventually(lambda: gateway.db.fetchval(none_waits))  # a job's row outlives its work by a moment
    await ask(oa, "7", QUESTION)
    await oa.deliver(request)
    assert await gateway.db.fetchval(none_waits)
    assert await customers() == ["7", "8"]


async def test_an_erasure_request_that_names_no_account_reaches_only_those_of_its_app(gateway, shop, oa, emulator):
    other_shop, other = await gateway.sign_up(), emulator.new_account()
    await other_shop.connect("zalo", other)
    for account in (oa, other):
        await account.deliver(account.message("7", QUESTION))
    await gateway.settle()
    await other.deliver(other.event("user_withdraw", oa_id="", user_id="7"))
    await eventually(lambda: gateway.db.fetchval("SELECT count(*) = 1 FROM conversations"))
    await eventually(
        lambda: gateway.db.fetchval("SELECT count(*) = 0 FROM pgqueuer WHERE entrypoint = 'erase_contact'")
    )
    assert (len(await shop.conversations()), await other_shop.conversations()) == (1, [])


async def test_the_verification_file_is_served_only_for_known_codes(gateway, shop, oa):
    async def fetch(code):
        async with gateway.http.get(f"{gateway.url}/zalo_verifier{code}.html") as page:
            return page.status, f'content="{code}"' in await page.text()

    path = f"/platforms/{oa.platform['id']}"
    assert (await fetch("operators-own-code"), await fetch(CODE)) == ((200, True), (404, False))
    for markup in (f'{CODE}"><script>', f"{CODE}\n"):
        await shop.patch(path, {"options": {"site_verification": markup}}, expect=400)
    await shop.patch(path, {"options": {"site_verification": CODE}})
    assert await fetch(CODE) == (200, True)
