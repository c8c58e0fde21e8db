"""Zalo's numbers, which mostly come as strings."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from adapters.common.fields import id_in, time_in
from config.phones import with_plus


def number_in(source: Mapping[str, Any], name: str) -> int | None:
    try:
        return int(id_in(source, name))
    except ValueError:
        return None


def moment_in(source: Mapping[str, Any], name: str) -> datetime | None:
    return time_in({name: number_in(source, name)}, name, per_second=1000)


def phone_in(source: Mapping[str, Any], name: str) -> str | None:
    """Zalo gives 0 for no number, and 84... with no plus sign."""
    digits = id_in(source, name)
    return None if digits in ("", "0") else with_plus(digits)
