"""What the emulators of LINE and Viber share: a webhook for each account, signed with that account's secret."""

import json
from abc import abstractmethod
from urllib.parse import urlsplit

from aiohttp import ClientSession

from tests.emulators import base
from tests.emulators.base import eventually


class SigningAccount(base.Account):
    def __init__(self, emulator):
        self.emulator, self.platform, self.gateway_url = emulator, {}, None
        self.webhook_url = None
        self.calls = []  # (name, body), refused ones too

    @abstractmethod
    def sign(self, body, secret=None): ...

    def signed(self, payload):
        return self.sign(json.dumps(payload, ensure_ascii=False).encode())

    def forged(self, customer, text):
        return self.sign(self.message(customer, text).body, "another-secret")

    async def deliver(self, delivery):
        return await self.post(await eventually(lambda: self.webhook_url), delivery)

    async def post(self, url, delivery):
        url = self.gateway_url + urlsplit(url).path if self.gateway_url else url
        assert urlsplit(url).hostname in ("127.0.0.1", "localhost"), "emulators deliver on loopback only"
        headers = {"Content-Type": "application/json", **delivery.headers}
        async with self.emulator.http.post(url, data=delivery.body, headers=headers) as response:
            return response.status


class SigningEmulator(base.BaseEmulator):
    async def serve(self, app):
        self.accounts = {}  # by token
        self._runner, self.url = await base.listen(app)
        self.http = ClientSession()

    async def stop(self):
        await self.http.close()
        await self._runner.cleanup()
