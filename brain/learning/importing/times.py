"""A column of times, as spreadsheets write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from brain.learning.importing.chats import Hints
from brain.time_slices import time_sliced
from config.errors import Refusal

_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d{1,2})([/.-])(\d{1,2})\2(?:\d{4}|\d{2})(?![\d:])")
_IN_VIETNAMESE = re.compile(r"(?:ngày )?(\d{1,2}) (?:tháng|thg) ?(\d{1,2}),? (?:năm )?(\d{4})", re.I)
_WORDS = {"sa": "AM", "ch": "PM", "lúc": ""}
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 (its days are local)


def read_times(cells: dict[int, str], hints: Hints) -> dict[int, datetime]:
    """Parses a column's cells into times. Both are by row number."""
    day_first, zone = _is_day_first(cells, hints), ZoneInfo(hints.timezone)
    times = {}
    for number, cell in time_sliced(cells.items()):
        try:
            moment = _moment(cell, day_first)
            times[number] = (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
        except (ValueError, OverflowError, OSError):
            raise Refusal(
                f"Row {number}: '{cell[:40]}' is not a date and time. Write it as 2026-03-25 14:30.", code="bad_time"
            ) from None
    return times


def _is_day_first(cells: dict[int, str], hints: Hints) -> bool:
    found = {number: match for number, cell in time_sliced(cells.items()) if (match := _YEAR_LAST.search(cell[:60]))}
    day_first = next((number for number, match in found.items() if int(match[1]) > 12), None)
    month_first = next((number for number, match in found.items() if int(match[3]) > 12), None)
    if day_first and month_first:
        raise Refusal(f"Row {day_first} puts the day first and row {month_first} the month. Use one order throughout.")
    if day_first or month_first:
        return bool(day_first)
    doubtful = next((number for number, match in found.items() if int(match[1]) != int(match[3])), None)
    if doubtful and not hints.date_order:
        raise Refusal(
            f"Row {doubtful}: {found[doubtful][0]} may have the day or the month first. "
            "Give the date order as dmy or mdy.",
            code="ambiguous_dates",
        )
    return hints.date_order != "mdy"


def _moment(cell: str, day_first: bool) -> datetime:
    from dateutil import parser

    if re.fullmatch(r"\d{10}(?:\.\d+)?|\d{13}", cell):
        return datetime.fromtimestamp(float(cell) / (1000 if float(cell) > 1e12 else 1), UTC)
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", cell):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(cell.replace(",", ".")) * 86_400))
    with suppress(ValueError):
        return datetime.fromisoformat(cell)
    text = _IN_VIETNAMESE.sub(r"\3-\2-\1", cell[:60].lstrip("'"))
    text = re.sub(r"\b(?:sa|ch|lúc)\b", lambda word: _WORDS[word[0].lower()], text, flags=re.I)
    text = re.sub(r"\b(?:GMT|UTC)(?=[+-])", "", text)  # the library would turn the sign round
    # A date that the cell lacks would be taken from the default, and show in the year.
    default = datetime.min  # noqa: DTZ901
    moment: datetime = parser.parse(text, default=default, dayfirst=day_first and bool(_YEAR_LAST.search(text)))
    if moment.year == default.year:
        raise ValueError("no year")
    return moment
