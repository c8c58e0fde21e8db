"""A platform as it is shown, and what is given to connect or change one."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from adapters.registry import ADAPTERS
from config.assistant import AiModeConfig, Strict
from config.validation import Name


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
