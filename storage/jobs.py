"""The queue of background jobs."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from storage.database import Queries


async def enqueue(
    db: Queries, name: str, tenant_id: UUID, arguments: dict[str, Any], *, once: str | None = None, delay: float = 0
) -> None:
    """Inside a transaction, the job exists only if that commits.

    Nothing is added while a job with the same name and `once` waits or runs.
    """
    await db.execute(
        "SELECT enqueue_job($1, $2, $3, $4, $5)", name, tenant_id, arguments, once, timedelta(seconds=delay)
    )
