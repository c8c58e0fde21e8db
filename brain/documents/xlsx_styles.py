"""An Excel workbook's styles: number formats, the fonts that change a meaning, and rules that strike cells out."""

import operator
import re
from collections.abc import Callable
from decimal import Decimal

from brain.documents import sheets, symbols
from brain.documents.archive import Element, attribute
from brain.documents.document import Row
from brain.documents.marks import PLAIN, Look, struck, unmarked
from brain.text.money import parse_price

_OPERAND = r'(?:\$?[A-Z]{1,3}\$?\d{1,7}|"[^"]*"|-?\d{1,15}(?:\.\d+)?|TRUE|FALSE)'
_COMPARISON = re.compile(rf"({_OPERAND})(?: ?(<>|<=|>=|[=<>]) ?({_OPERAND}))?")
_SEARCH = re.compile(rf"(?:NOT\(ISERROR|ISNUMBER)\(SEARCH\(({_OPERAND}), ?({_OPERAND})\)+")
_REFERENCE = re.compile(r"(\$?)([A-Z]{1,3})(\$?)(\d+)")
_SIGNS = {
    "equal": "=", "notEqual": "<>", "lessThan": "<", "lessThanOrEqual": "<=", "greaterThan": ">",
    "greaterThanOrEqual": ">=",
}  # fmt: skip
_TESTS: dict[str, Callable[..., bool]] = dict(
    zip(_SIGNS.values(), (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge), strict=True)
)


def look_of(font: Element | None) -> Look:
    """Of a cell's font, or of the properties of a run within a cell."""
    if font is None:
        return PLAIN
    strike = font.find("{*}strike")
    return Look(
        strike is not None and strike.get("val") not in ("0", "false"),
        attribute(font.find("{*}vertAlign"), "val") == "superscript",
        symbols.font_named(attribute(font.find("{*}name"), "val") or attribute(font.find("{*}rFont"), "val")),
    )


class CellStyles:
    def __init__(self, root: Element | None) -> None:
        self.formats: dict[str, str] = {}
        self.looks: dict[str, Look] = {}  # only those that are not plain
        self.striking: set[str] = set()  # the conditional styles that strike
        if root is None:
            return
        own = {int(f.get("numFmtId", 0)): f.get("formatCode", "") for f in root.iterfind("{*}numFmts/{*}numFmt")}
        known = sheets.BUILT_IN_FORMATS | own
        fonts = dict(enumerate(map(look_of, root.iterfind("{*}fonts/{*}font"))))
        for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
            self.formats[str(index)] = known.get(int(style.get("numFmtId", 0)), "")
            if (look := fonts.get(int(style.get("fontId", 0)), PLAIN)) != PLAIN:
                self.looks[str(index)] = look
        for index, style in enumerate(root.iterfind("{*}dxfs/{*}dxf")):
            if look_of(style.find("{*}font")).is_struck:
                self.striking.add(str(index))


class StrikeRule:
    """A conditional format that strikes. One comparison, a ticked cell or a search for text can be worked out."""

    def __init__(self, rule: Element, places: str) -> None:
        self.places = places
        self._areas = [area for each in places.split() if (area := sheets.area(each))]
        formula = rule.findtext("{*}formula", "").strip()
        if rule.get("type") == "cellIs":
            formula = f"{re.split('[ :]', places)[0]}{_SIGNS.get(rule.get('operator'), '?')}{formula}"
        self._comparison, self._search = _COMPARISON.fullmatch(formula), _SEARCH.fullmatch(formula)
        self.is_understood = bool(self._comparison or self._search)

    def apply(self, rows: dict[int, Row]) -> None:
        for top, left, bottom, right in self._areas:
            for row in (row for row in rows.values() if top <= row.number <= bottom):
                for at in range(left, min(right + 1, len(row.cells))):
                    if self._holds(rows, row.number - self._areas[0][0], at - self._areas[0][1]):
                        row.cells[at] = struck(row.cells[at])

    def _holds(self, rows: dict[int, Row], down: int, across: int) -> bool:
        def value(operand: str) -> str:
            if not (cell := _REFERENCE.fullmatch(operand)):
                return operand.strip('"').lower()
            row = rows.get(int(cell[4]) + (0 if cell[3] else down))
            at = sheets.column_of(cell[2]) + (0 if cell[1] else across)
            return unmarked("".join(row.cells[at : at + 1])).lower() if row else ""

        if self._search:
            return value(self._search[1]) in value(self._search[2])
        assert self._comparison
        first, sign, second = self._comparison.groups()
        if not sign:
            return value(first) == "true" or bool(_number(value(first)))
        texts = value(first), value(second)
        numbers = [_number(text) for text in texts]
        if None in numbers or second.startswith('"'):
            return sign in ("=", "<>") and _TESTS[sign](*texts)
        return _TESTS[sign](*numbers)


def _number(text: str) -> Decimal | None:
    """An empty cell counts as 0, as it does in Excel."""
    size = parse_price(text.removeprefix("-") or "0")
    return -size if size and text.startswith("-") else size
