"""What the conformance suite asks of a platform's emulator.

`tests/emulators/<type>.py` defines `Emulator`. It listens on loopback, checks tokens, and enforces the real API's
limits, windows and error bodies.
"""

import asyncio
from abc import ABC, abstractmethod
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from aiohttp import web

from gateway.server import BACKLOG, bind, listening_sockets


@dataclass
class Delivery:
    """One event as the platform hands it over, kept so that it can be delivered again."""

    body: bytes
    headers: dict[str, str] = field(default_factory=dict)


class Account(ABC):
    """One shop's account on the platform, with the customers who write to it.

    Methods that a platform has no use for stay None, and their tests do not apply to it.
    """

    credentials: dict  # as given to the API
    wrong_credentials: dict | None = None  # well formed, and refused by the platform
    platform: dict  # the API's answer on connecting; set by the test, as is `gateway_url`
    gateway_url: str

    @abstractmethod
    async def new_customer(self) -> str:
        """The id under which the gateway will know them."""

    @abstractmethod
    def message(self, customer: str, text: str) -> Delivery:
        """A new text message, signed. Opens the customer's reply window."""

    @abstractmethod
    async def deliver(self, delivery: Delivery) -> int:
        """Hand it to the gateway as the platform would, and return the HTTP status (200 where there is none)."""

    @abstractmethod
    async def received(self, customer: str) -> list[str]:
        """The texts that reached the customer through the platform's API, oldest first."""

    sign = None  # (body: bytes) -> Delivery: any bytes, signed as the platform signs
    forged = None  # (customer, text) -> Delivery: a message signed with another secret
    unknown_event = None  # () -> Delivery: authentic, and of a kind that does not exist yet
    staff_reply = None  # (customer, text) -> Delivery: typed in the platform's own app
    echo_first = None  # (): from now on, deliver the echo of each send before answering the send
    limit_rate = None  # (): refuse the next send as too fast
    break_down = None  # (): answer the next send with a server error
    taps = None  # (customer) -> list[Delivery]: a tap on each button that they have been sent, oldest first
    pictures = None  # (customer) -> list[str]: the links of the pictures on their cards
    takes_cards = True  # False: refuse whatever has a card, a button or a linked picture
    revoke = None  # () -> dict: kill the token for good, and return credentials that work


class BaseEmulator(ABC):
    settings: dict  # what points the gateway here, as `Settings` fields; known after `start`

    @abstractmethod
    async def start(self) -> None: ...

    @abstractmethod
    async def stop(self) -> None: ...

    @abstractmethod
    def new_account(self) -> Account:
        """One more shop, with ids of its own."""


def utf16_units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


async def listen(app: web.Application) -> tuple[web.AppRunner, str]:
    """Serve on a free loopback port; returns the runner, to clean up, and the base URL."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
    await runner.setup()
    for door in listening_sockets(bind("127.0.0.1", 0)):
        await web.SockSite(runner, door, backlog=BACKLOG).start()
    return runner, f"http://127.0.0.1:{runner.addresses[0][1]}"


@asynccontextmanager
async def serving(app: web.Application):
    runner, url = await listen(app)
    try:
        yield url
    finally:
        await runner.cleanup()


async def eventually(check, seconds=20):
    """Wait for `check`, plain or async, to return something true, and return that."""
    deadline = asyncio.get_running_loop().time() + seconds
    while True:
        result = check()
        if asyncio.iscoroutine(result):
            result = await result
        if result:
            return result
        assert asyncio.get_running_loop().time() < deadline, f"still {result!r} after {seconds} s"
        await asyncio.sleep(0.03)
