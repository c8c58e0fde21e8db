"""Staff in Chromium.

    async def test_things(start_gateway, open_console):
        shop = await (await start_gateway()).sign_up()
        console = await open_console(shop, "/things", device=PHONE)
        await console.page.get_by_role("button", name="Thêm").click()
        await console.check("things")

A test fails on any error in the browser's console, other than a refusal that it declares with `expect_refusal`.
With SCREENSHOTS set to a folder, `check` saves the page there, light and dark.
"""

import os
from pathlib import Path

from gateway.web.routing import COOKIE
from tests.adapters.website.browsing import DESKTOP, PHONE

__all__ = ["DESKTOP", "PHONE", "Console"]
AUDIT = Path(__file__).with_name("audit.js").read_text()


class Console:
    def __init__(self, page, url):
        self.page, self.url, self.errors, self._expected = page, url, [], set()
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", self._note)

    @classmethod
    async def open(cls, browser, client, path, device=DESKTOP, language="vi"):
        """Signed in as `client`, if that is a shop and not the gateway itself."""
        context = await browser.new_context(**device, base_url=client.url, reduced_motion="reduce")
        context.set_default_timeout(20_000)
        cookies = {"language": language, **({COOKIE: client.token} if client.token else {})}
        await context.add_cookies(
            [{"name": name, "value": value, "url": client.url} for name, value in cookies.items()]
        )
        console = cls(await context.new_page(), client.url)
        await console.page.goto(path)
        return console

    def _note(self, line):
        if line.type == "error" and not any(f"status of {status}" in line.text for status in self._expected):
            self.errors.append(f"{line.text} {line.location['url']}")

    def expect_refusal(self, *statuses):
        self._expected.update(statuses)

    async def type_in(self, *values):
        """By keys alone: into the field that has the focus and those after it, then Enter."""
        await self.page.locator("input:focus").wait_for()
        for place, value in enumerate(values, 1):
            await self.page.keyboard.insert_text(value)
            await self.page.keyboard.press("Tab" if place < len(values) else "Enter")

    async def check(self, name):
        """Labels, contrast and width, in both themes."""
        faults = []
        for scheme in ("dark", "light"):
            await self.page.emulate_media(color_scheme=scheme)
            if folder := os.environ.get("SCREENSHOTS"):
                size = "phone" if self.page.viewport_size["width"] < 760 else "desktop"
                await self.page.screenshot(path=f"{folder}/{name}-{size}-{scheme}.png", full_page=True)
            faults += [
                f"{scheme}: {fault}" for fault in await self.page.evaluate(AUDIT, self.page.viewport_size["width"])
            ]
        assert not faults + self.errors, "\n".join([name, *faults, *self.errors])
