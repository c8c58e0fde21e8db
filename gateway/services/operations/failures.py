"""Jobs and sends that have failed for good, in every shop."""

from config.errors import NotFound
from gateway.services.inbox import failed_sends
from storage.db.database import Database, Queries, Row
from storage.db.signals import Signals
from storage.operations import failures


async def listed(db: Queries, limit: int) -> tuple[list[Row], list[Row]]:
    """The jobs, and the past week's sends."""
    return await failures.jobs(db, limit), await failures.sends(db, None, None, limit)


async def retry_all_jobs(db: Queries) -> int:
    return await failures.retry_jobs(db, None)


async def retry(db: Database, signals: Signals, name: str) -> None:
    """`name` is a job's number or a message's id."""
    if not (name.isdecimal() and len(name) < 19):
        await failed_sends.retry(db, signals, await failed_sends.shop_of(db, name), name)
    elif not await failures.retry_jobs(db, int(name)):
        raise NotFound(f"There is no failed job {name}.")
