import asyncio
import zipfile

import pytest
from aiohttp import web
from playwright.async_api import Error, expect

from brain.studio.files import FAQ
from tests.adapters.website.browsing import Visitor
from tests.brain.studio import script
from tests.emulators.base import listen
from tests.emulators.model import Answer, Stream
from tests.gateway.console.browsing import DESKTOP, PHONE


@pytest.fixture
async def hosting(tmp_path):
    """The owner's own web server: its folder and its address."""
    (folder := tmp_path / "site").mkdir()
    app = web.Application()
    app.router.add_static("/", folder)
    runner, url = await listen(app)
    yield folder, url
    await runner.cleanup()


def from_the_knowledge(body):
    return Answer(script.SHIPPING if script.SHIPPING in str(body["messages"]) else "Em không rõ ạ.", sources=[1])


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
async def test_from_an_empty_assistant_to_a_customers_answer(start_gateway, model, open_console, hosting, device):
    shop = await (await start_gateway(**model.settings, embedding_model="")).sign_up()
    console = await open_console(shop, "/studio", device=device)
    page, log = console.page, console.page.get_by_role("log")
    await console.check("studio-empty")

    async def press(name):
        await page.get_by_role("button", name=name, exact=True).click()

    async def open_tab(name):
        await page.locator(".studio-tabs").get_by_role("link", name=name).click()

    model.will(script.saying(script.QUESTIONS), script.planning())
    for text in (script.OPENING, script.DETAILS):
        await page.get_by_label("Tin nhắn").fill(text)
        await press("Gửi")
    await expect(log).to_contain_text("Kế hoạch đã sẵn sàng.")
    assert script.QUESTIONS in model.calls()[-1].prompt
    await page.reload()
    await expect(log).to_contain_text(script.QUESTIONS)
    await open_tab("Kế hoạch")
    await expect(page.get_by_text("Còn bỏ ngỏ: Chính sách đổi trả")).to_be_visible()
    await console.check("studio-plan")

    model.will(script.writing(script.FILES | script.INVENTED), script.writing({FAQ: script.FILES[FAQ]}))
    if device is PHONE:
        await open_tab("Chat")
    await press("Tạo ngay")
    await expect(log).to_contain_text("pack/faq.csv: Không có trong kế hoạch: 35.000đ")
    await expect(page.get_by_role("button", name="Bàn thêm")).to_be_visible()
    await console.check("studio-built")

    await open_tab("Trang web")
    preview = page.frame_locator("iframe")
    await expect(preview.locator(".price").first).to_have_text("150.000đ")
    await expect(preview.locator(".price").first).to_have_css("color", "rgb(15, 107, 92)")
    assert await page.evaluate("document.querySelector('iframe').contentDocument") is None
    with pytest.raises(Error, match="sandboxed"):
        await preview.locator("body").evaluate("() => document.cookie")
    await console.check("studio-preview")

    await open_tab("Thay đổi")
    await expect(page.locator(".studio-line", has_text=script.SHIPPING)).to_be_visible()
    await console.check("studio-changes")
    assert await shop.items(f"{shop.assistant}/documents") == []
    await press("Áp dụng")
    await expect(page.get_by_text("Trợ lý đang dùng bản này")).to_be_visible()

    await open_tab("Trang web")
    await press("Thêm khung chat")
    await page.get_by_label("Tên miền của trang").fill("127.0.0.1")
    await press("Lưu")
    await expect(page.get_by_text("Bản tải về có sẵn khung chat")).to_be_visible()
    async with page.expect_download() as download:
        await page.get_by_role("link", name="Tải về").click()
    folder, url = hosting
    with zipfile.ZipFile(await (await download.value).path()) as archive:
        archive.extractall(folder)

    model.default = from_the_knowledge
    visitor = Visitor(await page.context.new_page())
    await visitor.page.goto(f"{url}/index.html")
    assert await visitor.page.evaluate("document.documentElement.scrollWidth") == device["viewport"]["width"]
    await visitor.page.get_by_role("button", name="Nhắn cho shop").click()
    await visitor.say("phi ship bao nhieu vay")
    await expect(visitor.replies).to_contain_text([script.SHIPPING])

    await open_tab("Thay đổi")
    await press("Hoàn tác")
    await page.locator("#confirm .primary").click()
    await expect(page.get_by_role("button", name="Áp dụng")).to_be_visible()
    assert await shop.items(f"{shop.assistant}/documents") == []


async def test_a_stopped_or_cut_answer_gives_the_words_back(start_gateway, model, open_console):
    shop, end = await (await start_gateway(**model.settings)).sign_up(), asyncio.Event()
    page = (await open_console(shop, "/studio", language="en")).page
    box, log = page.get_by_label("Message"), page.get_by_role("log")
    model.will(Stream("<b>Half", end=None), Stream("Slowly", end.wait))
    await box.fill("We sell tea")
    await box.press("Enter")
    await expect(log).to_contain_text("Nothing was changed.")
    await expect(log).to_contain_text("<b>Half")
    await page.get_by_role("button", name="Send").click()
    await expect(log).to_contain_text("Slowly")
    await page.get_by_role("button", name="Stop").click()
    await expect(log).to_contain_text("Stopped.")
    await expect(box).to_have_value("We sell tea")
    end.set()


async def test_with_no_model_the_page_says_what_to_set(start_gateway, open_console):
    console = await open_console(await (await start_gateway()).sign_up(), "/studio")
    await expect(console.page.get_by_text("SCAPBOT_LLM_API_KEY")).to_be_visible()
    await console.check("studio-keyless")
