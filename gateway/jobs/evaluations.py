"""Asking the questions of an owner's test."""

from gateway.app import App
from gateway.jobs.registry import Job, Jobs
from gateway.services.evaluation.evaluations import JOB

jobs = Jobs()


@jobs.job(JOB)
async def run_evaluation(app: App, job: Job) -> None:
    try:
        await app.evaluations.run_step(job.id("evaluation_id"), job.arguments["step"])
    except Exception:
        if job.is_last_attempt:  # or it would keep the shop from starting another
            await app.evaluations.give_up(job.id("evaluation_id"))
        raise
