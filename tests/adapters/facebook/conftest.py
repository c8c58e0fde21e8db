from datetime import UTC, datetime, timedelta

import pytest

from adapters.facebook import Facebook
from tests.adapters.meta.support import running
from tests.adapters.support import build, open_services
from tests.emulators.facebook import Emulator


@pytest.fixture
async def emulator():
    async with running(Emulator()) as emulator:
        yield emulator


@pytest.fixture
async def services(emulator):
    async with open_services(**emulator.settings, **emulator.operator_settings) as services:
        yield services


@pytest.fixture
def page(emulator):
    return emulator.new_account(instagram=True)


@pytest.fixture
def connect(services, page):
    def connect(credentials=None, **account):
        usual = {
            "linked_id": page.instagram_id,
            "webhook_url": "https://shop.example/hooks/facebook",
            "name": page.name,
        }
        usual["connected_at"] = datetime.now(UTC) - timedelta(hours=3)
        return build(Facebook, services, page.credentials | (credentials or {}), page.id, **usual | account)

    return connect


@pytest.fixture
def adapter(connect):
    return connect()


@pytest.fixture
async def customer(page):
    """Has just written, so the window is open."""
    customer = await page.new_customer()
    page.record(customer, "Chào shop")
    return customer
