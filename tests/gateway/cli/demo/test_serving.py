"""`scapbot demo` as a newcomer meets it: the real command, its own database, and a browser."""

import asyncio
import os
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from aiohttp import ClientConnectionError, ClientSession
from playwright.async_api import expect

from tests.adapters.website.browsing import DESKTOP, PHONE, Visitor, chromium
from tests.emulators.base import eventually


@pytest.fixture(scope="module")
async def storefront():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}/demo"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # under root, the database runs as another user
        command = (Path(sys.executable).with_name("scapbot"), "demo", "--port", str(port))
        demo = await asyncio.create_subprocess_exec(
            *command, cwd=folder, env={**os.environ, "SCAPBOT_HOME": f"{folder}/home"}
        )

        async def is_up():
            assert demo.returncode is None, "the demo ended; see its output"
            with suppress(ClientConnectionError):
                async with ClientSession() as http, http.get(url) as response:
                    return response.ok

        try:
            await eventually(is_up, 100)
            yield url
        finally:
            with suppress(ProcessLookupError):
                demo.terminate()
            status = await demo.wait()
        assert status == 0


@pytest.mark.parametrize(("device", "host"), [(DESKTOP, "127.0.0.1"), (PHONE, "localhost")], ids=["desktop", "phone"])
async def test_a_customer_who_types_without_diacritics_gets_the_shops_answer(storefront, device, host):
    async with chromium() as browser:
        visitor = Visitor(await browser.new_page(**device))
        await visitor.page.goto(storefront.replace("127.0.0.1", host))
        assert await visitor.page.evaluate("document.documentElement.scrollWidth") == device["viewport"]["width"]
        await visitor.launcher.click()
        await visitor.say("shop oi phi ship bao nhieu vay")
        await expect(visitor.replies).to_contain_text(["TP.HCM: 20.000đ"])
        await visitor.box.press("Escape")
        await visitor.page.get_by_role("button", name="mac khong vua co doi size duoc khong").click()
        await expect(visitor.replies.nth(1)).to_contain_text("đổi trả trong 7 ngày")
        assert visitor.errors == []
