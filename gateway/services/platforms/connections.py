"""The adapters that this process runs, kept in step with the database."""

import logging
from collections import Counter
from collections.abc import Callable, Collection
from datetime import timedelta
from uuid import UUID

from pydantic import ValidationError

from adapters.contract import Account, AnyAdapter, Host, Receiver, Services
from adapters.errors import Failure, PlatformError
from adapters.registry import adapter_type
from config.assistant import AiModeConfig
from config.errors import NotFound
from config.settings import Settings
from gateway.services.platforms.connection import PlatformConnection
from storage import platforms
from storage.db.database import Database, Row
from storage.db.encoding import storable_text
from storage.db.signals import Signals
from storage.vault import Vault

log = logging.getLogger(__name__)


def webhook_path(type_name: str, platform_id: UUID | str) -> str | None:
    kind = adapter_type(type_name)
    if not issubclass(kind, Receiver):
        return None
    return f"/hooks/{type_name}" if kind.shares_url else f"/hooks/{type_name}/{platform_id}"


def webhook_url(settings: Settings, type_name: str, platform_id: UUID | str) -> str | None:
    path = webhook_path(type_name, platform_id)
    return settings.public_url + path if settings.public_url and path else None


class Connections:
    """What is found here may be a moment old. What is not found is looked for in the database."""

    def __init__(
        self, db: Database, vault: Vault, signals: Signals, services: Services, host_for: Callable[[UUID], Host]
    ) -> None:
        self._db, self._vault, self._signals, self._host_for = db, vault, signals, host_for
        self.services = services
        self._by_id: dict[UUID, PlatformConnection] = {}
        self._by_account: dict[tuple[str, str], PlatformConnection] = {}
        self._per_tenant: Counter[UUID] = Counter()

    @property
    def tenant_count(self) -> int:
        return len(self._per_tenant)

    def loaded(self) -> list[PlatformConnection]:
        return list(self._by_id.values())

    async def get(self, platform_id: UUID) -> PlatformConnection | None:
        return self._by_id.get(platform_id) or await self.reload(platform_id)

    async def reload(self, platform_id: UUID) -> PlatformConnection | None:
        await self._load([platform_id])
        return self._by_id.get(platform_id)

    async def find(
        self, type_name: str, external_ids: Collection[str], *, fresh: bool = False
    ) -> dict[str, PlatformConnection]:
        found = {} if fresh else {name: self._by_account.get((type_name, name)) for name in external_ids}
        if missing := {storable_text(name) for name in external_ids if not found.get(name)}:
            for row in await platforms.by_external_ids(self._db, type_name, missing):
                connection = self._adopt(row)
                found |= dict.fromkeys(missing & {row["external_id"], row["linked_id"]}, connection)
        return {name: connection for name, connection in found.items() if connection}

    async def sync(self) -> None:
        known = {platform_id: connection.version for platform_id, connection in self._by_id.items()}
        stored = await platforms.versions(self._db)
        if changed := {platform_id for platform_id, _ in known.items() ^ stored.items()}:
            await self._load(changed)

    async def report(
        self, connection: PlatformConnection, error: PlatformError, lasts: timedelta = timedelta()
    ) -> None:
        """Shows the shop that its platform is in trouble."""
        reason = error.explain(connection.language)
        if error.failure is Failure.CREDENTIALS:
            await platforms.mark_dead(self._db, connection.id, connection.version, reason)
            self._signals.broadcast("platforms")
        else:
            await platforms.warn(self._db, connection.id, reason, lasts)

    async def _load(self, ids: Collection[UUID]) -> None:
        rows = await platforms.connected(self._db, ids)
        for gone in set(ids) - {row["id"] for row in rows}:
            self._forget(gone)
        for row in rows:
            self._adopt(row)

    def _forget(self, platform_id: UUID) -> None:
        if connection := self._by_id.pop(platform_id, None):
            self._per_tenant[connection.tenant_id] -= 1
            if not self._per_tenant[connection.tenant_id]:
                del self._per_tenant[connection.tenant_id]
            for key in _account_keys(connection):
                if self._by_account.get(key) is connection:
                    del self._by_account[key]

    def _adopt(self, row: Row) -> PlatformConnection | None:
        if (known := self._by_id.get(row["id"])) and known.version >= row["version"]:
            return known
        self._forget(row["id"])
        try:
            connection = self._build(row)
        except (ValidationError, NotFound):
            log.error("Platform %s has settings that this version cannot read; connect it again.", row["id"])
            return None
        self._by_id[connection.id] = connection
        self._per_tenant[connection.tenant_id] += 1
        self._by_account |= dict.fromkeys(_account_keys(connection), connection)
        return connection

    def _build(self, row: Row) -> PlatformConnection:
        kind = adapter_type(row["type"])
        account = Account(
            id=row["id"],
            external_id=row["external_id"],
            name=row["name"],
            credentials=kind.credentials_type.model_validate(self._vault.open(row["credentials"])),
            options=kind.options_type.model_validate(row["options"]),
            connected_at=row["connected_at"],
            webhook_url=webhook_url(self.services.settings, row["type"], row["id"]),
            webhook_secret=self._vault.open(row["webhook_secret"]),
            linked_id=row["linked_id"],
            language=row["language"],
        )
        return PlatformConnection(
            id=row["id"],
            tenant_id=row["tenant_id"],
            type=row["type"],
            version=row["version"],
            is_dead=row["status"] == "error",
            send_rate=kind.send_rate if row["send_rate"] is None else row["send_rate"],
            ai_mode=AiModeConfig.model_validate(row["ai_mode_config"]),
            adapter=kind(account, self.services, self._host_for(row["id"])),
        )


def _account_keys(connection: PlatformConnection) -> list[tuple[str, str]]:
    account = connection.adapter.account
    return [(connection.type, name) for name in (account.external_id, account.linked_id) if name]


class TypeDirectory:
    """`adapters.contract.Directory`."""

    def __init__(self, connections: Connections, type_name: str) -> None:
        self._connections, self._type = connections, type_name

    async def find(self, external_id: str) -> AnyAdapter | None:
        connection = (await self._connections.find(self._type, [external_id])).get(external_id)
        return connection.adapter if connection else None

    async def all(self) -> list[AnyAdapter]:
        return [connection.adapter for connection in self._connections.loaded() if connection.type == self._type]
