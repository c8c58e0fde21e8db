"""What a table says about a price beyond the number: what it is for, and what may change the sum."""

import re
from functools import lru_cache

from brain.text.money import header_unit
from config.folding import fold

_TAX = r"(?:thue )?(?:vat|gtgt|thue|tax)"
_TAX_INCLUDED = re.compile(rf"(?<!chua )(?<!khong )(?<!bao )(?<!not )\b(?:(?:bao )?gom|co|sau|incl\w*\.?) {_TAX}\b")
_QUALIFIER = re.compile(r"\b(?:vat|gtgt|thue|tu|tax|from)\b")
_PER = re.compile(
    r"(?:(?<=\S)/ ?(?!price|s[ỉi]\b|l[ẻe]\b)| / (?=(?:k?g|m|l)\b)|\b(?:mỗi|moi(?= \w)|per|theo) )"
    r"(\d* ?[^\W\d]\w*(?: [^\W\d]+(?=\)|$))?)"
    r"|\b(\d+ ?(?:k?g|gr|gram|ml|l|lít)|kg|m2)\b",
    re.IGNORECASE,
)
_IN_NOTE = re.compile(
    r"(?:\b(?:chua|khong)(?: bao)?(?: gom| co| tinh)?|\bexcl\w*\.?|\bplus|\+) ?(?:\d+ ?% )?(?:vat|gtgt|thue|tax)\b"
    r"|\b(?:giam(?: gia| them| ngay)?|sale|phu thu) -?\d+(?:[.,]\d+)? ?(?:%|k\b|d\b)|\d ?% off\b|\bmua \d+ tang \d"
)
_SOME = re.compile(r"[1-9]|nửa|half", re.IGNORECASE)


@lru_cache(maxsize=1024)
def unit_named(text: str) -> str | None:
    """Gives "kg" for "1 Kg", and nothing for "nghìn đồng", which is no unit of goods."""
    if header_unit(text) != header_unit("") or len(text) > 30 or not any(map(str.isalpha, text)):
        return None
    return re.sub(r"^1 ?(?=[^\W\d])", "", text.strip(" ./").lower())


def unit_in_header(header: str) -> str | None:
    """Reads "Giá/kg", "Giá (100g)" and "Price per box"."""
    found = _PER.search(header)
    return unit_named(found[1] or found[2]) if found else None


def includes_tax(header: str) -> bool:
    return bool(_TAX_INCLUDED.search(fold(header)))


def qualifies_price(header: str) -> bool:
    """Whether the header must be said with the price, as "Giá chưa VAT" must."""
    return bool(_QUALIFIER.search(_TAX_INCLUDED.sub("", fold(header))))


def changes_sum(note: str) -> bool:
    return bool(_IN_NOTE.search(fold(note)))


def states_some(cell: str) -> bool:
    """Whether a cell of a tax or discount column says more than 0."""
    return bool(_SOME.search(cell))
