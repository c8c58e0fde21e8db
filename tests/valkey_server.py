"""A real valkey-server on a socket of its own, as durable as the docs ask."""

import asyncio
import signal
import subprocess
import tempfile
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from storage.db.binaries import binaries
from tests.emulators.base import eventually


class ValkeyServer:
    def __init__(self, folder):
        self._folder, self._socket = folder, folder / "valkey.sock"
        self.url = f"unix://{self._socket}"

    async def start(self):
        program = await asyncio.to_thread(binaries, "valkey", ["valkey-server"]) / "valkey-server"
        options = ["--port", "0", "--unixsocket", self._socket, "--appendonly", "yes", "--appendfsync", "always"]
        self._process = await asyncio.create_subprocess_exec(
            program, *options, "--save", "", cwd=self._folder, stdout=subprocess.DEVNULL
        )
        await eventually(self._answers)

    async def kill(self):
        if self._process.returncode is None:
            self._process.kill()
        await self._process.wait()

    def freeze(self):
        self._process.send_signal(signal.SIGSTOP)

    async def _answers(self):
        with suppress(OSError):
            reader, writer = await asyncio.open_unix_connection(self._socket)
            writer.write(b"PING\r\n")
            answer = await reader.readline()
            writer.close()
            return answer == b"+PONG\r\n"


@asynccontextmanager
async def running_valkey():
    with tempfile.TemporaryDirectory(prefix="valkey-", dir="/tmp") as folder:  # a socket's path must be short
        server = ValkeyServer(Path(folder))
        await server.start()
        try:
            yield server
        finally:
            await server.kill()
