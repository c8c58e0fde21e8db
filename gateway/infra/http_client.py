"""The gateway's ways to the outside, as adapters see them (`adapters.contract.Services`)."""

import hmac
import ipaddress
from collections.abc import Mapping

from aiohttp import ClientSession, ClientTimeout, DummyCookieJar, TCPConnector, web

from adapters.contract import Download
from config.settings import Settings
from gateway.infra.fetching import Fetcher

CALL_SECONDS = 20


class Outside:
    def __init__(self, settings: Settings, secret_key: str) -> None:
        self.settings = settings
        self._secret_key = secret_key.encode()
        self._fetcher = Fetcher(settings.allow_private_hosts)
        # No shared cap on connections: one platform that hangs must not use up another's.
        self.http = ClientSession(
            connector=TCPConnector(limit=0),
            timeout=ClientTimeout(total=CALL_SECONDS, sock_connect=5),
            cookie_jar=DummyCookieJar(),
        )

    async def close(self) -> None:
        await self.http.close()
        await self._fetcher.close()

    async def fetch(self, url: str, *, headers: Mapping[str, str] | None = None) -> Download:
        return await self._fetcher.fetch(url, headers=headers)

    async def post(self, url: str, body: bytes, headers: Mapping[str, str]) -> None:
        await self._fetcher.post(url, body, headers)

    async def resolve(self, host: str) -> str:
        return await self._fetcher.resolve(host)

    def derive_key(self, purpose: str) -> str:
        return hmac.digest(self._secret_key, purpose.encode(errors="replace"), "sha256").hex()

    def client_address(self, request: web.Request) -> str:
        hops = ",".join(request.headers.getall("X-Forwarded-For", ())).replace(",", " ").split()
        address = request.remote or ""
        while hops and self._is_trusted_proxy(address):
            address = hops.pop()
        return address

    def _is_trusted_proxy(self, address: str) -> bool:
        try:
            ip = ipaddress.ip_address(address)
        except ValueError:
            return False
        return any(ip in network for network in self.settings.trusted_proxies)
