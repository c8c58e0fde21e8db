"""The widget in Chromium, on a site of another origin with a strict policy, against a whole gateway."""

import asyncio
import base64
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest
from aiohttp import web
from playwright.async_api import expect

from adapters.website.limits import FILE_LIMIT, TEXT_LIMIT
from tests.adapters.website.browsing import DESKTOP, PHONE, Visitor, chromium
from tests.emulators.base import eventually, serving
from tests.harness import FAQ, form

(SHIPPING, FEE), (OPENING, HOURS), _ = FAQ.items()
PIXEL = base64.b64decode("R0lGODlhAQABAIAAAKhILwAAACwAAAAAAQABAAACAkQBADs=")


@pytest.fixture(scope="module")
async def browser():
    async with chromium() as browser:
        yield browser


@pytest.fixture
async def site(browser, start_gateway):
    gateway = await start_gateway()
    shop = await gateway.sign_up()
    body = {"type": "website", "name": "Tiệm Thử", "credentials": {"allowed_domains": ["127.0.0.1"]}}
    platform = await shop.post(f"{shop.assistant}/platforms", body)
    policy = (
        f"default-src 'none'; script-src {gateway.url}; connect-src {gateway.url}; img-src data: {gateway.url}; "
        "require-trusted-types-for 'script'"
    )

    async def page(request):
        html = f"""<!doctype html><html lang="{request.query.get("lang", "vi")}"><title>Đầm hoa</title>
            <meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
            {platform["setup"]["script_tag"]}"""
        headers = {"Content-Security-Policy": policy, "Referrer-Policy": "no-referrer"}
        return web.Response(text=html, content_type="text/html", headers=headers)

    app = web.Application()
    app.router.add_get("/", page)
    async with serving(app) as url, AsyncExitStack() as contexts:
        visitors = []

        async def visit(query="", device=DESKTOP, opens=True, **options):
            context = await contexts.enter_async_context(await browser.new_context(**device, **options))
            visitors.append(visitor := Visitor(await context.new_page()))
            await visitor.page.goto(f"{url}/{query}")
            if opens:
                await visitor.launcher.click()
            return visitor

        async def customer():
            return (await eventually(shop.conversations))[0]["contact"]["external_id"]

        async def change(**changes):
            await shop.patch(f"/platforms/{platform['id']}", changes)

        yield SimpleNamespace(gateway=gateway, shop=shop, url=url, visit=visit, customer=customer, change=change)
        assert [error for visitor in visitors for error in visitor.errors] == []


def forget_network_errors(visitor):
    visitor.errors[:] = [error for error in visitor.errors if not error.startswith("Failed to load resource")]


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
async def test_a_card_orders_its_product_and_outlasts_a_picture_that_cannot_be_had(site, device):
    name = "Túi vải <b>bố</b>"
    rows = f"Tên sản phẩm,Giá,Tồn kho,Hình ảnh\n{name},120.000đ,5,{site.gateway.url}/gone.png\nTúi cói,90.000đ,2,\n"
    await site.shop.upload(rows.encode(), "products.csv")
    await site.change(ai_mode_enabled=True)
    visitor = await site.visit(device=device)
    await visitor.say("shop có túi nào")
    cards = visitor.page.locator(".cards li")
    await expect(cards).to_have_count(2)
    await expect(cards.locator("img")).to_have_count(0)
    await cards.filter(has_text=name).get_by_role("button").click()
    await expect(visitor.replies.last).to_contain_text(f"{name}: 1 × 120.000đ")
    forget_network_errors(visitor)


async def test_a_chat_by_keyboard_alone_survives_a_reload(site):
    await site.shop.teach()
    await site.change(ai_mode_enabled=True)
    visitor = await site.visit("?secret=1", opens=False)
    await expect(visitor.launcher).to_have_accessible_name("Mở khung chat")
    keyboard = visitor.page.keyboard
    await keyboard.press("Tab")
    await keyboard.press("Enter")
    await expect(visitor.page.get_by_role("dialog", name="Tiệm Thử")).to_be_visible()
    await keyboard.type(SHIPPING)
    assert visitor.calls == visitor.called("appearance")  # no visitor and no stream yet
    await keyboard.press("Enter")
    await expect(visitor.replies).to_have_text([FEE])
    await expect(visitor.window.locator("[aria-live=polite]")).to_have_text(FEE)
    assert visitor.called("messages")[0].post_data_json["page_url"] == f"{site.url}/"

    await keyboard.type("còn size")
    await visitor.page.reload()
    await expect(visitor.replies).to_have_text([FEE])
    await expect(visitor.said).to_have_text([SHIPPING])
    await expect(visitor.box).to_have_value("còn size")
    assert await visitor.window.locator("[aria-live=polite]").text_content() == ""
    await visitor.box.press("Escape")
    await expect(visitor.window).to_be_hidden()
    await expect(visitor.launcher).to_be_focused()


