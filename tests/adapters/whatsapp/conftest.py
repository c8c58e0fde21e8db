import pytest

from adapters.whatsapp import WhatsApp
from tests.adapters.meta.support import running
from tests.adapters.support import build, open_services
from tests.emulators.whatsapp import Emulator


@pytest.fixture
async def number():
    async with running(Emulator()) as emulator:
        yield emulator.new_account()


@pytest.fixture
async def adapter(number):
    async with open_services(**number.emulator.settings) as services:
        account = {"webhook_url": "https://shop.example/hooks/whatsapp", "language": "en"}
        yield build(
            WhatsApp,
            services,
            number.credentials,
            number.id,
            options={"automatic_replies": ["đang vắng mặt"]},
            **account,
        )


@pytest.fixture
async def customer(number):
    """Has no phone number to show, and has just written."""
    customer = await number.new_customer(phone=False)
    number.message(customer, "Chào shop")
    return customer
