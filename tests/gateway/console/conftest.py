import pytest

from tests.adapters.website.browsing import chromium
from tests.gateway.console.browsing import Console


@pytest.fixture(scope="session")
async def browser():
    async with chromium() as started:
        yield started


@pytest.fixture
async def open_console(browser, start_gateway):
    """See `tests.gateway.console.browsing`. It asks for `start_gateway` so that pages close before gateways do."""
    opened = []

    async def open_one(client, path="/", **options):
        opened.append(await Console.open(browser, client, path, **options))
        return opened[-1]

    yield open_one
    errors = [error for console in opened for error in console.errors]
    for console in opened:
        await console.page.context.close()
    assert errors == []
