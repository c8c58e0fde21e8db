"""The wiring: the parts that the server and the command line both work with."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

from adapters.registry import check_platform_settings
from brain.knowledge.library import Library
from brain.learning.sharing import load_starters
from brain.reply.brain import Brain
from config.settings import Settings
from gateway.infra.http_client import CALL_SECONDS, Outside
from gateway.infra.metrics import PrometheusMetrics, WatchedUsageTracker
from gateway.infra.tasks import cancel, within
from gateway.pipeline.inbound.host import AccountHost
from gateway.pipeline.inbound.intake import Intake
from gateway.pipeline.inbound.spool import Spool
from gateway.services.accounts.rate_limits import AuthRateLimiter
from gateway.services.assistants.assistants import Assistants
from gateway.services.assistants.usage import UsageTracker
from gateway.services.platforms.connections import Connections
from storage.db.database import OUTAGES, Database, open_database
from storage.db.signals import Signals
from storage.files import FileStore
from storage.home import secret_key
from storage.valkey import Valkey
from storage.vault import InnerKeys, Vault

T = TypeVar("T")


class App:
    def __init__(self, settings: Settings, db: Database, vault: Vault, keys: InnerKeys) -> None:
        self.settings, self.db = settings, db
        self.vault, self.fingerprint_key = vault, keys.fingerprints.encode()
        self.files = FileStore(settings)
        self.signals = Signals(db)
        self.outside = Outside(settings, keys.signing)
        self.library = Library(db, self.files, settings, self.outside.fetch)
        self.brain = Brain(settings, db, self.library)
        self.metrics = PrometheusMetrics() if settings.metrics_token else None
        self.usage_tracker = (
            WatchedUsageTracker(db, settings, self.metrics) if self.metrics else UsageTracker(db, settings)
        )
        self.valkey = Valkey(settings.valkey_url.get_secret_value()) if settings.valkey_url else None
        self.spool = Spool(self.valkey, self.vault, settings.valkey_queue_mb * 2**20) if self.valkey else None
        self.assistants = Assistants(db, self.usage_tracker)
        self.auth_limiter = AuthRateLimiter(db, settings)
        self.intake = Intake(db, self.files, self.signals)
        self.connections = Connections(db, self.vault, self.outside, lambda platform_id: AccountHost(self, platform_id))
        self.local_url: str | None = None  # where this process serves, if it does
        self._unfinished: set[asyncio.Task[Any]] = set()

    @property
    def is_serving(self) -> bool:
        return self.local_url is not None

    @property
    def base_url(self) -> str:
        """For links that people open."""
        return self.settings.public_url or self.local_url or ""

    def finish_before_closing(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._unfinished.add(task)
        task.add_done_callback(self._unfinished.discard)
        return task

    async def close(self) -> None:
        await cancel(self._unfinished, CALL_SECONDS)
        with suppress(*OUTAGES):
            await within(1, self.usage_tracker.flush())
        await self.signals.flush()
        await self.brain.close()
        await self.library.close()
        await self.outside.close()
        if self.valkey:
            await self.valkey.close()


@asynccontextmanager
async def open_app(settings: Settings) -> AsyncIterator[App]:
    check_platform_settings(settings)
    vault = Vault(await asyncio.to_thread(secret_key, settings))
    async with open_database(settings) as db:
        app = App(settings, db, vault, await vault.inner_keys(db))
        try:
            await load_starters(db)
            yield app
        finally:
            await app.close()
