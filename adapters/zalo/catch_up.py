"""Fetching the messages whose webhooks never came. Zalo retries only some, and only for about two hours."""

import asyncio
import time
from datetime import datetime
from itertools import count
from typing import Any

from adapters.common.fields import objects_in
from adapters.contract import Host
from adapters.events import Json
from adapters.zalo.api import ZaloApi
from adapters.zalo.fields import number_in
from adapters.zalo.parsing import listed_customer, parse_listed

PAGE = 10
PAUSE_SECONDS = 60.0
REACH_SECONDS = 7 * 86400  # nothing older can be answered


def _time(entry: Json) -> int:
    return number_in(entry, "time") or 0


class CatchUp:
    """One round. Times are Zalo's own, in milliseconds.

    In the cursor, every message up to `since` is stored. An interrupted round leaves `reached`: the chats whose last
    message is older than that are done.
    """

    def __init__(self, api: ZaloApi, host: Host, connected_at: datetime) -> None:
        self._api, self._host, self._calls = api, host, 0
        self._floor = int(max(connected_at.timestamp(), time.time() - REACH_SECONDS) * 1000)

    async def run(self) -> None:
        cursor = await self._host.cursor() or {}
        since = max(cursor.get("since", 0), self._floor - 1)
        listed = sorted(await self._back_to(since, "/v2.0/oa/listrecentchat"), key=_time)
        chats = [chat for chat in listed if _time(chat) > since and _time(chat) >= cursor.get("reached", 0)]
        for chat in chats:
            customer = listed_customer(chat)
            if not customer.id.isdigit():
                continue  # an anonymous visitor has no history to ask for
            history = await self._back_to(since, "/v2.0/oa/conversation", user_id=customer.id)
            entries = sorted((entry for entry in reversed(history) if _time(entry) >= self._floor), key=_time)
            messages = [message for entry in entries if (message := parse_listed(entry, customer))]
            await self._host.submit(messages, {"since": since, "reached": _time(chat)})
        if chats:
            await self._host.submit([], {"since": _time(chats[-1])})

    async def _back_to(self, since: int, path: str, **query: Any) -> list[Json]:
        """Whole pages, newest first, until one reaches `since`."""
        entries: list[Json] = []
        for offset in count(0, PAGE):
            await self._leave_room_for_replies()
            page = objects_in(await self._api.get(path, **query, offset=offset, count=PAGE), "data")
            is_repeat = page == entries[-PAGE:]
            entries += [] if is_repeat else page
            if is_repeat or len(page) < PAGE or min(map(_time, page)) <= since:
                break
        return entries

    async def _leave_room_for_replies(self) -> None:
        if self._calls >= self._api.calls_a_minute // 3:
            await asyncio.sleep(PAUSE_SECONDS)
            self._calls = 0
        self._calls += 1
