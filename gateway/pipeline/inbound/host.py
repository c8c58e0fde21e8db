"""The gateway as one account's adapter sees it (`adapters.contract.Host`)."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING
from uuid import UUID, uuid4

from adapters.contract import C, VisibleMessage
from adapters.errors import Failure, PlatformError
from adapters.events import Event, Json
from config.errors import NotFound
from gateway.infra import signing
from gateway.infra.http_client import CALL_SECONDS
from gateway.infra.tasks import through_outage, wait_for_signal
from gateway.services.platforms.connection import PlatformConnection
from storage import platforms
from storage.db import leases
from storage.db.database import Row
from storage.inbox import contacts, conversations

if TYPE_CHECKING:
    from gateway.app import App

REFRESH_LEASE = timedelta(seconds=3 * CALL_SECONDS)  # must outlast the call that spends a single-use token
HEARTBEAT_SECONDS = 15
PAGE = 200


class AccountHost:
    def __init__(self, app: "App", platform_id: UUID) -> None:
        self._app, self._id = app, platform_id

    async def _connection(self) -> PlatformConnection:
        if connection := await self._app.connections.get(self._id):
            return connection
        raise NotFound("This platform is no longer connected.")

    async def submit(self, events: Sequence[Event], cursor: Json | None = None) -> None:
        await self._app.intake.submit(await self._connection(), events)
        if cursor is not None:
            await platforms.save_cursor(self._app.db, self._id, cursor)

    async def cursor(self) -> Json | None:
        return await platforms.cursor(self._app.db, self._id)

    async def is_staff(self, customer_id: str) -> bool:
        connection = await self._connection()
        return await contacts.is_staff(self._app.db, connection.tenant_id, connection.type, customer_id)

    async def rotate(self, stale: C, refresh: Callable[[C], Awaitable[C]]) -> C:
        # Once a token is spent its successor must be stored, whatever becomes of the caller.
        return await asyncio.shield(self._app.finish_before_closing(self._rotate(stale, refresh)))

    async def _rotate(self, stale: C, refresh: Callable[[C], Awaitable[C]]) -> C:
        db, vault, token = self._app.db, self._app.vault, uuid4()
        for _ in range(4 * CALL_SECONDS):
            if await leases.hold(db, [f"refresh {self._id}"], token, REFRESH_LEASE):
                break
            await asyncio.sleep(0.25)
        else:
            raise PlatformError(Failure.RETRY, "another process is refreshing the token")
        try:
            if not (sealed := (await platforms.get(db, self._id))["credentials"]):
                raise PlatformError(Failure.CREDENTIALS, "disconnected")
            current = type(stale).model_validate(vault.open(sealed))
            if current == stale:
                current = await refresh(stale)
                renewed = vault.seal(current.model_dump(mode="json"))
                await through_outage(lambda: platforms.rotate_credentials(db, self._id, sealed, renewed))
                self._app.signals.broadcast("platforms")
        finally:
            await leases.release(db, token)
        await self._app.connections.reload(self._id)
        return current

    async def follow(self, customer_id: str, after: UUID | None) -> AsyncIterator[list[VisibleMessage]]:
        db = self._app.db
        with self._app.signals.watch((await self._connection()).follower_topic(customer_id)) as changed:
            place = await conversations.place_of(db, self._id, customer_id, after) if after else None
            while await self._app.connections.get(self._id):
                rows = await conversations.of_customer(db, self._id, customer_id, place, PAGE)
                visible = []
                for row in rows:
                    if row["status"] == "pending":  # what follows must wait, or a replay would skip this one
                        break
                    place = (row["started_at"], row["seq"])
                    if row["status"] != "failed":
                        visible.append(self._visible(row))
                yield visible
                if len(rows) < PAGE or place != (rows[-1]["started_at"], rows[-1]["seq"]):
                    await wait_for_signal(changed, HEARTBEAT_SECONDS)

    def _visible(self, row: Row) -> VisibleMessage:
        files = [
            {
                "kind": file["kind"],
                "filename": file["filename"],
                "url": signing.file_path(self._app.outside, file["id"], file["filename"]),
            }
            for file in row["attachments"]
            if file["path"]
        ]
        choices = row["metadata"].get("choices", ())
        return VisibleMessage(
            row["id"], row["sender_type"], row["content"], row["created_at"], row["external_id"], choices, files
        )
