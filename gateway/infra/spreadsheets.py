"""CSV that Excel opens as it is meant."""

import csv
import io
import re
from collections.abc import Iterable

BYTE_ORDER_MARK = "\ufeff".encode()  # what tells Excel that it is UTF-8
# Also after a separator: Excel splits at the one of its own region, whatever the quotation marks say.
_FORMULA = re.compile(r"""(^|[,;])(?=[ "]*[-+=@＝＋－＠])""")
_NUMBER_OR_DATE = re.compile(r"\d[\d.,/:eE+ -]*")


def as_text(text: str | None) -> str:
    """A cell that a spreadsheet neither runs nor converts."""
    text = " ".join((text or "").split())
    return f"'{text}" if _NUMBER_OR_DATE.fullmatch(text) and not _FORMULA.search(text) else _FORMULA.sub(r"\1'", text)


def csv_lines(rows: Iterable[list[str]], separator: str) -> bytes:
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue().encode()
