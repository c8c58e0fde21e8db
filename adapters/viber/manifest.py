"""How Viber appears in the console, and the operator's settings for it."""

from adapters.manifest import FormField, Manifest
from config.settings import PackageSettings


class ViberSettings(PackageSettings):
    viber_api_url: str = "https://chatapi.viber.com"


MANIFEST = Manifest(
    package="adapters.viber",
    name="Viber",
    icon='<path d="M7 4l2.5 4.5L8 10.5c1 2.5 3 4.5 5.5 5.5l2-1.5L20 17c-1 4-5 3.5-9 .5S3 6 7 4z"/>',
    color="#6f5ae6",
    credentials=(FormField("auth_token", "secret"),),
    settings=ViberSettings,
)
