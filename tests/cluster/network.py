"""A bad network between the gateways and an emulated platform."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from enum import Enum, auto

from yarl import URL

from gateway.infra.tasks import cancel
from gateway.server import BACKLOG, bind, listening_sockets


class Fate(Enum):
    PASSES = auto()
    REQUEST_LOST = auto()
    ANSWER_LOST = auto()  # the platform has acted on it


@asynccontextmanager
async def relaying(
    url: str, fate_of: Callable[[bytes], Fate], unanswered: Callable[[bytes], None]
) -> AsyncIterator[str]:
    """Gives the address to use in place of `url`. A loss closes the connection, so the sender cannot tell which.

    `unanswered` is told of each request that arrived, and whose sender lost the answer or did not wait for it.
    """
    target, relays = URL(url), set[asyncio.Task[None]]()

    async def relay(from_gateway: asyncio.StreamReader, to_gateway: asyncio.StreamWriter) -> None:
        from_platform, to_platform = await asyncio.open_connection(target.host, target.port)
        fate, waiting = Fate.PASSES, bytearray()

        async def pass_answers() -> None:
            with suppress(OSError):
                while (chunk := await from_platform.read(2**16)) and fate is Fate.PASSES:
                    to_gateway.write(chunk)
                    waiting.clear()
            to_gateway.close()

        answers = asyncio.create_task(pass_answers())
        with suppress(OSError):
            while (chunk := await from_gateway.read(2**16)) and (fate := fate_of(chunk)) is not Fate.REQUEST_LOST:
                to_platform.write(chunk)
                waiting += chunk
        unanswered(bytes(waiting))
        to_platform.close()
        await answers

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        relays.add(task := asyncio.create_task(relay(reader, writer)))
        task.add_done_callback(relays.discard)

    listener = bind("127.0.0.1", 0)
    address = target.with_port(listener.getsockname()[1])
    servers = [await asyncio.start_server(accept, sock=door, backlog=BACKLOG) for door in listening_sockets(listener)]
    try:
        yield str(address)
    finally:
        for server in servers:
            server.close()
        await cancel(relays)
