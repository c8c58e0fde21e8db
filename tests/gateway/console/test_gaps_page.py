import pytest
from playwright.async_api import expect

from tests.gateway.console.browsing import DESKTOP, PHONE
from tests.harness import ask


@pytest.mark.parametrize(("device", "language"), [(DESKTOP, "en"), (PHONE, "vi")], ids=["desktop", "phone"])
async def test_a_question_is_edited_before_it_is_taught(desk, open_console, device, language):
    for text in (
        "Nồi chiên Philips giá bao nhiêu?",
        "shop co goi qua ko",
        "Chào shop! Có gói quà không? Mình là Hương",
    ):
        await ask(desk.bot, customer := await desk.bot.new_customer(), text)
    await desk.shop.reply(customer, "Dạ có ạ, phí 15.000đ.")
    console = await open_console(desk.shop, "/knowledge/gaps", device=device, language=language)
    page = console.page
    await expect(page.locator("form.card [name=question]")).to_have_value("Có gói quà không?")
    await expect(page.locator("form.card a[href='/products']")).to_have_count(1)
    await console.check(f"gaps-{language}")

    await page.locator("form.card [name=question]").fill("Có đóng hộp để biếu không?")
    await page.locator("form.card [name=wordings]").fill("Có bọc giấy không?")
    await page.locator("form.card button.primary").click()
    await expect(page.locator("form.card [name=question]")).to_have_count(0)
    for text in ("Có đóng hộp để biếu không?", "Có bọc giấy không?"):
        assert await desk.ask(text) == "Dạ có ạ, phí 15.000đ."
