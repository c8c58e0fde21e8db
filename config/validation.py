"""Checking what users give against the typed models."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, StringConstraints, ValidationError

from config.errors import Refusal, describe

Model = TypeVar("Model", bound=BaseModel)

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Email = Annotated[
    str, StringConstraints(strip_whitespace=True, to_lower=True, max_length=254, pattern=r"^[^@\s]+@[^@\s]+$")
]
Password = Annotated[str, StringConstraints(min_length=8, max_length=1000)]


def validated(model: type[Model], given: Any, prefix: str = "") -> Model:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise Refusal(describe(error, prefix)) from None


def merged(model: type[BaseModel], stored: dict[str, Any], changes: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Merge key by key, and give every key, ready to store. A null puts its key back to the default."""
    given = {key: value for key, value in (stored | changes).items() if value is not None}
    return validated(model, given, prefix).model_dump(mode="json")
