"""Connecting, changing, moving and disconnecting a platform."""

import asyncio
import logging
import secrets
from contextlib import suppress
from typing import Any
from uuid import UUID

from pydantic import Field

from adapters.contract import Credentials, Identity
from adapters.errors import PlatformError
from adapters.registry import ADAPTERS, adapter_type
from config.assistant import AiModeConfig, Strict
from config.errors import Conflict, Refusal, Unavailable
from config.texts import translate
from config.validation import Name, merged, validated
from gateway.app import App
from storage import jobs, platforms
from storage.assistants import assistants
from storage.db.database import Row
from storage.db.encoding import storable_text

log = logging.getLogger(__name__)
FIRST_UPKEEP_SECONDS = 8


class PlatformChoices(Strict):
    """What is left out stays as it is. `options` and `ai_mode_config` are merged key by key."""

    name: Name | None = None
    ai_mode_enabled: bool | None = None
    ai_mode_config: dict[str, Any] = {}
    options: dict[str, Any] = {}
    send_rate: float | None = Field(None, ge=0, le=100_000, description="Messages a second; 0 is no limit.")


class NewPlatform(PlatformChoices):
    type: str = Field(description=", ".join(ADAPTERS))
    credentials: dict[str, Any] = Field(repr=False)
    move: bool = Field(False, description="Take it from another assistant of this shop.")


class PlatformChanges(PlatformChoices):
    credentials: dict[str, Any] | None = Field(None, repr=False, description="Merged over the stored ones.")
    assistant_id: UUID | None = Field(None, description="Moves it, which closes its open conversations.")


async def connect(app: App, tenant_id: UUID, assistant_id: UUID, new: NewPlatform) -> Row:
    """Connecting an account again to its own assistant renews its credentials."""
    if new.type not in ADAPTERS:
        raise Refusal(f"type: choose one of {', '.join(ADAPTERS)}.")
    if chosen := sorted(
        name for name in adapter_type(new.type).credentials_type.generated if new.credentials.get(name)
    ):
        raise Refusal(f"credentials.{chosen[0]}: it is generated; leave it out.", code="invalid_credentials")
    columns = _columns(new.type, new, None)
    identity, sealed = await _identify(app, new.type, new.credentials)
    account = {"credentials": sealed, "linked_id": identity.linked_id}
    holders = await platforms.by_external_ids(app.db, new.type, [identity.external_id])
    if holder := next((row for row in holders if row["tenant_id"] == tenant_id), None):
        if holder["assistant_id"] != assistant_id and not new.move:
            other = await assistants.get(app.db, holder["assistant_id"])
            raise Conflict(
                f"This account is already connected to your assistant “{other['name']}”. "
                'To move it here, send the same request with "move": true.',
                code="platform_taken",
                platform_id=str(holder["id"]),
                assistant_id=str(other["id"]),
                assistant=other["name"],
                can_move=True,
            )
        return await _change(app, holder, new, account, assistant_id)
    platform = {
        "tenant_id": tenant_id,
        "assistant_id": assistant_id,
        "type": new.type,
        "external_id": identity.external_id,
        "webhook_secret": app.vault.seal(secrets.token_urlsafe(32)),
        "name": storable_text(identity.name)[:200] or new.type,
        "send_rate": None,
    }
    platform_id = await platforms.claim(app.db, platform | account | columns)
    if new.ai_mode_enabled:
        await platforms.set_ai_mode(app.db, platform_id, True)
    return await _announce(app, tenant_id, platform_id, register=True)


async def update(app: App, platform_id: UUID, changes: PlatformChanges) -> Row:
    platform = await platforms.get(app.db, platform_id)
    if platform["status"] == "disconnected":
        raise Conflict("This platform is disconnected; connect the account again.", code="disconnected")
    account: dict[str, Any] = {}
    if changes.credentials is not None:
        _columns(platform["type"], changes, platform)  # refuse bad choices before a single-use token is spent
        identity, sealed = await _identify(
            app, platform["type"], app.vault.open(platform["credentials"]) | changes.credentials
        )
        if identity.external_id != platform["external_id"]:
            raise Refusal(
                "These credentials are another account's; connect it as a new platform.", code="other_account"
            )
        account = {"credentials": sealed, "linked_id": identity.linked_id}
    return await _change(app, platform, changes, account, changes.assistant_id)


