"""Each platform in and out, through a real `scapbot serve`: `python -m benchmarks.wide.platforms [TYPE...]`.

A time runs from a message's delivery until its reply has reached the platform's emulator. The model is the rig's, which
answers at once and repeats the marker in each question.
"""

import asyncio
import sys
import time
from itertools import count
from statistics import median
from typing import Any

import uvloop
from aiohttp import ClientSession

from adapters.registry import ADAPTERS
from benchmarks.gateway import jobs_waiting, knowledge, started_rig
from benchmarks.wide.chatting import PATIENCE, Chat, connected, emulated
from benchmarks.wide.report import GROWTH, Timing, report
from tests.emulators.base import eventually
from tests.processes import Serve, Shop, serving

CUSTOMERS, REPLY_SENTENCES, HISTORY = 30, 45, 100  # the small inputs
TURNS_TIMED = 15
_numbers = count(1)


async def turn(chat: Chat) -> float:
    marker = f"zq{next(_numbers)}q"
    return await chat.ask(f"How long does delivery take? {marker}", marker)


async def crowd(account: Any, size: int) -> float:
    """New customers who all write at once."""
    chats = await asyncio.gather(*(Chat.open(account) for _ in range(size)))
    markers = [f"zq{next(_numbers)}q" for _ in chats]
    began = time.perf_counter()
    await asyncio.gather(*map(Chat.say, chats, (f"When are you open? {marker}" for marker in markers)))
    for chat, marker in zip(chats, markers, strict=True):
        await chat.hear(marker)
    return time.perf_counter() - began


class Thread:
    """One conversation, as its customer and staff see it."""

    def __init__(self, shop: Shop, chat: Chat, conversation_id: str) -> None:
        self.shop, self.chat, self.path = shop, chat, f"/conversations/{conversation_id}"

    @classmethod
    async def open(cls, shop: Shop, account: Any) -> "Thread":
        await turn(chat := await Chat.open(account))
        newest = await shop.call("GET", f"{shop.assistant}/conversations")
        (found,) = (item for item in newest["items"] if item["contact"]["external_id"] == chat.customer)
        return cls(shop, chat, found["id"])

    async def staff_reply(self, sentences: int) -> float:
        marker = f"zq{next(_numbers)}q"
        text = "".join(f"Mẫu số {n} còn đủ size, mình ghé thử nhé 👗. " for n in range(sentences)) + marker
        began = time.perf_counter()
        await self.shop.call("POST", f"{self.path}/messages", json={"text": text})
        await self.chat.hear(marker)
        return time.perf_counter() - began

    async def turn_at(self, messages: int, serve: Serve) -> float:
        """Staff write most of the history, since a platform may limit how fast a customer writes."""
        lacking = messages - (await self.shop.call("GET", self.path))["message_count"] - 1
        replies = ({"text": f"Dạ mẫu {number} còn ạ."} for number in range(lacking))

        async def write() -> None:
            for reply in replies:
                await self.shop.call("POST", f"{self.path}/messages", json=reply)

        await asyncio.gather(write(), write(), write())
        await self.staff_reply(1)
        await self.shop.call("PATCH", self.path, json={"paused": False})
        await turn(self.chat)

        async def is_summarised() -> bool:  # as a conversation is that grew at a person's pace
            return not await jobs_waiting(serve)

        await eventually(is_summarised, PATIENCE)
        return median([await turn(self.chat) for _ in range(TURNS_TIMED)])


async def measure(name: str) -> list[Timing]:
    async with (
        started_rig(0) as rig,
        emulated(name) as emulator,
        serving(llm_base_url=f"http://127.0.0.1:{rig.port}/v1", llm_model="rig", **emulator.settings) as serve,
        ClientSession() as http,
    ):
        shop = await Shop.sign_up(http, serve.url)
        await shop.add_document(json={"title": "Policies", "text": knowledge()})
        account = await connected(shop, name, emulator)
        await crowd(account, CUSTOMERS)  # opens the connections
        crowds = [await crowd(account, size) for size in (CUSTOMERS, GROWTH * CUSTOMERS)]
        thread = await Thread.open(shop, account)
        replies = [
            median([await thread.staff_reply(size) for _ in range(3)])
            for size in (REPLY_SENTENCES, GROWTH * REPLY_SENTENCES)
        ]
        thread = await Thread.open(shop, account)
        turns = [await thread.turn_at(size, serve) for size in (HISTORY, GROWTH * HISTORY)]
    return [
        Timing(f"{name}: {CUSTOMERS} new customers at once", *crowds),
        Timing(f"{name}: a staff reply of {REPLY_SENTENCES} sentences", *replies),
        Timing(f"{name}: a turn after {HISTORY} messages", *turns, growth=1),
    ]


async def main(names: list[str]) -> int:
    return report([timing for name in names or ADAPTERS for timing in await measure(name)], "Platform")


if __name__ == "__main__":
    sys.exit(uvloop.run(main(sys.argv[1:])))
