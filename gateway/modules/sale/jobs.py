"""Dropping drafts that nobody finished."""

from datetime import UTC, datetime

from brain.orders.draft import LASTS
from gateway.app import App
from gateway.jobs.registry import Jobs
from storage.sale import orders

jobs = Jobs()


@jobs.schedule("tidy_orders", "41 19 * * *")
async def tidy_orders(app: App) -> None:
    await orders.drop_old_drafts(app.db, datetime.now(UTC) - LASTS)
