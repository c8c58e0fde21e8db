import pytest

from adapters.telegram import Telegram
from tests.adapters.support import build, open_services
from tests.emulators.telegram import Emulator


@pytest.fixture
async def emulator():
    emulator = Emulator()
    await emulator.start()
    yield emulator
    await emulator.stop()


@pytest.fixture
def bot(emulator):
    return emulator.new_account()


@pytest.fixture
async def customer(bot):
    return await bot.new_customer()


@pytest.fixture
async def services(emulator):
    async with open_services(**emulator.settings, allow_private_hosts=False) as services:
        yield services


@pytest.fixture
def adapter(bot, services):
    return build(Telegram, services, bot.credentials, str(bot.id))
