"""A shop's outgoing webhooks, and what is sent to them."""

from datetime import datetime
from typing import Any
from uuid import UUID

from storage.db.database import Queries, Row


async def add(db: Queries, tenant_id: UUID, sealed_url: str, sealed_secret: str, events: list[str]) -> Row:
    (row,) = await db.fetch(
        "INSERT INTO webhooks (tenant_id, url, secret, events) VALUES ($1, $2, $3, $4) RETURNING *",
        *(tenant_id, sealed_url, sealed_secret, events),
    )
    return row


async def of_tenant(db: Queries, tenant_id: UUID) -> list[Row]:
    return await db.fetch("SELECT * FROM webhooks WHERE tenant_id = $1 ORDER BY created_at", tenant_id)


async def remove(db: Queries, webhook_id: UUID) -> None:
    await db.execute("DELETE FROM webhooks WHERE id = $1", webhook_id)


async def queue(db: Queries, tenant_id: UUID, event: str, happenings: list[tuple[UUID, dict[str, Any]]]) -> None:
    """Each is a contact, and the data that holds their details."""
    await db.executemany(
        "SELECT queue_webhooks($1, $2, $3, $4)",
        [(tenant_id, contact_id, event, data) for contact_id, data in happenings],
    )


async def pending(db: Queries, delivery_id: UUID, attempts: int) -> Row | None:
    """None if that attempt has been made already."""
    return await db.fetchrow(
        """SELECT d.*, w.url, w.secret FROM webhook_deliveries d JOIN webhooks w ON w.id = d.webhook_id
           WHERE d.id = $1 AND d.status = 'pending' AND d.attempts = $2""",
        *(delivery_id, attempts),
    )


async def note_attempt(db: Queries, delivery: Row, status: str, error_message: str | None) -> bool:
    return bool(
        await db.fetchval(
            """UPDATE webhook_deliveries SET attempts = attempts + 1, status = $3, error_message = $4
               WHERE id = $1 AND attempts = $2 RETURNING true""",
            *(delivery["id"], delivery["attempts"], status, error_message),
        )
    )


async def revive(db: Queries, webhook_id: UUID) -> None:
    await db.execute(
        """WITH revived AS (
               UPDATE webhook_deliveries SET status = 'pending', attempts = 0
               WHERE webhook_id = $1 AND status = 'failed' RETURNING id, tenant_id, created_at)
           SELECT queue_delivery(tenant_id, id) FROM revived ORDER BY created_at""",
        webhook_id,
    )


async def deliveries(db: Queries, webhook_id: UUID, before: tuple[datetime, UUID] | None, limit: int) -> list[Row]:
    return await db.fetch(
        """SELECT * FROM webhook_deliveries
           WHERE webhook_id = $1 AND (created_at, id) < (coalesce($2::timestamptz, 'infinity'), $3)
           ORDER BY created_at DESC, id DESC LIMIT $4""",
        *(webhook_id, *(before or (None, None)), limit),
    )
