"""What works and what does not, each failure with its remedy. It changes nothing on any platform."""

import asyncio
import os
import shutil
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from adapters.common.transport import call
from adapters.errors import Failure, PlatformError
from adapters.registry import ADAPTERS, adapter_type
from brain.reply.brain import Brain
from config.errors import Refusal
from config.settings import Settings
from gateway.services.platforms.connections import Connections, webhook_url
from storage import platforms
from storage.db.binaries import POSTGRES_VERSION
from storage.db.database import Database, Row
from storage.db.embedded import EmbeddedServer
from storage.files import FileStore
from storage.operations import failures
from storage.operations.backup import daily_backups

Finding = tuple[bool, str]
PLATFORMS_AT_ONCE = 16
LEAST_FREE_BYTES = 2**29
NO_PUBLIC_URL = "needs SCAPBOT_PUBLIC_URL"


@dataclass(frozen=True, slots=True)
class Doctor:
    db: Database
    settings: Settings
    files: FileStore
    connections: Connections
    brain: Brain

    async def examine(self) -> list[Finding]:
        counts = await failures.overview(self.db)
        findings = [_database(self.settings, counts), (True, "Secret key: it opens this database.")]
        findings += await asyncio.gather(self._files(), self._model(), self._public_url())
        findings += [*_work(counts), _backups(self.settings)]
        for name in ADAPTERS:
            if setup := adapter_type(name).setup(self.connections.services, self.settings.public_url or "", None):
                setup = {"webhook_url": webhook_url(self.settings, name, "") or NO_PUBLIC_URL, **setup}
                findings.append((True, f"To paste for {name}: " + ", ".join(f"{k} {v}" for k, v in setup.items())))
        room = asyncio.Semaphore(PLATFORMS_AT_ONCE)

        async def check(row: Row) -> Finding:
            async with room:
                is_well, words = await self._platform(row)
            return is_well, f"{row['type']} “{row['name']}”: {words}"

        rows = await platforms.connected(self.db, await platforms.versions(self.db))
        return findings + await asyncio.gather(*map(check, rows))

    async def _files(self) -> Finding:
        path, is_local = f"doctor-{uuid4()}", not self.settings.files_url
        try:
            await self.files.put(path, b"probe")
            await self.files.get(path)
            await self.files.delete(path)
        except (Refusal, FileNotFoundError) as error:
            folder = self.settings.home / "files"
            remedy = (
                f"Check the owner of {folder}, and the disk." if is_local else "Check SCAPBOT_FILES_URL and its bucket."
            )
            return False, f"Files: {error if isinstance(error, Refusal) else 'a stored file was lost.'} {remedy}"
        return True, f"Files: the {self.files.bucket} store writes, reads and deletes."

    async def _platform(self, row: Row) -> Finding:
        """`identify` only asks who the credentials belong to. On stored ones it spends no single-use token."""
        if not (connection := await self.connections.get(row["id"])):
            return False, "this version cannot read its settings. Connect it again."
        try:
            identity = await connection.adapter.identify(
                connection.adapter.account.credentials, self.connections.services
            )
        except PlatformError as error:
            if error.failure.is_passing:
                return False, f"it cannot be reached ({error.detail}). Check this machine's network, and try again."
            is_unserved = not row["last_sync"] or datetime.now(UTC) - row["last_sync"] > timedelta(hours=1)
            if error.failure is Failure.CREDENTIALS and row["status"] == "active" and is_unserved:
                return (
                    False,
                    f"{error.explain('en')} But first start `scapbot serve`, which renews tokens that ran out.",
                )
            return False, error.explain("en")
        except Refusal as refusal:
            return False, str(refusal)
        if identity.external_id != row["external_id"]:
            return False, "its credentials are now another account's. Connect it again."
        if row["error_message"]:
            return False, f"it accepts the credentials, but the gateway found: {row['error_message']}"
        if row["last_sync"] and row["webhook_url"] != connection.adapter.account.webhook_url:
            return False, (
                f"it was last served at {row['webhook_url'] or 'no public URL'}. "
                "Give doctor the gateway's own SCAPBOT_PUBLIC_URL, or restart the gateway with this one."
            )
        return True, "it accepts the credentials."

    async def _model(self) -> Finding:
        if not self.settings.has_model:
            return True, "Model: none is set, so assistants answer keyless."
        fault = await self.brain.check_model()
        return not fault, fault or "Model: it answers."

    async def _public_url(self) -> Finding:
        if not (url := self.settings.public_url):
            return True, "Public URL: none is set, so only Telegram, email and the widget work."
        try:
            cause = f"HTTP {(answer := await call(self.connections.services.http, 'GET', f'{url}/healthz')).status}"
            if answer.body.get("status") == "alive":
                return True, f"Public URL: {url} reaches a gateway."
        except PlatformError as error:
            cause = error.detail
        return (
            False,
            f"Public URL: {url} reaches no gateway ({cause}). Start `scapbot serve`, and check the proxy or tunnel.",
        )


def _database(settings: Settings, counts: Row) -> Finding:
    home, line = settings.home, f"Database: PostgreSQL {counts['version']}"
    if settings.database_url:
        return True, f"{line}, external, up to date."
    if (free := shutil.disk_usage(home).free) < LEAST_FREE_BYTES:
        return False, f"{line}, with only {free // 2**20} MB free in {home}. Make room, or set a retention."
    if EmbeddedServer(home).version != POSTGRES_VERSION:
        return True, f"{line}, embedded in {home}. docs/operations.md says how to move to {POSTGRES_VERSION}."
    return True, f"{line}, embedded in {home}, up to date."


def _work(counts: Row) -> list[Finding]:
    backlog = (True, "Backlog: nothing has waited for over a minute.")
    if waiting := ", ".join(f"{name} {counts[name]}" for name in ("turns", "sends", "jobs") if counts[name]):
        backlog = False, f"Backlog: due for over a minute: {waiting}. Start `scapbot serve`, or add a worker."
    # A customer who blocks the shop is no fault of the install, so failed sends are only counted.
    failed = f"Failures: jobs {counts['failed_jobs']}, sends in the past day {counts['failed_sends']}."
    if counts["failed_jobs"] or counts["failed_sends"]:
        failed += " See `scapbot failures`, mend the cause, then `scapbot retry`."
    return [backlog, (not counts["failed_jobs"], failed)]


def _backups(settings: Settings) -> Finding:
    if not (folder := settings.backup_folder):
        return True, "Backups: none is scheduled. Set SCAPBOT_BACKUP_FOLDER for one a day."
    folder = folder.expanduser().absolute()
    nearest = next(path for path in (folder, *folder.parents) if os.access(path, os.F_OK))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        return False, f"Backups: cannot write to {folder}. Give it to this user, or change SCAPBOT_BACKUP_FOLDER."
    if not (made := daily_backups(folder)):
        return True, f"Backups: none yet in {folder}; one is made at 20:30 UTC while the gateway runs."
    if time.time() - made[-1].stat().st_mtime > 2 * 86400:
        return False, f"Backups: the newest is {made[-1]}. Try `scapbot backup` into that folder, to see what fails."
    return True, f"Backups: the newest is {made[-1]}."
