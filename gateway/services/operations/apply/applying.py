"""Bringing each shop in line with its entry in the file."""

import hmac
import secrets
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import UUID

from pydantic import BaseModel

from adapters.registry import adapter_type
from brain.knowledge.library import Library
from brain.knowledge.sources import File, Link
from config.assistant import AiModeConfig, AssistantConfig
from config.errors import Refusal
from config.selling import Selling
from config.settings import Settings
from config.shop import ShopSettings
from gateway.services.access import shell_user
from gateway.services.accounts import passwords, shops
from gateway.services.assistants import assistants, selling
from gateway.services.knowledge.documents import add as add_document
from gateway.services.knowledge.documents import get as get_document
from gateway.services.knowledge.wording import report_lines
from gateway.services.operations.apply.file import AssistantEntry, PlatformEntry, ShopEntry, is_url, read_shops
from gateway.services.operations.apply.ledger import Json, Ledger, Report
from gateway.services.platforms.forms import NewPlatform, PlatformChanges
from gateway.services.platforms.manage import Platforms
from storage import platforms
from storage.accounts import tenants, users
from storage.assistants import assistants as stored_assistants
from storage.db.database import Database, transaction
from storage.db.signals import Signals
from storage.knowledge import documents


@dataclass(frozen=True, slots=True)
class FileApplier:
    db: Database
    settings: Settings
    signals: Signals
    library: Library
    platforms: Platforms
    fingerprint_key: bytes = field(repr=False)

    async def apply(self, path: Path, report: Report, *, dry_run: bool = False, force: bool = False) -> None:
        """A platform or document that fails holds up nothing else; all failures are raised at the end."""
        failures: list[str] = []
        known_passwords: dict[str, str] = {}  # of the owners whose shops this run has made
        for entry in read_shops(path):
            report(f"{entry.name} <{entry.email}>")
            shop = _Shop(self, entry, path.parent, Ledger({}, lambda line: report(f"  {line}"), force), dry_run)
            await shop.apply(known_passwords)
            failures += shop.failures
        if failures:
            raise Refusal(f"All was applied except {'; '.join(failures)}.")


def _as_stored(model: type[BaseModel], given: Json) -> Json:
    return {key: value for key, value in model.model_validate(given).model_dump(mode="json").items() if key in given}


