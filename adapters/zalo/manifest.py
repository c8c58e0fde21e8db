"""How Zalo OA appears in the console, and the operator's settings for it."""

from typing import Annotated

from pydantic import Field, SecretStr

from adapters.manifest import FormField, Manifest
from config.settings import PackageSettings

VERIFICATION_CODE = "[A-Za-z0-9_-]{10,100}"
VerificationCode = Annotated[str, Field(pattern=f"^{VERIFICATION_CODE}$")]


class ZaloSettings(PackageSettings):
    zalo_api_url: str = "https://openapi.zalo.me"
    zalo_oauth_url: str = "https://oauth.zaloapp.com"
    zalo_app_id: str | None = None
    zalo_app_secret: SecretStr | None = None
    zalo_oa_secret_key: SecretStr | None = None
    zalo_site_verification: VerificationCode | None = None


MANIFEST = Manifest(
    package="adapters.zalo",
    name="Zalo OA",
    short_name="Zalo",
    icon='<path d="M7 6h10L7 18h10"/>',
    color="#0a58f0",
    credentials=(
        FormField("app_id"),
        FormField("app_secret", "secret"),
        FormField("oa_secret_key", "secret"),
        FormField("oa_id", readable=True),
        FormField("access_token", "secret"),
        FormField("refresh_token", "secret"),
    ),
    options=(
        FormField("paid_messages", "switch"),
        FormField("site_verification"),
    ),
    settings=ZaloSettings,
    is_featured=True,
)
