"""The main action of each of the shop's own pages, in Chromium."""

import re

import pytest
from playwright.async_api import expect

from gateway.services.accounts import sessions
from tests.emulators import telegram
from tests.emulators.base import eventually
from tests.gateway.console.browsing import PHONE
from tests.gateway.console.filling import fill_history
from tests.harness import PASSWORD

PRICES = "Tên,Giá,Tồn kho\nÁo thun,180.000đ,5\n".encode()
CHATS = """conversation,sender,time,text
1,Hà,2025-03-01 09:00,Shop có chỗ đậu ô tô không?
1,Mây,2025-03-01 09:05,Dạ có chỗ đậu ô tô ạ.
2,Vy,2025-03-02 09:00,Shop có chỗ đậu ô tô không?
2,Mây,2025-03-02 09:05,Dạ có chỗ đậu ô tô ạ.
""".encode()


@pytest.fixture
async def gateway(start_gateway):
    return await start_gateway()


@pytest.fixture
async def shop(gateway):
    return await gateway.sign_up("Tiệm Mây", invitation=await sessions.first_owner_code(gateway.db))


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def file(name, content):
    return {"name": name, "mimeType": "text/csv", "buffer": content}


async def saved(page, action):
    """Waits for the change, and for the page to be drawn anew."""
    async with page.expect_response(lambda answer: answer.request.method != "GET") as change:
        await action
    assert (await change.value).ok
    await expect(page.locator("[aria-busy=true]")).to_have_count(0, timeout=20_000)


async def test_a_price_list_is_dropped_corrected_and_tried(shop, open_console):
    console = await open_console(shop, "/knowledge", language="en", device=PHONE)
    page, dialog = console.page, console.page.get_by_role("dialog")
    await page.get_by_label("Drop files here").set_input_files(file("prices.csv", PRICES))
    await page.get_by_text("Ready").wait_for(timeout=60_000)
    await page.get_by_role("link", name="prices").click()
    await button(page, "Edit Áo thun").click()
    price = dialog.get_by_label("Price")
    console.expect_refusal(400)
    for typed, cause in {"1.23.4": "not one clear amount", "12,5": "under 500đ", "1,200.50": "more decimals"}.items():
        await price.fill(typed)
        await price.press("Enter")
        await expect(dialog.get_by_role("alert")).to_contain_text(cause)
    await price.fill("195.000đ")
    await console.check("edit-product")
    await saved(page, price.press("Enter"))

    await page.goto("/knowledge/playground")
    box, why = page.get_by_label("A customer's question"), page.get_by_role("region", name="Why this answer")
    await box.fill("ao thun gia bao nhieu")
    await saved(page, box.press("Enter"))
    await expect(page.get_by_role("log")).to_contain_text("195.000")
    await expect(why.get_by_role("link", name="prices")).to_be_visible()
    await console.check("playground")
    await box.fill("<i>có wifi không</i>")
    await saved(page, box.press("Enter"))
    await button(why, "Teach the answer").click()
    await expect(dialog.get_by_label("When a customer asks")).to_have_value("<i>có wifi không</i>")


async def test_imported_chats_become_an_answer_once_approved(shop, open_console):
    console = await open_console(shop, "/knowledge/imports", language="en")
    page = console.page
    await page.get_by_label("Drop files here").set_input_files(file("chats.csv", CHATS))
    await button(page, "Import").click()
    await page.get_by_role("link", name="See the proposals").click()
    await expect(page.get_by_label("from what staff replied")).to_have_value("Dạ có chỗ đậu ô tô ạ.")
    await saved(page, button(page, "Approve and teach").click())
    await expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    question = {"role": "user", "content": "shop có chỗ đậu ô tô không"}
    assert "có chỗ đậu" in (await shop.post(f"{shop.assistant}/chat", {"messages": [question]}))["reply"]


async def test_a_widget_is_connected_styled_and_switched_on(shop, open_console):
    console = await open_console(shop, "/platforms/new/website", language="en")
    page = console.page
    await page.get_by_label("Your site's domains").fill("Shop.vn\n*.may.vn")
    await button(page, "Check and connect").click()
    await page.get_by_text("data-widget-id").wait_for()
    await expect(page.get_by_label("Your site's domains")).to_have_value("shop.vn\n*.may.vn")
    await page.get_by_label("Title").fill("Hỏi Mây")
    await page.get_by_label("Colour").fill("#ffcc00")
    await expect(page.get_by_role("img", name="Preview")).to_contain_text("Hỏi Mây")
    await saved(page, button(page, "Save").click())
    await saved(page, page.get_by_role("switch", name="Assistant answers by itself").press("Space"))
    (widget,) = await shop.items("/platforms")
    assert (widget["options"]["title"], widget["options"]["color"], widget["ai_mode_enabled"]) == (
        "Hỏi Mây",
        "#ffcc00",
        True,
    )


