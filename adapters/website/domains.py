"""Which sites may show a widget."""

import ipaddress
import re
from collections.abc import Iterable

from yarl import URL

_HOST_NAME = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")
_SCHEME = re.compile(r"^([a-z]+:)?//")


def host_of(url: str) -> str | None:
    """A web address's host, as browsers name it: lower case, and international names in ASCII."""
    try:
        parsed = URL(url)
        host = (parsed.raw_host or "").rstrip(".")
        if ":" in host:
            host = str(ipaddress.IPv6Address(host))
        elif not _HOST_NAME.fullmatch(host):
            return None
    except (ValueError, IndexError):
        return None
    return host if parsed.scheme in ("http", "https") else None


def tidy_domain(typed: str) -> str:
    """`HTTPS://Shop.vn:8443/sale` becomes `shop.vn`. A leading `*.` stays."""
    address = _SCHEME.sub("", typed.strip().lower())
    wildcard = "*." if address.startswith("*.") else ""
    address = address.removeprefix(wildcard)
    host = host_of(f"http://[{address}]") if address.count(":") > 1 else None
    host = host or host_of(f"http://{address}")
    if not host or (wildcard and "." not in host):
        raise ValueError("must be a domain such as shop.vn or *.shop.vn")
    return wildcard + host


def is_allowed(host: str, domains: Iterable[str]) -> bool:
    """`shop.vn` and `www.shop.vn` are one site. `*.shop.vn` is that site and everything under it."""
    return any(
        f".{host}".endswith(domain[1:])
        if domain.startswith("*.")
        else host.removeprefix("www.") == domain.removeprefix("www.")
        for domain in domains
    )
