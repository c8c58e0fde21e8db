"""Real gateway processes on one PostgreSQL and Valkey, with shops, their customers, and emulated platforms and model.

Half of the shops are on Facebook, which has no idempotency key, and half on LINE, which has. Each message carries a
marker that the model repeats, so a reply shows which messages it answers.
"""

import asyncio
import os
import random
import re
import signal
import tempfile
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import asyncpg
from aiohttp import ClientError, ClientSession, ClientTimeout, TCPConnector

from storage.db.embedded import USER, EmbeddedServer
from tests.cluster.network import Fate, relaying
from tests.emulators import facebook, line, model
from tests.processes import Serve, Shop
from tests.valkey_server import ValkeyServer, running_valkey

MARKER = re.compile(r"zq[b-m]+q")
_AS_LETTERS = str.maketrans("0123456789", "bcdfghjklm")  # figures in a reply would fail its check


@dataclass
class Customer:
    account: Any
    id: str
    acknowledged: list[str] = field(default_factory=list)  # markers, in order
    writing: asyncio.Lock = field(default_factory=asyncio.Lock)


@dataclass
class Attempt:
    """One try at delivering a webhook. The status is 0 if no answer came."""

    process: Serve
    began: float
    ended: float
    status: int


class Postgres:
    """To the gateways it is an external server, which they cannot start again by themselves."""

    def __init__(self, home: Path) -> None:
        self._home, self.server = home, EmbeddedServer(home)

    @property
    def url(self) -> str:
        return f"postgresql://{USER}@/postgres?host={quote(str(self.server.socket_folder))}"

    async def stop(self, *, crash: bool) -> None:
        pid_file = self._home / "postgres" / "postmaster.pid"
        os.kill(int(pid_file.read_text().split()[0]), signal.SIGQUIT if crash else signal.SIGINT)
        while pid_file.exists():  # noqa: ASYNC110
            await asyncio.sleep(0.01)

    async def start(self) -> None:
        await asyncio.to_thread(self.server.revive)

    async def fetch(self, query: str, *values: object) -> list[Any]:
        connection = await asyncpg.connect(self.url)
        try:
            return await connection.fetch(query, *values)
        finally:
            await connection.close()


class Town:
    postgres: Postgres
    valkey: ValkeyServer
    processes: list[Serve]
    http: ClientSession

    def __init__(self, seed: int, error_rate: float) -> None:
        self.random, self._error_rate, self._errors = random.Random(seed), error_rate, random.Random(seed)
        self.model, self.facebook, self.line = model.ModelEmulator(), facebook.Emulator(), line.Emulator()
        self.model.default, self.model_delay, self.injected_errors = self._answer, 0.05, 0
        self.on_attempt: Callable[[Attempt], None] = lambda _: None
        self.numbers: Iterator[int] = count()  # for the markers
        self.is_cut_off = False  # from the platforms
        self.unconfirmed: set[str] = set()  # markers of the sends that arrived, and whose answer was lost

    async def open_shop(self, type_name: str, accounts: int = 1, **config: object) -> tuple[Shop, list[Any]]:
        shop = await Shop.sign_up(self.http, self.processes[0].url, **config)
        return shop, [await self._connect(shop, type_name) for _ in range(accounts)]

    async def write(self, customer: Customer) -> str:
        """Deliver one message, again and again as a platform does, until it is acknowledged. Gives its marker."""
        async with customer.writing:
            marker = f"zq{str(next(self.numbers)).translate(_AS_LETTERS)}q"
            delivery = customer.account.message(customer.id, f"Cho mình hỏi mẫu {marker} nhé")
            path = urlsplit(customer.account.platform["webhook_url"]).path
            while True:
                process, began, status = self.random.choice(self.processes), time.monotonic(), 0
                request = {"data": delivery.body, "headers": delivery.headers, "timeout": ClientTimeout(5)}
                with suppress(ClientError, TimeoutError):
                    async with self.http.post(process.url + path, **request) as answer:
                        status = answer.status
                self.on_attempt(Attempt(process, began, time.monotonic(), status))
                if status == 200:
                    customer.acknowledged.append(marker)
                    return marker
                await asyncio.sleep(0.1)

    async def waiting_conversations(self) -> int:
        query = "SELECT count(*) FROM (SELECT conversation_id FROM turns UNION SELECT conversation_id FROM outbox) w"
        return int((await self.postgres.fetch(query))[0][0])

    async def _connect(self, shop: Shop, type_name: str) -> Any:
        account = getattr(self, type_name).new_account()
        account.platform = await shop.connect(type_name, account.credentials)
        check_name = "raise_if_told" if type_name == "facebook" else "_check_send"
        check = getattr(account, check_name)

        def check_or_fail(*arguments: Any) -> None:
            if self._fails():
                self._errors.choice([account.break_down, account.limit_rate])()
            check(*arguments)

        setattr(account, check_name, check_or_fail)
        account.calls = account.typing = deque(maxlen=1)
        return account

    def fate_of(self, request: bytes) -> Fate:
        if not MARKER.search(request.decode(errors="ignore")):
            return Fate.PASSES
        if self.is_cut_off or self._fails(share=0.1):
            return Fate.REQUEST_LOST
        return Fate.ANSWER_LOST if self._fails(share=0.1) else Fate.PASSES

    def note_unanswered(self, request: bytes) -> None:
        self.unconfirmed.update(MARKER.findall(request.decode(errors="ignore")))

    def _fails(self, share: float = 1) -> bool:
        self.injected_errors += (fails := self._errors.random() < self._error_rate * share)
        return fails

    def _answer(self, body: dict[str, Any]) -> object:
        if self._fails():
            return self._errors.choice([model.Failure(500), model.Failure(429), model.HangUp()])
        markers = MARKER.findall(model.echo(body).reply)
        return model.Answer(f"Dạ shop có mẫu {' '.join(dict.fromkeys(markers))} ạ.", delay=self.model_delay)


@asynccontextmanager
async def running_town(processes: int, *, seed: int = 1, error_rate: float = 0, valkey: bool) -> AsyncIterator[Town]:
    town = Town(seed, error_rate)
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="scapbot-town-")))
        town.postgres = Postgres(folder / "database")
        await asyncio.to_thread(town.postgres.server.join)
        stack.push_async_callback(asyncio.to_thread, town.postgres.server.leave)
        settings = {"database_url": town.postgres.url, "embedding_model": ""}
        if valkey:
            town.valkey = await stack.enter_async_context(running_valkey())
            settings["valkey_url"] = town.valkey.url
        for emulator in (town.model, town.facebook, town.line):
            await emulator.start()
            stack.push_async_callback(emulator.stop)
            settings |= emulator.settings
        for name in ("meta_api_url", "line_api_url") if error_rate else ():
            settings[name] = await stack.enter_async_context(
                relaying(settings[name], town.fate_of, town.note_unanswered)
            )
        town.model.requests = town.facebook.calls = deque(maxlen=1)
        town.facebook._conversations = lambda *_: []  # catching up from them would hide a lost webhook
        town.http = await stack.enter_async_context(ClientSession(connector=TCPConnector(limit=0)))
        town.processes = [Serve(folder / "home", **settings) for _ in range(processes)]
        for process in town.processes:
            process.settings["public_url"] = town.processes[0].url
            stack.push_async_callback(_end, process)
        await asyncio.gather(*(process.start() for process in town.processes))
        yield town


async def _end(process: Serve) -> None:
    with suppress(ProcessLookupError, AttributeError):
        await process.kill()
