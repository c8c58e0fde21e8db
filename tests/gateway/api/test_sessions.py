import re

import aiohttp

from gateway.services.accounts import sessions
from gateway.web.routing import CSRF_HEADER
from tests.harness import PASSWORD


async def test_an_operator_who_leaves_a_visited_shop_is_back_in_their_own(start_gateway):
    gateway = await start_gateway()
    operator = await gateway.sign_up("Vận hành", invitation=await sessions.first_owner_code(gateway.db))
    shop = await gateway.sign_up("Tiệm Mây")
    async with aiohttp.ClientSession(gateway.url, cookie_jar=aiohttp.CookieJar(unsafe=True)) as browser:

        async def shop_after(method, path, body=None):
            async with browser.get("/start") as page:
                headers = {CSRF_HEADER: re.search(r'name="csrf" content="(\w+)"', await page.text())[1]}
            async with browser.request(method, f"/api/v1{path}", json=body, headers=headers) as answer:
                assert (answer.status, await answer.read()) == (204, b"")  # no script sees the token
            async with browser.get("/api/v1/shop") as answer:
                return (await answer.json()).get("name")

        login = {"email": operator.email, "password": PASSWORD}
        async with browser.post("/api/v1/login", json=login) as answer:
            assert not answer.cookies  # which another site's form could ask for
        assert await shop_after("POST", "/login", login) == "Vận hành"
        assert await shop_after("POST", f"/operator/tenants/{shop.tenant_id}/visits", {"reason": "x"}) == "Tiệm Mây"
        assert await shop_after("DELETE", "/session") == "Vận hành"
        assert await shop_after("DELETE", "/session") is None
