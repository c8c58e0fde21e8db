"""The operator's settings for Meta."""

from pydantic import SecretStr

from config.settings import PackageSettings


class MetaSettings(PackageSettings):
    meta_api_url: str = "https://graph.facebook.com/v26.0"
    meta_app_id: str | None = None
    meta_app_secret: SecretStr | None = None
