"""Exporting a shop, erasing a contact, ageing out old messages, and deleting a shop."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO
from uuid import UUID

from config.errors import Forbidden, NotFound, Refusal, Unavailable
from config.texts import translate
from gateway.services.access import requires, shell_user
from gateway.services.platforms.manage import Platforms
from storage import jobs, platforms
from storage.accounts import operator, tenants, users
from storage.accounts.ownership import ShopTable
from storage.accounts.users import User
from storage.db.database import Database, transaction
from storage.db.encoding import storable_text
from storage.db.signals import Signals, inbox_topic
from storage.files import FileStore
from storage.learning import evaluations
from storage.privacy import erasure, export, retention


@dataclass(frozen=True, slots=True)
class ShopData:
    db: Database
    files: FileStore
    signals: Signals
    platforms: Platforms
    module_tables: Sequence[ShopTable]

    @requires("settings")
    async def export(self, user: User, file: IO[bytes]) -> None:
        await export.write_zip(self.db, self.files, user.tenant_id, self.module_tables, file)

    @requires("settings")
    async def find_contact(self, user: User, name: str) -> UUID:
        """By its id, its id on the platform, its phone number or its email."""
        if not (found := await erasure.find(self.db, user.tenant_id, storable_text(name))):
            raise NotFound(f"That shop has no contact {name}.")
        if len(found) > 1:
            raise Refusal(f"Several contacts match; name each by its id: {', '.join(map(str, found[:20]))}.")
        return found[0]

    @requires("settings")
    async def erase_contact(self, user: User, contact_id: UUID) -> None:
        await self.erase(user.tenant_id, contact_id)

    @requires("settings")
    async def schedule_deletion(self, user: User, confirmed_email: str, delay: float = 0) -> None:
        """From here on nobody can sign in to the shop, and a job sees the deletion through."""
        user.require_in_person()
        if user.role != "owner":
            raise Forbidden("Only an owner can delete the shop.")
        if not user.is_operator and any(one.is_operator for one in await users.of_tenant(self.db, user.tenant_id)):
            raise Forbidden("The operator signs in through this shop, so only they can delete it.")
        if confirmed_email != (await tenants.get(self.db, user.tenant_id))["email"]:
            raise Refusal("confirm: give the shop's email.")
        async with transaction(self.db) as connection:
            await operator.set_suspended(connection, user.tenant_id, True)
            await jobs.enqueue(connection, erasure.SHOP_JOB, user.tenant_id, {"tenant_id": user.tenant_id}, delay=delay)

    async def erase(self, tenant_id: UUID, contact_id: UUID) -> None:
        """Safe to repeat."""
        notice = await self._notice(tenant_id)
        paths = await erasure.erase_contacts(self.db, tenant_id, [contact_id], notice, self.module_tables)
        self.signals.broadcast(inbox_topic(tenant_id))
        with suppress(Unavailable):  # each also has a job
            for path in paths:
                await self.files.delete(path)

    async def apply_retention(self, tenant_id: UUID) -> None:
        if not (before := await retention.cutoff(self.db, tenant_id)):
            return
        silent, notice = await retention.silent_contacts(self.db, tenant_id, before), await self._notice(tenant_id)
        for start in range(0, len(silent), erasure.CONTACTS_AT_ONCE):
            batch = silent[start : start + erasure.CONTACTS_AT_ONCE]
            await erasure.erase_contacts(self.db, tenant_id, batch, notice, self.module_tables, silent_since=before)
        await retention.trim_conversations(self.db, tenant_id, before)
        await retention.trim_tables(self.db, tenant_id, before, [*self.module_tables, evaluations.TABLE])

    async def delete_shop(self, tenant_id: UUID) -> None:
        for platform in await platforms.of_tenant(self.db, tenant_id):
            await self.platforms.disconnect(shell_user(tenant_id), platform["id"])
        await erasure.delete_shop(self.db, tenant_id, self.module_tables)
        self.signals.broadcast("platforms")
        await self.files.delete_folder(str(tenant_id))

    async def _notice(self, tenant_id: UUID) -> str:
        return translate("data.erased", (await tenants.get(self.db, tenant_id))["settings"]["language"])
