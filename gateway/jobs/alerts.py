"""Getting alerts to staff, and webhooks to a shop's other systems."""

from gateway.app import App
from gateway.jobs.registry import Job, Jobs

jobs = Jobs()


@jobs.job("deliver_alert")
async def deliver_alert(app: App, job: Job) -> None:
    await app.alerts.deliver(job.arguments)


@jobs.job("check_alert")
async def check_alert(app: App, job: Job) -> None:
    await app.alerts.check(job.arguments)


@jobs.schedule("warn_of_closing_windows", "*/5 * * * *")
async def warn_of_closing_windows(app: App) -> None:
    await app.alerts.warn_of_closing_windows()


@jobs.job("deliver_webhook")
async def deliver_webhook(app: App, job: Job) -> None:
    await app.webhooks.deliver(job.id("delivery_id"), job.arguments["attempts"])
