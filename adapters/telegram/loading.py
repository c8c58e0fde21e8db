"""Loading aiogram on first use and off the event loop: it builds every type of the Bot API, which takes seconds."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from adapters.telegram.client import Client


async def load_client() -> type["Client"]:
    return await asyncio.get_running_loop().run_in_executor(_importer(), _import_client)


@cache
def _importer() -> ThreadPoolExecutor:
    # A thread of its own: many bots that start together must not fill the pool that resolves host names.
    return ThreadPoolExecutor(1, "aiogram")


def _import_client() -> type["Client"]:
    from adapters.telegram.client import Client

    return Client
