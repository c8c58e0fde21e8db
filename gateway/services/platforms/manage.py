"""Connecting, changing, moving and disconnecting a platform."""

import asyncio
import logging
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from adapters.contract import Credentials, Identity
from adapters.errors import PlatformError
from adapters.registry import ADAPTERS, adapter_type
from config.assistant import AiModeConfig
from config.errors import Conflict, Refusal, Unavailable
from config.texts import translate
from config.validation import merged, validated
from gateway.infra.addresses import OwnAddress
from gateway.services.access import require_owned, requires
from gateway.services.platforms.connections import Connections, webhook_url
from gateway.services.platforms.forms import NewPlatform, Platform, PlatformChanges, PlatformChoices
from storage import jobs, platforms
from storage.accounts.users import User
from storage.assistants import assistants
from storage.db.database import Database, Row, transaction
from storage.db.encoding import storable_text
from storage.db.signals import Signals
from storage.vault import Vault

log = logging.getLogger(__name__)
FIRST_UPKEEP_SECONDS = 8


@dataclass(frozen=True, slots=True)
class Platforms:
    db: Database
    vault: Vault
    signals: Signals
    connections: Connections
    address: OwnAddress

    @requires()
    async def listed(self, user: User, assistant_id: UUID | None = None) -> list[Platform]:
        """The connected ones, of one assistant or of all the shop's."""
        rows = await platforms.of_tenant(self.db, user.tenant_id)
        return [self._shown(user, row) for row in rows if assistant_id in (None, row["assistant_id"])]

    @requires()
    async def get(self, user: User, platform_id: UUID) -> Platform:
        return self._shown(user, await platforms.get(self.db, platform_id))

    @requires("platforms")
    async def connect(self, user: User, assistant_id: UUID, new: NewPlatform) -> Platform:
        """Connecting an account again to its own assistant renews its credentials."""
        if new.type not in ADAPTERS:
            raise Refusal(f"type: choose one of {', '.join(ADAPTERS)}.")
        if chosen := sorted(
            name for name in adapter_type(new.type).credentials_type.generated if new.credentials.get(name)
        ):
            raise Refusal(f"credentials.{chosen[0]}: it is generated; leave it out.", code="invalid_credentials")
        columns = _columns(new.type, new, None)
        identity, sealed = await self._identify(new.type, new.credentials)
        account = {"credentials": sealed, "linked_id": identity.linked_id}
        holders = await platforms.by_external_ids(self.db, new.type, [identity.external_id])
        if holder := next((row for row in holders if row["tenant_id"] == user.tenant_id), None):
            if holder["assistant_id"] != assistant_id and not new.move:
                other = await assistants.get(self.db, holder["assistant_id"])
                raise Conflict(
                    f"This account is already connected to your assistant “{other['name']}”. "
                    'To move it here, send the same request with "move": true.',
                    code="platform_taken",
                    platform_id=str(holder["id"]),
                    assistant_id=str(other["id"]),
                    assistant=other["name"],
                    can_move=True,
                )
            return self._shown(user, await self._change(holder, new, account, assistant_id))
        platform = {
            "tenant_id": user.tenant_id,
            "assistant_id": assistant_id,
            "type": new.type,
            "external_id": identity.external_id,
            "webhook_secret": self.vault.seal(secrets.token_urlsafe(32)),
            "name": storable_text(identity.name)[:200] or new.type,
            "send_rate": None,
        }
        async with transaction(self.db) as db:
            platform_id = await platforms.claim(db, platform | account | columns)
            if new.ai_mode_enabled:
                await platforms.set_ai_mode(db, platform_id, True)
        return self._shown(user, await self._announce(user.tenant_id, platform_id, register=True))

    @requires("ai_mode")
    async def update(self, user: User, platform_id: UUID, changes: PlatformChanges) -> Platform:
        if changes.model_fields_set - {"ai_mode_enabled"}:
            user.require("platforms")
        if changes.assistant_id:
            await require_owned(self.db, user, "assistant_id", changes.assistant_id)
        platform = await platforms.get(self.db, platform_id)
        if platform["status"] == "disconnected":
            raise Conflict("This platform is disconnected; connect the account again.", code="disconnected")
        account: dict[str, Any] = {}
        if changes.credentials is not None:
            _columns(platform["type"], changes, platform)  # refuse bad choices before a single-use token is spent
            identity, sealed = await self._identify(
                platform["type"], self.vault.open(platform["credentials"]) | changes.credentials
            )
            if identity.external_id != platform["external_id"]:
                raise Refusal(
                    "These credentials are another account's; connect it as a new platform.", code="other_account"
                )
            account = {"credentials": sealed, "linked_id": identity.linked_id}
        return self._shown(user, await self._change(platform, changes, account, changes.assistant_id))

    @requires("ai_mode")
    async def switch_ai_mode(self, user: User, chosen: Sequence[UUID], enabled: bool, until: datetime | None) -> None:
        """Switches all of these platforms or none. With `until`, they switch back then."""
        async with transaction(self.db) as db:
            for platform_id in sorted(chosen):
                await platforms.set_ai_mode(
                    db, await require_owned(db, user, "platform_id", platform_id), enabled, until
                )

    @requires("platforms")
    async def disconnect(self, user: User, platform_id: UUID) -> Platform:
        if connection := await self.connections.reload(platform_id):
            await platforms.disconnect(self.db, platform_id, translate("failures.disconnected", connection.language))
            await self._announce(connection.tenant_id, platform_id, register=False)
            with suppress(PlatformError, Refusal, TimeoutError):  # what it still sends is answered with 200 and dropped
                await asyncio.wait_for(connection.adapter.release(), 5)
        return await self.get(user, platform_id)

    async def keep_up(self, platform_id: UUID) -> None:
        """Have the adapter register, refresh and catch up. Raises a `PlatformError` that may pass."""
        connection = await self.connections.reload(platform_id)
        if connection is None or connection.is_dead:
            return
        try:
            await connection.adapter.upkeep()
        except PlatformError as error:
            log.warning("Upkeep of platform %s failed: %s", platform_id, error)
            await self.connections.report(connection, error)
            if error.failure.is_passing:
                raise
        else:
            await platforms.note_working(self.db, platform_id, connection.adapter.account.webhook_url)

    async def _identify(self, type_name: str, given: dict[str, Any]) -> tuple[Identity, str]:
        kind = adapter_type(type_name)
        credentials: Credentials = validated(kind.credentials_type, given, "credentials.")
        try:
            identity = await kind.identify(credentials, self.connections.services)
        except PlatformError as error:
            if error.failure.is_passing:
                raise Unavailable(error.explain("en"), code="platform_unreachable") from None
            reason = (
                error.explain("en") if error.advice else f"The platform refused these credentials ({error.detail})."
            )
            raise Refusal(reason, code="invalid_credentials") from None
        return identity, self.vault.seal((identity.credentials or credentials).model_dump(mode="json"))

    async def _change(
        self, platform: Row, choices: PlatformChoices, account: dict[str, Any], assistant_id: UUID | None
    ) -> Row:
        columns = _columns(platform["type"], choices, platform) | account
        changed = {name: value for name, value in columns.items() if value != platform[name]}
        async with transaction(self.db) as db:
            if assistant_id and assistant_id != platform["assistant_id"]:  # first, since it takes the strongest lock
                await platforms.move(db, platform["id"], assistant_id)
            if changed:
                await platforms.change(db, platform["id"], changed)
            if choices.ai_mode_enabled is not None:
                await platforms.set_ai_mode(db, platform["id"], choices.ai_mode_enabled)
        return await self._announce(
            platform["tenant_id"], platform["id"], register=bool(account) or "options" in changed
        )

    async def _announce(self, tenant_id: UUID, platform_id: UUID, *, register: bool) -> Row:
        await self.connections.reload(platform_id)
        self.signals.broadcast("platforms")
        self.signals.broadcast("outbox")
        if register and self.address.local_url:  # so that the caller learns at once if the platform refuses
            with suppress(PlatformError, Refusal, TimeoutError):
                await asyncio.wait_for(self.keep_up(platform_id), FIRST_UPKEEP_SECONDS)
                register = False
        if register:
            await jobs.enqueue(
                self.db, "keep_up_platform", tenant_id, {"platform_id": platform_id}, once=str(platform_id)
            )
        return await platforms.get(self.db, platform_id)

    def _shown(self, user: User, row: Row) -> Platform:
        services, is_connected = self.connections.services, row["status"] != "disconnected"
        url = webhook_url(services.settings, row["type"], row["id"]) if is_connected else None
        kind = adapter_type(row["type"])
        setup = kind.setup(services, self.address.base_url, row["external_id"]) if is_connected else {}
        credentials = self.vault.open(row["credentials"]) if is_connected and user.may("platforms") else {}
        details = {name: value for name, value in credentials.items() if name in kind.manifest.readable}
        return Platform(**{**row, "webhook_url": url}, setup=setup, details=details)


def _columns(type_name: str, choices: PlatformChoices, stored: Row | None) -> dict[str, Any]:
    options, ai_mode = (stored["options"], stored["ai_mode_config"]) if stored else ({}, {})
    return choices.model_dump(include={"name", "send_rate"}, exclude_none=True) | {
        "options": merged(adapter_type(type_name).options_type, options, choices.options, "options."),
        "ai_mode_config": merged(AiModeConfig, ai_mode, choices.ai_mode_config, "ai_mode_config."),
    }
