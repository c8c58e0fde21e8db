"""Connected accounts. The database itself keeps each with one assistant."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

import asyncpg

from config.errors import Conflict
from storage.db.database import Connection, Database, Queries, Row, fetch_one, transaction

_WITH_LANGUAGE = """
    SELECT p.*, t.settings ->> 'language' AS language FROM platforms p JOIN tenants t ON t.id = p.tenant_id"""
_CONNECTED = _WITH_LANGUAGE + " WHERE p.status <> 'disconnected'"
_CHANGEABLE = ("name", "linked_id", "credentials", "options", "send_rate", "ai_mode_config")
_TAKEN = "This account is already connected to another shop, which must disconnect it first."


async def get(db: Queries, platform_id: UUID) -> Row:
    return await fetch_one(db, _WITH_LANGUAGE + " WHERE p.id = $1", platform_id)


async def of_tenant(db: Queries, tenant_id: UUID) -> list[Row]:
    return await db.fetch(_CONNECTED + " AND p.tenant_id = $1 ORDER BY p.created_at", tenant_id)


async def connected(db: Queries, ids: Collection[UUID]) -> list[Row]:
    return await db.fetch(_CONNECTED + " AND p.id = ANY ($1)", list(ids))


async def by_external_ids(db: Queries, type_name: str, ids: Collection[str]) -> list[Row]:
    query = _CONNECTED + " AND p.type = $1 AND (p.external_id = ANY ($2) OR p.linked_id = ANY ($2))"
    return await db.fetch(query, type_name, list(ids))


async def versions(db: Queries) -> dict[UUID, int]:
    rows = await db.fetch("SELECT id, version FROM platforms WHERE status <> 'disconnected'")
    return {row["id"]: row["version"] for row in rows}


async def claim(db: Queries, platform: dict[str, Any]) -> UUID:
    """Connect an account. One that this shop had before gets its history back."""
    columns = ("tenant_id", "assistant_id", "type", "external_id", "webhook_secret", *_CHANGEABLE)
    try:
        platform_id: UUID | None = await db.fetchval(
            """INSERT INTO platforms AS p (tenant_id, assistant_id, type, external_id, webhook_secret,
                                           name, linked_id, credentials, options, send_rate, ai_mode_config)
               VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
               ON CONFLICT (tenant_id, type, external_id) DO UPDATE SET
                   assistant_id = $2, webhook_secret = $5, name = $6, linked_id = $7, credentials = $8, options = $9,
                   send_rate = $10, ai_mode_config = $11, status = 'active', connected_at = now(),
                   version = p.version + 1, updated_at = now()
               WHERE p.status = 'disconnected' RETURNING id""",
            *(platform[column] for column in columns),
        )
    except asyncpg.UniqueViolationError:
        platform_id = None
    if platform_id is None:
        raise Conflict(_TAKEN, code="platform_taken")
    return platform_id


async def change(db: Queries, platform_id: UUID, changes: dict[str, Any]) -> None:
    """New credentials also clear the mark of dead ones."""
    columns = [column for column in _CHANGEABLE if column in changes]
    settings = "".join(f"{column} = ${number}, " for number, column in enumerate(columns, 2))
    if "credentials" in changes:
        settings += "status = 'active', error_message = NULL, "
    try:
        await db.execute(
            f"""UPDATE platforms SET {settings} version = version + 1, updated_at = now()
                WHERE id = $1 AND status <> 'disconnected'""",
            *(platform_id, *(changes[column] for column in columns)),
        )
    except asyncpg.UniqueViolationError:
        raise Conflict(_TAKEN, code="platform_taken") from None


async def rotate_credentials(db: Queries, platform_id: UUID, former: str, renewed: str) -> None:
    """Does nothing if the shop gave new credentials meanwhile."""
    await db.execute(
        "UPDATE platforms SET credentials = $3, version = version + 1 WHERE id = $1 AND credentials = $2",
        *(platform_id, former, renewed),
    )


async def set_ai_mode(db: Queries, platform_id: UUID, enabled: bool, until: datetime | None = None) -> None:
    """With `until`, it switches back then, unless it was already so for good."""
    await db.execute(
        """UPDATE platforms SET ai_mode_enabled = $2, updated_at = now(),
               ai_mode_until = CASE WHEN ai_mode_enabled <> $2 AND ai_mode_until IS NULL
                                      OR ai_mode_enabled = $2 AND ai_mode_until IS NOT NULL THEN $3::timestamptz END
           WHERE id = $1""",
        *(platform_id, enabled, until),
    )


async def end_timed_ai_modes(db: Queries) -> None:
    await db.execute(
        "UPDATE platforms SET ai_mode_enabled = NOT ai_mode_enabled, ai_mode_until = NULL WHERE ai_mode_until <= now()"
    )


async def _close_conversations(connection: Connection, platform_id: UUID) -> None:
    # The platform's lock waits for intake under way, and holds back the next until this commits.
    await connection.execute("SELECT FROM platforms WHERE id = $1 FOR UPDATE", platform_id)
    await connection.execute(
        """UPDATE conversations SET status = 'closed', closed_at = now(), updated_at = now(), handoff_at = NULL
           WHERE id IN (SELECT c.id FROM contacts k JOIN conversations c ON c.contact_id = k.id
                        WHERE k.platform_id = $1 AND c.status = 'open'
                        ORDER BY c.contact_id, c.thread FOR NO KEY UPDATE OF c)""",
        platform_id,
    )


async def move(db: Queries, platform_id: UUID, assistant_id: UUID) -> None:
    """Its conversations close, and stay with the old assistant."""
    async with transaction(db) as connection:
        await _close_conversations(connection, platform_id)
        await connection.execute(
            "UPDATE platforms SET assistant_id = $2, version = version + 1, updated_at = now() WHERE id = $1",
            *(platform_id, assistant_id),
        )


async def disconnect(db: Database, platform_id: UUID, unsent_reason: str) -> None:
    """Erases the credentials and frees the account. The history stays."""
    async with transaction(db) as connection:
        await _close_conversations(connection, platform_id)
        await connection.execute(
            """WITH freed AS (
                   UPDATE platforms SET status = 'disconnected', credentials = NULL, webhook_secret = NULL,
                       webhook_url = NULL, cursor = NULL, error_message = NULL, ai_mode_enabled = false,
                       ai_mode_until = NULL, version = version + 1, updated_at = now() WHERE id = $1
               ), unsent AS (DELETE FROM outbox WHERE platform_id = $1 RETURNING message_id, message_time)
               UPDATE messages m SET status = 'failed', error_code = 'disconnected', error_message = $2
               FROM unsent WHERE m.id = message_id AND m.created_at = message_time AND m.status = 'pending'""",
            *(platform_id, unsent_reason),
        )


async def mark_dead(db: Queries, platform_id: UUID, version: int, reason: str) -> None:
    """Only if nothing changed since `version`: the shop may have just reconnected."""
    await db.execute(
        """WITH dead AS (
               UPDATE platforms SET status = 'error', error_message = $3, version = version + 1, updated_at = now()
               WHERE id = $1 AND version = $2 AND status = 'active' RETURNING tenant_id)
           INSERT INTO alerts (tenant_id, kind, platform_id, detail, once)
           SELECT tenant_id, 'dead_platform', $1, $3, concat('dead ', $1, date_trunc('hour', now())) FROM dead
           ON CONFLICT DO NOTHING""",
        *(platform_id, version, reason),
    )


async def warn(db: Queries, platform_id: UUID, warning: str, lasts: timedelta = timedelta()) -> None:
    """The warning stays for at least `lasts`, and then until the platform next works."""
    await db.execute(
        "UPDATE platforms SET error_message = $2, warning_until = now() + $3 WHERE id = $1 AND status = 'active'",
        *(platform_id, warning, lasts),
    )


async def note_working(db: Queries, platform_id: UUID, webhook_url: str | None) -> None:
    await db.execute(
        """UPDATE platforms SET last_sync = now(), webhook_url = $2,
                                error_message = CASE WHEN warning_until > now() THEN error_message END
           WHERE id = $1 AND status = 'active'""",
        *(platform_id, webhook_url),
    )


async def cursor(db: Queries, platform_id: UUID) -> dict[str, Any] | None:
    saved: dict[str, Any] | None = await db.fetchval("SELECT cursor FROM platforms WHERE id = $1", platform_id)
    return saved


async def save_cursor(db: Queries, platform_id: UUID, position: dict[str, Any]) -> None:
    await db.execute(
        """UPDATE platforms SET cursor = $2, last_sync = now(), error_message =
               CASE WHEN warning_until > now() OR status = 'error' THEN error_message END
           WHERE id = $1 AND status <> 'disconnected'""",
        *(platform_id, position),
    )


async def enqueue_upkeep(db: Queries) -> None:
    await db.execute(
        """SELECT enqueue_job('keep_up_platform', tenant_id, jsonb_build_object('platform_id', id), id::text)
           FROM platforms WHERE status = 'active'"""
    )