async def test_on_a_phone_replies_are_counted_shown_as_text_and_tapped(site):
    await site.shop.teach()
    visitor = await site.visit("?lang=en", PHONE, color_scheme="dark", reduced_motion="reduce")
    assert await visitor.window.bounding_box() == {"x": 0, "y": 0, **PHONE["viewport"]}
    await expect(visitor.window).to_have_css("color-scheme", "dark")
    await visitor.box.fill(OPENING)
    await visitor.page.get_by_role("button", name="Send").tap()
    await expect(visitor.page.get_by_role("img", name="Waiting for a reply")).to_be_visible()
    await visitor.window.get_by_role("button", name="Close chat").tap()

    customer = await site.customer()
    assert HOURS in str(await eventually(lambda: site.shop.suggestions(customer)))  # for staff alone
    markup = '<img src=x onerror="alert(1)"> javascript:alert(1) (https://shop.example/a?b=1). ' + "x" * 300
    await site.shop.reply(customer, markup, choices=["Size M", "<b>L</b>"])
    await expect(visitor.launcher).to_have_accessible_name("Open chat (unread: 1)")
    await visitor.page.reload()
    await expect(visitor.page.locator(".badge")).to_have_text("1")
    await visitor.launcher.tap()
    await expect(visitor.page.locator(".badge")).to_be_empty()
    await expect(visitor.replies).to_have_text([markup])
    await expect(visitor.replies.locator("*")).to_have_attribute("href", "https://shop.example/a?b=1")
    assert await visitor.page.get_by_role("log").evaluate("log => log.scrollWidth === log.clientWidth")
    await visitor.page.get_by_role("button", name="<b>L</b>").tap()
    assert (await site.shop.messages(customer, 3))[2]["content"] == "<b>L</b>"
    await expect(visitor.page.locator(".choice")).to_have_count(0)


async def test_enter_that_ends_a_telex_word_does_not_send(site):
    visitor = await site.visit()
    devtools = await visitor.page.context.new_cdp_session(visitor.page)

    async def compose(text):
        await devtools.send("Input.imeSetComposition", {"text": text, "selectionStart": 3, "selectionEnd": 3})

    await compose("đầm")
    await devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13})
    await devtools.send("Input.insertText", {"text": "đầm"})
    await visitor.box.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})  # as Safari tells it
    await visitor.box.press("Shift+Enter")
    await compose("đẹp")
    await visitor.page.get_by_role("button", name="Gửi").click()
    assert [message["content"] for message in await site.shop.messages(await site.customer())] == ["đầm\nđẹp"]
    await expect(visitor.box).to_have_value("")


async def test_a_send_whose_answer_is_lost_is_retried_and_stored_once(site):
    visitor = await site.visit()

    async def lose_answer(route):
        await route.fetch()
        await route.abort()

    await visitor.page.route("**/messages", lose_answer)
    await visitor.page.route("**/stream", lambda route: route.abort())
    await visitor.say("một")
    retry = visitor.page.get_by_role("button", name="Chưa gửi được. Thử lại")
    await expect(retry).to_be_visible()
    await visitor.page.unroute("**/messages")
    await retry.click()
    await expect(visitor.page.get_by_text("Đã gửi")).to_be_visible()
    await visitor.page.unroute("**/stream")

    await visitor.page.route("**/messages", lambda route: route.abort())
    await visitor.say("hai")
    await visitor.page.goto("about:blank")
    await visitor.page.unroute("**/messages")
    await visitor.page.goto(site.url)
    assert [message["content"] for message in await site.shop.messages(await site.customer(), 2)] == ["một", "hai"]
    await expect(visitor.said).to_have_text(["một", "hai"])
    forget_network_errors(visitor)


