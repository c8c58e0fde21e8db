"""Erasure, retention and the daily backup."""

from gateway.app import App
from gateway.jobs.registry import Job, Jobs
from storage.jobs import enqueue
from storage.operations.backup import save_daily
from storage.privacy import erasure, retention

jobs = Jobs()


@jobs.job("erase_contact")
async def erase_contact(app: App, job: Job) -> None:
    await app.shop_data.erase(job.id("tenant_id"), job.id("contact_id"))


@jobs.job(erasure.SHOP_JOB)
async def delete_shop(app: App, job: Job) -> None:
    await app.shop_data.delete_shop(job.id("tenant_id"))


@jobs.schedule("apply_retentions", "30 18 * * *")
async def apply_retentions(app: App) -> None:
    for place, tenant_id in enumerate(await retention.shops_with_a_limit(app.db)):
        arguments = {"tenant_id": tenant_id}
        await enqueue(app.db, "apply_retention", tenant_id, arguments, once=str(tenant_id), delay=place)


@jobs.job("apply_retention")
async def apply_retention(app: App, job: Job) -> None:
    await app.shop_data.apply_retention(job.id("tenant_id"))


@jobs.schedule("back_up", "30 20 * * *")
async def back_up(app: App) -> None:
    if folder := app.settings.backup_folder:
        await save_daily(app.settings, folder.expanduser())
