"""Serving as a process: say what to open, and drain on a signal."""

import asyncio
import ctypes
import gc
import resource
import signal
import socket
from collections.abc import Callable, Iterable
from contextlib import suppress

from aiohttp import web

from gateway.app import App
from gateway.server import Role, serving
from gateway.services.accounts import sessions

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


async def serve_until_stopped(
    app: App,
    listener: socket.socket,
    role: Role = "all",
    more_routes: Iterable[web.RouteDef] = (),
    greeting: Callable[[], str] | None = None,
) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # every waiting turn and open widget holds a socket
        resource.setrlimit(resource.RLIMIT_NOFILE, (65_536 if most == resource.RLIM_INFINITY else most, most))
    _give_back_large_blocks()
    code = None if role == "worker" else await sessions.first_owner_code(app.db)
    async with serving(app, listener, role, more_routes):
        gc.freeze()  # what start-up made stays, so collections need not visit it
        print(greeting() if greeting else f"ScapBot is serving at {app.address.local_url}", flush=True)
        if code:
            print(f"Sign up as its operator (works once): {app.address.base_url}/signup?invitation={code}", flush=True)
        await stop.wait()


def _give_back_large_blocks() -> None:
    """Left to itself, glibc keeps the memory of a password's hash or an upload for good, in each thread."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 4 * 2**20)
        mallopt(_M_TRIM_THRESHOLD, 8 * 2**20)
