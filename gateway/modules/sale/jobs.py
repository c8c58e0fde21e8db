"""Outgoing webhooks, and what orders leave behind."""

from datetime import UTC, datetime

from brain.orders.draft import LASTS
from gateway.app import App
from gateway.jobs.registry import Job, Jobs
from gateway.services import webhooks
from storage import webhooks as stored
from storage.sale import orders

jobs = Jobs()


@jobs.job("deliver_webhook")
async def deliver_webhook(app: App, job: Job) -> None:
    await webhooks.deliver(app, job.id("delivery_id"), job.arguments["attempts"])


@jobs.schedule("tidy_orders", "41 19 * * *")
async def tidy_orders(app: App) -> None:
    await stored.prune(app.db)
    await orders.drop_old_drafts(app.db, datetime.now(UTC) - LASTS)
