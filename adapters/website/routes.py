"""The calls that the widget makes.

All are POSTs: a browser leaves `Origin` out of a GET to the page's own site, and proxies hold back a streamed GET.
"""

import asyncio
import json
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from uuid import UUID

from aiohttp import web

from adapters.contract import AnyAdapter, Directory, Services, VisibleMessage
from adapters.events import Json, MessageEvent
from adapters.website.appearance import appearance
from adapters.website.domains import host_of, is_allowed
from adapters.website.limits import FILE_LIMIT, JSON_LIMIT, Limits
from adapters.website.messages import as_shown, file_message, text_message
from adapters.website.signing import new_visitor, visitor_of
from config.errors import Forbidden, NotFound, Refusal, TooLarge, Unauthorized
from config.throttle import network_of

log = logging.getLogger(__name__)

STREAM_SECONDS = 300  # then the widget connects again, and is checked again
BODY_SECONDS = 300

# No cookie is involved, and `Origin` is checked here. So any page may read an answer, and thereby why it was refused.
HEADERS = {"Access-Control-Allow-Origin": "*", "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
PREFLIGHT_HEADERS = HEADERS | {
    "Access-Control-Allow-Methods": "POST",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, X-Message-Id, X-File-Name",
    "Access-Control-Max-Age": "7200",
}
STREAM_HEADERS = HEADERS | {
    "Content-Type": "text/event-stream",
    "Cache-Control": "no-store, no-transform",
    "X-Accel-Buffering": "no",
}


@dataclass(frozen=True, slots=True)
class WidgetCall:
    """A request to a connected widget from one of its sites."""

    request: web.Request
    widget: AnyAdapter
    site: str
    address: str

    def visitor(self) -> str:
        token = self.request.headers.get("Authorization", "").removeprefix("Bearer ")
        if visitor := visitor_of(self.widget.services, self.widget.account.external_id, token):
            return visitor
        raise Unauthorized("The visitor's token is missing, or not one of this widget's.")

    async def body(self, limit: int) -> bytes:
        too_large = TooLarge(f"The request is over {limit} bytes.")
        if (self.request.content_length or 0) > limit:
            raise too_large
        body = bytearray()
        try:
            async with asyncio.timeout(BODY_SECONDS):
                async for chunk in self.request.content.iter_any():
                    body += chunk
                    if len(body) > limit:
                        raise too_large
        except (TimeoutError, ConnectionError, web.RequestPayloadError):
            raise Refusal("The request did not arrive whole.", code="incomplete") from None
        return bytes(body)

    async def json(self) -> Json:
        with suppress(ValueError, RecursionError):
            if isinstance(body := json.loads(await self.body(JSON_LIMIT) or b"{}"), dict):
                return body
        raise Refusal("The request must be a JSON object.")

    async def submit(self, message: MessageEvent) -> web.Response:
        await self.widget.host.submit([message])
        return web.json_response({}, headers=HEADERS)


Handler = Callable[[WidgetCall], Awaitable[web.StreamResponse]]


class WidgetRoutes:
    def __init__(self, services: Services, directory: Directory) -> None:
        self._services, self._directory, self._limits = services, directory, Limits()

    def table(self) -> list[web.RouteDef]:
        handlers: dict[str, Handler] = {
            "appearance": self._appearance,
            "visitors": self._new_visitor,
            "messages": self._take_text,
            "files": self._take_file,
            "stream": self._stream,
        }
        return [
            web.route(method, f"/widget/{{widget_id:[0-9A-Za-z_-]+}}/{name}", partial(self._serve, answer))
            for name, handler in handlers.items()
            for method, answer in (("POST", handler), ("OPTIONS", self._preflight))
        ]

    async def _serve(self, handler: Handler, request: web.Request) -> web.StreamResponse:
        try:
            return await handler(await self._admit(request))
        except Refusal as refusal:
            # Answered here, because a browser hides an error that lacks the CORS header.
            return web.json_response(refusal.body, status=refusal.status, headers=HEADERS | refusal.headers)

    async def _admit(self, request: web.Request) -> WidgetCall:
        address = network_of(self._services.client_address(request))
        self._limits.calls.take(address)
        widget = await self._directory.find(request.match_info["widget_id"])
        if widget is None:
            raise NotFound("There is no widget with this id; check data-widget-id in the script tag.")
        site = host_of(request.headers.get("Origin", ""))
        if not (site and is_allowed(site, widget.account.credentials.allowed_domains)):
            raise Forbidden(f"{site or 'This page'} is not among the widget's allowed_domains.")
        return WidgetCall(request, widget, site, address)

    async def _preflight(self, call: WidgetCall) -> web.Response:
        return web.Response(status=204, headers=PREFLIGHT_HEADERS)

    async def _appearance(self, call: WidgetCall) -> web.Response:
        return web.json_response(appearance(call.widget.account, await call.json()), headers=HEADERS)

    async def _new_visitor(self, call: WidgetCall) -> web.Response:
        visitor, token = new_visitor(self._services, call.widget.account.external_id)
        return web.json_response({"id": visitor, "token": token}, headers=HEADERS)

    async def _take_text(self, call: WidgetCall) -> web.Response:
        visitor = call.visitor()
        self._limits.messages.take(visitor, call.address)
        return await call.submit(text_message(visitor, await call.json(), call.site))

    async def _take_file(self, call: WidgetCall) -> web.Response:
        visitor, headers = call.visitor(), call.request.headers
        with self._limits.open_uploads.hold(call.address):
            self._limits.files.take(visitor, call.address)
            client_id, name = headers.get("X-Message-Id"), headers.get("X-File-Name", "")
            content = await call.body(FILE_LIMIT)
            return await call.submit(file_message(visitor, client_id, name, call.request.content_type, content))

    async def _stream(self, call: WidgetCall) -> web.StreamResponse:
        visitor = call.visitor()
        self._limits.streams.take(visitor, call.address)
        last_seen = (await call.json()).get("after")
        try:
            after = None if last_seen is None else UUID(str(last_seen))
        except ValueError:
            raise Refusal("`after` must be the id of a message.") from None
        response = web.StreamResponse(headers=STREAM_HEADERS)
        with self._limits.open_streams.hold(call.address):
            # Once the answer has begun, the only way to report trouble is to end it. The widget connects again.
            try:
                await response.prepare(call.request)
                await _relay(call.widget.host.follow(visitor, after), response)
            except (ConnectionError, Refusal):
                pass
            except Exception as error:  # noqa: BLE001
                log.warning("A visitor's stream ended early: %r", error)
        return response


async def _relay(batches: AsyncIterator[list[VisibleMessage]], response: web.StreamResponse) -> None:
    ends_at = time.monotonic() + STREAM_SECONDS
    await response.write(b": open\n\n")
    async for messages in batches:
        await response.write(f"data: {json.dumps([as_shown(message) for message in messages])}\n\n".encode())
        if time.monotonic() >= ends_at:
            return
