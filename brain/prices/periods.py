"""The days for which a text says that an offer holds."""

import re
from datetime import date

from brain.documents.sale_dates import Period, period_in
from config.folding import fold

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = re.compile(
    r"(?<![\d/.,])(?:\d{4}-\d\d-\d\d|\d\d?[/.-]\d\d?[/.-](?:20)?\d\d|(?P<short>\d\d?/\d\d?)"
    r"|\d\d? thang \d\d?,?(?: nam)? \d{4}|\d\d? thang \d\d?"
    rf"|(?:{_DAY} {_MONTH}|{_MONTH} {_DAY})(?:,? \d{{4}})?)(?![\w/])"
)
_UNTIL = re.compile(
    r"(?:\b(?:den|toi|het|han|hsd|han (?:su )?dung|truoc|ket thuc|ends?|until|till|to|through|before|expires?)"
    r"(?: het| vao| la| on)?(?: \d\d?[h:]\d*)?(?: ngay)?:?|\d ?[-–—~]) ?$"
)
_FROM = re.compile(r"\b(?:tu|bat dau|starts?|from)(?: ngay| on)?:? $")
_ONLY = re.compile(r"\b(?:duy nhat|chi trong|trong|only on)(?: ngay)? $")


def period_of(text: str, today: date, *, day_first: bool) -> Period:
    """A date with no year is the nearest such day."""
    folded = fold(text)
    starts_on = ends_on = None
    for found in _DATE.finditer(folded):
        before = folded[: found.start()]
        has_year = re.search(r"\d{4}|\d[/.-]\d\d?[/.-]\d", found[0])
        joint = "/" if found["short"] else " "
        years = [""] if has_year else [f"{joint}{today.year + step}" for step in (-1, 0, 1)]
        days = [period[1] for year in years if (period := period_in([("until", found[0] + year)], day_first))]
        day = min(filter(None, days), key=lambda day: abs(day - today), default=None)
        if _UNTIL.search(before) or _ONLY.search(before):
            ends_on = day
        elif _FROM.search(before):
            starts_on = day
    return (None if starts_on and ends_on and starts_on > ends_on else starts_on), ends_on
