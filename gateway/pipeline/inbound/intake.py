"""Stores what arrives, before anyone is told that it has."""

import logging
from collections.abc import Sequence
from datetime import timedelta

from adapters.events import Edit, Event, Json, MessageEvent, Receipt, Renumbered, Trouble, Unsend, Withdrawal
from config.errors import Unavailable
from gateway.pipeline.inbound import event_rows
from gateway.services.platforms.connection import PlatformConnection
from gateway.services.platforms.connections import Connections
from storage.db.batching import Batcher
from storage.db.database import BAD_VALUES, OUTAGES, Database
from storage.db.signals import Signals, inbox_topic
from storage.files import FileStore
from storage.inbox import contacts
from storage.pipeline import intake
from storage.privacy import erasure

MAX_WAITING = 20_000
log = logging.getLogger(__name__)


class Outdated(Unavailable):
    """The account was disconnected a moment ago, and may by now be another shop's."""


class Intake:
    def __init__(self, db: Database, files: FileStore, signals: Signals, connections: Connections) -> None:
        self._db, self._files, self._signals = db, files, signals
        self._connections = connections
        self._messages = Batcher(self._store_messages)
        self._updates = Batcher(self._store_updates)

    async def submit(self, connection: PlatformConnection, events: Sequence[Event]) -> None:
        """Returns once all are stored. An event that can never be stored is logged, and holds up no other."""
        if len(self._messages) + len(self._updates) > MAX_WAITING:
            raise Unavailable("The gateway is overloaded; try again shortly.", retry_after=5)
        try:
            await self._submit(connection, events)
        except Outdated:
            raise
        except OUTAGES as error:
            raise Unavailable("The event could not be stored; try again shortly.") from error

    async def _submit(self, connection: PlatformConnection, events: Sequence[Event]) -> None:
        if any(isinstance(event, MessageEvent) and event.author != "customer" for event in events):
            events = await self._without_own_echoes(connection, events)
        messages: list[Json] = []
        updates: list[Json] = []
        for event in events:
            try:
                if isinstance(event, MessageEvent):
                    row = event_rows.message_row(connection, event)
                    if event.media:
                        row["attachments"] = await event_rows.attachment_rows(self._files, connection, event)
                    messages.append(row)
                elif isinstance(event, Edit | Unsend | Receipt):
                    updates.append(event_rows.update_row(connection, event))
                elif isinstance(event, Renumbered):
                    await self._store(connection, messages, updates)  # these still bear the former id
                    messages, updates = [], []
                    await contacts.renumber(self._db, connection.id, event.former_id, event.customer_id)
                elif isinstance(event, Withdrawal):
                    key = event_rows.key_of(connection, event)
                    await erasure.request(self._db, *key, event.customer_id, event.metadata)
                elif isinstance(event, Trouble) and await intake.is_new(
                    self._db, *event_rows.key_of(connection, event)
                ):
                    await self._connections.report(connection, event.error, timedelta(days=1))
            except (TypeError, AttributeError, *BAD_VALUES) as error:
                _log_dropped(connection, error)
        await self._store(connection, messages, updates)

    async def _store(self, connection: PlatformConnection, messages: list[Json], updates: list[Json]) -> None:
        # Messages first: the same delivery may hold a message and its edit.
        for batcher, rows in ((self._messages, messages), (self._updates, updates)):
            failure: Exception | None = None
            for stored in [batcher.add(row) for row in rows]:
                try:
                    if not await stored:
                        failure = Outdated("This platform has just been disconnected.")
                except BAD_VALUES as error:
                    _log_dropped(connection, error)
                except Exception as error:  # noqa: BLE001 - raised below, once the rest have been awaited
                    failure = error
            if failure:
                raise failure
        self._signals.broadcast(inbox_topic(connection.tenant_id))
        if connection.adapter.is_followed:
            for row in messages:
                self._signals.broadcast(connection.follower_topic(row["customer_id"]))

    async def _without_own_echoes(self, connection: PlatformConnection, events: Sequence[Event]) -> list[Event]:
        """The echo of our own send only proves that it was sent."""
        echoes = [event for event in events if isinstance(event, MessageEvent) and event.author != "customer"]
        matches = iter(await intake.match_echoes(self._db, connection.id, list(map(event_rows.echo_row, echoes))))
        kept: list[Event] = []
        for event in events:
            if not isinstance(event, MessageEvent) or event.author == "customer":
                kept.append(event)
            elif own_id := next(matches):
                kept.append(Receipt(event.key, "sent", target=event.external_id, outbox_id=own_id))
            elif event.author == "ours":  # remembered, since a later catch-up cannot tell who sent it
                await intake.is_new(self._db, *event_rows.key_of(connection, event))
            else:
                kept.append(event)
        return kept

    async def _store_messages(self, rows: list[Json]) -> list[bool]:
        connected = await intake.store_messages(self._db, rows)
        self._signals.wake_one("turns")
        return [row["platform_id"] in connected for row in rows]

    async def _store_updates(self, rows: list[Json]) -> list[bool]:
        await intake.store_updates(self._db, rows)
        return [True] * len(rows)


def _log_dropped(connection: PlatformConnection, error: Exception) -> None:
    log.error("An event of platform %s cannot be stored (%s).", connection.id, type(error).__name__)
