"""Making partitions, deleting what has expired, and keeping conversations indexed and summarised."""

from gateway.app import App
from gateway.jobs.registry import Job, Jobs
from gateway.services.inbox import lists, summaries
from storage.db.migrate import make_partitions_ahead
from storage.jobs import forget_finished
from storage.operations import housekeeping

jobs = Jobs()


@jobs.schedule("make_partitions", "17 20 * * *")
async def make_partitions(app: App) -> None:
    await make_partitions_ahead(app.db)


@jobs.schedule("tidy", "7 * * * *")
async def tidy(app: App) -> None:
    await housekeeping.prune(app.db)
    await housekeeping.count_totals(app.db)


@jobs.job("delete_file")
async def delete_file(app: App, job: Job) -> None:
    await app.files.delete(job.arguments["path"])


@jobs.schedule("index_conversations", "* * * * *")
async def index_conversations(app: App) -> None:
    await lists.index_quiet_conversations(app.db)


@jobs.job("summarise")
async def summarise(app: App, job: Job) -> None:
    await summaries.summarise(app.db, app.profiles, app.brain, app.usage_tracker, job.id("conversation_id"))


@jobs.schedule("forget_finished_jobs", "* * * * *")
async def forget_finished_jobs(app: App) -> None:
    await forget_finished(app.db)
