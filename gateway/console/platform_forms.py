"""What the owner is asked for on each platform's form."""

from dataclasses import dataclass
from typing import Any

from adapters.registry import adapter_type

# In the order of the platform's steps. `?` may be left empty; `+` is folded away, for the few who need it.
_ASKED = {
    "facebook": "app_id? app_secret page_id page_access_token",
    "zalo": "app_id app_secret oa_secret_key oa_id access_token refresh_token",
    "telegram": "bot_token",
    "whatsapp": "app_secret phone_number_id waba_id? access_token",
    "line": "channel_secret channel_access_token",
    "viber": "auth_token",
    "website": "allowed_domains",
    "email": "username password? imap_host smtp_host address+ imap_port+ smtp_port+ security+ "
    "provider+ client_id+ client_secret+ refresh_token+ tenant+",
}
WITHOUT_PUBLIC_URL = ("website", "telegram", "email")


@dataclass(frozen=True, slots=True)
class Control:
    name: str
    kind: str  # text, secret, long, lines, number, color, switch or choice
    choices: list[str]
    is_required: bool = False
    is_folded: bool = False


def _control(name: str, schema: dict[str, Any], mark: str = "?") -> Control:
    schema = schema.get("anyOf", [schema])[0]
    kind = {"array": "lines", "integer": "number", "boolean": "switch"}.get(schema["type"], "text")
    if "enum" in schema:
        kind = "choice"
    elif name == "color":
        kind = name
    elif any(word in name for word in ("token", "secret", "password")):
        kind = "secret"
    elif name in ("welcome", "signature"):
        kind = "long"
    return Control(name, kind, schema.get("enum", []), not mark, mark == "+")


def credentials(type_name: str) -> list[Control]:
    schemas = adapter_type(type_name).credentials_type.model_json_schema()["properties"]
    asked = ((word.rstrip("?+"), word) for word in _ASKED[type_name].split())
    return [_control(name, schemas[name], word.removeprefix(name)) for name, word in asked]


def options(type_name: str) -> list[Control]:
    schemas = adapter_type(type_name).options_type.model_json_schema()["properties"]
    return [_control(name, schema) for name, schema in schemas.items()]