async def test_an_account_of_another_assistant_is_moved_only_when_the_owner_says_so(start_gateway, open_console):
    await (emulator := telegram.Emulator()).start()
    try:
        gateway = await start_gateway(**emulator.settings)
        shop, bot = await gateway.sign_up(), emulator.new_account()
        await shop.connect("telegram", bot)
        console = await open_console(shop, "/settings/assistant", language="en")
        page = console.page
        console.expect_refusal(400, 409)
        await button(page, "Add an assistant").click()
        await page.get_by_role("dialog").get_by_label("Assistant's name").fill("Second")
        async with page.expect_navigation():
            await button(page, "Add").click()

        await page.goto("/platforms/new/telegram")
        await page.get_by_label("Bot token").fill(bot.wrong_credentials["bot_token"])
        await button(page, "Check and connect").click()
        await page.get_by_role("alert").wait_for()
        await page.get_by_label("Bot token").fill(bot.credentials["bot_token"])
        await button(page, "Check and connect").click()
        await page.get_by_role("link", name="Keep it there").wait_for()
        await console.check("move-or-keep")
        assert (await shop.items("/platforms"))[0]["assistant_id"] == shop.assistant_id
        await button(page, "Move it here").click()
        await page.get_by_text("/hooks/telegram/").wait_for()
        assert (await shop.items("/platforms"))[0]["assistant_id"] != shop.assistant_id
        await console.check("platform-telegram")
    finally:
        await emulator.stop()


async def test_orders_are_corrected_and_completed_and_the_reports_follow(gateway, shop, open_console):
    await fill_history(gateway, shop)
    before = (await shop.get(f"{shop.assistant}/metrics"))["outcomes"]["revenue"]
    order = (await shop.items(f"{shop.assistant}/orders?status=created"))[0]
    console = await open_console(shop, f"/orders/{order['id']}", language="en")
    page = console.page
    await button(page, "Edit").click()
    await page.get_by_label("Quantity").fill("3")
    await console.check("edit-order")
    await saved(page, page.get_by_label("Quantity").press("Enter"))
    total = (await shop.get(f"/orders/{order['id']}"))["total"]
    assert total == 3 * order["subtotal"]  # enough for free shipping

    await page.goto("/orders?status=created")
    await page.get_by_label(f"Choose order {order['code']}").check()
    await console.check("chosen-orders")
    await saved(page, button(page, "Mark as delivered").click())
    await expect(page.get_by_text(order["code"])).to_have_count(0)
    await page.goto("/dashboard")
    await expect(page.locator(".stat").first).to_contain_text(f"{before + total:,.0f}đ")

    await page.goto("/patterns")
    await saved(page, button(page, "Pin: always prefer it").nth(1).click())
    await expect(button(page, "Unpin")).to_have_count(1)


async def test_settings_are_saved_as_typed(shop, open_console):
    console = await open_console(shop, "/settings/assistant", language="en")
    page, dialog = console.page, console.page.get_by_role("dialog")
    await page.get_by_label("Topics to stay out of").fill("chính trị\nđối thủ")
    await saved(page, button(page, "Save").nth(1).click())
    await button(page, "Test the model").click()
    await page.get_by_text("No model is set").wait_for()

    await page.goto("/settings/hours")
    await page.get_by_role("switch").check()
    await page.get_by_role("checkbox", name="Sun").uncheck()
    await page.get_by_label("Mon: to").fill("17:30")
    await saved(page, button(page, "Save").click())
    config = (await shop.get(shop.assistant))["config"]
    days = config["working_hours"]["schedule"]
    assert (config["forbidden_topics"], days["mon"]["end"], "sun" in days) == (
        ["chính trị", "đối thủ"],
        "17:30:00",
        False,
    )

    await page.goto("/settings/selling")
    for name in ("Huế", "Hà Nội"):
        await button(page, "Add an area").click()
        await dialog.get_by_label("Area's name").fill(name)
        await dialog.get_by_label("Fee").fill("25k")
        await saved(page, button(dialog, "Save").click())
    await button(page, "Add a promotion").click()
    await dialog.get_by_label("Promotion's name").fill("Tết")
    await dialog.get_by_label("Percent off").fill("10")
    await console.check("promotion")
    await saved(page, button(dialog, "Save").click())
    await button(page, "Delete Huế").click()
    await saved(page, button(page, "Yes").click())
    selling = await shop.get(f"{shop.assistant}/selling")
    assert selling["shipping"]["zones"] == [{"name": "Hà Nội", "places": [], "fee": 25000}]
    assert selling["promotions"][0]["percent"] == 10

    await page.goto("/settings/templates")
    await button(page, "Add a template").click()
    await dialog.get_by_label("Name", exact=True).fill("Cảm ơn")
    await dialog.get_by_label("Text").fill("Cảm ơn {name}!")
    await saved(page, button(dialog, "Save").click())
    await expect(page.get_by_role("listitem")).to_contain_text("Cảm ơn {name}!")
    await button(page, "Edit Cảm ơn").click()
    image = {"name": "qr.png", "mimeType": "image/png", "buffer": await page.locator("h1").screenshot()}
    await saved(page, dialog.get_by_label("An image to send").set_input_files(image))
    await expect(page.get_by_alt_text("The template's image")).to_be_visible()

    await page.goto("/settings/modules")
    await button(page, "Switch off AI-SALE").click()
    await saved(page, button(page, "Yes").click())
    await expect(button(page, "Switch on AI-SALE")).to_be_visible()

    await page.goto("/settings/shop")
    await page.get_by_label("At most (tokens)").fill("1,000,000")
    await saved(page, button(page, "Save").nth(1).click())
    assert (await shop.get("/shop"))["settings"]["monthly_budget"] == {"tokens": 1_000_000, "dollars": None}


