"""OAuth v4. A refresh token works once, and using it ends the access token that came with it."""

import hashlib
import time
from base64 import urlsafe_b64encode
from urllib.parse import urlencode

from adapters.common.fields import text_in
from adapters.common.transport import call
from adapters.contract import Services
from adapters.errors import Failure, PlatformError
from adapters.events import Json
from adapters.zalo.account import ZaloApp, ZaloCredentials
from adapters.zalo.fields import number_in
from adapters.zalo.manifest import ZaloSettings
from config.errors import Refusal
from config.settings import Settings

HOUR = 3600
LIFETIME = 25 * HOUR
REFRESH_AHEAD = 8 * HOUR
# A pasted token's age is unknown. It is taken to fall due an hour after connecting; if it ends sooner, a call says so.
ASSUMED_REMAINDER = REFRESH_AHEAD + HOUR


def operator_app(settings: Settings) -> ZaloApp:
    if app := ZaloApp.of_operator(settings):
        return app
    raise Refusal(
        "Signing in with Zalo needs SCAPBOT_ZALO_APP_ID, SCAPBOT_ZALO_APP_SECRET and SCAPBOT_ZALO_OA_SECRET_KEY."
    )


def permission_url(settings: Settings, redirect_uri: str, state: str, verifier: str) -> str:
    challenge = urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"=").decode()
    query = {"app_id": operator_app(settings).id, "redirect_uri": redirect_uri, "code_challenge": challenge}
    return f"{ZaloSettings.of(settings).zalo_oauth_url}/v4/oa/permission?{urlencode({**query, 'state': state})}"


def is_due(credentials: ZaloCredentials) -> bool:
    return credentials.expires_at is not None and credentials.expires_at - time.time() < REFRESH_AHEAD


async def refreshed(services: Services, stale: ZaloCredentials) -> ZaloCredentials:
    app = ZaloApp.of(stale, services.settings)
    pair, expires_at = await request_tokens(
        services, app, grant_type="refresh_token", refresh_token=stale.refresh_token
    )
    return stale.model_copy(update=pair).expiring_at(expires_at)


async def request_tokens(services: Services, app: ZaloApp, **grant: str) -> tuple[Json, int]:
    """The two tokens, as fields of `ZaloCredentials`, and when the access token ends."""
    url = f"{ZaloSettings.of(services.settings).zalo_oauth_url}/v4/oa/access_token"
    try:
        answer = await call(
            services.http, "POST", url, headers={"secret_key": app.secret}, data={"app_id": app.id, **grant}
        )
    except PlatformError as error:
        raise surely_unsent(error) from None
    access, refresh = text_in(answer.body, "access_token"), text_in(answer.body, "refresh_token")
    # A refusal may come with HTTP 200, with no code, or with no body at all: only both tokens mean success.
    if access and refresh:
        lifetime = number_in(answer.body, "expires_in") or LIFETIME
        return {"access_token": access, "refresh_token": refresh}, int(time.time()) + lifetime
    code = number_in(answer.body, "error")
    if answer.status >= 500 or answer.status in (408, 429) or code in (-32, -200):
        raise PlatformError(Failure.RETRY, f"token request: {code or f'HTTP {answer.status}'}")
    raise PlatformError(
        Failure.CREDENTIALS, f"token request: {code or 'refused'}", advice="adapters.zalo.token_refused"
    )


def surely_unsent(error: PlatformError) -> PlatformError:
    """For a call that comes before the send: whatever became of it, the message has not left."""
    return PlatformError(Failure.RETRY, error.detail) if error.failure is Failure.UNKNOWN_OUTCOME else error
