import pytest

from adapters.zalo import Zalo
from tests.adapters.support import build, open_services
from tests.emulators.zalo import Emulator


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
def oa(emulator):
    return emulator.new_account()


@pytest.fixture
def zalo(oa, services):
    return build(Zalo, services, oa.credentials, oa.oa_id)
