"""Reading a platform's JSON: an optional field that is missing, or of another type, counts as absent."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from adapters.events import Json

_LAST_SECOND = 253402300799  # of the year 9999


def text_in(source: Mapping[str, Any], name: str) -> str:
    value = source.get(name)
    return value if isinstance(value, str) else ""


def id_in(source: Mapping[str, Any], name: str) -> str:
    """An id as text, whether it came as a string or as a whole number."""
    value = source.get(name)
    return str(value) if type(value) in (str, int) else ""


def object_in(source: Mapping[str, Any], name: str) -> Json:
    value = source.get(name)
    return value if isinstance(value, dict) else {}


def objects_in(source: Mapping[str, Any], name: str) -> list[Json]:
    value = source.get(name)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def time_in(source: Mapping[str, Any], name: str, per_second: int = 1) -> datetime | None:
    value = source.get(name)
    if isinstance(value, int | float) and 0 < value <= _LAST_SECOND * per_second:
        return datetime.fromtimestamp(value / per_second, UTC)
    return None


def coordinates_in(source: Mapping[str, Any], latitude: str, longitude: str) -> str:
    point = source.get(latitude), source.get(longitude)
    return "{}, {}".format(*point) if all(isinstance(degrees, int | float | str) for degrees in point) else ""


def lines(*parts: str) -> str:
    return "\n".join(filter(None, parts))
