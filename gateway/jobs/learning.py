"""Learning each night, Vietnam time: every assistant by itself, then what shops share."""

from contextlib import suppress

from brain.learning import sharing
from config.errors import NotFound
from gateway.app import App
from gateway.jobs.registry import Job, Jobs
from gateway.services.learning import patterns
from storage.jobs import enqueue
from storage.learning import feedback

jobs = Jobs()
SPREAD_SECONDS = 3000  # so that the jobs never take all of the pool at once


@jobs.schedule("learn_daily", "23 19 * * *")
async def learn_daily(app: App) -> None:
    assistants = await feedback.assistants_with_evidence(app.db)
    for place, (assistant_id, tenant_id) in enumerate(assistants):
        arguments, delay = {"assistant_id": str(assistant_id)}, place * min(2, SPREAD_SECONDS / len(assistants))
        await enqueue(app.db, "learn", tenant_id, arguments, once=str(assistant_id), delay=delay)


@jobs.job("learn")
async def learn(app: App, job: Job) -> None:
    with suppress(NotFound):  # deleted since
        await patterns.learn(app.db, job.id("assistant_id"))


@jobs.schedule("pool_patterns", "23 21 * * *")
async def pool_patterns(app: App) -> None:
    await sharing.aggregate(app.db)
