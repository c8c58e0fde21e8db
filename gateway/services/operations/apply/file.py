"""The file's format. All of it is checked before anything is written."""

import os
import re
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

from pydantic import Field

from adapters.registry import adapter_type
from config.assistant import AiModeConfig, AssistantConfig, Strict
from config.decoding import decode
from config.errors import Refusal
from config.selling import Selling
from config.shop import ShopSettings
from config.validation import Email, Name, Password, validated
from gateway.services.assistants.assistants import NewAssistant, slug_of
from gateway.services.platforms.forms import PlatformChoices


class PlatformEntry(PlatformChoices):
    type: str
    credentials: dict[str, Any] = Field({}, repr=False)

    @property
    def label(self) -> str:
        return f"{self.type} “{self.name}”" if self.name else self.type


class AssistantEntry(NewAssistant):
    selling: dict[str, Any] = {}
    documents: list[str] = []
    platforms: list[PlatformEntry] = []


class ShopEntry(Strict):
    name: Name
    email: Email
    owner_email: Email | None = None
    password: Password | None = Field(None, repr=False)
    operator: bool = False
    plan: Name | None = None
    settings: dict[str, Any] = {}
    assistants: list[AssistantEntry] = Field(min_length=1)

    def slugs(self) -> list[str]:
        """The first assistant is the shop's default one."""
        return [
            entry.slug or (slug_of(entry.name) if place else "default") for place, entry in enumerate(self.assistants)
        ]


class ShopsFile(Strict):
    shops: list[ShopEntry] = Field(min_length=1)


def is_url(document: str) -> bool:
    return document.lower().startswith(("http://", "https://"))


def read_shops(path: Path) -> list[ShopEntry]:
    try:
        content = tomllib.loads(decode(path.read_bytes()) or "")
    except OSError as error:
        raise Refusal(f"{path}: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refusal(f"{path} is not valid TOML: {error}.") from None
    shops = validated(ShopsFile, _with_variables(content)).shops
    _require_distinct([shop.email for shop in shops], "shops have the email")
    for shop in shops:
        _check(shop, path.parent)
    return shops


def _with_variables(value: Any) -> Any:
    """A value that is wholly `${NAME}` comes from the environment, which keeps secrets out of the file."""
    if isinstance(value, dict):
        return {key: _with_variables(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_with_variables, value))
    if isinstance(value, str) and (found := re.fullmatch(r"\$\{(\w+)\}", value)):
        if found[1] not in os.environ:
            raise Refusal(f"The file uses the environment variable {found[1]}, which is not set.")
        return os.environ[found[1]]
    return value


def _require_distinct(names: list[str], what: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise Refusal(f"Two {what} {name}; make them differ.")


def _check(shop: ShopEntry, folder: Path) -> None:
    validated(ShopSettings, shop.settings, f"{shop.name}: settings.")
    _require_distinct(shop.slugs(), f"assistants of {shop.name} have the slug")
    labels = [platform.label for assistant in shop.assistants for platform in assistant.platforms]
    _require_distinct(labels, f"platforms of {shop.name} are named")
    for assistant in shop.assistants:
        validated(AssistantConfig, assistant.config, f"{assistant.name}: config.")
        validated(Selling, assistant.selling, f"{assistant.name}: selling.")
        for document in assistant.documents:
            if not (is_url(document) or (folder / document).is_file()):
                raise Refusal(f"{assistant.name}: there is no file {folder / document}.")
        for platform in assistant.platforms:
            kind, where = adapter_type(platform.type), f"{shop.name}, {platform.label}: "
            validated(kind.credentials_type, platform.credentials, where + "credentials.")
            validated(kind.options_type, platform.options, where + "options.")
            validated(AiModeConfig, platform.ai_mode_config, where + "ai_mode_config.")
