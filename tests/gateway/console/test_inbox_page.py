import re
import struct
import zlib

import pytest
from playwright.async_api import expect

from tests.emulators.base import eventually
from tests.emulators.model import Answer
from tests.gateway.console.browsing import DESKTOP, PHONE
from tests.harness import FAQ, form, say

(SHIPPING, FEE), (OPENING, HOURS), (RETURNS, POLICY) = FAQ.items()
MARKUP = "<img src=x onerror=alert(1)><b>đậm</b>"


def png(side=120):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    pixels = zlib.compress((b"\0" + b"\xd9\xb8\x9c" * side) * side)
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


async def thread_of(desk):
    return f"/inbox/{(await desk.conversation())['id']}"


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
async def test_staff_see_the_cards_and_buttons_that_were_shown(desk, open_console, device):
    link = f"{desk.shop.url.replace('http:', 'https:')}/hat.png"
    rows = f"Tên sản phẩm,Giá,Tồn kho,Hình ảnh\nNón cói,90.000đ,5,{link}\nTúi vải,120.000đ,5,{link}\n"
    await desk.shop.upload(rows.encode(), "products.csv")
    await say(desk.bot, desk.customer, "nón cói giá bao nhiêu")
    await desk.gateway.settle()
    desk.bot.refuse(400, "Bad Request: failed to get HTTP URL content", method="sendPhoto")
    await say(desk.bot, desk.customer, "túi vải giá bao nhiêu")
    await desk.gateway.settle()
    console = await open_console(desk.shop, "/inbox", device=device)
    page = console.page
    await page.route(link, lambda route: route.fulfill(body=png(), content_type="image/png"))
    await page.locator(".chat").click()
    await expect(page.locator(".product-cards")).to_contain_text(["Chọn mua", "90.000đ", "Chọn mua", "120.000đ"])
    await expect(page.locator(".said.failed")).to_contain_text("có thể không thấy")
    await expect(page.locator(".said .note")).to_have_count(0)
    await console.check("inbox-cards")


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
async def test_a_days_work_in_one_conversation(desk, open_console, device):
    shop, bot = desk.shop, desk.bot
    chart = await shop.post(f"{shop.assistant}/templates", {"name": "Bảng size", "content": "Gửi {name} bảng size ạ."})
    await shop.post(f"/templates/{chart['id']}/image", data=form(png(), "size.png"))
    console = await open_console(shop, "/inbox", device=device)
    page = console.page
    await console.check("inbox-empty")

    await say(bot, await bot.new_customer(MARKUP), f"cho mình gặp nhân viên {MARKUP}")
    await desk.ask(SHIPPING)
    await expect(page.locator(".chat")).to_contain_text([MARKUP, FEE])
    await expect(page.locator(".chat").first).to_contain_text("Muốn gặp người")
    await console.check("inbox-list")
    await page.locator(".chat", has_text="Lan").click()
    await page.get_by_role("link", name="Vì sao?").click()
    await expect(page.locator("#why")).to_contain_text(FEE)
    await console.check("why")
    await page.keyboard.press("Escape")

    await page.get_by_role("button", name="Tiếp nhận").click()
    await expect(page.get_by_role("button", name="Giao lại AI")).to_be_visible()
    box, send = page.get_by_label("Nội dung"), page.get_by_role("button", name="Gửi", exact=True)
    await box.press("/")
    await expect(page.get_by_label("Tìm mẫu")).to_be_focused()
    await page.keyboard.type("bang")
    await console.check("templates")
    await page.keyboard.press("Enter")
    await expect(box).to_have_value("Gửi Lan bảng size ạ.")
    await send.click()
    await expect(page.locator(".said.agent img")).to_have_js_property("naturalWidth", 120)

    await page.locator(".modes").get_by_text("Ghi chú").click()
    await box.fill("Khách quen, nhớ tặng quà")
    await send.click()
    await expect(page.locator(".private")).to_contain_text("Khách quen")
    await page.locator(".modes").get_by_text("Trả lời").click()
    await box.fill("đang gõ dở")
    await desk.say(OPENING)
    await expect(page.locator(".offer")).to_contain_text(HOURS)
    await expect(box).to_have_value("đang gõ dở")
    await expect(box).to_be_focused()
    await console.check("thread")
    await (page.keyboard.press("Alt+1") if device is DESKTOP else page.get_by_label("Gửi gợi ý 1").tap())
    await expect(page.locator(".offer")).to_have_count(0)
    assert (await desk.received(3))[2] == HOURS
    assert not any("Khách quen" in text for text in await desk.all_received())

    bot.block(desk.customer)
    await send.click()
    await expect(page.locator(".said.failed")).to_contain_text("Khách đã chặn shop")
    await console.check("failed")
    if device is PHONE:
        await page.get_by_role("button", name="Khách hàng và đơn").click()
    await page.get_by_label("Thêm nhãn").fill("VIP")
    await page.keyboard.press("Enter")
    await page.get_by_role("button", name="Sửa thông tin đã ghim").click()
    await page.locator("#facts").get_by_label("Size").fill("M")
    await page.keyboard.press("Enter")
    await expect(page.locator("#pinned dd")).to_have_text(["M"])
    await console.check("customer")
    await page.keyboard.press("Escape")
    await page.get_by_role("button", name="Xong").click()
    await expect(page.get_by_role("button", name="Mở lại")).to_be_visible()
    now = await desk.conversation()
    assert (now["status"], now["unread_count"], now["assigned_to"]) == ("closed", 0, shop.user_id)
    assert [tag["name"] for tag in now["tags"]] == ["VIP"]

    await page.goto("/inbox")
    await page.get_by_label("Tìm kiếm").fill("mo cua luc")
    await page.locator(".chat", has_text=OPENING).click()
    await expect(page.locator(".said.found")).to_contain_text(OPENING)


