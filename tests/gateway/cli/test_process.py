import asyncio
import socket
from contextlib import suppress

import uvloop
from aiohttp import ClientSession

from gateway.infra.tasks import cancel
from gateway.server import bind, listening_sockets
from tests.processes import Shop, own_memory, serving


async def test_a_task_that_swallows_its_cancellation_is_ended_all_the_same():
    async def stubborn():
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        await asyncio.Event().wait()

    task = asyncio.create_task(stubborn())
    await asyncio.sleep(0)
    await asyncio.wait_for(cancel([task]), 10)
    assert task.cancelled()


async def test_the_memory_of_password_hashes_is_given_back():
    async with serving() as serve, ClientSession() as http:
        await Shop.sign_up(http, serve.url)
        before = own_memory(serve)
        await asyncio.gather(*(Shop.sign_up(http, serve.url) for _ in range(6)))
        assert own_memory(serve) - before < 19  # what one hash takes


def test_a_crowd_of_new_connections_is_taken_in_a_few_rounds_of_the_loop():
    async def rounds_needed():
        listener, taken, rounds = bind("127.0.0.1", 0), [], 0
        address = listener.getsockname()
        servers = [
            await asyncio.start_server(lambda _, end: taken.append(end), sock=door)
            for door in listening_sockets(listener)
        ]
        callers = [socket.create_connection(address) for _ in range(90)]
        while len(taken) < len(callers):
            rounds += 1
            await asyncio.sleep(0)
        for each in (*callers, *taken, *servers):
            each.close()
        return rounds

    assert uvloop.run(rounds_needed()) < 20
