import pytest

from tests.adapters.support import open_services
from tests.emulators.email import Emulator


@pytest.fixture(scope="module")
async def emulator():
    emulator = Emulator()
    await emulator.start()
    yield emulator
    await emulator.stop()


@pytest.fixture(scope="module")
async def services(emulator):
    async with open_services(**emulator.settings) as services:
        yield services


@pytest.fixture
def mailbox(emulator):
    return emulator.new_account()
