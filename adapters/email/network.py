"""Reaching a tenant's mail server: at the very address that was checked, with TLS checked against its name."""

import asyncio
import ipaddress
import socket
import ssl
from functools import cache

from adapters.contract import Services
from adapters.errors import Failure, PlatformError
from config.errors import Refusal, Unavailable

CONNECT_SECONDS = 10


@cache
def tls_context() -> ssl.SSLContext:
    return ssl.create_default_context()


async def checked_address(services: Services, host: str, security: str) -> str:
    try:
        address = await services.resolve(host)
    except Unavailable:
        raise PlatformError(Failure.RETRY, host, advice="adapters.email.unknown_host") from None
    except Refusal:
        raise PlatformError(Failure.ACCOUNT, host, advice="adapters.email.private_host") from None
    if security == "none" and ipaddress.ip_address(address).is_global:
        raise PlatformError(Failure.ACCOUNT, host, advice="adapters.email.needs_tls")
    return address


async def open_socket(services: Services, host: str, port: int, security: str) -> socket.socket:
    address = await checked_address(services, host, security)
    connection = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, proto=socket.IPPROTO_TCP)
    connection.setblocking(False)
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            await asyncio.get_running_loop().sock_connect(connection, (address, port))
    except BaseException:
        connection.close()
        raise
    return connection


def connection_error(protocol: str, error: BaseException) -> PlatformError:
    """Says what kind of fault it was, and nothing that the other end wrote."""
    cause = error if isinstance(error, ssl.SSLError) else error.__cause__
    if isinstance(cause, ssl.SSLCertVerificationError):
        return PlatformError(
            Failure.ACCOUNT, f"{protocol}: {cause.verify_message}", advice="adapters.email.certificate"
        )
    return PlatformError(Failure.RETRY, f"{protocol}: {type(error).__name__}", advice="adapters.email.unreachable")
