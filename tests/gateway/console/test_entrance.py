from tests.harness import PASSWORD
async def test_x(start_gateway, open_console):
    g = await start_gateway(); shop = await g.sign_up()
    c = await open_console(g, "/start")
    await c.check("login")
    await c.page.get_by_label("Email").fill(shop.email); await c.page.get_by_label("Mật khẩu").fill(PASSWORD); await c.page.keyboard.press("Enter")
    await c.page.get_by_role("button", name="Tài khoản").click()
    await c.check("shell")
