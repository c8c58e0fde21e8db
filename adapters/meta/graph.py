"""Calls to the Graph API, with its error codes turned into failures."""

import hmac
import re
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Annotated, Any
from urllib.parse import parse_qsl

from pydantic import Field

from adapters.common.fields import id_in, object_in, objects_in, text_in
from adapters.common.transport import call
from adapters.contract import Services
from adapters.errors import Failure, PlatformError
from adapters.events import Json
from adapters.meta.settings import MetaSettings

NodeId = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
Secret = Annotated[str, Field(pattern=r"^[!-~]{1,2000}$")]
# By code, or by code and subcode, which wins.
Failures = Mapping[int | tuple[int, int], Failure]

_PATH_SEGMENT = re.compile(r"[A-Za-z0-9_][\w.:=-]*", re.ASCII)
_SHARED_FAILURES: Failures = {
    **dict.fromkeys((1, 2), Failure.RETRY),
    **dict.fromkeys((4, 17, 32, 613), Failure.RATE_LIMITED),
    **dict.fromkeys((102, 190), Failure.CREDENTIALS),
    **dict.fromkeys((3, 10, 368, *range(200, 300)), Failure.ACCOUNT),
}


class GraphError(PlatformError):
    """An `error` object, from an answer or a webhook. Judged by its codes, never by its wording."""

    def __init__(self, error: Json, failures: Failures, status: int = 400) -> None:
        self.code, self.subcode = (
            value if isinstance(value := error.get(name), int) else -1 for name in ("code", "error_subcode")
        )
        failure = (
            failures.get((self.code, self.subcode))
            or failures.get(self.code)
            or _SHARED_FAILURES.get(self.code)
            or self._by_status(status)
        )
        label = "/".join(str(code) for code in (self.code, self.subcode) if code >= 0) or f"HTTP {status}"
        reason = (
            text_in(object_in(error, "error_data"), "details") or text_in(error, "message") or text_in(error, "title")
        )
        super().__init__(failure, re.sub(r"https?://\S+", "", f"{label} {reason}").strip())

    @staticmethod
    def _by_status(status: int) -> Failure:
        if status >= 500:
            return Failure.RETRY
        return {401: Failure.CREDENTIALS, 429: Failure.RATE_LIMITED}.get(status, Failure.REJECTED)


@dataclass(frozen=True)
class Graph:
    """The API as one token sees it. With `app_secret`, each call proves that the token is that app's."""

    services: Services
    token: str = field(repr=False)
    app_secret: str = field(default="", repr=False)
    failures: Failures = field(default_factory=dict, repr=False)

    @property
    def authorization(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}

    async def get(self, *path: str, **query: str) -> Json:
        return await self.request("GET", *path, query=query)

    async def request(self, method: str, *path: str, query: Mapping[str, str] | None = None, **content: Any) -> Json:
        if not all(map(_PATH_SEGMENT.fullmatch, path)):
            raise PlatformError(Failure.REJECTED, "not a Graph API id")
        params = dict(query or {})
        if self.app_secret:
            params["appsecret_proof"] = hmac.digest(self.app_secret.encode(), self.token.encode(), "sha256").hex()
        url = "/".join((MetaSettings.of(self.services.settings).meta_api_url, *path))
        answer = await call(self.services.http, method, url, params=params, headers=self.authorization, **content)
        if answer.status == 200 and "error" not in answer.body:
            return answer.body
        error = object_in(answer.body, "error")
        secrets = (self.token, *(params.get(name, "") for name in ("client_secret", "fb_exchange_token", "code")))
        for secret in filter(None, secrets):  # Meta quotes a malformed token back
            error = {**error, "message": text_in(error, "message").replace(secret, "…")}
        raise GraphError(error, self.failures, answer.status)

    async def confirm(self, node: str, claimed_id: str, fields: str, advice: str) -> Json:
        """The node, once Meta has accepted the token with this app secret and named the claimed id."""
        try:
            found = await self.get(node, fields=fields)
        except GraphError as error:
            if error.failure.is_passing or error.failure is Failure.CREDENTIALS:
                raise
            raise PlatformError(Failure.CREDENTIALS, error.detail, advice=advice) from None
        if id_in(found, "id") != claimed_id:
            raise PlatformError(Failure.CREDENTIALS, advice=advice)
        return found

    async def subscribe(self, node: str, advice: str, **query: str) -> None:
        """Have the node's events sent to the token's app."""
        try:
            await self.request("POST", node, "subscribed_apps", query=query)
        except GraphError as error:
            if error.failure in (Failure.ACCOUNT, Failure.REJECTED):
                raise PlatformError(Failure.ACCOUNT, error.detail, advice=advice) from None
            raise

    async def walk(self, listing: Json, *path: str, most_pages: int) -> AsyncIterator[Json]:
        """Each item of a listing and of its later pages. Only the query of `next` is used: the token stays here."""
        for pages_left in reversed(range(most_pages)):
            for item in objects_in(listing, "data"):
                yield item
            query = dict(parse_qsl(text_in(object_in(listing, "paging"), "next").partition("?")[2]))
            query.pop("access_token", None)
            if not query or not pages_left:
                return
            listing = await self.request("GET", *path, query=query)


@contextmanager
def if_permitted() -> Iterator[None]:
    """For a call that the account can do without: Meta's refusal of it is no fault, unless the token is dead."""
    try:
        yield
    except GraphError as error:
        if error.failure not in (Failure.REJECTED, Failure.ACCOUNT, Failure.RECIPIENT_GONE):
            raise
