"""Events stored a second through each webhook adapter: `python -m benchmarks.intake [TYPE...]`.

A `--role web` process takes signed messages from 500 customers over 100 connections, one event to a request. On Meta's
platforms, one batch of 1,000 events follows.
"""

import asyncio
import json
import sys
import time
from importlib import import_module
from typing import Any

import uvloop
from aiohttp import ClientSession

from adapters.contract import Receiver
from adapters.registry import ADAPTERS, adapter_type
from tests.emulators import meta
from tests.processes import Shop, serving

EVENTS, CUSTOMERS, CONNECTIONS, BATCH = 15_000, 500, 100, 1000


async def measure(name: str) -> dict[str, Any]:
    emulator = import_module(f"tests.emulators.{name}").Emulator()
    await emulator.start()
    async with serving(role="web", **emulator.settings) as serve, ClientSession() as http:
        shop, account = await Shop.sign_up(http, serve.url), emulator.new_account()
        account.gateway_url = serve.url
        account.platform = await shop.connect(name, account.credentials)
        customers = [await account.new_customer() for _ in range(CUSTOMERS)]
        said = [(customers[number % CUSTOMERS], f"Áo số {number} còn size M không shop?") for number in range(EVENTS)]
        waiting = [account.message(*pair) for pair in said]

        async def post(delivery: Any) -> None:
            url = account.platform["webhook_url"]
            async with http.post(url, data=delivery.body, headers=delivery.headers, raise_for_status=True):
                pass

        async def connection() -> None:
            while waiting:
                await post(waiting.pop())

        began = time.perf_counter()
        await asyncio.gather(*(connection() for _ in range(CONNECTIONS)))
        figures: dict[str, Any] = {"type": name, "events_per_s": round(EVENTS / (time.perf_counter() - began))}
        sent = EVENTS
        if isinstance(account, meta.Account):
            batch, began = account.batch(said[:BATCH]), time.perf_counter()
            await post(batch)
            figures["batch_ack_s"], sent = round(time.perf_counter() - began, 2), sent + BATCH
        stored, cursor = 0, ""
        while cursor is not None:
            page = await shop.call("GET", f"{shop.assistant}/conversations", params={"limit": 200, "cursor": cursor})
            stored, cursor = stored + sum(item["message_count"] for item in page["items"]), page["next"]
    await emulator.stop()
    if stored != sent:
        sys.exit(f"{name}: {sent} events were acknowledged, and {stored} stored.")
    return {**figures, "stored": stored}


async def main(names: list[str]) -> None:
    for name in names or [name for name in ADAPTERS if issubclass(adapter_type(name), Receiver)]:
        print(json.dumps(await measure(name)), flush=True)


if __name__ == "__main__":
    uvloop.run(main(sys.argv[1:]))
