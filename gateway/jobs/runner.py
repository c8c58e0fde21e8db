"""Runs the jobs and schedules."""

from collections.abc import Iterable
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING

import orjson

from gateway.app import App
from gateway.jobs import alerts, evaluations, housekeeping, insights, knowledge, learning, platforms, privacy
from gateway.jobs.registry import RETRIES, Job, JobHandler, Jobs, ScheduleHandler
from gateway.jobs.slots import JobSlots
from storage.jobs import job_queue

if TYPE_CHECKING:
    from pgqueuer import PgQueuer

AT_ONCE = 128
_OWN = (alerts, evaluations, housekeeping, insights, knowledge, learning, platforms, privacy)


async def run_jobs(app: App, of_modules: Iterable[Jobs]) -> None:
    """Returns when its connection is lost."""
    async with job_queue(app.db) as queue:
        slots = JobSlots(app.db)
        for jobs in (*(module.jobs for module in _OWN), *of_modules):
            for name, handler in jobs.handlers.items():
                _add_job(queue, app, slots, name, handler)
            for name, (cron, task) in jobs.schedules.items():
                _add_schedule(queue, app, name, cron, task)
        await queue.run(
            dequeue_timeout=timedelta(seconds=1),  # a retry sends no signal
            batch_size=8,
            max_concurrent_tasks=AT_ONCE,
            shutdown_on_listener_failure=True,
            heartbeat_timeout=timedelta(seconds=15),
        )


def _add_job(queue: "PgQueuer", app: App, slots: JobSlots, name: str, handler: JobHandler) -> None:
    from pgqueuer import models
    from pgqueuer.executors import DatabaseRetryEntrypointExecutor

    retrying = partial(DatabaseRetryEntrypointExecutor, max_attempts=RETRIES)

    @queue.entrypoint(name, on_failure="hold", executor_factory=retrying)
    async def run(job: models.Job) -> None:
        async with slots.taken_by(job):
            await handler(app, Job(orjson.loads(job.payload or b"{}"), job.attempts))


def _add_schedule(queue: "PgQueuer", app: App, name: str, cron: str, task: ScheduleHandler) -> None:
    @queue.schedule(name, cron, clean_old=True)
    async def run(_: object) -> None:
        await task(app)
