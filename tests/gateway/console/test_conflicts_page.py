"""The owner mends price conflicts in Chromium."""

import pytest
from playwright.async_api import expect

from config.texts import translate
from tests.gateway.console.browsing import DESKTOP, PHONE
from tests.gateway.modules.sale.store import open_store

TAUGHT = {
    "Áo sơ mi linen giá bao nhiêu?": "Dạ áo sơ mi linen 330k ạ.",
    "Phí ship bao nhiêu?": "Dạ phí ship toàn quốc 25k ạ.",
    "Có mã giảm giá không?": "Dạ nhập mã CHAO giảm 10% cho đơn từ 200k, đến hết 31/12/2099 ạ.",
}


@pytest.mark.parametrize(("language", "device"), [("vi", PHONE), ("en", DESKTOP)])
async def test_each_conflict_is_shown_and_can_be_mended(start_gateway, open_console, language, device):
    async with open_store(await start_gateway()) as store:
        shop = store.shop
        await shop.teach(TAUGHT)
        console = await open_console(shop, "/knowledge", device=device, language=language)
        page, dialog = console.page, console.page.locator("dialog[open]")

        def button(within, name):
            return within.get_by_role("button", name=translate(name, language), exact=True)

        await button(page, "knowledge_page.teach").click()
        await dialog.locator("[name=question]").fill("nón cói giá bao nhiêu")
        await dialog.locator("[name=answer]").fill("Dạ 80k ạ")
        await button(dialog, "console.save").click()
        await expect(page.locator("#toasts .warn")).to_contain_text("Dạ 90.000đ ạ")
        await console.check(f"conflict-notice-{language}")
        await page.goto("/products")
        await page.get_by_role("link", name=translate("prices.notice", language, count=3)).click()
        await page.locator("#following summary").click()
        await console.check(f"conflicts-{language}")

        cards = page.locator(".conflict")
        await button(cards.filter(has_text="CHAO"), "prices.make_rule").click()
        await console.check(f"conflict-rule-{language}")
        await dialog.locator("[name$=percent]").press("Enter")
        await expect(cards).to_have_count(3)
        await button(cards.filter(has_text="25k"), "prices.make_rule").click()
        await button(dialog, "prices.save_rule").click()
        await expect(cards).to_have_count(2)
        await button(cards.filter(has_text="330k"), "prices.edit_text").click()
        await dialog.locator("textarea").fill("Dạ áo sơ mi linen từ 350k ạ.")
        await button(dialog, "console.save").click()
        await expect(cards).to_have_count(1)
        await button(cards, "prices.set_price").click()
        await button(dialog, "console.save").click()
        await expect(cards).to_have_count(0)

        rules = await shop.get(f"{shop.assistant}/selling")
        (offer,) = rules["promotions"]
        assert (offer["code"], offer["percent"], offer["min_subtotal"], offer["ends_on"]) == (
            "CHAO",
            10,
            200_000,
            "2099-12-31",
        )
        assert (rules["shipping"]["fee"], len(rules["shipping"]["zones"])) == (25_000, 1)
        assert 80_000 in [one["price"] for one in await shop.items(f"{shop.assistant}/products")]
