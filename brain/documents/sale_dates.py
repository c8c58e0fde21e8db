"""The days of a sale, as people write them. A date that could be two days is not read."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from config.folding import fold

Period = tuple[date | None, date | None]

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]*\.?"
_TIME = re.compile(r"(?:t|\b)\d{1,2}(?::\d\d){1,2}(?: ?[ap]m\b)?(?:z|[+-]\d\d:?\d\d\b)?")
_ISO = re.compile(r"\b(\d{4})[-/.](\d\d?)[-/.](\d\d?)\b")
_IN_WORDS = re.compile(r"\b(\d\d?) thang (\d\d?),?(?: nam)? (\d{4})\b")
_DAY_FIRST = re.compile(rf"\b(\d\d?)(?:st|nd|rd|th)?[- ]{_MONTH},?[- ](\d{{4}}|\d\d)\b")
_MONTH_FIRST = re.compile(rf"\b{_MONTH} (\d\d?)(?:st|nd|rd|th)?,? (\d{{4}})\b")
_NUMERIC = re.compile(r"(?<![\d/.])(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?![\d/])")
# The start of "1-15/6/2027" or "25/5 đến 15/6/2027", which takes the rest from the end.
_SHORT_START = re.compile(r"\D*(\d\d?)(?:[/.](\d\d?))? ?(?:[-–—~]|->|den|toi|to)(?: het)?(?: ngay)? ?")
_END = re.compile(r"\b(?:den|toi|het|han|ket thuc|ends?|until|till|to|through|expir\w+)\b")
_START = re.compile(r"\b(?:tu|bat dau|starts?|from)\b")
_ANY_DATE = re.compile(rf"\d[-/.]\d\d?\b|\bthang \d|\d[- ]{_MONTH}|\b{_MONTH} \d")


def mentions_date(text: str) -> bool:
    return bool(_ANY_DATE.search(fold(text)))


def is_day_first(cells: Iterable[str], *, usually: bool | None) -> bool | None:
    """The order that a table's own dates show, as 25/06/2027 does."""
    pairs = {(int(found[1]), int(found[3])) for cell in set(cells) for found in _NUMERIC.finditer(cell)}
    shown = {first > 12 for first, second in pairs if max(first, second) > 12}
    return usually if not shown else shown.pop() if len(shown) == 1 else None


def period_in(cells: Iterable[tuple[str, str]], day_first: bool | None) -> Period | None:
    """Reads a row's dates, each given after its header. None if they leave a doubt."""
    starts, ends = set[date](), set[date]()
    for header, cell in cells:
        try:
            days, words = _days(fold(cell), day_first)
        except ValueError:
            return None
        if len(days) == 2:
            starts.add(days[0])
            ends.add(days[1])
            continue
        sides = ((bool(_START.search(text)), bool(_END.search(text))) for text in (words, fold(header)))
        is_start, is_end = next(filter(any, sides), (False, False))
        if len(days) != 1 or is_start == is_end:
            return None
        (starts if is_start else ends).add(days[0])
    if len(starts) > 1 or len(ends) > 1 or (starts and ends and min(starts) > min(ends)):
        return None
    return min(starts, default=None), min(ends, default=None)


def _days(text: str, day_first: bool | None) -> tuple[list[date], str]:
    def written(year: str, month: str, day: str) -> str:
        number = int(month) if month.isdecimal() else _MONTHS.index(month) + 1
        return f"\0{date(int(year) + 2000 * (len(year) == 2), number, int(day))}\0".replace("-", "")

    def numeric(found: re.Match[str]) -> str:
        first, second = found[1], found[3]
        if day_first is None and int(first) != int(second) and max(int(first), int(second)) <= 12:
            raise ValueError(found[0])
        is_day = int(first) > 12 if day_first is None else day_first
        return written(found[4], second, first) if is_day else written(found[4], first, second)

    if re.fullmatch(r"[45]\d{4}(?:\.\d+)?", text):  # a spreadsheet's number for a day
        return [date(1899, 12, 30) + timedelta(int(text[:5]))], ""
    text = _ISO.sub(lambda found: written(found[1], found[2], found[3]), _TIME.sub("", text))
    for pattern in (_IN_WORDS, _DAY_FIRST):
        text = pattern.sub(lambda found: written(found[3], found[2], found[1]), text)
    text = _MONTH_FIRST.sub(lambda found: written(found[3], found[1], found[2]), text)
    pieces = _NUMERIC.sub(numeric, text).split("\0")
    days = list(map(date.fromisoformat, pieces[1::2]))
    if len(days) == 1 and day_first and (start := _SHORT_START.fullmatch(pieces[0])):
        month = int(start[2] or days[0].month)
        days.insert(0, date(days[0].year - (month > days[0].month), month, int(start[1])))
        pieces[0] = ""
    words = " ".join(pieces[::2])
    if re.search(r"\d", words):  # such as a date with no year
        raise ValueError(words)
    return days, words
