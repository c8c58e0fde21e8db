"""Steps that the Facebook and WhatsApp tests share."""

from contextlib import asynccontextmanager
from uuid import uuid4

import pytest

from adapters.contract import Webhook
from adapters.errors import PlatformError
from adapters.outgoing import Attachment, Chat, Outgoing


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

    return Attachment("image" if mime_type.startswith("image/") else "file", "bảng giá", mime_type, size, url, content)


async def failure_of(attempt):
    with pytest.raises(PlatformError) as caught:
        await attempt
    assert caught.value.explain("vi") != caught.value.explain("en")
    return caught.value