async def test_colleagues_see_each_other_type_and_a_removed_one_is_put_out(desk, open_console):
    await desk.ask(SHIPPING)
    agent = await desk.shop.invite("agent")
    theirs, own = await open_console(agent, await thread_of(desk)), await open_console(desk.shop, await thread_of(desk))
    await theirs.page.get_by_label("Nội dung").fill("Dạ")
    await expect(own.page.locator("#typing")).to_have_text("agent đang soạn trả lời…")
    await expect(theirs.page.locator("#typing")).to_be_empty()
    theirs.expect_refusal(401)
    await desk.shop.delete(f"/users/{agent.user_id}")
    await expect(theirs.page.locator("h1")).to_have_text("Đăng nhập")


async def test_what_came_while_the_gateway_was_away_shows_on_reconnecting(desk, telegram, start_gateway, open_console):
    await desk.ask(SHIPPING)
    console = await open_console(desk.shop, await thread_of(desk))
    page, path = console.page, f"/conversations/{(await desk.conversation())['id']}/messages"
    await page.get_by_label("Nội dung").fill("chưa gửi")
    await desk.gateway.stop()
    await expect(page.locator("#offline")).to_be_visible()

    other = await start_gateway(**telegram.settings)
    other.token = desk.shop.token
    await other.post(path, data=form(b"%PDF", f"{MARKUP[:28]}.pdf", text="Hóa đơn đây ạ"))
    await eventually(lambda: other.db.fetchval("SELECT NOT EXISTS (SELECT FROM outbox)"))
    await start_gateway(**telegram.settings, port=int(console.url.rpartition(":")[2]))
    await expect(page.locator(".said.agent")).to_contain_text([MARKUP[:28]])
    await expect(page.locator("#offline")).to_be_hidden()
    await expect(page.get_by_label("Nội dung")).to_have_value("chưa gửi")
    console.errors[:] = [error for error in console.errors if "net::ERR_" not in error]


@pytest.mark.parametrize(
    ("device", "language", "panel", "label"),
    [(DESKTOP, "en", None, "Erase this customer"), (PHONE, "vi", "Khách hàng và đơn", "Xóa dữ liệu khách này")],
    ids=["desktop", "phone"],
)
async def test_an_admin_erases_a_customer_after_confirming(desk, open_console, device, language, panel, label):
    desk.customer = await desk.bot.new_customer(name := f'Lan "{MARKUP}')
    await desk.ask(SHIPPING)
    managers = await open_console(await desk.shop.invite("manager"), await thread_of(desk))
    await expect(managers.page.locator(".customer")).to_be_attached()
    await expect(managers.page.locator("#erase")).to_have_count(0)
    await managers.page.close()

    console = await open_console(desk.shop, await thread_of(desk), device=device, language=language)
    page = console.page
    for answer in ("button:not([value=yes])", "button[value=yes]"):
        assert len(await desk.shop.conversations()) == 1
        if panel:
            await page.get_by_role("button", name=panel).click()
        await console.check("erase")
        await page.get_by_role("button", name=label).click()
        await expect(page.locator("#confirm")).to_contain_text(name)
        await console.check("erase-confirm")
        console.expect_refusal(404)  # the page may look at the conversation once more before it leaves
        await page.locator("#confirm").locator(answer).click()
    await page.wait_for_url("**/inbox")
    await expect(page.locator(".chat")).to_have_count(0)
    assert await desk.shop.conversations() == []


async def test_whoever_has_an_erased_conversation_open_is_taken_back_to_the_inbox(desk, open_console):
    await desk.ask(SHIPPING)
    console = await open_console(desk.shop, await thread_of(desk))
    console.expect_refusal(404)
    (conversation,) = await desk.shop.conversations()
    await desk.shop.delete(f"/contacts/{conversation['contact']['id']}")
    await console.page.wait_for_url("**/inbox")
    await expect(console.page.locator(".inbox")).to_be_visible()


@pytest.mark.parametrize(("device", "language"), [(DESKTOP, "en"), (PHONE, "vi")], ids=["desktop", "phone"])
async def test_unanswered_questions_stay_after_a_later_answer(model_desk, open_console, device, language):
    model_desk.model.will(Answer("Dạ có gói quà ạ", confidence=0.3), Answer(""), Answer("Dạ 5.000đ ạ"))
    asked = ["Có gói quà không?", f"Có khắc tên không? {MARKUP}", "Thiệp bao nhiêu?"]
    for text in (*asked, OPENING):
        await model_desk.say(text)
        await model_desk.gateway.settle()
    console = await open_console(model_desk.shop, await thread_of(model_desk), device=device, language=language)
    page = console.page
    await expect(page.locator(".asked")).to_contain_text(asked)
    await console.check(f"questions-{language}")

    await page.locator("summary.asked").click()
    await page.locator(".offer details [data-edit]").click()
    await page.locator("#composer textarea").fill("Dạ có, miễn phí ạ")
    await page.locator("#composer button.primary").click()
    await expect(page.locator(".asked")).to_have_text([re.compile("khắc tên"), re.compile("Thiệp")])
    assert (await model_desk.all_received())[-1] == "Dạ có, miễn phí ạ"
