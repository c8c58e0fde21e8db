import pytest

from tests.gateway.modules.sale.store import open_store


@pytest.fixture
async def store(start_gateway):
    async with open_store(await start_gateway()) as store:
        yield store
