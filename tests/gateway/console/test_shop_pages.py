"""Every one of the shop's own pages, empty and with the sample history: labels, contrast, width and no error."""

import os
from pathlib import Path

import pytest

import config.sample
from adapters.registry import ADAPTERS
from gateway.services.accounts import sessions
from gateway.web.routing import COOKIE
from tests.gateway.console.browsing import DESKTOP, PHONE
from tests.gateway.console.filling import fill_history

SETTINGS = ("assistant", "hours", "templates", "selling", "modules", "shop", "team", "connections", "account")
LISTS = (
    *("/knowledge", "/knowledge/gaps", "/platforms", "/orders", "/patterns", "/dashboard"),
    "/products",
    *("/operator", "/operator/patterns", "/settings/templates", "/settings/selling", "/settings/connections"),
)
FORMS = (
    *("/knowledge/playground", "/knowledge/tests", "/knowledge/imports", "/patterns?layer=starters", "/products/new"),
    *(f"/settings/{name}" for name in SETTINGS if f"/settings/{name}" not in LISTS),
    *(f"/platforms/new/{name}" for name in ADAPTERS),
)


async def fill(gateway, shop):
    """Gives the addresses of the pages that then exist."""
    widget = await fill_history(gateway, shop)
    await shop.teach()
    await shop.upload(Path(config.sample.__file__).with_name("products.csv").read_bytes(), "products.csv")
    await shop.post("/keys", {"name": "Kho hàng"})
    await shop.post("/webhooks", {"url": f"{gateway.url}/healthz"})
    await shop.post("/invitations", {"role": "manager"})
    order, other = (
        (await shop.items(f"{shop.assistant}/orders"))[0],
        (await shop.items("/operator/tenants?search=bep"))[0],
    )
    documents = await shop.items(f"{shop.assistant}/documents")
    return {
        "platform": f"/platforms/{widget['id']}",
        "order": f"/orders/{order['id']}",
        "tenant": f"/operator/shops/{other['id']}",
        **{f"document-{document['chunk_count']}": f"/knowledge/documents/{document['id']}" for document in documents},
    }


def named(paths):
    return {path.strip("/").replace("/", "-").replace("?", "-"): path for path in paths}


async def walk(console, pages, prefix):
    faults = {}
    for name, path in pages.items():
        answer = await console.page.goto(path)
        assert answer.status == 200, path
        try:
            await console.check(f"{prefix}-{name}")
        except AssertionError as fault:
            faults[path] = str(fault)
    assert faults == {}


@pytest.mark.parametrize(("device", "language"), [(DESKTOP, "en"), (PHONE, "vi")], ids=["desktop", "phone"])
async def test_every_page_is_usable_empty_and_full(start_gateway, open_console, device, language):
    gateway = await start_gateway()
    shop = await gateway.sign_up("Tiệm Mây", invitation=await sessions.first_owner_code(gateway.db))
    console = await open_console(shop, "/settings", device=device, language=language)
    if device is PHONE or os.environ.get("SCREENSHOTS"):  # what fits a phone fits a desktop
        await walk(console, named(LISTS + FORMS), "empty")
    await walk(console, await fill(gateway, shop) | named((*LISTS, "/settings/team")), "full")


async def test_each_role_opens_just_its_own_pages_in_both_languages(start_gateway):
    gateway = await start_gateway()
    shop = await gateway.sign_up("<b>Mây</b>", invitation=await sessions.first_owner_code(gateway.db))
    paths = {*LISTS, *FORMS, *(await fill(gateway, shop)).values(), "/dashboard?days=365", "/orders?status=&search=mau"}

    async def opened(client, language):
        statuses = {}
        for path in paths:
            cookies = {COOKIE: client.token, "language": language}
            async with gateway.http.get(gateway.url + path, cookies=cookies, allow_redirects=False) as answer:
                statuses[path] = answer.status
                assert "<b>Mây" not in await answer.text()
        assert {path: status for path, status in statuses.items() if status not in (200, 403)} == {}
        return {path for path, status in statuses.items() if status == 200}

    assert await opened(shop, "en") == paths
    assert await opened(await shop.invite("admin"), "vi") == {path for path in paths if "/operator" not in path}
    managers = await opened(await shop.invite("manager"), "vi")
    assert {"/knowledge", "/dashboard", "/platforms"} <= managers and "/settings/team" not in managers
    agents = {path for path in paths if path.startswith(("/orders", "/settings/account"))} | {"/products"}
    assert await opened(await shop.invite("agent"), "vi") == agents


async def test_patterns_come_a_page_at_a_time(start_gateway, open_console):
    shop = await (await start_gateway(role="web")).sign_up()
    page = (await open_console(shop, "/patterns?layer=starters&limit=2", language="en")).page
    first = await page.locator("li[id^=pattern-]").evaluate_all("rows => rows.map(row => row.id)")
    await page.locator("a[href*=cursor]").click()
    await page.wait_for_url("**cursor=*")
    second = await page.locator("li[id^=pattern-]").evaluate_all("rows => rows.map(row => row.id)")
    assert len({*first, *second}) == 4 and "layer=starters" in page.url


async def test_signing_in_at_a_platform_is_offered_once_the_operator_has_an_app(start_gateway):
    for settings, is_offered in (({}, False), ({"meta_app_id": "123", "meta_app_secret": "the operator's"}, True)):
        gateway = await start_gateway(role="web", **settings)
        cookies = {COOKIE: (await gateway.sign_up()).token}
        async with gateway.http.get(f"{gateway.url}/platforms/new/facebook", cookies=cookies) as answer:
            page = await answer.text()
        assert ("/oauth/facebook" in page) == is_offered and "/hooks/facebook" in page
