"""What a shop gives to connect an Official Account, and the Zalo app that it goes through."""

import hashlib
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field, SecretStr, model_validator

from adapters.contract import Credentials, Options
from adapters.errors import Failure, PlatformError
from adapters.zalo.manifest import VerificationCode, ZaloSettings
from config.settings import Settings

Filled = Annotated[str, Field(min_length=1, max_length=4096)]


class ZaloCredentials(Credentials):
    """Without `app_id`, the account goes through the operator's app, whose secrets are not copied here."""

    oa_id: Filled
    access_token: Filled
    refresh_token: Filled
    app_id: Filled | None = None
    app_secret: Filled | None = None
    oa_secret_key: Filled | None = None
    # Set by the adapter: when the access token ends, in Unix time, and which pair of tokens that was said of.
    expiry: tuple[int, str] | None = None

    @property
    def expires_at(self) -> int | None:
        """None for tokens that were just pasted, also over stored ones."""
        return self.expiry[0] if self.expiry and self.expiry[1] == self._fingerprint() else None

    def expiring_at(self, time: int) -> Self:
        return self.model_copy(update={"expiry": (time, self._fingerprint())})

    def _fingerprint(self) -> str:
        return hashlib.sha256(f"{self.access_token} {self.refresh_token}".encode(errors="replace")).hexdigest()[:16]

    @model_validator(mode="after")
    def _whole_app(self) -> Self:
        if (self.app_id or self.app_secret) and not (self.app_id and self.app_secret and self.oa_secret_key):
            raise ValueError("app_id, app_secret and oa_secret_key go together")
        return self


class ZaloOptions(Options):
    paid_messages: bool = False
    site_verification: VerificationCode | None = None


@dataclass(frozen=True, slots=True, repr=False)
class ZaloApp:
    id: str
    secret: str
    webhook_key: str

    @classmethod
    def of_operator(cls, settings: Settings, webhook_key: str | None = None) -> "ZaloApp | None":
        own = ZaloSettings.of(settings)
        secret, webhook_key = _reveal(own.zalo_app_secret), webhook_key or _reveal(own.zalo_oa_secret_key)
        if own.zalo_app_id and secret and webhook_key:
            return cls(own.zalo_app_id, secret, webhook_key)
        return None

    @classmethod
    def of(cls, credentials: ZaloCredentials, settings: Settings) -> "ZaloApp":
        if credentials.app_id and credentials.app_secret and credentials.oa_secret_key:
            return cls(credentials.app_id, credentials.app_secret, credentials.oa_secret_key)
        if app := cls.of_operator(settings, credentials.oa_secret_key):
            return app
        raise PlatformError(Failure.CREDENTIALS, advice="adapters.zalo.no_app")


def _reveal(secret: SecretStr | None) -> str:
    return secret.get_secret_value() if secret else ""
