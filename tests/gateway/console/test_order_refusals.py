"""What staff are told, in Vietnamese, when an order is refused or would draw no stock."""

from playwright.async_api import expect

from tests.gateway.console.browsing import PHONE
from tests.gateway.console.page_text import page_text
from tests.gateway.console.test_typed_figures import fill, order_form
from tests.gateway.modules.sale.store import open_store
from tests.gateway.modules.sale.test_catalogue_orders import drawn
from tests.harness import ask

CUPS = "Tên sản phẩm,Giá,Tồn kho\nLy sứ,50.000đ,3\nLy sứ,70.000đ,3\n"
WITHOUT_PRICE = {"lines.0.quantity": "1", "lines.0.unit_price": "", "phone": "", "discount": ""}


async def test_an_order_is_refused_in_vietnamese(start_gateway, open_console):
    async with open_store(await start_gateway()) as store:
        await store.shop.upload(CUPS.encode(), "ly.csv")
        await store.shop.post(
            f"{store.shop.assistant}/products", {"name": "Ấm trà", "price": "90k", "terms": ["chưa VAT"]}
        )
        console, form = await order_form(store, open_console)
        console.expect_refusal(409)
        await form.locator(".lines button").click()  # the last line gives way to a blank one
        for product, typed, told in [
            ("Thịt bò", {"lines.0.quantity": "8"}, "Kho không đủ “Thịt bò”. Số còn có thể bán: 7,5 kg"),
            ("Áo sơ mi linen", {}, "Hãy chọn đúng một phân loại: Áo sơ mi linen (Trắng / L) · SM-L; Áo"),
            ("ly su", {}, "nhiều dòng “Ly sứ” với giá khác nhau"),
            ("non coi", {"lines.0.quantity": "1,5"}, "“Nón cói” phải là số nguyên"),
            ("Hộp quà", {}, "Hãy nhập đơn giá cho “Hộp quà”"),
            ("Ấm trà", {}, "vì danh mục ghi “chưa VAT”"),
            ("Mặt nạ mini", {}, "đã ngừng bán"),
            ("Nón cói", {"phone": "90k"}, "Số điện thoại chưa đúng"),
            ("Nón cói", {"discount": "100k"}, "không thể lớn hơn tiền hàng"),
        ]:
            await form.locator(".lines input").first.fill(product)
            await fill(form, WITHOUT_PRICE | typed)
            await expect(form.get_by_role("alert")).to_contain_text(told)
            await expect(form.get_by_role("alert")).not_to_contain_text("lines.")
        assert not await store.orders()


async def test_staff_are_asked_about_a_line_that_draws_no_stock(start_gateway, open_console):
    async with open_store(await start_gateway()) as store:
        console, form = await order_form(store, open_console)
        page, question = console.page, console.page.locator("#confirm")
        await form.locator(".lines input").first.fill("kem chống")
        await fill(form, {"lines.0.unit_price": "150k"})
        await expect(question).to_contain_text("“kem chống”, nên sẽ không trừ kho")
        await page.set_viewport_size(PHONE["viewport"])
        await console.check("outside-question")
        await question.get_by_role("button").first.click()
        assert not await store.orders()

        await fill(form, {"lines.0.unit_price": "150k"})
        await question.locator("[value=yes]").click()
        await expect(page.locator("#their-orders .badge")).to_have_text("Đang mở")
        (order,) = await store.orders()
        assert await drawn(store) == {}
        await page.goto(f"/orders/{order['id']}")
        await expect(page.locator("main .badge")).to_have_text("Đang mở")
        await expect(page.locator("table")).to_contain_text("Ngoài danh mục: không trừ kho")
        await console.check("outside-order")


async def test_the_sources_that_scapbot_names_are_named_in_vietnamese(start_gateway, open_console):
    async with open_store(await start_gateway()) as store:
        shop, question = store.shop, "khăn lụa giá bao nhiêu"
        await shop.post(f"{shop.assistant}/products", {"name": "Khăn lụa", "price": "90k"})
        await shop.teach({"Shop ở đâu?": "Dạ shop ở Đà Lạt."})
        page = (await open_console(shop, "/knowledge/playground")).page
        for asked, title in {question: "Sản phẩm thêm bằng tay", "Shop ở đâu?": "Câu trả lời đã dạy"}.items():
            await fill(page.locator("#ask"), {"text": asked})
            await expect(page.locator("#why a").first).to_have_text(title)

        customer = await store.site.new_customer()
        await ask(store.site, customer, question)
        (decision,) = await shop.items(f"{await store.path(customer)}/decisions")
        assert "Sản phẩm thêm bằng tay" in await page_text(shop, f"/inbox/why/{decision['id']}")
