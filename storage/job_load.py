"""Keeping the queue of jobs fair and small."""

from storage.db.database import Queries


async def uncount_attempt(db: Queries, job_id: int) -> None:
    """For a job that is about to be put back untried."""
    await db.execute("UPDATE pgqueuer SET attempts = attempts - 1 WHERE id = $1", job_id)


async def forget_finished(db: Queries) -> None:
    """The log takes several rows for each job. Only those of failures are of use later."""
    await db.execute("DELETE FROM pgqueuer_log WHERE status IN ('queued', 'picked', 'successful')")
    await db.execute("DELETE FROM pgqueuer_statistics")
