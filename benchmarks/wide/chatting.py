"""Chatting with a running gateway through a platform's emulator."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any

from tests.processes import Shop

PATIENCE = 60  # seconds


@asynccontextmanager
async def emulated(type_name: str) -> AsyncIterator[Any]:
    logging.getLogger("mail.log").setLevel(logging.ERROR)  # aiosmtpd warns of its own deprecated calls
    emulator = import_module(f"tests.emulators.{type_name}").Emulator()
    await emulator.start()
    try:
        yield emulator
    finally:
        await emulator.stop()


async def connected(shop: Shop, type_name: str, emulator: Any) -> Any:
    account = emulator.new_account()
    account.gateway_url = shop.url
    account.platform = await shop.connect(type_name, account.credentials)
    return account


class Chat:
    """One new customer."""

    def __init__(self, account: Any, customer: str) -> None:
        self.account, self.customer = account, customer

    @classmethod
    async def open(cls, account: Any) -> "Chat":
        chat = cls(account, await account.new_customer())
        await account.received(chat.customer)  # a website's visitor starts to listen
        return chat

    async def say(self, text: str) -> None:
        status = await self.account.deliver(self.account.message(self.customer, text))
        if status // 100 != 2:
            raise RuntimeError(f"The gateway answered {status} to {text!r}.")

    async def hear(self, words: str, after: int = 0) -> None:
        """Waits until the latest message has these words, and more than `after` messages have come."""
        deadline = time.perf_counter() + PATIENCE
        while len(texts := await self.account.received(self.customer)) <= after or words not in texts[-1]:
            if time.perf_counter() > deadline:
                raise RuntimeError(f"Expected {words!r}, and last heard {texts[-1:]}.")
            await asyncio.sleep(0.001)

    async def ask(self, text: str, words: str) -> float:
        """Seconds from the delivery of `text` until a reply with `words` has reached the platform."""
        heard, began = len(await self.account.received(self.customer)), time.perf_counter()
        await self.say(text)
        await self.hear(words, heard)
        return time.perf_counter() - began
