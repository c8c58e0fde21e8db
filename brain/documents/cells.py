"""Reads one cell of a product: a count, a weight, a picture's address or a list of other products."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

from brain.catalogue.variant import Component, Quantity, quantity_of
from config.folding import fold

TOTAL = re.compile(r"(?:tổng(?: cộng| tiền| số)?|cộng|tong(?: cong)?|(?:grand |sub)?total):?", re.IGNORECASE)
_VIETNAMESE = re.compile(r"[ăđơưĩũ\u1ea0-\u1ef9]|\b(?:gi[aá]|tên|áo|hàng)\b", re.IGNORECASE)
_URL = re.compile(r"https?://(?:(?![,;|]\s*https?://)\S)+")
_COUNT = re.compile(
    r"(?:c[òo]n )?(?P<minus>[-−(])?(?:(?P<grouped>[1-9]\d{0,2}(?:[., ]\d{3}){1,2})|(?P<whole>\d{1,9}))"
    r"(?:[.,](?P<fraction>\d{1,15}))?[)-]?(?: ?(?P<unit>(?!k$)[^\W\d]+))?",
    re.IGNORECASE,
)
_EXPONENT = re.compile(r"-?\d(?:[.,]\d{1,15})?e[+-]?0?\d", re.IGNORECASE)
_MEASURE = re.compile(r"k?g|gr|gram|k[ýíi]|kilo|cân|lạng|yến|tạ|tấn|m?l|l[íi]t|lit(?:re|er)|m[23²³]?|mét|lbs?|oz")
_GRAMS = {"g": 1.0, "gr": 1.0, "gram": 1.0, "grams": 1.0, "kg": 1000.0, "lb": 453.592, "lbs": 453.592, "oz": 28.3495}
_WEIGHT = re.compile(r"(\d{0,7}(?:[.,]\d{1,15})?) ?([a-z]*)")
_NUMBER = r"(?:[1-9]\d{0,3}|0(?=[.,]\d*[1-9]))(?:[.,]\d{1,3})?"
_COMPONENT = re.compile(
    rf"(?P<name>.+?)(?: ?[:×*] ?| \(?x ?| \((?:sl:? ?)?)(?P<count>{_NUMBER})\)?"
    rf"|(?:0?(?P<before>{_NUMBER})(?: ?[×*] ?| ?x | ))?(?P<rest>.+)",
    re.IGNORECASE,
)
# A comma between digits is a decimal one, and the plus of "SPF50+" belongs to the name.
_BETWEEN = re.compile(r" \+ ?|\+(?=\w)|[;|\n]|,(?!\d+(?:\D|$))|(?<!\d),")


def is_vietnamese(texts: Iterable[str]) -> bool:
    return any(map(_VIETNAMESE.search, texts))


def flag(cell: str) -> str:
    """Folds a yes or a no. A spreadsheet may have made "0.0" of 0."""
    return re.sub(r"(?<=\d)[.,]0+$", "", fold(cell.removeprefix("'")))


def first_url(cell: str) -> str | None:
    found = _URL.search(cell)
    return found[0].rstrip(",;") if found else None


@lru_cache(maxsize=4096)
def count_in(cell: str, unit: str | None = None) -> Quantity | None:
    """What is left to sell: never below 0, and a fraction only of a measure such as kg."""
    if _EXPONENT.fullmatch(cell):
        cell = f"{Decimal(cell.replace(',', '.')).normalize():f}"
    found = _COUNT.fullmatch(cell)
    if not found:
        return None
    if found["minus"] or cell.endswith("-"):
        return 0
    whole, fraction = found["grouped"] or found["whole"], found["fraction"]
    own = (found["unit"] or "").lower()
    if not _MEASURE.fullmatch(unit or own):
        return int(re.sub("[., ]", "", whole))
    if own and unit and own != unit:
        return None  # "3 thùng" of what is sold by the kg
    if not fraction and re.fullmatch(r"\d+[.,](?!000)\d{3}", whole):
        whole, fraction = whole[:-4], whole[-3:]  # 1.250 kg: the smaller reading oversells nothing
    return quantity_of(round(Decimal(f"{re.sub('[., ]', '', whole)}.{fraction or 0}"), 3))


def states_count(cell: str) -> bool:
    """Whether a cell was meant as a count: it has a digit, or a spreadsheet's error."""
    return bool(re.search(r"[\d#]", cell))


def weight_unit_in(header: str) -> str:
    return next((word for word in re.findall("[a-z]+", header.lower())[::-1] if word in _GRAMS), "")


@lru_cache(maxsize=4096)
def grams_in(cell: str, unit: str) -> int | None:
    found = _WEIGHT.fullmatch(cell.lower())
    if not (found and found[1] and (scale := _GRAMS.get(found[2] or unit.lower()))):
        return None
    is_grouped = scale == 1 and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", found[1])
    return round(float(re.sub("[.,]", "" if is_grouped else ".", found[1])) * scale) or None


def components_in(cell: str) -> list[Component]:
    """Reads "2 x SRM01 + 1 KCN02", "SRM01 x2, KCN02" and "SRM01:2|KCN02:1"."""
    pieces = (piece.strip(" .-•") for piece in _BETWEEN.split(cell[:1000]))
    return [
        Component(
            found["name"] or found["rest"], quantity_of((found["count"] or found["before"] or "1").replace(",", "."))
        )
        for piece in pieces
        if (found := _COMPONENT.fullmatch(piece))
    ]
