"""Times, in the several ways that Meta writes them."""

from contextlib import suppress
from datetime import UTC, datetime

_FIRST_MILLISECOND = 10**12
_LAST_MILLISECOND = 10**13


def moment(value: object) -> datetime | None:
    """From seconds or milliseconds, as a number or a string, or from ISO 8601."""
    if not isinstance(value, str | int | float):
        return None
    try:
        number = float(value)
    except (ValueError, OverflowError):
        with suppress(ValueError, OverflowError):
            return datetime.fromisoformat(str(value)).astimezone(UTC)
        return None
    milliseconds = number * 1000 if number < _FIRST_MILLISECOND else number
    return datetime.fromtimestamp(milliseconds / 1000, UTC) if 0 < milliseconds < _LAST_MILLISECOND else None
