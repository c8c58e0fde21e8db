"""A platform that is only a folder, `pigeon/`, and a registry entry works all through a real `scapbot serve`."""

import asyncio
import io
import sys
import zipfile
from contextlib import suppress
from uuid import uuid4

import pytest
from aiohttp import ClientError, ClientSession, web

from config.texts import texts_of
from tests.data import all_rows, environment
from tests.emulators.base import eventually, serving
from tests.gateway.console import conftest as console_fixtures
from tests.harness import FAQ, Client
from tests.processes import free_port

browser, open_console = console_fixtures.browser, console_fixtures.open_console

PROGRAM = """
from adapters.registry import ADAPTERS
ADAPTERS["pigeon"] = "tests.adapters.pigeon:Pigeon"
from gateway.cli import main
main()
"""
CREDENTIALS = {"loft": "north-loft", "key": "the-lofts-own-key"}
SHIPPING = next(iter(FAQ))


@pytest.fixture
def sent():
    return []


@pytest.fixture
async def shop(settings, sent, tmp_path):
    async def answer(request):
        if request.headers["X-Key"] != CREDENTIALS["key"]:
            raise web.HTTPForbidden
        if request.path == "/send":
            sent.append(await request.json())
        return web.json_response({})

    async def is_ready():
        assert process.returncode is None
        with suppress(ClientError):
            async with http.get(f"{url}/readyz") as response:
                return response.ok

    api, port = web.Application(), free_port()
    api.router.add_post("/{method}", answer)
    url = f"http://127.0.0.1:{port}"
    async with serving(api) as api_url, ClientSession() as http:
        env = environment(settings, open_signup=True, public_url=url, pigeon_api_url=api_url)
        command = (sys.executable, "-c", PROGRAM, "serve", "--port", str(port))
        process = await asyncio.create_subprocess_exec(*command, env=env, cwd=tmp_path)
        try:
            await eventually(is_ready, 60)
            yield await Client(http, url).sign_up()
        finally:
            with suppress(ProcessLookupError):
                process.terminate()
            await process.wait()


async def test_the_console_shows_and_connects_it(shop, open_console):
    for language in ("vi", "en"):
        texts = texts_of("tests.adapters.pigeon", language)
        page = (await open_console(shop, "/start", language=language)).page
        assert await page.locator("a[href$='/new/pigeon']").text_content() == "Pigeon Post"
        await page.goto("/platforms")
        tile = page.get_by_role("link", name="Pigeon Post")
        assert texts["about"] in await tile.inner_text()
        badge = tile.locator(".platform")
        assert await badge.evaluate("badge => getComputedStyle(badge).backgroundColor") == "rgb(138, 43, 226)"
        await eventually(lambda badge=badge: badge.locator("use").evaluate("icon => icon.getBBox().width > 0"))

        await tile.click()
        await page.locator("#connect").wait_for()
        assert await page.locator(".bullets li").all_inner_texts() == [texts["needs"]]
        assert await page.locator(".steps li").all_inner_texts() == texts["steps"].splitlines()
        assert await page.get_by_label(texts["field_key"]).get_attribute("type") == "password"
        assert await page.locator("#connect details").get_by_label(texts["field_keeper"]).count() == 1

    for name, value in CREDENTIALS.items():
        await page.get_by_label(texts[f"field_{name}"]).fill(value)
    await page.get_by_role("button", name="Check and connect").click()
    await page.get_by_label(texts["field_pace"]).select_option(label=texts["choice_fast"])
    await page.locator("#options").get_by_role("button").click()

    async def is_saved():
        return [platform["options"] for platform in await shop.items("/platforms")] == [{"pace": "fast"}]

    await eventually(is_saved)


async def test_it_is_answered_exported_and_erased(shop, sent, database):
    async def ask(customer, text):
        count, body = len(sent), {"id": uuid4().hex, "from": customer, "text": text}
        async with shop.http.post(platform["webhook_url"], json=body, headers={"X-Key": CREDENTIALS["key"]}) as answer:
            assert answer.status == 200
        (reply,) = await eventually(lambda: sent[count:])
        assert reply["to"] == customer
        return reply["text"]

    async def is_gone(word):
        return word not in str(await all_rows(database))

    kind = (await shop.items("/platform-types"))[-1]
    assert (kind["type"], kind["credentials"]["required"]) == ("pigeon", ["loft", "key"])
    path, body = f"{shop.assistant}/platforms", {"type": "pigeon", "ai_mode_enabled": True}
    refusal = await shop.post(path, body | {"credentials": CREDENTIALS | {"key": "another"}}, expect=400)
    assert "This key does not open the loft." in refusal["error"]["message"]
    platform = await shop.post(path, body | {"credentials": CREDENTIALS})
    assert platform["details"] == {"loft": "north-loft"}

    await shop.teach()
    assert await ask("first-customer", SHIPPING) == await ask("second-customer", SHIPPING) == FAQ[SHIPPING]
    await ask("the-owner", f"/link {(await shop.post('/me/link-codes'))['code']}")
    await ask("the-owner", "/ai off bồ câu")
    assert not (await shop.get(f"/platforms/{platform['id']}"))["ai_mode_enabled"]

    async with shop.http.get(
        f"{shop.url}/api/v1/shop/export", headers={"Authorization": f"Bearer {shop.token}"}
    ) as got:
        archive = zipfile.ZipFile(io.BytesIO(await got.read()))
    exported = "".join(archive.read(name).decode() for name in archive.namelist())
    assert all(word in exported for word in ("pigeon", "north-loft", "first-customer"))
    assert CREDENTIALS["key"] not in exported

    await shop.delete(f"/contacts/{(await shop.conversation('first-customer'))['contact']['id']}")
    await eventually(lambda: is_gone("first-customer"))
    assert not await is_gone("second-customer")

    await shop.call("DELETE", "/shop", {"confirm": shop.email})
    for word in ("second-customer", "north-loft", "pigeon"):
        await eventually(lambda word=word: is_gone(word))
