from dataclasses import dataclass

import pytest

from tests import echoing
from tests.emulators import telegram as telegram_emulator
from tests.emulators.base import eventually
from tests.emulators.model import ModelEmulator
from tests.harness import Gateway, Shop, ask, received, say

model = echoing.model


@pytest.fixture
async def telegram():
    emulator = telegram_emulator.Emulator()
    await emulator.start()
    yield emulator
    await emulator.stop()


@dataclass
class Desk:
    """One shop with a Telegram bot in AI mode, and one customer."""

    gateway: Gateway
    shop: Shop
    bot: telegram_emulator.Account
    customer: str
    model: ModelEmulator | None

    @property
    def platform(self):
        return f"/platforms/{self.bot.platform['id']}"

    async def say(self, text):
        return await say(self.bot, self.customer, text)

    async def ask(self, text):
        return await ask(self.bot, self.customer, text)

    async def received(self, count):
        return await received(self.bot, self.customer, count)

    async def all_received(self):
        await self.gateway.settle()
        return await self.bot.received(self.customer)

    async def messages(self, count=0):
        return await self.shop.messages(self.customer, count)

    async def conversation(self):
        return await self.shop.conversation(self.customer)

    async def suggestions(self):
        return await eventually(lambda: self.shop.suggestions(self.customer))


@pytest.fixture
async def open_desk(telegram, start_gateway):
    async def open_one(model=None, **settings):
        gateway = await start_gateway(**telegram.settings, **(model.settings if model else {}), **settings)
        shop, bot = await gateway.sign_up(), telegram.new_account()
        await shop.teach()
        await shop.connect("telegram", bot)
        return Desk(gateway, shop, bot, await bot.new_customer(), model)

    return open_one


@pytest.fixture
async def desk(open_desk):
    """Keyless."""
    return await open_desk()


@pytest.fixture
async def model_desk(model, open_desk):
    """Its model quotes the messages that it answers."""
    return await open_desk(model)
