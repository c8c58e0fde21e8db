"""Platforms."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from adapters.contract import OAuth, Receiver
from adapters.registry import ADAPTERS, adapter_type
from config.assistant import AiModeConfig
from config.errors import Refusal
from config.settings import Settings
from gateway.app import App
from gateway.services.platforms import manage, oauth
from gateway.services.platforms.connections import webhook_url
from gateway.web.routing import Call, Page, Paging, Routes
from storage import platforms
from storage.accounts import tenants
from storage.db.database import Row

routes = Routes()


class Platform(BaseModel):
    id: UUID
    assistant_id: UUID
    type: str
    name: str
    external_id: str
    status: Literal["active", "error", "disconnected"] = Field(description="`error`: reconnect it.")
    error_message: str | None = Field(description="On an active platform, a warning.")
    ai_mode_enabled: bool
    ai_mode_until: datetime | None
    ai_mode_config: AiModeConfig
    options: dict[str, Any]
    send_rate: float | None
    webhook_url: str | None
    setup: dict[str, str] = Field(description="What to paste elsewhere, such as the widget's script tag.")
    last_sync: datetime | None
    details: dict[str, Any] = Field(description="Credentials that are no secret, for those who may change them.")


class PlatformType(BaseModel):
    type: str
    credentials: dict[str, Any] = Field(description="A JSON schema, as is `options`.")
    options: dict[str, Any]
    oauth: bool
    oauth_ready: bool = Field(description="The operator has set all that connecting by signing in needs.")
    webhook_url: str | None = Field(description="Where all accounts of this type share one.")
    setup: dict[str, str]


class Redirect(BaseModel):
    url: str


def _view(call: Call, row: Row) -> Platform:
    app, is_connected = call.app, row["status"] != "disconnected"
    url = webhook_url(app.settings, row["type"], row["id"]) if is_connected else None
    kind = adapter_type(row["type"])
    setup = kind.setup(app.outside, app.base_url, row["external_id"]) if is_connected else {}
    credentials = app.vault.open(row["credentials"]) if is_connected and call.user.may("platforms") else {}
    details = {name: value for name, value in credentials.items() if name in kind.manifest.readable}
    return Platform(**{**row, "webhook_url": url}, setup=setup, details=details)


def _can_sign_in(kind: type[OAuth], settings: Settings) -> bool:
    try:
        return bool(settings.public_url and kind.authorize_url(settings, settings.public_url, "", ""))
    except Refusal:
        return False


def describe_type(app: App, name: str) -> PlatformType:
    kind = adapter_type(name)
    shares_url = issubclass(kind, Receiver) and kind.shares_url
    return PlatformType(
        type=name,
        credentials=kind.credentials_type.model_json_schema(),
        options=kind.options_type.model_json_schema(),
        oauth=issubclass(kind, OAuth),
        oauth_ready=issubclass(kind, OAuth) and _can_sign_in(kind, app.settings),
        webhook_url=webhook_url(app.settings, name, "") if shares_url else None,
        setup=kind.setup(app.outside, app.base_url, None),
    )


@routes.get("/platform-types", needs="platforms")
async def list_types(call: Call, query: Paging) -> Page[PlatformType]:
    return query.slice([describe_type(call.app, name) for name in ADAPTERS])


@routes.get("/platforms")
async def list_all(call: Call, query: Paging) -> Page[Platform]:
    """Those of all the shop's assistants."""
    return query.slice([_view(call, row) for row in await platforms.of_tenant(call.app.db, call.user.tenant_id)])


@routes.get("/assistants/{assistant_id}/platforms")
async def list_platforms(call: Call, assistant_id: UUID, query: Paging) -> Page[Platform]:
    rows = await platforms.of_tenant(call.app.db, call.user.tenant_id)
    return query.slice([_view(call, row) for row in rows if row["assistant_id"] == assistant_id])


@routes.post("/assistants/{assistant_id}/platforms", needs="platforms", status=201)
async def connect(call: Call, assistant_id: UUID, body: manage.NewPlatform) -> Platform:
    """Checks the credentials with the platform, then connects it. 409 if another assistant has it."""
    return _view(call, await manage.connect(call.app, call.user.tenant_id, assistant_id, body))


@routes.post("/assistants/{assistant_id}/oauth/{type_name}", needs="platforms")
async def begin_oauth(call: Call, assistant_id: UUID, type_name: str) -> Redirect:
    """The address to open in a browser, to connect by signing in at the platform."""
    return Redirect(url=await oauth.begin(call.app, call.user, assistant_id, type_name))


@routes.get("/platforms/{platform_id}")
async def get(call: Call, platform_id: UUID) -> Platform:
    return _view(call, await platforms.get(call.app.db, platform_id))


@routes.patch("/platforms/{platform_id}", needs="ai_mode")
async def change(call: Call, platform_id: UUID, body: manage.PlatformChanges) -> Platform:
    if body.model_fields_set - {"ai_mode_enabled"}:
        call.user.require("platforms")
    if body.assistant_id:
        await tenants.require_owned(call.app.db, call.user.tenant_id, "assistant_id", body.assistant_id)
    return _view(call, await manage.update(call.app, platform_id, body))


@routes.delete("/platforms/{platform_id}", needs="platforms")
async def disconnect(call: Call, platform_id: UUID) -> Platform:
    """Erases the credentials and frees the account. The history stays."""
    return _view(call, await manage.disconnect(call.app, platform_id))