async def test_what_is_shown_once_works(gateway, shop, open_console):
    console = await open_console(shop, "/settings/team", language="en")
    page, dialog = console.page, console.page.get_by_role("dialog")
    await button(page, "Invite someone").click()
    await button(page, "Make the link").click()
    link = await dialog.get_by_text("/signup?invitation=").inner_text()
    colleague = await gateway.sign_up("Lan", invitation=link.partition("=")[2])
    await page.reload()
    await saved(page, page.get_by_label("Role: Lan").select_option("manager"))
    assert (await colleague.get("/me"))["role"] == "manager"

    await page.goto("/settings/connections")
    await button(page, "Make a key").click()
    await dialog.get_by_label("What it is for").fill("POS")
    await button(dialog, "Make a key").click()
    colleague.token = await dialog.get_by_text("scapbot_key_").inner_text()
    await console.check("key")
    assert (await colleague.get("/me"))["role"] == "agent"
    await page.keyboard.press("Escape")
    await button(page, "Add a webhook").click()
    await dialog.get_by_label("Its URL").fill(f"{gateway.url}/healthz")
    await button(dialog, "Add").click()
    await dialog.get_by_text("whsec_").wait_for()

    await page.goto("/settings/account")
    await button(page, "Get a code").click()
    await dialog.get_by_text(re.compile(r"/link \w{10}")).wait_for()
    await page.keyboard.press("Escape")
    await page.get_by_label("Current password").fill(PASSWORD)
    await page.get_by_label("New password").fill("another password")
    await page.keyboard.press("Enter")
    await page.get_by_text("Your password is changed").wait_for()
    await shop.get("/me", expect=401)


async def test_the_operator_creates_suspends_and_enters_a_shop(gateway, shop, open_console):
    console = await open_console(shop, "/operator", language="en")
    page, dialog = console.page, console.page.get_by_role("dialog")
    await button(page, "Create a shop").click()
    await dialog.get_by_label("Shop's name").fill("Bếp Nhà")
    await dialog.get_by_label("Owner's email").fill("bep@example.com")
    await button(dialog, "Create it and get the link").click()
    owner = await open_console(gateway, await dialog.get_by_text("/reset?token=").inner_text(), language="en")
    await owner.page.locator("[type=password]").fill("a new password")
    await owner.page.keyboard.press("Enter")
    await eventually(lambda: gateway.db.fetchval("SELECT password_hash FROM users WHERE email = 'bep@example.com'"))
    await owner.page.close()
    login = {"email": "bep@example.com", "password": "a new password"}

    await gateway.db.execute(
        """INSERT INTO global_patterns (pattern_type, pattern_key, pattern_data, is_pooled, contributor_count, lift)
           VALUES ('closing', 'price:offer_to_take_order', '{}', true, 5, 0.25)"""
    )
    await page.goto("/operator/patterns")
    await saved(page, page.get_by_role("switch", name="Verified").check())
    assert await gateway.db.fetchval("SELECT verified_lift FROM global_patterns WHERE is_pooled") == 0.25
    await console.check("pooled")

    await page.goto("/operator")
    await page.get_by_role("link", name="Bếp Nhà").click()
    await button(page, "Suspend the shop").click()
    await saved(page, button(page, "Yes").click())
    await gateway.post("/login", login, expect=401)
    await saved(page, button(page, "Resume the shop").click())
    await gateway.post("/login", login)

    await button(page, "Enter the shop").click()
    await dialog.get_by_label("Reason").fill("Sửa bảng giá")
    await button(dialog, "Enter for an hour").click()
    await page.wait_for_url("**/settings/shop")
    await expect(page.get_by_label("Shop's name")).to_have_value("Bếp Nhà")
    await expect(page.get_by_text("Sửa bảng giá")).to_be_visible()


async def test_an_agent_is_given_an_extra_right_and_loses_it(start_gateway, open_console):
    shop = await (await start_gateway(role="web")).sign_up()
    agent = await shop.invite("agent")
    console = await open_console(shop, "/settings/team", language="en")
    for label, granted in (("Extra rights (1) agent", ["stats"]), ("Extra rights agent", [])):
        await console.page.get_by_role("button", name="Extra rights").click()
        await console.page.get_by_label("Read reports").set_checked(bool(granted))
        await console.check("grants")
        await console.page.get_by_role("button", name="Save").click()
        await expect(console.page.get_by_role("button", name=label)).to_be_visible()
        assert (await agent.get("/me"))["permissions"] == granted
