"""Steps that the Facebook and WhatsApp tests share."""

from contextlib import asynccontextmanager
from uuid import uuid4

import pytest

from adapters.contract import Webhook
from adapters.errors import PlatformError
from adapters.outgoing import Chat, Outgoing, OutgoingFile
from tests.emulators.base import eventually


@asynccontextmanager
async def running(emulator):
    await emulator.start()
    try:
        yield emulator
    finally:
        await emulator.stop()


def read_payload(adapter, payload):
    return [event for _, item in adapter.split(payload) for event in adapter.parse(item)]


def read(adapter, delivery):
    webhook = Webhook(delivery.body, delivery.headers)
    assert adapter.verify(webhook)
    return read_payload(adapter, webhook.payload)


def outgoing(customer, text="Dạ còn ạ", *, thread="", context=None, wrote_at=None, **more):
    return Outgoing(uuid4(), Chat(customer, thread, context or {}, wrote_at), text, **more)


def attachment(mime_type, size=4, url="https://shop.example/files/1"):
    async def content():
        return b"data"

    return OutgoingFile(
        "image" if mime_type.startswith("image/") else "file", "bảng giá", mime_type, size, url, content
    )


async def failure_of(attempt):
    with pytest.raises(PlatformError) as caught:
        await attempt
    assert caught.value.explain("vi") != caught.value.explain("en")
    return caught.value


async def open_shop(gateway, account, **fields):
    """A shop that knows the harness's FAQ, with the account connected."""
    shop = await gateway.sign_up()
    await shop.teach()
    await shop.connect(account.hook, account, **fields)
    return shop


async def once(shop, customer, check):
    """The customer's last message, once `check` holds for it."""

    async def last():
        message = (await shop.messages(customer, 1))[-1]
        return check(message) and message

    return await eventually(last)


async def stored_file(shop, customer):
    message = await once(shop, customer, lambda message: message["attachments"][0]["status"] != "pending")
    async with shop.http.get(message["attachments"][0]["url"]) as response:
        return await response.read()
