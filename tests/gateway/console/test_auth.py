from datetime import timedelta
from uuid import UUID

from playwright.async_api import expect

from gateway.services.accounts import sessions
from storage.accounts import tokens
from tests.gateway.console.browsing import PHONE
from tests.harness import PASSWORD


async def test_signing_in_leads_back_to_the_page_and_signing_out_ends_the_token(start_gateway, open_console):
    gateway = await start_gateway()
    shop = await gateway.sign_up()
    console = await open_console(gateway, "/inbox?view=mine")
    page = console.page
    console.expect_refusal(401)
    await console.type_in(shop.email, "wrong password")
    await expect(page.get_by_role("alert")).to_have_text("Email hoặc mật khẩu không đúng.")
    await console.check("login")
    await page.get_by_label("Mật khẩu").fill(PASSWORD)
    await page.keyboard.press("Enter")
    await expect(page).to_have_url("/inbox?view=mine")
    [cookie] = [cookie for cookie in await page.context.cookies() if cookie["name"] == "scapbot_session"]
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Lax")

    await page.get_by_role("button", name="Tài khoản").click()
    await page.get_by_label("Ngôn ngữ").select_option("en")
    await page.get_by_role("button", name="Account").click()
    await console.check("account")
    await page.get_by_role("button", name="Sign out").click()
    await expect(page).to_have_url("/login")
    shop.token = cookie["value"]
    await shop.get("/me", expect=401)


async def test_an_invited_agent_sees_only_their_pages_and_can_switch_to_their_own_shop(start_gateway, open_console):
    gateway = await start_gateway()
    host, own = await gateway.sign_up("Tiệm Mây"), await gateway.sign_up("Tiệm Gió")
    link = (await host.post("/invitations", {"role": "agent"}))["url"]
    console = await open_console(gateway, link, device=PHONE)
    page = console.page
    await expect(page.get_by_role("heading")).to_have_text("Tham gia Tiệm Mây")
    await console.check("invitation")
    await console.type_in("Thu", own.email, PASSWORD)
    await expect(page).to_have_url("/inbox")
    await expect(page.locator(".rail a[href='/knowledge']")).to_have_count(0)
    await console.check("inbox-empty")

    await page.get_by_role("button", name="Thêm").click()
    await console.check("more")
    await page.get_by_label("Shop").last.select_option(label="Tiệm Gió")
    await expect(page).to_have_url("/start")

    console.expect_refusal(403)
    await page.goto(link)
    await expect(page.locator(".note")).to_contain_text("đã được dùng")


async def test_a_reset_link_works_once_and_ends_other_sign_ins(start_gateway, open_console):
    gateway = await start_gateway()
    shop = await gateway.sign_up()
    code = await tokens.issue(gateway.db, "reset", timedelta(hours=1), user_id=UUID(shop.user_id))
    console = await open_console(gateway, f"/reset?token={code}")
    await console.check("reset")
    await console.type_in("một mật khẩu khác")
    await expect(console.page).to_have_url("/start")
    await shop.get("/me", expect=401)
    await gateway.post("/login", {"email": shop.email, "password": "một mật khẩu khác"})
    await gateway.post("/password-reset", {"token": code, "password": PASSWORD}, expect=403)
    other = await sessions.first_owner_code(gateway.db)
    await gateway.post("/password-reset", {"token": other, "password": PASSWORD}, expect=403)
