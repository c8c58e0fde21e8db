"""The parts that one process has, wired together. Only entry points see it; all else takes what it needs."""

from collections.abc import Sequence
from contextlib import suppress
from uuid import UUID

from brain.knowledge.library import Library
from brain.reply.brain import Brain
from config.settings import Settings
from gateway.infra.addresses import OwnAddress
from gateway.infra.http_client import CALL_SECONDS, HttpClient
from gateway.infra.metrics import PrometheusMetrics
from gateway.infra.signing import Signer
from gateway.infra.tasks import UnfinishedWork, cancel, within
from gateway.pipeline.inbound.host import AccountHost
from gateway.pipeline.inbound.intake import Intake
from gateway.pipeline.inbound.spool import Spool
from gateway.services.accounts.operator import Tenants
from gateway.services.accounts.rate_limits import AuthRateLimiter
from gateway.services.assistants.playground import Playground
from gateway.services.assistants.price_conflicts import PriceConflicts
from gateway.services.assistants.profiles import AssistantProfiles
from gateway.services.assistants.setup import ModelChecker
from gateway.services.assistants.usage import UsageTracker
from gateway.services.evaluation.evaluations import Evaluations
from gateway.services.evaluation.examiner import Examiner
from gateway.services.inbox.alerts import Alerts
from gateway.services.inbox.messages import MessageReader
from gateway.services.inbox.replies import Replies
from gateway.services.learning.gaps.checking import GapChecker
from gateway.services.learning.gaps.review import GapReview
from gateway.services.module_hooks import ModuleHooks, shop_tables
from gateway.services.operations.apply.applying import FileApplier
from gateway.services.platforms.adapter_services import AdapterServices
from gateway.services.platforms.connections import Connections
from gateway.services.platforms.manage import Platforms
from gateway.services.platforms.oauth import PlatformSignIn
from gateway.services.privacy.shop_data import ShopData
from gateway.services.studio.studio import Studio
from gateway.services.webhooks import Webhooks
from storage.db.database import OUTAGES, Database
from storage.db.signals import Signals
from storage.files import FileStore
from storage.valkey import Valkey
from storage.vault import InnerKeys, Vault


class App:
    def __init__(
        self, settings: Settings, db: Database, vault: Vault, keys: InnerKeys, modules: Sequence[ModuleHooks]
    ) -> None:
        self.settings, self.db, self.vault, self.modules = settings, db, vault, modules
        self.files = files = FileStore(settings)
        self.signals = signals = Signals(db)
        self.valkey = Valkey(settings.valkey_url.get_secret_value()) if settings.valkey_url else None
        self.http, self.signer = HttpClient(settings), Signer(keys.signing)
        self.address, self.unfinished = OwnAddress(settings.public_url), UnfinishedWork()
        self.metrics = PrometheusMetrics() if settings.metrics_token else None

        self.library = Library(db, files, settings, self.http.fetch)
        self.brain = Brain(settings, db, self.library)
        self.usage_tracker = UsageTracker(db, settings, self.metrics)
        self.profiles = AssistantProfiles(db, self.usage_tracker, modules)

        services = AdapterServices(settings, self.http, self.signer)
        self.connections = connections = Connections(db, vault, signals, services, self._host_of)
        self.intake = Intake(db, files, signals, connections)
        self.spool = Spool(self.valkey, vault, settings.valkey_queue_mb * 2**20) if self.valkey else None

        # Use cases that need several of the above. The others are functions.
        self.auth = AuthRateLimiter(db, settings)
        self.tenants = Tenants(db, settings, self.address, self.usage_tracker)
        self.platforms = Platforms(db, vault, signals, connections, self.address)
        self.oauth = PlatformSignIn(db, vault, services, self.platforms)
        self.playground = Playground(db, self.profiles, self.brain, self.library, self.usage_tracker)
        self.evaluations = Evaluations(db, self.profiles, Examiner(self.playground, has_model=settings.has_model))
        self.price_conflicts = PriceConflicts(db, self.profiles, self.brain)
        self.model_check = ModelChecker(db, settings, self.brain)
        self.messages = MessageReader(db, files, self.signer, self.address)
        self.replies = Replies(db, files, signals, connections, self.messages, self.price_conflicts)
        self.alerts = Alerts(db, settings, signals, connections)
        gap_checker = GapChecker(db, self.profiles, self.brain, self.usage_tracker)
        self.gaps = GapReview(db, settings, self.library, gap_checker, self.price_conflicts)
        self.shop_data = ShopData(db, files, signals, self.platforms, shop_tables(modules))
        self.studio = Studio(
            db, settings, files, self.signer, self.library, self.platforms, self.profiles, self.usage_tracker
        )
        self.applier = FileApplier(db, settings, signals, self.library, self.platforms, keys.fingerprints.encode())
        self.webhooks = Webhooks(db, settings, vault, self.http)

    def _host_of(self, platform_id: UUID) -> AccountHost:
        return AccountHost(
            platform_id, self.db, self.vault, self.signals, self.signer, self.connections, self.intake, self.unfinished
        )

    async def close(self) -> None:
        await cancel(self.unfinished.tasks, CALL_SECONDS)
        with suppress(*OUTAGES):
            await within(1, self.usage_tracker.flush())
        await self.signals.flush()
        await self.brain.close()
        await self.library.close()
        await self.http.close()
        if self.valkey:
            await self.valkey.close()
