import pytest

from adapters.line import Line
from tests.adapters.support import build, open_services
from tests.emulators.line import Emulator


@pytest.fixture
async def channel():
    await (emulator := Emulator()).start()
    yield emulator.new_account()
    await emulator.stop()


@pytest.fixture
async def customer(channel):
    return await channel.new_customer()


@pytest.fixture
async def adapter(channel):
    async with open_services(**channel.emulator.settings, allow_private_hosts=False) as services:
        yield build(Line, services, channel.credentials, channel.id)
