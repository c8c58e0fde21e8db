"""Answering what an upload asks, in Chromium."""

import pytest
from playwright.async_api import expect

from config.texts import translate
from tests.gateway.api.test_uploads import THOUSANDS, WITH_SKUS, WITHOUT_SKUS, edit, prices
from tests.gateway.console.browsing import DESKTOP, PHONE
from tests.gateway.modules.sale.store import CATALOGUE, open_store

BOTH = pytest.mark.parametrize(("device", "language"), [(PHONE, "vi"), (DESKTOP, "en")], ids=["phone", "desktop"])


def drop(page, name, content):
    return page.locator("[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})


def button(page, name, language):
    return page.get_by_role("button", name=translate(f"uploads.{name}", language))


@BOTH
async def test_a_question_is_answered_on_the_start_page_and_changed_later(
    start_gateway, open_console, device, language
):
    shop = await (await start_gateway()).sign_up()
    console = await open_console(shop, "/start", device=device, language=language)
    page, step = console.page, console.page.locator("#step-knowledge")
    await drop(page, "giá <b>.csv", THOUSANDS)
    await expect(button(page, "times_1000", language)).to_contain_text("1.250.000đ", timeout=60_000)
    await page.reload()
    await expect(step.locator(".good")).to_have_count(0)
    await console.check(f"upload-start-{language}")
    await button(page, "times_1000", language).click()
    await step.locator(".stack .badge.good").wait_for()
    assert ("Giày da", 1_250_000) in await prices(shop)

    await page.get_by_role("link", name="giá <b>.csv").click()
    await page.locator(".notices summary").click()
    await console.check(f"upload-answered-{language}")
    await button(page, "times_1", language).click()
    await page.get_by_role("cell", name="420", exact=True).wait_for()


@BOTH
async def test_an_old_list_is_replaced_and_counts_are_taken_as_new(start_gateway, open_console, device, language):
    async with open_store(await start_gateway()) as store:
        shop = store.shop
        await store.move(await store.order(await store.conversation(), 2), "completed")
        await shop.upload(WITH_SKUS.encode(), "Bảng giá.csv")
        await edit(shop, "Áo gió", price=333_000)
        new = await shop.upload(WITHOUT_SKUS.encode(), "Bảng giá (1).csv")
        await shop.upload(b"PK\x03\x04", "Bảng giá.csv")
        console = await open_console(shop, "/knowledge", device=device, language=language)
        page = console.page
        await drop(page, "products.csv", CATALOGUE.format(shirts=5, price="370.000đ").encode())
        await expect(page.locator("#toasts")).to_contain_text(
            translate("uploads.js_unchanged", language, title="products.csv")
        )
        await button(page, "take_counts", language).wait_for()
        await console.check(f"upload-list-{language}")
        await button(page, "take_counts", language).click()
        await expect(button(page, "take_counts", language)).to_have_count(0)
        await store.order(await store.conversation(), 5)

        await page.goto(f"/knowledge/documents/{new['id']}")
        await console.check(f"upload-overlap-{language}")
        await button(page, "overlap_keep", language).click()
        await page.locator(".notices summary").click()
        await button(page, "overlap_replace", language).click()
        await expect(page.locator(".notices summary")).to_have_count(0)
        assert len(await shop.items(f"{shop.assistant}/documents")) == 2


async def test_pasting_under_an_existing_title_asks_first(start_gateway, open_console):
    shop = await (await start_gateway()).sign_up()
    await shop.post(f"{shop.assistant}/documents", {"title": "Đổi trả", "text": "Trong 7 ngày."})
    console = await open_console(shop, "/knowledge")
    page, question = console.page, console.page.locator("#confirm")
    console.expect_refusal(409)
    await page.get_by_text("Sẵn sàng").wait_for(timeout=60_000)

    async def paste():
        await page.get_by_role("button", name="Dán văn bản").click()
        await page.get_by_label("Tiêu đề").fill("Đổi trả")
        await page.locator("[name=text]").fill("Trong 14 ngày.")
        await page.get_by_role("button", name="Thêm", exact=True).click()

    await paste()
    await expect(question).to_contain_text("Đã có tài liệu “Đổi trả”")
    await question.get_by_role("button").first.click()
    [document] = await shop.items(f"{shop.assistant}/documents")
    assert (document["status"], document["version"]) == ("ready", 1)
    await page.get_by_role("button", name="Thêm", exact=True).click()
    await question.get_by_role("button", name="Đồng ý").click()
    await expect(page.locator("dialog[open]")).to_have_count(0)
    await paste()
    await expect(page.locator("#toasts")).to_contain_text("Không có gì thay đổi")
