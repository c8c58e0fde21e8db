"""Calls to LINE's Messaging API, and its ways of saying no."""

import re
from dataclasses import dataclass, field
from uuid import UUID

from adapters.common.fields import objects_in, text_in
from adapters.common.transport import HttpResponse, call, download
from adapters.contract import Download, Services
from adapters.errors import Failure, PlatformError
from adapters.events import Json
from adapters.line.manifest import LineSettings


def segment(name: str) -> str:
    """An id from a webhook, for use in a path."""
    if not re.fullmatch(r"[\w-]+", name, re.ASCII):
        raise PlatformError(Failure.REJECTED, "not a LINE id")
    return name


@dataclass(frozen=True, slots=True)
class LineApi:
    services: Services
    token: str = field(repr=False)

    async def ask(self, method: str, path: str, body: Json | None = None) -> Json:
        return _accepted(await self._call(method, path, body, {}))

    async def ask_unless_refused(self, method: str, path: str, body: Json | None = None) -> Json | None:
        try:
            return await self.ask(method, path, body)
        except PlatformError as error:
            if error.failure is Failure.REJECTED:
                return None
            raise

    async def push(self, to: str, messages: list[Json], retry_key: UUID) -> Json:
        # Only this call takes the key: others refuse it.
        headers = {"X-Line-Retry-Key": str(retry_key)}
        answer = await self._call("POST", "message/push", {"to": to, "messages": messages}, headers)
        if answer.status >= 500:  # it may have gone out all the same, so the next attempt must bear this key too
            raise PlatformError(Failure.UNKNOWN_OUTCOME, f"HTTP {answer.status}")
        return answer.body if answer.status == 409 else _accepted(answer)

    async def content(self, message_id: str) -> Download:
        url = f"{LineSettings.of(self.services.settings).line_data_url}/v2/bot/message/{segment(message_id)}/content"
        return await download(self.services.http, url, self._authorization)

    async def _call(self, method: str, path: str, body: Json | None, headers: dict[str, str]) -> HttpResponse:
        url = f"{LineSettings.of(self.services.settings).line_api_url}/v2/bot/{path}"
        return await call(self.services.http, method, url, body=body, headers=self._authorization | headers)

    @property
    def _authorization(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"}


def _accepted(answer: HttpResponse) -> Json:
    if answer.status in (200, 202):
        return answer.body
    words = text_in(answer.body, "message")
    details = [text_in(detail, "message") for detail in objects_in(answer.body, "details")]
    request_id = answer.headers.get("X-Line-Request-Id", "")
    detail = "; ".join(filter(None, [words or f"HTTP {answer.status}", *details, request_id]))
    if answer.status == 429:  # only the words tell a spent quota from haste
        raise PlatformError(Failure.QUOTA if "monthly limit" in words else Failure.RATE_LIMITED, detail)
    usual = Failure.REJECTED if 400 <= answer.status < 500 else Failure.RETRY
    raise PlatformError({401: Failure.CREDENTIALS, 403: Failure.ACCOUNT}.get(answer.status, usual), detail)
