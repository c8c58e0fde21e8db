"""Template filters, in the reader's language and the shop's time zone."""

import zlib
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

from config.folding import fold
from gateway.services.knowledge.titles import own_titles

Context = Any  # Jinja's, which is imported only when a page is first shown
Number = float | Decimal


def number(context: Context, value: Number, places: int = 0) -> str:
    text = f"{value:,.{places}f}"
    return text.translate(str.maketrans(",.", ".,")) if context["language"] == "vi" else text


def money(context: Context, value: Number, currency: str = "VND") -> str:
    if currency == "VND":
        return f"{number(context, value)}đ"
    return f"${number(context, value, 2)}" if currency == "USD" else f"{number(context, value, 2)} {currency}"


def percent(context: Context, share: Number, places: int = 0) -> str:
    return f"{number(context, share * 100, places)}%"


def local(context: Context, moment: datetime) -> datetime:
    return moment.astimezone(ZoneInfo(context["user"].timezone))


def day(context: Context, moment: date) -> str:
    moment = local(context, moment) if isinstance(moment, datetime) else moment
    return f"{moment:%d/%m/%Y}" if context["language"] == "vi" else f"{moment.day} {moment:%b %Y}"


def clock(context: Context, moment: datetime) -> str:
    return f"{local(context, moment):%H:%M}"


def when(context: Context, moment: datetime) -> str:
    return f"{clock(context, moment)} {day(context, moment)}"


def span(context: Context, seconds: float) -> str:
    """In its largest whole unit."""
    unit, size = ("days", 86400) if seconds >= 2 * 86400 else ("hours", 3600) if seconds >= 3600 else ("minutes", 60)
    return str(context["t"](f"console.{unit}", count=max(1, int(seconds // size))))


def ago(context: Context, moment: datetime) -> str:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    if seconds > 7 * 86400:
        return day(context, moment)
    return str(context["t"]("console.just_now" if seconds < 60 else "console.ago", span=span(context, seconds)))


def age(context: Context, moment: datetime) -> str:
    """As `ago`, where there is little room."""
    seconds = (datetime.now(UTC) - moment).total_seconds()
    return span(context, seconds) if 60 <= seconds <= 7 * 86400 else ago(context, moment)


def around(_: Context, text: str, wanted: str) -> str:
    """A line's worth of the text, from a little before the words that were searched for."""
    start = fold(text).find(fold(wanted).strip()) - 14
    return text[:160] if start < 10 else "…" + text[start : start + 160]


def source_title(context: Context, title: str) -> str:
    return own_titles(context["language"]).get(title, title)


def combined(_: Context, first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    return first | second


def initials(_: Context, name: str) -> str:
    letters = [word[0] for word in name.split() if word[0].isalpha()]
    return "".join(letters[:1] + letters[1:][-1:]).upper()


def hue(_: Context, name: object) -> int:
    """Which of the six `hue-N` classes a name always gets."""
    return zlib.crc32(str(name).encode(errors="replace")) % 6


FILTERS = (
    number,
    money,
    percent,
    local,
    day,
    clock,
    when,
    span,
    ago,
    age,
    around,
    source_title,
    combined,
    initials,
    hue,
)
