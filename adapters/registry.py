"""The platforms, by type. All are imported at start, so an adapter imports a heavy library only when it needs it."""

from functools import cache
from pkgutil import resolve_name

from adapters.contract import AnyAdapter
from config.errors import NotFound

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
