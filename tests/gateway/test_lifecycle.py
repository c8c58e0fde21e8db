import asyncio
from contextlib import suppress

from aiohttp import ClientSession

from benchmarks.gateway import own_memory
from benchmarks.processes import Shop, serving
from gateway.loops import cancel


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
