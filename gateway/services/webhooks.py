"""Telling a shop's other systems of orders and hand-overs, signed as Standard Webhooks describes."""

import base64
import hmac
import secrets
import time
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, get_args
from uuid import UUID

import orjson
from pydantic import AnyHttpUrl, BaseModel, Field

from config.assistant import Strict
from config.errors import Conflict, Refusal
from config.settings import Settings
from gateway.infra.http_client import HttpClient
from gateway.services.access import requires
from gateway.services.paging import Page, Paging
from storage import jobs, webhooks
from storage.accounts import tenants
from storage.accounts.users import User
from storage.db.database import Database, Row, transaction
from storage.vault import Vault

Event = Literal[
    "order.created", "order.updated", "order.completed", "order.cancelled", "order.returned", "conversation.handed_over"
]
MAX_WEBHOOKS = 10
WAITS = (5, 30, 120, 600, 1800, 3600, 7200, 14_400, 28_800, 28_800)  # seconds after each failure: about a day in all
_PREFIX = "whsec_"


class NewWebhook(Strict):
    url: AnyHttpUrl
    events: list[Event] = Field(list(get_args(Event)), min_length=1, max_length=20)


class OutgoingWebhook(BaseModel):
    id: UUID
    host: str = Field(description="The rest of its URL may hold a token, and is not shown.")
    events: list[str]
    created_at: datetime
    secret: str | None = Field(None, repr=False, description="Given once, when the webhook is made.")


class Delivery(BaseModel):
    id: UUID
    event: str
    status: Literal["pending", "delivered", "failed"]
    attempts: int
    error_message: str | None
    created_at: datetime


@dataclass(frozen=True, slots=True)
class Webhooks:
    db: Database
    settings: Settings
    vault: Vault
    http: HttpClient

    @requires("settings")
    async def add(self, user: User, new: NewWebhook) -> OutgoingWebhook:
        if len(url := str(new.url)) > 2000:
            raise Refusal("url: at most 2,000 characters.")
        await self.http.resolve((new.url.host or "").strip("[]"))
        if new.url.scheme != "https" and not self.settings.allow_private_hosts:
            raise Refusal("url: use https, since customers' details are sent to it.")
        secret = _PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
        async with transaction(self.db) as connection:
            await tenants.get(connection, user.tenant_id, lock=True)
            if len(await webhooks.of_tenant(connection, user.tenant_id)) >= MAX_WEBHOOKS:
                raise Conflict(f"A shop may have {MAX_WEBHOOKS} webhooks; remove one first.")
            row = await webhooks.add(
                connection, user.tenant_id, self.vault.seal(url), self.vault.seal(secret), list(new.events)
            )
        return self._shown(row, secret)

    @requires("settings")
    async def listed(self, user: User) -> list[OutgoingWebhook]:
        return [self._shown(row) for row in await webhooks.of_tenant(self.db, user.tenant_id)]

    @requires("settings")
    async def remove(self, user: User, webhook_id: UUID) -> None:
        await webhooks.remove(self.db, webhook_id)

    @requires("settings")
    async def deliveries(self, user: User, webhook_id: UUID, paging: Paging) -> Page[Delivery]:
        rows = await webhooks.deliveries(
            self.db, webhook_id, paging.place(tuple[datetime, UUID], None), paging.limit + 1
        )
        return paging.page([Delivery(**row) for row in rows], lambda delivery: (delivery.created_at, delivery.id))

    @requires("settings")
    async def retry_failed(self, user: User, webhook_id: UUID) -> None:
        await webhooks.revive(self.db, webhook_id)

    async def deliver(self, delivery_id: UUID, attempts: int) -> None:
        """One attempt. A failure queues the next."""
        if (delivery := await webhooks.pending(self.db, delivery_id, attempts)) is None:
            return
        body = orjson.dumps({"type": delivery["event"], "timestamp": delivery["created_at"], "data": delivery["data"]})
        headers = _signed(self.vault.open(delivery["secret"]), str(delivery_id), body)
        status, error = "delivered", None
        try:
            await self.http.post(self.vault.open(delivery["url"]), body, headers)
        except Refusal as refusal:
            status, error = "pending" if attempts < len(WAITS) else "failed", str(refusal)
        async with transaction(self.db) as connection:
            if await webhooks.note_attempt(connection, delivery, status, error) and status == "pending":
                arguments = {"delivery_id": delivery_id, "attempts": attempts + 1}
                await jobs.enqueue(
                    connection, "deliver_webhook", delivery["tenant_id"], arguments, delay=WAITS[attempts]
                )

    def _shown(self, row: Row, secret: str | None = None) -> OutgoingWebhook:
        host = AnyHttpUrl(self.vault.open(row["url"])).host or ""
        return OutgoingWebhook(
            id=row["id"], host=host, events=row["events"], created_at=row["created_at"], secret=secret
        )


def _signed(secret: str, delivery_id: str, body: bytes) -> dict[str, str]:
    now = str(int(time.time()))
    digest = hmac.digest(
        base64.b64decode(secret.removeprefix(_PREFIX)), f"{delivery_id}.{now}.".encode() + body, "sha256"
    )
    return {
        "Content-Type": "application/json",
        "webhook-id": delivery_id,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
    }
