"""Access tokens for XOAUTH2, from Google or Microsoft."""

import time

from adapters.common.fields import id_in, text_in
from adapters.common.transport import call
from adapters.contract import Services
from adapters.email.account import EmailCredentials
from adapters.email.manifest import EmailSettings
from adapters.errors import Failure, PlatformError

_MARGIN_SECONDS = 300


def needs_token(credentials: EmailCredentials) -> bool:
    return not credentials.password and credentials.expires_at - time.time() < _MARGIN_SECONDS


async def refreshed(services: Services, stale: EmailCredentials) -> EmailCredentials:
    settings = EmailSettings.of(services.settings)
    url = f"{settings.google_oauth_url}/token"
    if stale.provider == "microsoft":
        url = f"{settings.microsoft_oauth_url}/{stale.tenant}/oauth2/v2.0/token"
    form = stale.model_dump(include={"client_id", "client_secret", "refresh_token"}, exclude_none=True)
    try:
        answer = await call(services.http, "POST", url, data={"grant_type": "refresh_token", **form})
    except PlatformError as error:
        raise PlatformError(Failure.RETRY, f"OAuth: {error.detail}") from None
    if not (token := text_in(answer.body, "access_token")):
        failure = Failure.CREDENTIALS if answer.status in (400, 401) else Failure.RETRY
        raise PlatformError(failure, f"OAuth: {text_in(answer.body, 'error') or answer.status}")
    lifetime = id_in(answer.body, "expires_in")
    return stale.model_copy(
        update={
            "access_token": token,
            "expires_at": int(time.time()) + (int(lifetime) if lifetime.isdecimal() else 3600),
            "refresh_token": text_in(answer.body, "refresh_token") or stale.refresh_token,
        }
    )
