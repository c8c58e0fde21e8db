"""Webhooks: verify, parse, store, and only then answer 200."""

import asyncio
import logging
from typing import cast
from uuid import UUID

from aiohttp import web

from adapters.contract import Receiver, Screener, Webhook
from adapters.errors import PlatformError
from adapters.events import Event, Json
from adapters.registry import ADAPTERS, adapter_type
from config.errors import NotFound, Refusal, Unavailable
from gateway.app import App
from gateway.platforms.connection import Connection
from gateway.platforms.connections import TypeDirectory, webhook_path

MISSHAPEN = (KeyError, IndexError, TypeError, AttributeError, ValueError, OverflowError, OSError, RecursionError)
log = logging.getLogger(__name__)


def platform_routes(app: App) -> list[web.RouteDef]:
    routes: list[web.RouteDef] = []
    for name in ADAPTERS:
        kind = adapter_type(name)
        routes += kind.routes(app.outside, TypeDirectory(app.connections, name))
        if issubclass(kind, Receiver):
            hooks = _Hooks(app, name, kind)
            path = cast("str", webhook_path(name, "{platform_id}"))
            routes.append(web.post(path, hooks.shared if kind.shares_url else hooks.own))
    return routes


class _Hooks:
    def __init__(self, app: App, type_name: str, kind: type[Receiver]) -> None:
        self._app, self._type, self._kind = app, type_name, kind

    async def own(self, request: web.Request) -> web.Response:
        try:
            platform_id = UUID(request.match_info["platform_id"])
        except ValueError:
            raise NotFound("There is no such webhook.") from None
        webhook = Webhook(await request.read(), request.headers)
        connection = await self._app.connections.get(platform_id)
        if connection and connection.type != self._type:
            raise NotFound("There is no such webhook.")
        if connection and not _verifies(connection, webhook):
            connection = await self._app.connections.reload(platform_id)  # its secret may have just changed
            if connection and not _verifies(connection, webhook):
                return self._bad_signature()
        if connection:
            await self._take(connection, [item for _, item in self._split(webhook)])
        return web.Response()

    async def shared(self, request: web.Request) -> web.Response:
        """Each item counts only if the body verifies with the secret of the very account that the item names."""
        webhook = Webhook(await request.read(), request.headers)
        items: dict[str, list[Json]] = {}
        for account, item in self._split(webhook):
            items.setdefault(account, []).append(item)
        named = await self._app.connections.find(self._type, items)
        verified = {account: connection for account, connection in named.items() if _verifies(connection, webhook)}
        if doubted := named.keys() - verified.keys():
            named = await self._app.connections.find(self._type, doubted, fresh=True)
            verified |= {account: connection for account, connection in named.items() if _verifies(connection, webhook)}
            if named and not verified:
                return self._bad_signature()
        takes = [self._take(connection, items[account]) for account, connection in verified.items()]
        await (takes[0] if len(takes) == 1 else asyncio.gather(*takes))
        return web.Response()

    def _bad_signature(self) -> web.Response:
        log.warning("A %s webhook had a wrong signature, and was not stored.", self._type)
        error = {"code": "bad_signature", "message": "The signature does not match."}
        return web.json_response({"error": error}, status=self._kind.bad_signature_status)

    def _split(self, webhook: Webhook) -> list[tuple[str, Json]]:
        try:
            payload = webhook.payload
        except (ValueError, RecursionError):
            payload = None
        if not isinstance(payload, dict):
            raise Refusal("The body is not a JSON object.", code="invalid_json")
        items = []
        try:
            for item in self._kind.split(payload):
                items.append(item)
        except MISSHAPEN as error:
            log.warning("Part of a %s webhook has an unknown shape (%s).", self._type, type(error).__name__)
        return items

    async def _take(self, connection: Connection, items: list[Json]) -> None:
        receiver = cast("Receiver", connection.adapter)
        events: list[Event] = []
        for item in items:
            try:
                events += receiver.parse(item)
            except MISSHAPEN as error:
                log.warning("An event of platform %s has an unknown shape (%s).", connection.id, type(error).__name__)
        if isinstance(receiver, Screener):
            try:
                events = await receiver.screen(events)
            except PlatformError:
                raise Unavailable("The platform could not be asked about this event; try again shortly.") from None
        await self._app.intake.submit(connection, events)


def _verifies(connection: Connection, webhook: Webhook) -> bool:
    try:
        return cast("Receiver", connection.adapter).verify(webhook)
    except MISSHAPEN:
        return False
