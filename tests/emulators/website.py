"""Visitors of a shop's website, making the calls that the widget makes. The gateway is the only server."""

import asyncio
import json
from collections import defaultdict
from uuid import uuid4

from aiohttp import ClientSession, ClientTimeout, TCPConnector

from tests.emulators import base

ORIGIN = "https://shop.example"


async def batches(response):
    """The lists of messages on a stream, heartbeats included."""
    rest = b""
    async for chunk in response.content.iter_any():
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            if line.startswith(b"data:"):
                yield json.loads(line[5:])


def headers_of(token):
    return {"Origin": ORIGIN, "Authorization": f"Bearer {token}"}


class Account(base.Account):
    def __init__(self, emulator):
        self.emulator = emulator
        self.credentials = {"allowed_domains": ["shop.example"]}
        self.wrong_credentials = {**self.credentials, "widget_id": uuid4().hex[:24]}
        self.tokens, self.shown = {}, defaultdict(list)

    def call(self, name, **request):
        return self.emulator.http.post(f"{self.gateway_url}/widget/{self.platform['external_id']}/{name}", **request)

    async def new_customer(self):
        async with self.call("visitors", headers={"Origin": ORIGIN}, raise_for_status=True) as response:
            visitor = await response.json()
        self.tokens[visitor["id"]] = visitor["token"]
        return visitor["id"]

    def message(self, customer, text):
        return base.Delivery(json.dumps({"id": uuid4().hex, "text": text}).encode(), headers_of(self.tokens[customer]))

    def forged(self, customer, text):
        return base.Delivery(self.message(customer, text).body, headers_of(f"{customer}.{'0' * 64}"))

    async def deliver(self, delivery):
        async with self.call("messages", data=delivery.body, headers=delivery.headers) as response:
            return response.status

    async def received(self, customer):
        if customer not in self.shown:
            self.emulator.streams.append(asyncio.create_task(self._follow(customer, self.shown[customer])))
            await asyncio.sleep(0.1)
        return [message["text"] for message in self.shown[customer] if message["sender"] != "contact"]

    def pictures(self, customer):
        return [card["image_url"] for one in self.shown[customer] for card in one["cards"] if card["image_url"]]

    def taps(self, customer):
        offered = ([card["tap"] for card in one["cards"]] + one["choices"] for one in self.shown[customer])
        return [self.message(customer, words) for taps in offered for words in taps if words]

    async def _follow(self, customer, shown):
        while True:
            after = {"after": shown[-1]["id"] if shown else None}
            headers = headers_of(self.tokens[customer])
            async with self.call("stream", json=after, headers=headers, raise_for_status=True) as response:
                async for messages in batches(response):
                    shown += messages
            await asyncio.sleep(0.2)


class Emulator(base.BaseEmulator):
    async def start(self):
        self.settings, self.streams = {}, []
        self.http = ClientSession(connector=TCPConnector(limit=0), timeout=ClientTimeout())

    async def stop(self):
        for stream in self.streams:
            stream.cancel()
        await asyncio.gather(*self.streams, return_exceptions=True)
        await self.http.close()

    def new_account(self):
        return Account(self)
