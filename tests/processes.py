"""Real `scapbot serve` processes, and a shop set up through their API."""

import asyncio
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from aiohttp import ClientError, ClientSession


def free_port() -> int:
    """Below those that the system hands out, so that nothing takes it while its process restarts."""
    while True:
        port = 10_000 + secrets.randbelow(22_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


async def start_scapbot(*arguments: str, settings: dict[str, object], **options: Any) -> asyncio.subprocess.Process:
    """This checkout's command, with these settings and no others. They are named as in `Settings`."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SCAPBOT_")}
    environment |= {f"SCAPBOT_{name.upper()}": str(value) for name, value in settings.items()}
    environment["PYTHONPATH"] = str(Path(__file__).parent.parent)
    program = Path(sys.executable).with_name("scapbot")
    return await asyncio.create_subprocess_exec(program, *arguments, env=environment, **options)


class Serve:
    """One process, which can be killed and started again on the same port."""

    def __init__(self, home: Path, *, role: str = "all", webhooks: bool = True, **settings: object) -> None:
        self.home, self.role, self.port = home, role, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.settings = {
            "home": home,
            "open_signup": True,
            **({"public_url": self.url} if webhooks else {}),
            **settings,
        }

    async def start(self) -> float:
        """Gives the seconds until it was ready."""
        self.home.mkdir(parents=True, exist_ok=True)
        began = time.perf_counter()
        command = ("serve", "--port", str(self.port), "--role", self.role)
        self.process = await start_scapbot(*command, settings=self.settings, cwd=self.home, stdout=subprocess.DEVNULL)
        async with ClientSession() as http:
            while self.process.returncode is None:
                with suppress(ClientError):
                    async with http.get(f"{self.url}/readyz") as answer:
                        if answer.status == 200:
                            return time.perf_counter() - began
                await asyncio.sleep(0.01)
        raise RuntimeError(f"scapbot serve ended with status {self.process.returncode}")

    async def kill(self) -> None:
        self.process.kill()
        await self.process.wait()

    async def stop(self) -> None:
        if self.process.returncode is None:
            self.process.terminate()
        await self.process.wait()

    @property
    def postgres_pid(self) -> int:
        return int((self.home / "postgres" / "postmaster.pid").read_text().split()[0])


@asynccontextmanager
async def serving(**settings: Any) -> AsyncIterator[Serve]:
    """In a new home, with the embedded database as it comes."""
    with tempfile.TemporaryDirectory(prefix="scapbot-bench-") as folder:
        serve = Serve(Path(folder), **settings)
        await serve.start()
        try:
            yield serve
        finally:
            await serve.stop()


def own_memory(serve: Serve) -> int:
    return int(Path(f"/proc/{serve.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") // 2**20


class Shop:
    def __init__(self, http: ClientSession, url: str) -> None:
        self.http, self.url, self.token = http, url, ""

    @classmethod
    async def sign_up(cls, http: ClientSession, url: str, **config: object) -> "Shop":
        """Its assistant has no quiet time and no cap on replies."""
        shop = cls(http, url)
        form = {"name": "Bench", "email": f"{uuid4().hex}@example.com", "password": uuid4().hex}
        session = await shop.call("POST", "/signup", json=form)
        shop.token, shop.assistant = session["token"], f"/assistants/{session['assistant_id']}"
        config = {"auto_reply_delay_ms": 0, "max_auto_replies_per_hour": 0, **config}
        await shop.call("PATCH", shop.assistant, json={"config": config})
        return shop

    async def call(self, method: str, path: str, **request: Any) -> Any:
        headers = {"Authorization": f"Bearer {self.token}"}
        async with self.http.request(method, f"{self.url}/api/v1{path}", headers=headers, **request) as answer:
            if answer.status >= 300:
                raise RuntimeError(f"{method} {path}: {answer.status} {await answer.text()}")
            return await answer.json() if answer.content_type == "application/json" else await answer.read()

    async def connect(self, type_name: str, credentials: dict[str, Any], **fields: object) -> Any:
        """With AI mode on and no limit on the rate of sends."""
        body = {"type": type_name, "credentials": credentials, "ai_mode_enabled": True, "send_rate": 0, **fields}
        return await self.call("POST", f"{self.assistant}/platforms", json=body)

    async def add_document(self, **request: Any) -> Any:
        document = await self.call("POST", f"{self.assistant}/documents", **request)
        while document["status"] in ("pending", "processing"):
            await asyncio.sleep(0.02)
            document = await self.call("GET", f"/documents/{document['id']}")
        if document["status"] != "ready":
            raise RuntimeError(document["error_message"])
        return document
