"""Calls to the OA API, whose failures arrive inside HTTP 200."""

import hmac
import json
from collections.abc import Callable
from typing import Any

from aiohttp import FormData

from adapters.common.fields import id_in, object_in, text_in
from adapters.common.transport import HttpResponse, call
from adapters.contract import Account, Host, Services
from adapters.errors import Failure, PlatformError
from adapters.events import Json
from adapters.zalo import tokens
from adapters.zalo.account import ZaloApp, ZaloCredentials, ZaloOptions
from adapters.zalo.fields import number_in
from adapters.zalo.manifest import ZaloSettings

SMALLEST_PACKAGE = 100  # calls a minute

_CODES = {
    Failure.RETRY: (-200, -100),
    Failure.RATE_LIMITED: (-32,),
    Failure.CREDENTIALS: (-216, -220, -124),
    Failure.WINDOW_CLOSED: (-230, -232),
    Failure.RECIPIENT_GONE: (-213, -217, -218, -227, -244),
    Failure.QUOTA: (-211, -224, -320, -321),
    Failure.ACCOUNT: (-204, -205, -209, -212, -219, -221, -223, -235, -242, -248),
}
_FAILURES = {code: failure for failure, codes in _CODES.items() for code in codes}
_ADVICE = {
    -209: "adapters.zalo.app_inactive",
    -212: "adapters.zalo.permission",
    -218: "adapters.zalo.customer_cap",
    -221: "adapters.zalo.package",
    -223: "adapters.zalo.permission",
    -224: "adapters.zalo.package",
    -242: "adapters.zalo.app_secret",
    -320: "adapters.zalo.balance",
    -321: "adapters.zalo.balance",
}


async def request(services: Services, app: ZaloApp, token: str, method: str, path: str, **parts: Any) -> HttpResponse:
    proof = hmac.digest(app.secret.encode(), token.encode(), "sha256").hex()
    headers = {"access_token": token, "appsecret_proof": proof}
    answer = await call(
        services.http, method, ZaloSettings.of(services.settings).zalo_api_url + path, headers=headers, **parts
    )
    code = number_in(answer.body, "error")
    if code == 0:
        return answer
    if code is None:
        raise PlatformError(Failure.RATE_LIMITED if answer.status == 429 else Failure.RETRY, f"HTTP {answer.status}")
    failure = _FAILURES.get(code, Failure.RETRY if answer.status >= 500 else Failure.REJECTED)
    words = text_in(answer.body, "message").replace(token, "...")
    raise PlatformError(failure, f"{code} {words}".strip(), advice=_ADVICE.get(code))


async def describe_account(services: Services, app: ZaloApp, token: str) -> tuple[str, str]:
    """The id and name of the Official Account that a token belongs to."""
    found = object_in((await request(services, app, token, "GET", "/v2.0/oa/getoa")).body, "data")
    if not (oa_id := id_in(found, "oa_id") or id_in(found, "oaid")):
        raise PlatformError(Failure.ACCOUNT, "Zalo did not name the token's account")
    return oa_id, text_in(found, "name") or oa_id


class ZaloApi:
    """One account's calls. A refused token is refreshed once."""

    def __init__(self, account: Account[ZaloCredentials, ZaloOptions], services: Services, host: Host) -> None:
        self._account, self._services, self._host = account, services, host
        self.calls_a_minute = SMALLEST_PACKAGE

    async def get(self, path: str, **query: Any) -> Json:
        """The whole answer, since its `data` is an object for some paths and a list for others."""
        return await self._call("GET", path, lambda: {"params": {"data": json.dumps(query, separators=(",", ":"))}})

    async def post(self, path: str, body: Json) -> Json:
        return object_in(await self._call("POST", path, lambda: {"body": body}), "data")

    async def upload(self, kind: str, filename: str, mime_type: str, content: bytes) -> Json:
        def parts() -> Json:
            form = FormData(quote_fields=False)  # quoted, a Vietnamese name would reach the customer as %C3%A1
            form.add_field("file", content, filename=" ".join(filename.split()), content_type=mime_type)
            return {"data": form}

        try:
            return object_in(await self._call("POST", f"/v2.0/oa/upload/{kind}", parts), "data")
        except PlatformError as error:
            raise tokens.surely_unsent(error) from None

    async def rotate(self, stale: ZaloCredentials) -> bool:
        """Whether the tokens are brand new. They are not where another worker had replaced `stale` already."""
        is_new = False

        async def refresh(stored: ZaloCredentials) -> ZaloCredentials:
            nonlocal is_new
            is_new = True
            return await tokens.refreshed(self._services, stored)

        self._account.credentials = await self._host.rotate(stale, refresh)
        return is_new

    async def _call(self, method: str, path: str, parts: Callable[[], Json]) -> Json:
        # What another worker stored may have ended too, so that is worth one more round.
        rotations_left = 2
        while True:
            used = self._account.credentials
            app = ZaloApp.of(used, self._services.settings)
            try:
                answer = await request(self._services, app, used.access_token, method, path, **parts())
            except PlatformError as error:
                if error.failure is not Failure.CREDENTIALS or not rotations_left:
                    raise
                rotations_left = 0 if await self.rotate(used) else rotations_left - 1
            else:
                self.calls_a_minute = number_in(answer.headers, "X-RateLimit-Limit") or self.calls_a_minute
                return answer.body
