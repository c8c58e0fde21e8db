import pytest
from playwright.async_api import expect

from config.texts import translate
from tests.gateway.console.browsing import DESKTOP, PHONE

LINES = "phí ship bao nhiêu | 30k\nShop có gói quà <b>không</b>? | 15k\nnón lá huế giá bao nhiêu | 80k"


@pytest.mark.parametrize(("device", "language"), [(DESKTOP, "en"), (PHONE, "vi")], ids=["desktop", "phone"])
async def test_an_owner_tests_teaches_and_tests_again(start_gateway, open_console, device, language):
    shop = await (await start_gateway()).sign_up()
    await shop.teach()
    await shop.upload("Tên,Giá\nNón lá Huế,90000\n".encode(), "gia.csv")
    console = await open_console(shop, "/knowledge/tests", device=device, language=language)
    page, totals = console.page, console.page.locator("#totals b")

    console.expect_refusal(400)
    await page.locator("[type=file]").set_input_files({"name": "a.xlsx", "mimeType": "text/plain", "buffer": b"x"})
    await expect(page.locator("#toasts")).to_contain_text("bị hỏng" if language == "vi" else "is broken")
    await page.locator("[name=text]").fill(LINES)
    await page.get_by_role("button", name=translate("evaluations.run", language)).click()
    await expect(totals).to_have_text(["3", "1", "0", "1", "1"], timeout=20_000)
    await expect(page.locator("#row-3 .why")).to_contain_text("“80k”")
    await expect(page.locator("#row-3 .buttons a[href^='/products/']")).to_be_visible()
    await console.check(f"test-{language}")

    await page.locator("#totals a[href$=handed_over]").click()
    await expect(page.locator(".test-row h3")).to_have_text(["2. Shop có gói quà <b>không</b>?"])
    await page.locator("[data-teach]").click()
    await page.locator("#teach [name=answer]").fill("Dạ có, phí 15.000đ ạ.")
    await page.locator("#teach button.primary").click()
    await expect(page.locator("#teach")).to_be_hidden()
    await page.locator("#repeat").click()
    await expect(totals).to_have_text(["3", "2", "0", "0", "1"], timeout=20_000)

    await page.goto("/knowledge/tests")
    await expect(page.locator("#tests li")).to_have_count(2)
    await console.check(f"tests-{language}")
