"""Reading Zalo's JSON, where ids, times and phone numbers come as strings or as numbers."""

from datetime import UTC, datetime
from typing import Any

from adapters.events import Json

_LAST_MILLISECOND = 10**13


def text(value: Any) -> str:
    return value if isinstance(value, str) else str(value) if type(value) in (int, float) else ""


def record(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def records(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def number(value: Any) -> int | None:
    try:
        return int(text(value))
    except ValueError:
        return None


def moment(milliseconds: Any) -> datetime | None:
    count = number(milliseconds)
    return datetime.fromtimestamp(count / 1000, UTC) if count and 0 < count < _LAST_MILLISECOND else None


def phone(value: Any) -> str | None:
    """Zalo gives 0 for no number, and 84... with no plus sign."""
    digits = text(value)
    if digits in ("", "0"):
        return None
    return f"+{digits}" if digits.startswith("84") and len(digits) >= 11 else digits
