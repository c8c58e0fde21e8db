"""Named work that one process at a time may do."""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from storage.db.database import Queries

LEASE = timedelta(seconds=10)
RENEW_SECONDS = 2.0


async def hold(db: Queries, names: Collection[str], token: UUID, length: timedelta = LEASE) -> set[str]:
    """Take or renew these leases, and give the names now held."""
    rows = await db.fetch(
        """INSERT INTO leases AS l SELECT name, $2, now() + $3 FROM unnest($1::text[]) name ORDER BY name
           ON CONFLICT (name) DO UPDATE SET token = $2, expires_at = excluded.expires_at
           WHERE l.token = $2 OR l.expires_at <= now() RETURNING name""",
        *(list(names), token, length),
    )
    return {row["name"] for row in rows}


async def end_stalled_writes(db: Queries) -> None:
    """A process that froze while reading a write's large result keeps its rows locked, and no timeout covers that."""
    await db.execute(
        """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
           WHERE datname = current_database() AND usename = current_user AND application_name = 'scapbot'
             AND wait_event = 'ClientWrite' AND backend_xid IS NOT NULL AND query_start < now() - $1::interval""",
        LEASE,
    )


async def release(db: Queries, token: UUID) -> None:
    await db.execute("DELETE FROM leases WHERE token = $1", token)
