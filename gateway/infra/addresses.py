"""This gateway's own address, and its callers'."""

import ipaddress
from dataclasses import dataclass

from aiohttp import web

from config.settings import Settings

API_PREFIX = "/api/v1"


@dataclass(slots=True)
class OwnAddress:
    public_url: str | None
    local_url: str | None = None  # where this process serves, if it does

    @property
    def base_url(self) -> str:
        """For links that people open."""
        return self.public_url or self.local_url or ""


def client_address(request: web.Request, settings: Settings) -> str:
    """The caller's address, as told by trusted proxies."""
    hops = ",".join(request.headers.getall("X-Forwarded-For", ())).replace(",", " ").split()
    address = request.remote or ""
    while hops and _is_trusted_proxy(address, settings):
        address = hops.pop()
    return address


def _is_trusted_proxy(address: str, settings: Settings) -> bool:
    try:
        ip = ipaddress.ip_address(address)
    except ValueError:
        return False
    return any(ip in network for network in settings.trusted_proxies)
