"""Reaching URLs and hosts that a tenant or a message supplied, without reaching the operator's own network."""

import asyncio
import ipaddress
import socket
from collections.abc import Mapping

from aiohttp import (
    AddrInfoType,
    ClientConnectorError,
    ClientError,
    ClientSession,
    ClientTimeout,
    DummyCookieJar,
    TCPConnector,
)

from adapters.contract import Download
from config.errors import Forbidden, NotFound, Refusal, TooLarge, Unavailable

MAX_BYTES = 50 * 2**20
POST_SECONDS = 10
# These IPv6 ranges carry an IPv4 address inside, which may be a private one.
_TUNNELS = [ipaddress.ip_network(n) for n in ("::/96", "64:ff9b::/96", "64:ff9b:1::/48", "2002::/16", "2001::/32")]


def is_public(address: str) -> bool:
    try:
        ip = ipaddress.ip_address(address)
    except ValueError:
        return False
    if isinstance(ip, ipaddress.IPv6Address):
        if ip.is_site_local:
            return False
        ip = ip.ipv4_mapped or ip
    return ip.is_global and not ip.is_multicast and not any(ip in tunnel for tunnel in _TUNNELS)


class _PrivateAddress(OSError):
    """An `OSError`, so that aiohttp goes on to a name's other addresses and reports it if none is left."""


def _public_socket(target: AddrInfoType) -> socket.socket:
    """Opens a socket for a public address only.

    It is given the very address that is about to be connected to, which covers redirects, literal addresses however
    they are spelt, and a name that changes its answer.
    """
    family, kind, protocol, _, address = target
    if not is_public(str(address[0])):
        raise _PrivateAddress
    return socket.socket(family, kind, protocol)


def _forbidden() -> Forbidden:
    return Forbidden(
        "That address is private; only the operator can allow it, with SCAPBOT_ALLOW_PRIVATE_HOSTS.",
        code="private_address",
    )


def _refusal(error: Exception, failed: str) -> Refusal:
    if isinstance(error, ValueError):
        return Refusal("That is not a valid URL.")
    if isinstance(error, ClientConnectorError) and isinstance(error.os_error, _PrivateAddress):
        return _forbidden()
    return Unavailable(f"The URL could not be {failed} ({type(error).__name__}).")


class Fetcher:
    """Failures are `Refusal`s. `Unavailable` is the one that may pass."""

    def __init__(self, allow_private: bool) -> None:
        self._allow_private = allow_private
        self._http = ClientSession(
            connector=TCPConnector(socket_factory=None if allow_private else _public_socket),
            timeout=ClientTimeout(total=60, sock_connect=10),
            cookie_jar=DummyCookieJar(),
            headers={"User-Agent": "ScapBot"},
        )

    async def close(self) -> None:
        await self._http.close()

    async def resolve(self, host: str) -> str:
        try:
            found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
        except (OSError, ValueError):
            raise Unavailable("That host name could not be found.") from None
        addresses = [str(entry[4][0]) for entry in sorted(found, key=lambda entry: entry[0] != socket.AF_INET)]
        if not self._allow_private and not all(map(is_public, addresses)):
            raise _forbidden()
        return addresses[0]

    async def fetch(self, url: str, *, headers: Mapping[str, str] | None = None, limit: int = MAX_BYTES) -> Download:
        if not url.lower().startswith(("http://", "https://")):
            raise Refusal("Only http and https URLs can be fetched.")
        too_large = TooLarge(f"The file is larger than {limit // 2**20} MB.")
        try:
            async with self._http.get(url, headers=headers, max_redirects=5) as response:
                if response.status != 200:
                    may_pass = response.status in (202, 408, 429) or response.status >= 500
                    raise (Unavailable if may_pass else NotFound)(f"The URL answered with HTTP {response.status}.")
                if (response.content_length or 0) > limit:
                    raise too_large
                content = bytearray()
                async for piece in response.content.iter_any():
                    content += piece
                    if len(content) > limit:
                        raise too_large
                return Download(bytes(content), response.content_type)
        except (ValueError, ClientError, TimeoutError) as error:
            raise _refusal(error, "fetched") from None

    async def post(self, url: str, body: bytes, headers: Mapping[str, str]) -> None:
        """Any 2xx is success. No redirect is followed, and the answer's body is never read."""
        try:
            async with self._http.post(
                url, data=body, headers=headers, allow_redirects=False, timeout=ClientTimeout(total=POST_SECONDS)
            ) as response:
                if response.status // 100 != 2:
                    raise Unavailable(f"The URL answered with HTTP {response.status}.")
        except (ValueError, ClientError, TimeoutError) as error:
            raise _refusal(error, "reached") from None
