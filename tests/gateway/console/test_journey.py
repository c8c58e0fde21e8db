"""A shop's first day, from the one-time link to its first revenue, all through the pages."""

from pathlib import Path

import pytest
from aiohttp import web
from playwright.async_api import expect

import config.sample
from gateway.services.accounts import sessions
from tests.adapters.website.browsing import Visitor
from tests.emulators.base import serving
from tests.gateway.console.browsing import DESKTOP, PHONE
from tests.harness import PASSWORD

PRICE_LIST = Path(config.sample.__file__).with_name("products.csv")


async def first_run(console):
    page = console.page
    await page.get_by_label("Tên shop").fill("Tiệm Mây")
    await page.get_by_label("Ngành hàng").select_option("fashion")
    await page.get_by_label("Email").fill("chu@example.com")
    await page.get_by_label("Mật khẩu").fill(PASSWORD)
    await console.check("sign-up")
    await page.get_by_role("button", name="Đăng ký").click()
    await expect(page.get_by_text("Đã xong 0/6")).to_be_visible()
    await console.check("start-empty")

    await page.get_by_label("Thả tệp vào đây").set_input_files(PRICE_LIST)
    await page.get_by_label("Câu hỏi").fill("ao thun cotton gia bao nhieu")
    await page.get_by_role("button", name="Hỏi", exact=True).click()
    await expect(page.locator("#trial")).to_contain_text("180.000")
    await page.get_by_role("button", name="Dùng không cần khóa").click()
    await expect(page.get_by_text("Đã xong 3/6")).to_be_visible()
    await console.check("start")


async def connect_website(page):
    """Gives the snippet to paste."""
    await page.get_by_role("link", name="Website", exact=True).click()
    await page.locator("[name='credentials.allowed_domains']").fill("127.0.0.1")
    await page.locator("main form button.primary").first.click()
    return await page.locator("code", has_text="widget.js").text_content()


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
async def test_from_signing_up_to_the_first_revenue(start_gateway, open_console, device):
    gateway = await start_gateway(open_signup=False)
    link = f"/signup?invitation={await sessions.first_owner_code(gateway.db)}"
    console = await open_console(gateway, link, device=device)
    page = console.page
    await first_run(console)
    snippet = await connect_website(page)
    await page.get_by_role("link", name="Hộp thư").click()

    async def storefront(_):
        head = '<html lang="vi"><meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
        return web.Response(text=head + snippet, content_type="text/html")

    site = web.Application()
    site.router.add_get("/", storefront)
    async with serving(site) as url, await page.context.browser.new_context(**device) as outside:
        visitor = Visitor(await outside.new_page())
        await visitor.page.goto(url)
        await visitor.launcher.click()
        await visitor.say("ao thun cotton size M gia bao nhieu")

        await page.get_by_role("link", name="ao thun cotton size M").click()
        await page.get_by_role("button", name="Sửa gợi ý 1").click()
        box = page.get_by_label("Nội dung")
        edited = f"{await box.input_value()} Shop gói quà miễn phí nha."
        assert "180.000" in edited
        await box.fill(edited)
        await page.get_by_role("button", name="Gửi", exact=True).click()
        await expect(visitor.replies).to_have_text([edited])

        if device is PHONE:
            await page.get_by_role("button", name="Khách hàng và đơn").click()
        await visitor.say(
            "chốt 2 áo thun cotton xanh rêu size M, tên Lan, sđt 0912345678, địa chỉ 12 Lê Lợi, Quận 1, TP.HCM"
        )
        await expect(page.locator("#draft")).to_contain_text("360.000đ")
        await console.check("draft")
        assert visitor.errors == []

    await page.get_by_role("button", name="Xem và chốt đơn").click()
    await console.check("order-form")
    await page.get_by_role("button", name="Xác nhận đơn").click()
    await page.get_by_role("link", name="360.000đ").click()
    await page.locator("button[data-body*='completed']").click()
    await expect(page.locator("button[data-body*='completed']")).to_have_count(0)
    if device is PHONE:
        await page.locator(".rail > button.narrow").click()
    await page.get_by_role("link", name="Báo cáo").click()
    await expect(page.locator(".stat", has_text="Doanh thu").first).to_contain_text("360.000đ")
    assert await gateway.db.fetchval("SELECT array_agg(action) FROM ai_feedback") == ["edited"]
