import os
from datetime import UTC, datetime, timedelta

import pytest
from playwright.async_api import expect

from gateway.web.routing import COOKIE
from tests.gateway.api.test_products import Catalogue
from tests.gateway.console.browsing import DESKTOP, PHONE
from tests.gateway.modules.sale.store import open_store


async def test_an_owner_with_no_file_adds_a_product_and_its_variant_on_a_phone(start_gateway, open_console):
    catalogue = Catalogue(await (await start_gateway()).sign_up())
    console = await open_console(catalogue.shop, "/products", device=PHONE)
    page = console.page
    console.expect_refusal(400)
    await console.check("products-empty")
    await page.get_by_role("link", name="Thêm sản phẩm").click()
    for name, text in {"name": "Trà <b>sen</b>", "variant": "Túi", "price": "350", "unit": "kg"}.items():
        await page.locator(f"[name={name}]").fill(text)
    await page.get_by_label("Số lượng đang có").fill("1,5")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("dưới 500đ")
    await console.check("products-refused")
    await page.keyboard.press("End")
    await page.keyboard.type("k\n")
    await expect(page.get_by_role("heading", level=1)).to_have_text("Trà <b>sen</b> (Túi)")
    assert "350.000đ" in await catalogue.told("trà sen giá bao nhiêu")

    await page.get_by_role("link", name="Thêm phân loại").click()
    await page.locator("[name=variant]:focus").fill("Hộp")
    await page.locator("#stock-mode").select_option("always")
    await page.locator("form.product").get_by_role("button", name="Thêm").click()
    await page.get_by_role("button", name="Ngừng bán").click()
    await page.get_by_role("button", name="Bán lại").wait_for()
    assert [
        (one["variant"], one["price"], one["stock"], one["always_in_stock"], one["is_withdrawn"])
        for one in await catalogue.found(show="all")
    ] == [("Hộp", 350_000, None, True, True), ("Túi", 350_000, 1.5, False, False)]


async def test_an_edit_sends_only_what_changed_and_a_count_is_entered_from_the_list(start_gateway, open_console):
    catalogue = Catalogue(shop := await (await start_gateway()).sign_up())
    await catalogue.upload()
    console = await open_console(shop, "/products", language="en")
    page = console.page
    await page.get_by_role("searchbox").fill("den ao")
    await page.keyboard.press("Enter")
    await expect(page.locator(".products > li")).to_have_count(1)
    await page.get_by_role("button", name="Count:").click()
    await console.type_in("12")
    await expect(page.locator(".levels dd")).to_have_text(["12", "0", "12"])

    await page.get_by_role("link", name="Áo thun (Đen)", exact=True).click()
    await page.locator("[name=price]").fill("1tr2")
    await shop.patch(path := await catalogue.at("AT-D"), {"category": "Hè", "stock": 9})  # a colleague's, meanwhile

    async def saved():
        async with page.expect_request(lambda request: request.method == "PATCH") as call:
            await page.locator("#product").get_by_role("button", name="Save").click()
        await expect(page.locator("#product")).not_to_have_attribute("aria-busy", "true")
        return (await call.value).post_data_json

    assert await saved() == {"price": "1tr2"}
    await expect(page.locator("[name=category]")).to_have_value("Hè")
    await expect(page.locator("#edited-price dd")).to_have_text(["1,200,000đ", "150,000đ"])
    assert "1.200.000đ" in await catalogue.told("AT-D giá bao nhiêu")
    await page.locator("#stock-mode").select_option("untold")
    assert await saved() == {"stock": ""}
    assert await saved() == {}

    await page.get_by_role("button", name="Use the file's value: Price").click()
    await expect(page.locator("[name=price]")).to_have_value("150,000")
    assert sorted((await shop.get(path))["edited"]) == ["category", "stock"]


async def fill(store):
    """Gives the address of each state of the pages."""
    catalogue, shop = Catalogue(store.shop), store.shop
    document = await catalogue.upload()
    soon = f"{datetime.now(UTC) + timedelta(5):%Y-%m-%d}"
    rows = f"SKU,Tên sản phẩm,Giá,Giá khuyến mãi,Ngày kết thúc,ĐVT\nSR,Serum B5,1200000,990000,{soon},chai\n"
    await shop.upload(rows.encode(), "khuyến mãi.csv")
    await store.order(await store.conversation(), 2)
    combo = await catalogue.add("Combo đi biển", price="399k", parts=["2 x SM-M", "NON-1"], buy_get="mua 5 tặng 1")
    await catalogue.add("Cà phê " + "rang" * 30, price="12.500.000", unit="kg", stock="12500,25")
    await shop.post(f"{await catalogue.at('AT-T')}/withdraw")
    changes = {"price": "175k", "stock": "always", "gifts": ["2 x Túi vải"], "description": "Vải mát.", "unit": "cái"}
    changes |= {"weight_grams": 200, "buy_get": "mua 2 tặng 1", "variant": "Đen / M", "terms": ["chưa VAT"]}
    await shop.patch(await catalogue.at("AT-D"), changes)
    await shop.upload("Tên sản phẩm,Giá,Thành phần combo\nBộ quà,500k,1 SM-L + 2 x SRM99\n".encode(), "combo.csv")
    return {
        "unclear": "/products?show=unclear_parts",
        "all": "/products",
        "unpriced": f"/products?show=unpriced&document={document['id']}",
        "paged": "/products?show=on_sale&limit=1&category=Áo&document=",
        "no-match": "/products?search=zzz",
        "edited": await catalogue.at("AT-D"),
        "withdrawn": await catalogue.at("AT-T"),
        "sale": await catalogue.at("SR"),
        "combo": f"/products/{combo['id']}",
        "variant": f"/products/new?like={combo['id']}",
    }


@pytest.mark.parametrize(("device", "language"), [(DESKTOP, "en"), (PHONE, "vi")], ids=["desktop", "phone"])
async def test_every_state_is_usable(start_gateway, open_console, device, language):
    async with open_store(await start_gateway()) as store:
        paths = await fill(store)
        console = await open_console(store.shop, "/products", device=device, language=language)
        await console.page.locator("[data-count]").first.click()
        await console.check(f"products-{language}-count")
        for name, path in paths.items():
            assert (await console.page.goto(path)).status == 200
            if device is PHONE or os.environ.get("SCREENSHOTS"):  # what fits a phone fits a desktop
                await console.check(f"products-{language}-{name}")

        agent = await store.shop.invite("agent")
        async with agent.http.get(f"{agent.url}/products", cookies={COOKIE: agent.token}) as answer:
            text = await answer.text()
        assert "Serum B5" in text and "data-count" not in text and "/products/new" not in text
