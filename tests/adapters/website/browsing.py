"""A visitor in Chromium."""

from contextlib import asynccontextmanager

from playwright.async_api import async_playwright, expect

from tests.chromium import on_path

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}


@asynccontextmanager
async def chromium():
    expect.set_options(timeout=20_000)
    async with async_playwright() as playwright, await playwright.chromium.launch(executable_path=on_path()) as browser:
        yield browser


class Visitor:
    """`errors` gathers what the console shows in red, and `calls` the widget's requests."""

    def __init__(self, page):
        self.page, self.errors, self.calls = page, [], []
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        page.on("request", lambda request: "/widget/" in request.url and self.calls.append(request))
        self.launcher, self.window, self.box = map(page.locator, (".launcher", "dialog", "textarea"))
        self.said, self.replies = page.locator(".own .bubble"), page.locator(".rows .theirs .bubble")

    def called(self, name):
        return [request for request in self.calls if request.url.endswith(f"/{name}")]

    async def say(self, text):
        await self.box.fill(text)
        await self.box.press("Enter")
