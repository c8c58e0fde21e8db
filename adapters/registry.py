"""The platforms, by type. All are imported at start, so an adapter imports a heavy library only when it needs it."""

from functools import cache
from pkgutil import resolve_name

from adapters.contract import AnyAdapter
from adapters.manifest import Manifest
from config.errors import NotFound
from config.settings import Settings

ADAPTERS = {
    "facebook": "adapters.facebook:Facebook",
    "zalo": "adapters.zalo:Zalo",
    "telegram": "adapters.telegram:Telegram",
    "whatsapp": "adapters.whatsapp:WhatsApp",
    "line": "adapters.line:Line",
    "viber": "adapters.viber:Viber",
    "website": "adapters.website:Website",
    "email": "adapters.email:Email",
}


@cache
def adapter_type(name: str) -> type[AnyAdapter]:
    if name not in ADAPTERS:
        raise NotFound(f"There is no such platform type; choose one of {', '.join(ADAPTERS)}.")
    found: type[AnyAdapter] = resolve_name(ADAPTERS[name])
    return found


def manifests() -> dict[str, Manifest]:
    return {name: adapter_type(name).manifest for name in ADAPTERS}


def resolve_alias(word: str) -> str:
    """The type that a chat command's word stands for, such as `fb`; else the word itself."""
    return next((name for name, manifest in manifests().items() if word in manifest.aliases), word)


def check_platform_settings(settings: Settings) -> None:
    """Raise `Refusal` for a wrong setting now, and not at its first use."""
    if settings.model_extra:  # else all have their defaults, and a short command need not import the platforms
        for manifest in manifests().values():
            manifest.settings.of(settings)