async def disconnect(app: App, platform_id: UUID) -> Row:
    if connection := await app.connections.reload(platform_id):
        await platforms.disconnect(app.db, platform_id, translate("failures.disconnected", connection.language))
        await _announce(app, connection.tenant_id, platform_id, register=False)
        with suppress(PlatformError, Refusal, TimeoutError):  # what it still sends is answered with 200 and dropped
            await asyncio.wait_for(connection.adapter.release(), 5)
    return await platforms.get(app.db, platform_id)


async def keep_up(app: App, platform_id: UUID) -> None:
    """Have the adapter register, refresh and catch up. Raises a `PlatformError` that may pass."""
    connection = await app.connections.reload(platform_id)
    if connection is None or connection.is_dead:
        return
    try:
        await connection.adapter.upkeep()
    except PlatformError as error:
        log.warning("Upkeep of platform %s failed: %s", platform_id, error)
        await app.intake.report(connection, error)
        if error.failure.is_passing:
            raise
    else:
        await platforms.note_working(app.db, platform_id, connection.adapter.account.webhook_url)


async def _identify(app: App, type_name: str, given: dict[str, Any]) -> tuple[Identity, str]:
    kind = adapter_type(type_name)
    credentials: Credentials = validated(kind.credentials_type, given, "credentials.")
    try:
        identity = await kind.identify(credentials, app.outside)
    except PlatformError as error:
        if error.failure.is_passing:
            raise Unavailable(error.explain("en"), code="platform_unreachable") from None
        reason = error.explain("en") if error.advice else f"The platform refused these credentials ({error.detail})."
        raise Refusal(reason, code="invalid_credentials") from None
    return identity, app.vault.seal((identity.credentials or credentials).model_dump(mode="json"))


def _columns(type_name: str, choices: PlatformChoices, stored: Row | None) -> dict[str, Any]:
    options, ai_mode = (stored["options"], stored["ai_mode_config"]) if stored else ({}, {})
    return choices.model_dump(include={"name", "send_rate"}, exclude_none=True) | {
        "options": merged(adapter_type(type_name).options_type, options, choices.options, "options."),
        "ai_mode_config": merged(AiModeConfig, ai_mode, choices.ai_mode_config, "ai_mode_config."),
    }


async def _change(
    app: App, platform: Row, choices: PlatformChoices, account: dict[str, Any], assistant_id: UUID | None
) -> Row:
    columns = _columns(platform["type"], choices, platform) | account
    if changed := {name: value for name, value in columns.items() if value != platform[name]}:
        await platforms.change(app.db, platform["id"], changed)
    if assistant_id and assistant_id != platform["assistant_id"]:
        await platforms.move(app.db, platform["id"], assistant_id)
    if choices.ai_mode_enabled is not None:
        await platforms.set_ai_mode(app.db, platform["id"], choices.ai_mode_enabled)
    return await _announce(app, platform["tenant_id"], platform["id"], register=bool(account) or "options" in changed)


async def _announce(app: App, tenant_id: UUID, platform_id: UUID, *, register: bool) -> Row:
    await app.connections.reload(platform_id)
    app.signals.broadcast("platforms")
    app.signals.broadcast("outbox")
    if register and app.is_serving:  # so that the caller learns at once if the platform refuses
        with suppress(PlatformError, Refusal, TimeoutError):
            await asyncio.wait_for(keep_up(app, platform_id), FIRST_UPKEEP_SECONDS)
            register = False
    if register:
        await jobs.enqueue(app.db, "keep_up_platform", tenant_id, {"platform_id": platform_id}, once=str(platform_id))
    return await platforms.get(app.db, platform_id)
