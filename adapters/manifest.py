"""What a platform declares about itself: how it looks, what it asks the owner for, and the operator's settings."""

from dataclasses import dataclass
from typing import Literal

from config.settings import PackageSettings

# `lines` is a list, typed one to a line. `choice` offers the values of the model's `Literal`.
FieldKind = Literal["text", "secret", "long", "lines", "number", "color", "switch", "choice"]


@dataclass(frozen=True, slots=True)
class FormField:
    """One field of the credentials or options model, as the console asks for it. The flags are for credentials."""

    name: str
    kind: FieldKind = "text"
    optional: bool = False
    folded: bool = False  # behind "More choices", and optional
    readable: bool = False  # no secret, so shown again once stored


@dataclass(frozen=True, slots=True, kw_only=True)
class Manifest:
    """A platform's facts for the console, the API and chat commands.

    The `texts.toml` in `package` has `about`, `needs` and `steps` (one to a line), `field_NAME` for each field,
    `choice_VALUE` for each choice, and perhaps `hint_NAME`.
    """

    package: str
    name: str
    short_name: str | None = None  # on small buttons
    icon: str  # SVG shapes on a 24 by 24 grid, drawn as white strokes
    color: str  # behind the icon
    credentials: tuple[FormField, ...]  # in the order of the steps
    options: tuple[FormField, ...] = ()
    settings: type[PackageSettings] = PackageSettings
    aliases: tuple[str, ...] = ()  # other names in chat commands: lower case, no accents
    needs_public_url: bool = True
    is_featured: bool = False  # offered first to a new shop

    @property
    def readable(self) -> frozenset[str]:
        """The only credentials that are ever shown again."""
        return frozenset(field.name for field in self.credentials if field.readable)

    def text_key(self, name: str) -> str:
        return f"{self.package}.{name}"
