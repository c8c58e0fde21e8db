"""The operator's settings, from the environment or a `.env` file."""

import ipaddress
import os
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    IPvAnyNetwork,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, PydanticBaseSettingsSource, SettingsConfigDict

from config.errors import Refusal, describe
from config.selling import Plans


def default_home() -> Path:
    # Root's own folder is closed to the unprivileged user that runs the database.
    return Path("/var/lib/scapbot") if os.geteuid() == 0 else user_data_path("scapbot")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _trimmed(name: str, value: str) -> str:
    return value.strip().rstrip("/") if name.endswith("_url") else value


class _PrefixedEnvironment(EnvSettingsSource):
    """Reads every variable with the prefix, where the library reads only the declared ones."""

    def __call__(self) -> dict[str, Any]:
        prefix = self.env_prefix.lower()
        found = {name.removeprefix(prefix): value for name, value in self.env_vars.items() if name.startswith(prefix)}
        return found | super().__call__()


class Settings(BaseSettings):
    """The core's settings. Other `SCAPBOT_` names are kept for `PackageSettings`, masked since any may be a secret."""

    model_config = SettingsConfigDict(
        env_prefix="SCAPBOT_", env_file=".env", dotenv_filtering="match_prefix", extra="allow", frozen=True
    )
    __pydantic_extra__: dict[str, SecretStr | None] = Field(init=False)

    home: Path = Field(default_factory=default_home)
    database_url: SecretStr | None = None
    secret_key: Annotated[SecretStr, Field(min_length=32)] | None = None
    public_url: str | None = None
    open_signup: bool = False
    allow_private_hosts: bool = False
    trusted_proxies: Annotated[list[IPvAnyNetwork], NoDecode] = []
    files_url: SecretStr | None = None
    backup_folder: Path | None = None
    backups_kept: int = Field(7, ge=1)
    plans: Plans = {}
    smtp_url: SecretStr | None = None
    mail_from: str | None = None
    valkey_url: SecretStr | None = None
    valkey_queue_mb: int = Field(512, ge=1)
    metrics_token: SecretStr | None = None
    log_level: Annotated[str, Field(pattern=r"(?i)^(debug|info|warning|error)$")] = "warning"

    llm_base_url: str | None = None
    llm_api_key: SecretStr | None = None
    llm_model: str | None = None
    llm_fallback_model: str | None = None
    llm_deadline: float = Field(20, gt=0)
    llm_context_tokens: int = Field(6000, ge=1000)
    llm_extra_body: dict[str, Any] = {}
    llm_prices: dict[str, tuple[float, float]] = {}  # US dollars for a million tokens in and out; "*" is any chat model
    transcription_model: str = "whisper-1"
    embedding_model: str = "text-embedding-3-small"
    embedding_base_url: str | None = None
    embedding_api_key: SecretStr | None = None
    embedding_dimensions: int | None = Field(None, gt=0, le=4000)
    embedding_batch_size: int = Field(64, ge=1, le=2048)
    embedding_deadline: float = Field(1.5, gt=0)
    knowledge_cache_mb: int = Field(512, ge=1)
    knowledge_hnsw_from: int = Field(20_000, ge=1)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, _PrefixedEnvironment(settings_cls), dotenv_settings

    @field_validator("*", mode="before")
    @classmethod
    def _tidy(cls, value: Any, info: Any) -> Any:
        if not isinstance(value, str):
            return value
        if not value.strip() and info.field_name != "embedding_model":
            return cls.model_fields[info.field_name].get_default(call_default_factory=True)
        if info.field_name == "trusted_proxies":
            return value.replace(",", " ").split()
        return _trimmed(info.field_name, value)

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().resolve()

    @field_validator("public_url")
    @classmethod
    def _secure(cls, url: str | None) -> str | None:
        parts = urlsplit(url or "")
        plain_but_local = parts.scheme == "http" and is_loopback(parts.hostname or "")
        if url and not (plain_but_local or (parts.scheme == "https" and parts.hostname)):
            raise ValueError("must start with https:// (plain http is only for loopback)")
        return url

    @model_validator(mode="after")
    def _budgets_can_be_counted(self) -> Self:
        for plan in self.plans.values():
            self.require_prices_for(plan.monthly_budget.dollars)
        return self

    @property
    def has_model(self) -> bool:
        return bool(self.llm_base_url or self.llm_api_key)

    def require_prices_for(self, dollars: float | None) -> None:
        """Most providers report no cost, and a budget in dollars would then never be spent."""
        if dollars and (self.llm_base_url or self.llm_api_key) and not self.llm_prices:
            raise Refusal(
                "A budget in dollars needs SCAPBOT_LLM_PRICES; set that, or give it in tokens.", code="no_prices"
            )


class PackageSettings(BaseModel):
    """The operator's settings for one package, such as a platform. A field `x_api_url` is `SCAPBOT_X_API_URL`."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """Raises `Refusal`, naming the setting, for a wrong value."""
        given = settings.model_extra or {}
        return cls._parse(tuple((name, given[name].get_secret_value()) for name in cls.model_fields if given.get(name)))

    @classmethod
    @cache  # some are read for each message
    def _parse(cls, given: tuple[tuple[str, str], ...]) -> Self:
        try:
            return cls.model_validate({name: _trimmed(name, value) for name, value in given if value.strip()})
        except ValidationError as error:
            raise _refusal(error) from None


def _refusal(error: ValidationError) -> Refusal:
    field, _, reason = describe(error).partition(":")
    return Refusal(f"SCAPBOT_{field.split('.')[0].upper()}:{reason}")


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        raise _refusal(error) from None
