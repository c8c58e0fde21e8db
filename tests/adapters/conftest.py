from importlib import import_module

import pytest

from tests.adapters.support import open_services


@pytest.fixture(scope="module")
async def emulator(request):
    """That of the platform in whose folder the test is."""
    emulator = import_module(f"tests.emulators.{request.path.parent.name}").Emulator()
    await emulator.start()
    yield emulator
    await emulator.stop()


@pytest.fixture(scope="module")
async def services(emulator):
    async with open_services(**emulator.settings) as services:
        yield services
