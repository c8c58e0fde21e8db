"""aiogram's transport, on the gateway's connections.

Unlike the stock session it posts JSON, returns results as plain dicts, and raises errors that cannot hold the token.
"""

from collections.abc import AsyncGenerator
from functools import cache
from typing import Any

import orjson
from aiogram import Bot
from aiogram.client.session.base import BaseSession
from aiogram.client.telegram import TelegramAPIServer
from aiogram.methods import TelegramMethod
from aiogram.types import BufferedInputFile
from aiohttp import ClientSession, ClientTimeout, FormData
from pydantic import BaseModel

from adapters.common.fields import object_in, text_in
from adapters.common.transport import HttpResponse, call, download
from adapters.errors import Failure, PlatformError
from adapters.events import Json

# Telegram gives these one status, so only their names tell them apart.
_BY_NAME = {
    "BUSINESS_PEER_USAGE_MISSING": (Failure.WINDOW_CLOSED, None),
    "BUSINESS_PEER_INVALID": (Failure.WINDOW_CLOSED, None),
    "BUSINESS_CONNECTION_": (Failure.ACCOUNT, "adapters.telegram.business_rights"),
    "business connection not found": (Failure.ACCOUNT, "adapters.telegram.business_rights"),
    "BOT_ACCESS_FORBIDDEN": (Failure.ACCOUNT, "adapters.telegram.business_rights"),
    "chat not found": (Failure.RECIPIENT_GONE, None),
    "bad webhook": (Failure.ACCOUNT, "adapters.telegram.unreachable"),
}
_BY_STATUS = {
    400: (Failure.REJECTED, None),
    401: (Failure.CREDENTIALS, None),
    403: (Failure.RECIPIENT_GONE, None),
    404: (Failure.REJECTED, None),
    409: (Failure.ACCOUNT, "adapters.telegram.conflict"),
    413: (Failure.REJECTED, None),
    429: (Failure.RATE_LIMITED, None),
}


class JsonSession(BaseSession):
    def __init__(self, http: ClientSession, base_url: str) -> None:
        super().__init__(api=TelegramAPIServer.from_base(base_url))
        self._http = http

    async def close(self) -> None:
        """The connections belong to the gateway."""

    async def make_request(self, bot: Bot, method: TelegramMethod[Any], timeout: int | None = None) -> Any:
        name, arguments = method.__api_method__, _given(method)
        answer = await self._post(bot, name, arguments, timeout)
        if answer.body.get("ok") is not True and (moved := _advice(answer).get("migrate_to_chat_id")):
            answer = await self._post(bot, name, {**arguments, "chat_id": moved}, timeout)
        if answer.body.get("ok") is not True:
            raise _error(answer, name, bot.token)
        return answer.body.get("result")

    async def _post(self, bot: Bot, name: str, arguments: Json, seconds: int | None) -> HttpResponse:
        request: Json = {"timeout": _timeout(seconds)} if seconds else {}
        if any(type(value) is BufferedInputFile for value in arguments.values()):
            request["data"] = _form(arguments)
        else:
            request["body"] = arguments
        return await call(self._http, "POST", self.api.api_url(bot.token, name), **request)

    async def stream_content(self, url: str, *_: Any, **__: Any) -> AsyncGenerator[bytes, None]:
        yield (await download(self._http, url)).content


@cache
def _timeout(seconds: int) -> ClientTimeout:
    return ClientTimeout(total=seconds, sock_connect=5)


def _given(method: TelegramMethod[Any]) -> Json:
    """Only what the caller set: walking every field of a method costs more than the rest of the call."""
    return {name: _plain(value) for name in method.model_fields_set if (value := getattr(method, name)) is not None}


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_plain, value))
    return value.model_dump(exclude_unset=True) if isinstance(value, BaseModel) else value


def _form(arguments: Json) -> FormData:
    form = FormData(quote_fields=False)  # quoting would show a Vietnamese file name in percent signs
    for name, value in arguments.items():
        if isinstance(value, BufferedInputFile):
            form.add_field(name, value.data, filename=value.filename)
        else:
            form.add_field(name, value if isinstance(value, str) else orjson.dumps(value).decode())
    return form


def _advice(answer: HttpResponse) -> Json:
    return object_in(answer.body, "parameters")


def _error(answer: HttpResponse, method: str, token: str) -> PlatformError:
    if "ok" not in answer.body:  # a proxy or a block page spoke, not Telegram
        return PlatformError(Failure.RETRY, f"HTTP {answer.status}")
    description = text_in(answer.body, "description").replace(token, "…").replace(token.replace(":", "%3A"), "…")
    code = answer.body.get("error_code")
    status = code if isinstance(code, int) else answer.status
    if status == 404 and method == "getMe":  # every server has this method, so it is the token that is unknown
        status = 401
    named = (verdict for name, verdict in _BY_NAME.items() if name in description)
    failure, advice = next(named, _BY_STATUS.get(status, (Failure.RETRY, None)))
    wait = _advice(answer).get("retry_after")
    retry_after = wait if isinstance(wait, int | float) else None
    return PlatformError(failure, description or f"HTTP {status}", retry_after=retry_after, advice=advice)