async def test_a_reply_missed_on_a_dead_connection_comes_on_focus(site):
    visitor = await site.visit()
    await visitor.say("alo")
    customer = await site.customer()
    first = await site.shop.reply(customer, "một")
    await expect(visitor.replies).to_have_text(["một"])

    held = asyncio.Event()  # a connection that neither fails nor delivers
    await visitor.page.route("**/stream", lambda route: held.set(), times=1)
    await visitor.page.evaluate("dispatchEvent(new Event('focus'))")
    await held.wait()
    await site.shop.reply(customer, "hai")
    await site.gateway.settle()
    await expect(visitor.replies).to_have_text(["một"])
    await visitor.page.evaluate("dispatchEvent(new Event('focus'))")
    await expect(visitor.replies).to_have_text(["một", "hai"])
    assert visitor.called("stream")[-1].post_data_json == {"after": first["id"]}


async def test_the_chat_goes_on_after_the_gateway_restarts(site, start_gateway):
    visitor = await site.visit()
    await visitor.say("alo")
    customer = await site.customer()
    await eventually(lambda: visitor.called("stream"))
    await site.gateway.stop()
    await expect(visitor.page.get_by_role("status")).to_contain_text("Mất kết nối")
    site.shop.http = (await start_gateway(port=int(site.gateway.url.rpartition(":")[2]))).http
    await site.shop.reply(customer, "shop đây")
    await expect(visitor.replies).to_have_text(["shop đây"])
    await expect(visitor.page.get_by_role("status")).to_be_empty()
    forget_network_errors(visitor)


async def test_files_go_both_ways_and_what_is_too_big_is_explained(site, tmp_path):
    visitor = await site.visit()
    picker, alert = visitor.page.locator("[type=file]"), visitor.page.get_by_role("alert")
    await picker.set_input_files({"name": "áo #1.gif", "mimeType": "image/gif", "buffer": PIXEL})
    await expect(visitor.page.get_by_role("img", name="áo #1.gif")).to_have_js_property("naturalWidth", 1)
    await expect(visitor.said).to_have_count(0)
    conversation = await site.shop.conversation(await site.customer())
    await site.shop.post(f"/conversations/{conversation['id']}/messages", data=form(b"S M L", "size.txt"))
    href = await visitor.page.get_by_role("link", name="size.txt").get_attribute("href")
    assert await (await site.shop.http.get(href)).read() == b"S M L"
    await expect(visitor.replies).to_have_text(["size.txt"])

    (tmp_path / "phim.mp4").write_bytes(bytes(FILE_LIMIT + 1))
    await picker.set_input_files(tmp_path / "phim.mp4")
    await expect(alert).to_contain_text("10 MB")
    await visitor.say("a" * (TEXT_LIMIT + 1))
    await expect(alert).to_contain_text("4000")
    await expect(visitor.box).to_have_value("a" * (TEXT_LIMIT + 1))
    assert (len(visitor.called("files")), visitor.called("messages")) == (1, [])


async def test_it_works_where_storage_is_refused_or_holds_a_dead_token(site):
    visitor = await site.visit(opens=False)
    await expect(visitor.launcher).to_be_visible()
    await visitor.page.evaluate("localStorage.setItem(sessionStorage.key(0), JSON.stringify({token: 'old.token'}))")
    await visitor.launcher.click()
    await visitor.say("một")
    await expect(visitor.page.get_by_text("Đã gửi")).to_be_visible()
    forget_network_errors(visitor)

    await visitor.page.add_init_script("for (const name of ['localStorage', 'sessionStorage']) delete window[name]")
    await visitor.page.reload()
    await visitor.launcher.click()
    await visitor.say("hai")
    await eventually(lambda: site.gateway.db.fetchval("SELECT count(*) = 2 FROM contacts"))
    await site.shop.reply(await site.customer(), "dạ")
    await expect(visitor.replies).to_have_text(["dạ"])


async def test_options_shape_it_and_a_removed_domain_is_told_why_it_is_gone(site):
    await site.change(options={"title": "<i>Mây</i>", "color": "#fd0", "position": "left", "welcome": "Chào nhé"})
    visitor = await site.visit()
    await expect(visitor.page.get_by_role("heading")).to_have_text("<i>Mây</i>")
    await expect(visitor.page.get_by_role("log")).to_have_text("Chào nhé")
    await expect(visitor.launcher).to_have_css("background-color", "rgb(255, 221, 0)")
    await expect(visitor.launcher).to_have_css("color", "rgb(0, 0, 0)")
    await expect(visitor.launcher).to_have_css("left", "20px")

    await site.change(credentials={"allowed_domains": ["shop.example"]})
    await visitor.page.reload()
    await eventually(lambda: "ScapBot: 127.0.0.1 is not among the widget's allowed_domains." in visitor.errors)
    await expect(visitor.launcher).to_have_count(0)
    visitor.errors.clear()
