"""The controls of each platform's forms, from its manifest."""

from dataclasses import dataclass

from pydantic import BaseModel

from adapters.manifest import FieldKind, FormField, Manifest
from adapters.registry import adapter_type
from config.texts import texts_of


@dataclass(frozen=True, slots=True)
class Control:
    """`label`, `hint` and the values of `choices` are keys of texts."""

    name: str
    kind: FieldKind
    label: str
    hint: str | None
    choices: dict[str, str]
    is_required: bool
    is_folded: bool


def _control(manifest: Manifest, model: type[BaseModel], field: FormField) -> Control:
    hint = f"hint_{field.name}"
    return Control(
        name=field.name,
        kind=field.kind,
        label=manifest.text_key(f"field_{field.name}"),
        hint=manifest.text_key(hint) if hint in texts_of(manifest.package, "en") else None,
        choices={value: manifest.text_key(f"choice_{value}") for value in _choices(model, field)},
        is_required=not (field.optional or field.folded),
        is_folded=field.folded,
    )


def _choices(model: type[BaseModel], field: FormField) -> list[str]:
    if field.kind != "choice":
        return []
    schema = model.model_json_schema()["properties"][field.name]
    return list(schema.get("anyOf", [schema])[0]["enum"])


def credentials(type_name: str) -> list[Control]:
    kind = adapter_type(type_name)
    return [_control(kind.manifest, kind.credentials_type, field) for field in kind.manifest.credentials]


def options(type_name: str) -> list[Control]:
    kind = adapter_type(type_name)
    return [_control(kind.manifest, kind.options_type, field) for field in kind.manifest.options]
