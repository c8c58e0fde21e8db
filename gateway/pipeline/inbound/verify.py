"""From a webhook's bytes to each account's events: verify, then parse."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from typing import cast
from uuid import UUID

from adapters.contract import Receiver, Screener, Webhook
from adapters.errors import PlatformError
from adapters.events import Event, Json
from adapters.registry import adapter_type
from config.errors import NotFound, Refusal, Unavailable
from gateway.services.platforms.connection import PlatformConnection
from gateway.services.platforms.connections import Connections

MISSHAPEN = (KeyError, IndexError, TypeError, AttributeError, ValueError, OverflowError, OSError, RecursionError)
MAX_UNADDRESSED_BYTES = 2048  # such a body is checked against every account's secret
Share = tuple[PlatformConnection, list[Json]]  # an account, and the items of one delivery that are proven to be its own
log = logging.getLogger(__name__)


class ScreeningFailed(Unavailable):
    """It is the platform that is away, not our storage."""


@dataclass(slots=True)
class InboundWebhook:
    type_name: str
    platform_id: UUID | None  # None on a URL that all accounts share
    webhook: Webhook
    verified_for: Collection[UUID] = ()  # accounts whose secret it matched on arrival, and may have changed since

    @property
    def kind(self) -> type[Receiver]:
        return cast("type[Receiver]", adapter_type(self.type_name))

    def verifies(self, connection: PlatformConnection) -> bool:
        try:
            return connection.id in self.verified_for or cast("Receiver", connection.adapter).verify(self.webhook)
        except MISSHAPEN:
            return False

    def split(self) -> list[tuple[str, Json]]:
        try:
            payload = self.webhook.payload
        except (ValueError, RecursionError):
            payload = None
        if not isinstance(payload, dict):
            raise Refusal("The body is not a JSON object.", code="invalid_json")
        items = []
        try:
            for item in self.kind.split(payload):
                items.append(item)
        except MISSHAPEN as error:
            log.warning("Part of a %s webhook has an unknown shape (%s).", self.type_name, type(error).__name__)
        return items


async def verified_shares(connections: Connections, delivery: InboundWebhook) -> list[Share]:
    """None for accounts that are not connected. Asks the database only about an unknown account or signature."""
    if delivery.platform_id is None:
        return await _on_shared_url(connections, delivery)
    connection = await connections.get(delivery.platform_id)
    if connection and connection.type != delivery.type_name:
        raise NotFound("There is no such webhook.")
    if connection and not delivery.verifies(connection):
        connection = await connections.reload(delivery.platform_id)  # its secret may have just changed
        if connection and not delivery.verifies(connection):
            raise _bad_signature(delivery)
    return [(connection, [item for _, item in delivery.split()])] if connection else []


async def _on_shared_url(connections: Connections, delivery: InboundWebhook) -> list[Share]:
    """Each item counts only if the body verifies with the secret of the very account that the item names."""
    items: dict[str, list[Json]] = {}
    for account, item in delivery.split():
        items.setdefault(account, []).append(item)
    if not items:
        return _for_whole_app(connections, delivery)
    named = await connections.find(delivery.type_name, items)
    verified = {account: connection for account, connection in named.items() if delivery.verifies(connection)}
    if doubted := named.keys() - verified.keys():
        named = await connections.find(delivery.type_name, doubted, fresh=True)
        verified |= {account: connection for account, connection in named.items() if delivery.verifies(connection)}
        if named and not verified:
            raise _bad_signature(delivery)
    return [(connection, items[account]) for account, connection in verified.items()]


def _for_whole_app(connections: Connections, delivery: InboundWebhook) -> list[Share]:
    payload = delivery.webhook.payload
    if len(delivery.webhook.body) > MAX_UNADDRESSED_BYTES or not delivery.kind.is_for_whole_app(payload):
        return []
    return [
        (one, [payload]) for one in connections.loaded() if one.type == delivery.type_name and delivery.verifies(one)
    ]


def _bad_signature(delivery: InboundWebhook) -> Refusal:
    log.warning("A %s webhook had a wrong signature, and was not stored.", delivery.type_name)
    refusal = Refusal("The signature does not match.", code="bad_signature")
    refusal.status = delivery.kind.bad_signature_status
    return refusal


async def events_of(connection: PlatformConnection, items: list[Json]) -> list[Event]:
    receiver = cast("Receiver", connection.adapter)
    events: list[Event] = []
    for item in items:
        try:
            events += receiver.parse(item)
        except MISSHAPEN as error:
            log.warning("An event of platform %s has an unknown shape (%s).", connection.id, type(error).__name__)
    try:
        return await receiver.screen(events) if isinstance(receiver, Screener) else events
    except PlatformError:
        raise ScreeningFailed("The platform could not be asked about this event; try again shortly.") from None
