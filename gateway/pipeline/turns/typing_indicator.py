"""Shows that the assistant is typing, when an answer takes long enough to need it."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import cast
from uuid import UUID

from adapters.contract import Typist
from adapters.errors import PlatformError
from adapters.outgoing import Chat
from gateway.services.platforms.connection import PlatformConnection

AFTER_SECONDS = 0.4
AT_ONCE = 20  # for each account: these calls count against the same limits as its replies


class TypingIndicator:
    def __init__(self) -> None:
        self._showing: Counter[UUID] = Counter()

    @contextmanager
    def shown(self, connection: PlatformConnection, chat: Chat) -> Iterator[None]:
        tasks: list[asyncio.Task[None]] = []

        def begin() -> None:
            if self._showing[connection.id] < AT_ONCE:
                self._showing[connection.id] += 1
                tasks.append(asyncio.create_task(_keep_typing(cast("Typist", connection.adapter), chat)))

        timer = asyncio.get_running_loop().call_later(AFTER_SECONDS, begin)
        try:
            yield
        finally:
            timer.cancel()
            for task in tasks:
                task.cancel()
                self._showing[connection.id] -= 1


async def _keep_typing(typist: Typist, chat: Chat) -> None:
    with suppress(PlatformError):
        while True:
            await typist.show_typing(chat)
            await asyncio.sleep(typist.typing_lasts * 0.8)
