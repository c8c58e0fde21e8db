"""Handing one mail to the shop's SMTP server."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiosmtplib

from adapters.contract import Services
from adapters.email.account import EmailCredentials
from adapters.email.network import connection_error, open_socket, tls_context
from adapters.errors import Failure, PlatformError

COMMAND_SECONDS = 30.0
DATA_SECONDS = 120.0
_BY_STATUS = {
    "5.1.1": Failure.RECIPIENT_GONE,
    "5.1.2": Failure.RECIPIENT_GONE,
    "5.1.10": Failure.RECIPIENT_GONE,
    "5.2.1": Failure.RECIPIENT_GONE,
    "5.4.5": Failure.QUOTA,
    "5.7.30": Failure.CREDENTIALS,
}


@asynccontextmanager
async def connect(services: Services, credentials: EmailCredentials) -> AsyncIterator[aiosmtplib.SMTP]:
    """Signed in, and over TLS before any secret is sent."""
    is_secure = credentials.security == "tls"
    port = credentials.smtp_port or (25 if not is_secure else 465 if credentials.smtp_starttls is False else 587)
    upgrades = port != 465 if credentials.smtp_starttls is None else credentials.smtp_starttls
    smtp = aiosmtplib.SMTP(
        hostname=credentials.smtp_host,
        local_hostname="[127.0.0.1]",  # what mail programs say, and it gives away no name of ours
        use_tls=is_secure and not upgrades,
        start_tls=is_secure and upgrades,
        tls_context=tls_context() if is_secure else None,
        timeout=COMMAND_SECONDS,
    )
    try:
        await smtp.connect(sock=await open_socket(services, credentials.smtp_host, port, credentials.security))
        await smtp.ehlo()
        if not credentials.password:
            await smtp.auth_xoauth2(credentials.username, credentials.access_token or "")
        elif smtp.supports_extension("auth"):
            await smtp.login(credentials.username, credentials.password)
        yield smtp
    except aiosmtplib.SMTPResponseException as refusal:
        raise _refused(refusal) from None
    except (OSError, aiosmtplib.SMTPException) as error:
        raise connection_error("SMTP", error) from None
    finally:
        smtp.close()


async def send(services: Services, credentials: EmailCredentials, recipient: str, content: bytes) -> None:
    is_plain = (credentials.own_address + recipient).isascii()
    async with connect(services, credentials) as smtp:
        if not (is_plain or smtp.supports_extension("smtputf8")):
            raise PlatformError(Failure.REJECTED, "SMTP: the server takes only ASCII addresses")
        await smtp.mail(credentials.own_address, options=[] if is_plain else ["SMTPUTF8"], encoding="utf-8")
        await smtp.rcpt(recipient, encoding="utf-8")
        try:
            await smtp.data(content, timeout=DATA_SECONDS)
        except OSError as error:
            raise PlatformError(Failure.UNKNOWN_OUTCOME, f"SMTP: {type(error).__name__}") from None


def _refused(refusal: aiosmtplib.SMTPResponseException) -> PlatformError:
    status = found[0] if (found := re.match(r"\d\.\d{1,3}\.\d{1,3}", refusal.message)) else ""
    detail = f"SMTP {refusal.code} {status}".strip()
    if refusal.code < 500:
        return PlatformError(Failure.RETRY, detail)
    failure = Failure.CREDENTIALS if refusal.code in (530, 534, 535) else _BY_STATUS.get(status, Failure.REJECTED)
    if failure is Failure.REJECTED and isinstance(refusal, aiosmtplib.SMTPSenderRefused):
        return PlatformError(Failure.ACCOUNT, detail, advice="adapters.email.sender_refused")
    return PlatformError(failure, detail, advice="adapters.email.sign_in" if failure is Failure.CREDENTIALS else None)
