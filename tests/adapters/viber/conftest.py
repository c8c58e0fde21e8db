import pytest

from tests.emulators.viber import Emulator


@pytest.fixture
async def bot():
    await (emulator := Emulator()).start()
    yield emulator.new_account()
    await emulator.stop()


@pytest.fixture
async def customer(bot):
    bot.subscribers.add(customer := await bot.new_customer())
    return customer
