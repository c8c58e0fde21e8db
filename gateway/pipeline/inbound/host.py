"""The gateway as one account's adapter sees it (`adapters.contract.Host`)."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID, uuid4

from adapters.contract import C, VisibleMessage
from adapters.errors import Failure, PlatformError
from adapters.events import Event, Json
from adapters.outgoing import Card
from config.errors import NotFound
from gateway.infra.http_client import CALL_SECONDS
from gateway.infra.signing import Signer
from gateway.infra.tasks import UnfinishedWork, through_outage, wait_for_signal
from gateway.pipeline.inbound.intake import Intake
from gateway.services.platforms.connection import PlatformConnection
from gateway.services.platforms.connections import Connections
from storage import platforms
from storage.db import leases
from storage.db.database import Database, Row
from storage.db.signals import Signals
from storage.inbox import contacts, conversations
from storage.vault import Vault

REFRESH_LEASE = timedelta(seconds=3 * CALL_SECONDS)  # must outlast the call that spends a single-use token
HEARTBEAT_SECONDS = 15
PAGE = 200


@dataclass(frozen=True, slots=True)
class AccountHost:
    platform_id: UUID
    db: Database
    vault: Vault
    signals: Signals
    signer: Signer
    connections: Connections
    intake: Intake
    unfinished: UnfinishedWork

    async def _connection(self) -> PlatformConnection:
        if connection := await self.connections.get(self.platform_id):
            return connection
        raise NotFound("This platform is no longer connected.")

    async def submit(self, events: Sequence[Event], cursor: Json | None = None) -> None:
        await self.intake.submit(await self._connection(), events)
        if cursor is not None:
            await platforms.save_cursor(self.db, self.platform_id, cursor)

    async def cursor(self) -> Json | None:
        return await platforms.cursor(self.db, self.platform_id)

    async def is_staff(self, customer_id: str) -> bool:
        connection = await self._connection()
        return await contacts.is_staff(self.db, connection.tenant_id, connection.type, customer_id)

    async def rotate(self, stale: C, refresh: Callable[[C], Awaitable[C]]) -> C:
        # Once a token is spent its successor must be stored, whatever becomes of the caller.
        return await asyncio.shield(self.unfinished.start(self._rotate(stale, refresh)))

    async def _rotate(self, stale: C, refresh: Callable[[C], Awaitable[C]]) -> C:
        db, vault, token = self.db, self.vault, uuid4()
        for _ in range(4 * CALL_SECONDS):
            if await leases.hold(db, [f"refresh {self.platform_id}"], token, REFRESH_LEASE):
                break
            await asyncio.sleep(0.25)
        else:
            raise PlatformError(Failure.RETRY, "another process is refreshing the token")
        try:
            if not (sealed := (await platforms.get(db, self.platform_id))["credentials"]):
                raise PlatformError(Failure.CREDENTIALS, "disconnected")
            current = type(stale).model_validate(vault.open(sealed))
            if current == stale:
                current = await refresh(stale)
                renewed = vault.seal(current.model_dump(mode="json"))
                await through_outage(lambda: platforms.rotate_credentials(db, self.platform_id, sealed, renewed))
                self.signals.broadcast("platforms")
        finally:
            await leases.release(db, token)
        await self.connections.reload(self.platform_id)
        return current

    async def follow(self, customer_id: str, after: UUID | None) -> AsyncIterator[list[VisibleMessage]]:
        db = self.db
        with self.signals.watch((await self._connection()).follower_topic(customer_id)) as changed:
            place = await conversations.place_of(db, self.platform_id, customer_id, after) if after else None
            while await self.connections.get(self.platform_id):
                rows = await conversations.of_customer(db, self.platform_id, customer_id, place, PAGE)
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
                "url": self.signer.file_path(file["id"], file["filename"]),
            }
            for file in row["attachments"]
            if file["path"]
        ]
        choices, cards = row["metadata"].get("choices", ()), [Card(**one) for one in row["metadata"].get("cards", ())]
        return VisibleMessage(
            row["id"], row["sender_type"], row["content"], row["created_at"], row["external_id"], choices, files, cards
        )