class _Shop:
    def __init__(self, applier: FileApplier, entry: ShopEntry, folder: Path, ledger: Ledger, dry_run: bool) -> None:
        self._applier, self._db, self._entry, self._folder = applier, applier.db, entry, folder
        self._ledger, self._report, self._dry_run = ledger, ledger.report, dry_run
        self._user = shell_user(UUID(int=0))  # stays so in the dry run of a new shop
        self.failures: list[str] = []

    async def apply(self, known_passwords: dict[str, str]) -> None:
        await self._shop(known_passwords)
        for slug, entry in zip(self._entry.slugs(), self._entry.assistants, strict=True):
            assistant_id = await self._assistant(slug, entry)
            await self._save()
            # Knowledge first, so that no customer meets an assistant that knows nothing.
            steps = [(name, self._document(assistant_id, slug, name)) for name in entry.documents]
            steps += [(platform.label, self._platform(assistant_id, platform)) for platform in entry.platforms]
            for name, step in steps:
                before = dict(self._ledger.applied)
                try:
                    await step
                except Refusal as refusal:
                    self._ledger.applied, self._ledger.unsaved = before, {}
                    self.failures.append(f"{name} of {self._entry.name} ({str(refusal).rstrip('.')})")
                await self._save()

    async def _save(self) -> None:
        if not self._dry_run:
            await tenants.remember_applied(self._db, self._user.tenant_id, self._ledger.unsaved)
        self._ledger.unsaved = {}

    async def _shop(self, known_passwords: dict[str, str]) -> None:
        entry = self._entry
        if not (shop := await tenants.by_email(self._db, entry.email)):
            self._report("create shop")
            if self._dry_run:
                return
            shop = await tenants.get(self._db, await self._create_shop(known_passwords))
        self._user = shell_user(shop["id"])
        self._ledger.applied = await tenants.applied_values(self._db, shop["id"])
        own = self._ledger.changes("shop", entry.model_dump(include={"name", "plan"}, exclude_none=True), dict(shop))
        settings = self._ledger.changes("shop", _as_stored(ShopSettings, entry.settings), shop["settings"])
        if (own or settings) and not self._dry_run:
            await shops.update(
                self._db,
                self._applier.signals,
                self._applier.settings,
                self._user,
                shops.ShopChanges(name=own.get("name"), settings=settings),
            )
            await tenants.set_plan(self._db, shop["id"], own.get("plan", shop["plan"]))

    async def _create_shop(self, known_passwords: dict[str, str]) -> UUID:
        """A sign-in that has the owner's email may be a stranger's: it gets the shop only if its password is known."""
        entry, owner = self._entry, self._entry.owner_email or self._entry.email
        password = known_passwords.get(owner) or entry.password or secrets.token_urlsafe(12)
        own_hash = await passwords.proven_hash(self._db, owner, password) or await passwords.hash_password(password)
        first = entry.assistants[0].model_copy(update={"slug": entry.slugs()[0]})
        async with transaction(self._db) as connection:
            await users.lock_sign_ups(connection)
            known = await users.sign_ins(connection, owner)
            password_hash = own_hash if not known or any(row["password_hash"] == own_hash for row in known) else None
            tenant_id, _ = await shops.add(
                connection, entry.name, entry.email, owner, password_hash, first, entry.operator
            )
        if not password_hash:
            self._report(f"       {owner} already signs in; to open this shop to them, run `scapbot password {owner}`")
            return tenant_id
        known_passwords[owner] = password
        if not (known or entry.password):
            self._report(f"       its owner signs in as {owner} with the password {password}")
        return tenant_id

    async def _assistant(self, slug: str, entry: AssistantEntry) -> UUID:
        path = f"assistant {slug}"
        known = await stored_assistants.of_tenant(self._db, self._user.tenant_id)
        if not (row := next((row for row in known if row["slug"] == slug), None)):
            self._report(f"create {path}")
            if self._dry_run:
                return UUID(int=0)
            created = await assistants.create(self._db, self._user, entry.model_copy(update={"slug": slug}))
            row = await stored_assistants.get(self._db, created.id)
        own = self._ledger.changes(path, {"name": entry.name}, dict(row))
        config = self._ledger.changes(f"{path} config", _as_stored(AssistantConfig, entry.config), row["config"])
        if (own or config) and not self._dry_run:
            await assistants.update(self._db, self._user, row["id"], assistants.AssistantChanges(**own, config=config))
        assistant_id: UUID = row["id"]
        present = (await selling.get(self._db, self._user, assistant_id)).model_dump(mode="json")
        rules = self._ledger.changes(f"{path} selling", _as_stored(Selling, entry.selling), present)
        if rules and not self._dry_run:
            await selling.change(self._db, self._user, assistant_id, rules)
        return assistant_id

    async def _document(self, assistant_id: UUID, slug: str, name: str) -> None:
        path = f"assistant {slug} document {name}"
        source = Link(name) if is_url(name) else File(name, (self._folder / name).read_bytes())
        digest = sha256(source.content).hexdigest() if isinstance(source, File) else name
        if (last := self._ledger.applied.get(path)) and not self._ledger.force:
            if last["digest"] == digest:
                return None
            now = await documents.find(self._db, UUID(last["id"]))
            if now is None or now["content_hash"] != last["digest"] or await documents.edits(self._db, now["id"]):
                return self._ledger.keep(path)
        self._report(f"read   {path}")
        if not self._dry_run:
            document = await add_document(
                self._db, self._applier.library, self._user, assistant_id, source, progress=lambda _: None
            )
            if document.error_message:
                raise Refusal(document.error_message)
            self._ledger.note(path, {"digest": digest, "id": str(document.id)})
            for line in report_lines(await get_document(self._db, self._user, document.id), str(assistant_id)):
                self._report(f"       {line}")
        return None

    async def _platform(self, assistant_id: UUID, entry: PlatformEntry) -> None:
        path, ledger = f"platform {entry.label}", self._ledger
        own = entry.model_dump(include={"ai_mode_enabled", "send_rate"}, exclude_none=True)
        own["assistant_id"] = str(assistant_id)
        nested = {
            "options": _as_stored(adapter_type(entry.type).options_type, entry.options),
            "ai_mode_config": _as_stored(AiModeConfig, entry.ai_mode_config),
        }
        # Only the credentials that changed in the file are written, so a rotated token is never put back.
        prints = {
            key: hmac.digest(self._applier.fingerprint_key, repr(value).encode(), "sha256").hex()
            for key, value in entry.credentials.items()
        }
        platform_id = ledger.applied.get(path)
        row = await platforms.get(self._db, UUID(platform_id)) if platform_id else None
        if row and row["status"] == "disconnected" and not ledger.force:
            return ledger.keep(path)
        if row is None or row["status"] == "disconnected":
            self._report(f"create {path}")
            if not self._dry_run:
                new = NewPlatform(**entry.model_dump(), move=ledger.force)
                ledger.note(path, str((await self._applier.platforms.connect(self._user, assistant_id, new)).id))
                ledger.note_all(path, own)
                for name, values in nested.items():
                    ledger.note_all(f"{path} {name}", values)
        else:
            changes: dict[str, Any] = ledger.changes(path, own, {**row, "assistant_id": str(row["assistant_id"])})
            changes |= {name: ledger.changes(f"{path} {name}", values, row[name]) for name, values in nested.items()}
            before = {} if ledger.force else ledger.applied.get(f"{path} credentials", {})
            if renewed := {key: value for key, value in entry.credentials.items() if before.get(key) != prints[key]}:
                self._report(f"set    {path} credentials ({', '.join(renewed)})")
                changes["credentials"] = renewed
            if any(value != {} for value in changes.values()) and not self._dry_run:
                await self._applier.platforms.update(self._user, row["id"], PlatformChanges(**changes))
        return ledger.note(f"{path} credentials", prints)
