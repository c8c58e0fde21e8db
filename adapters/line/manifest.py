"""How LINE appears in the console, and the operator's settings for it."""

from adapters.manifest import FormField, Manifest
from config.settings import PackageSettings


class LineSettings(PackageSettings):
    line_api_url: str = "https://api.line.me"
    line_data_url: str = "https://api-data.line.me"


MANIFEST = Manifest(
    package="adapters.line",
    name="LINE",
    icon='<path d="M8 5v13h9"/>',
    color="#0aa344",
    credentials=(
        FormField("channel_secret", "secret"),
        FormField("channel_access_token", "secret"),
    ),
    settings=LineSettings,
)
