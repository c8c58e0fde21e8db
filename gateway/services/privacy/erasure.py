"""Erasing a contact, ageing out old messages, and deleting a shop."""

from contextlib import suppress
from uuid import UUID

from config.errors import Unavailable
from config.texts import translate
from gateway.app import App
from gateway.services.platforms import manage
from storage import jobs, platforms
from storage.accounts import operator, tenants
from storage.db.database import transaction
from storage.db.signals import inbox_topic
from storage.privacy import erasure, retention


async def _notice(app: App, tenant_id: UUID) -> str:
    return translate("data.erased", (await tenants.get(app.db, tenant_id))["settings"]["language"])


async def erase_contact(app: App, tenant_id: UUID, contact_id: UUID) -> None:
    paths = await erasure.erase_contacts(app.db, tenant_id, [contact_id], await _notice(app, tenant_id))
    app.signals.broadcast(inbox_topic(tenant_id))
    with suppress(Unavailable):  # each also has a job
        for path in paths:
            await app.files.delete(path)


async def apply_retention(app: App, tenant_id: UUID) -> None:
    if not (before := await retention.cutoff(app.db, tenant_id)):
        return
    silent, notice = await retention.silent_contacts(app.db, tenant_id, before), await _notice(app, tenant_id)
    for start in range(0, len(silent), erasure.CONTACTS_AT_ONCE):
        batch = silent[start : start + erasure.CONTACTS_AT_ONCE]
        await erasure.erase_contacts(app.db, tenant_id, batch, notice, silent_since=before)
    await retention.trim_conversations(app.db, tenant_id, before)


async def schedule_deletion(app: App, tenant_id: UUID, delay: float = 0) -> None:
    """From here on nobody can sign in to it, and a job sees the deletion through."""
    async with transaction(app.db) as connection:
        await operator.set_suspended(connection, tenant_id, True)
        await jobs.enqueue(connection, erasure.SHOP_JOB, tenant_id, {"tenant_id": tenant_id}, delay=delay)


async def delete_shop(app: App, tenant_id: UUID) -> None:
    for platform in await platforms.of_tenant(app.db, tenant_id):
        await manage.disconnect(app, platform["id"])
    await erasure.delete_shop(app.db, tenant_id)
    app.signals.broadcast("platforms")
    await app.files.delete_folder(str(tenant_id))
