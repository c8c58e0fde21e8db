"""Keeping metrics and gaps near the present, so that little is left to do when someone asks."""

from gateway.app import App
from gateway.jobs.registry import Job, Jobs
from gateway.services.analytics import report
from gateway.services.learning.gaps import collecting
from storage.analytics import marks
from storage.learning.gaps import prune

jobs = Jobs()


@jobs.schedule("plan_insights", "3-59/5 * * * *")
async def plan_insights(app: App) -> None:
    await marks.enqueue_for_active(app.db, "update_insights")


@jobs.schedule("prune_gaps", "41 * * * *")
async def prune_gaps(app: App) -> None:
    await prune(app.db)


@jobs.job("update_insights")
async def update_insights(app: App, job: Job) -> None:
    await report.catch_up(app.db, job.id("assistant_id"))
    await collecting.catch_up(app.db, job.id("assistant_id"))


@jobs.job("check_gaps")
async def check_gaps(app: App, job: Job) -> None:
    await app.gaps.checker.ask_model(job.id("assistant_id"))
