"""The queue of background jobs."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import TYPE_CHECKING, Any, cast
from uuid import UUID

from storage.db.database import Database, Queries, dedicated

if TYPE_CHECKING:
    from pgqueuer import PgQueuer


async def enqueue(
    db: Queries, name: str, tenant_id: UUID, arguments: dict[str, Any], *, once: str | None = None, delay: float = 0
) -> None:
    """Inside a transaction, the job exists only if that commits.

    Nothing is added while a job with the same name and `once` waits or runs.
    """
    await db.execute(
        "SELECT enqueue_job($1, $2, $3, $4, $5)", name, tenant_id, arguments, once, timedelta(seconds=delay)
    )


@asynccontextmanager
async def job_queue(db: Database) -> AsyncIterator["PgQueuer"]:
    """PgQueuer on a connection of its own. It is told to shut down if that connection is lost."""
    from pgqueuer import PgQueuer

    async with dedicated(db) as connection:
        await connection.reset_type_codec("jsonb", schema="pg_catalog")  # it reads and writes JSON as text
        queue = PgQueuer.from_asyncpg_connection(cast("Any", connection))
        connection.add_termination_listener(lambda _: queue.shutdown.set())
        yield queue


async def uncount_attempt(db: Queries, job_id: int) -> None:
    """For a job that is about to be put back untried."""
    await db.execute("UPDATE pgqueuer SET attempts = attempts - 1 WHERE id = $1", job_id)


async def forget_finished(db: Queries) -> None:
    """The log takes several rows for each job. Only those of failures are of use later."""
    await db.execute("DELETE FROM pgqueuer_log WHERE status IN ('queued', 'picked', 'successful')")
    await db.execute("DELETE FROM pgqueuer_statistics")
