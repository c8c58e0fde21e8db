"""Calls to the outside."""

from aiohttp import ClientSession, ClientTimeout, DummyCookieJar, TCPConnector

from config.settings import Settings
from gateway.infra.fetching import Fetcher

CALL_SECONDS = 20


class HttpClient(Fetcher):
    """`session` is for the hosts that the operator set. A URL from a tenant or a message goes through the methods."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.allow_private_hosts)
        # No shared cap on connections: one platform that hangs must not use up another's.
        self.session = ClientSession(
            connector=TCPConnector(limit=0),
            timeout=ClientTimeout(total=CALL_SECONDS, sock_connect=5),
            cookie_jar=DummyCookieJar(),
        )

    async def close(self) -> None:
        await self.session.close()
        await super().close()
