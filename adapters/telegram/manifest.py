"""How Telegram appears in the console, and the operator's settings for it."""

from adapters.manifest import FormField, Manifest
from config.settings import PackageSettings


class TelegramSettings(PackageSettings):
    telegram_api_url: str = "https://api.telegram.org"


MANIFEST = Manifest(
    package="adapters.telegram",
    name="Telegram",
    icon='<path d="M20 5L3.5 11.5l5.5 2 2 5.5 2.5-3.5 4 3zM9 13.5L20 5"/>',
    color="#1e8fc9",
    credentials=(FormField("bot_token", "secret"),),
    options=(FormField("business_owners", "lines"),),
    settings=TelegramSettings,
    aliases=("tele",),
    needs_public_url=False,
)
