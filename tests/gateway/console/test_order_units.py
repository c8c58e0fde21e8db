"""Units, weights and gifts in the inbox's order form and on the order's page."""

import pytest
from playwright.async_api import expect

from tests.gateway.console.browsing import DESKTOP, PHONE
from tests.gateway.modules.sale.store import open_store
from tests.gateway.modules.sale.test_catalogue_orders import upload
from tests.harness import ask

LABELS = {
    "vi": ("Xem và chốt đơn", "Xác nhận đơn", "Khách hàng và đơn", "Sửa", "Tặng 1 tuýp × Sữa rửa mặt", "1,5 kg"),
    "en": ("Review and confirm", "Confirm the order", "", "Edit", "Free: 1 tuýp × Sữa rửa mặt", "1.5 kg"),
}


@pytest.mark.parametrize(("language", "device"), [("vi", PHONE), ("en", DESKTOP)])
async def test_staff_give_a_weight_that_the_customer_did_not(start_gateway, open_console, language, device):
    review, confirm, panel, edit, gift, weight = LABELS[language]
    async with open_store(await start_gateway()) as store:
        await upload(store)
        customer = await store.site.new_customer()
        await ask(store.site, customer, "lấy 2 con thịt bò, 5 tuýp sữa rửa mặt và 1 combo sạch da, sdt 0901234567")
        path = (await store.path(customer)).replace("conversations", "inbox")
        console = await open_console(store.shop, path, device=device, language=language)
        page = console.page
        if panel:
            await page.get_by_role("button", name=panel).click()
        await expect(page.locator("#draft")).to_contain_text(gift)
        await console.check(f"unit-draft-{language}")
        await page.get_by_role("button", name=review).click()
        beef = page.locator(".lines .order-line").first
        await expect(beef).to_contain_text("kg")
        await expect(beef.locator("input").nth(1)).to_have_value("")
        await beef.locator("input").nth(1).fill("1.5")
        await console.check(f"unit-form-{language}")
        await page.get_by_role("button", name=confirm).click()
        await page.locator("#their-orders a").click()
        await expect(page.locator("table")).to_contain_text(weight)
        await expect(page.locator("table")).to_contain_text(gift)
        await console.check(f"unit-order-{language}")
        await page.get_by_role("button", name=edit).click()
        await page.get_by_label("(kg)").fill("0.25")
        await console.check(f"unit-edit-{language}")
        await page.get_by_label("(kg)").press("Enter")
        await expect(page.locator("table")).to_contain_text("25 kg")
        assert (await store.orders())[0]["subtotal"] == 71_375 + 500_000 + 350_000
