"""Amounts and quantities typed the Vietnamese way into the order and selling forms."""

from playwright.async_api import expect

from tests.gateway.modules.sale.store import open_store
from tests.gateway.modules.sale.test_catalogue_orders import upload
from tests.harness import ask


async def order_form(store, open_console):
    await upload(store)
    customer = await store.site.new_customer()
    await ask(store.site, customer, "chào shop")
    console = await open_console(store.shop, (await store.path(customer)).replace("conversations", "inbox"))
    console.expect_refusal(400)
    await console.page.locator("[data-open=order]").click()
    await console.page.locator("#products option").first.wait_for(state="attached")
    return console, console.page.locator("#order")


async def fill(form, typed):
    for name, text in typed.items():
        await form.locator(f"[name='{name}']").fill(text)
    await form.locator(f"[name='{name}']").press("Enter")


async def test_an_order_has_the_figures_that_staff_meant(start_gateway, open_console):
    async with open_store(await start_gateway()) as store:
        console, form = await order_form(store, open_console)
        page = console.page
        await form.locator(".lines input").first.fill("Thịt bò")
        await fill(form, {"lines.0.quantity": "1,250"})
        await expect(form.get_by_role("alert")).to_contain_text("hàng nghìn hoặc số lẻ")
        await console.check("figures-quantity")
        await fill(form, {"lines.0.quantity": "0,2", "lines.0.unit_price": "290.000", "shipping_fee": "30"})
        await expect(form.get_by_role("alert")).to_contain_text("dưới 500đ")
        await console.check("figures-fee")
        assert not await store.orders()
        await fill(form, {"shipping_fee": "30.000", "discount": "20k"})
        await page.locator("#their-orders a").click()
        (order,) = await store.orders()
        assert [order[name] for name in ("subtotal", "shipping_fee", "discount")] == [58_000, 30_000, 20_000]

        # What is left untouched is not read again: 1,125 would be refused.
        await store.shop.patch(f"/orders/{order['id']}", {"lines": [order["lines"][0] | {"quantity": 1.125}]})
        await page.reload()
        for typed, shown in [
            ({"lines.0.unit_price": "200k"}, "1,125 kg × 200.000đ"),
            ({"lines.0.quantity": "0,3"}, "0,3 kg × 200.000đ"),
            ({"shipping_fee": "0"}, "40.000đ"),
        ]:
            await page.locator("[data-open=amounts]").click()
            await fill(page.locator("#amounts"), typed)
            await expect(page.locator("table")).to_contain_text(shown)


async def test_a_promotion_has_the_figures_that_the_owner_meant(start_gateway, open_console):
    shop = await (await start_gateway()).sign_up()
    page = (await open_console(shop, "/settings/selling")).page
    await page.locator("[data-open=promotion-0]").click()
    typed = {"name": "Hè", "percent": "1,5", "min_subtotal": "1tr2", "max_discount": "50.000"}
    await fill(page.get_by_role("dialog"), {f"promotions.0.{name}": text for name, text in typed.items()})
    await page.locator("[data-open=promotion-1]").wait_for()
    (offer,) = (await shop.get(f"{shop.assistant}/selling"))["promotions"]
    assert [offer[name] for name in typed] == ["Hè", 1.5, 1_200_000, 50_000]
