"""Excel workbooks. Only cells that hold something are kept, however large the formatted area."""

import re
from functools import lru_cache

from brain.documents import limits, sheets
from brain.documents.archive import Archive, Element, attribute, name_of
from brain.documents.document import ParsedDocument, Row

# Runs of cells that have a style and nothing else, which can be nearly all of a file.
_EMPTY_CELLS = re.compile(rb'<c r="[^>]*+(?<=/)>(?:<c r="[^>]*+(?<=/)>)*+|<c r="[^>]*+></c>')
_RANGE = re.compile(r"([A-Z]{1,3})(\d+):([A-Z]{1,3})(\d+)")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


def read(archive: Archive, document: ParsedDocument) -> None:
    workbook = archive.tree(archive.main)
    relations = archive.relations(archive.main)
    try:
        reader = _Reader(archive, document, attribute(workbook.find("{*}workbookPr"), "date1904") in ("1", "true"))
        for sheet in workbook.iterfind("{*}sheets/{*}sheet"):
            kind, part = relations[attribute(sheet, "id")]
            if sheet.get("state", "visible") != "visible":
                sheets.skip_hidden(document, sheet.get("name", ""))
            elif kind == "worksheet":
                reader.read_sheet(sheet.get("name", ""), part)
    except (ValueError, LookupError):
        raise limits.broken("XLSX") from None


@lru_cache(maxsize=1024)
def _column(letters: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError(letters)
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _string(element: Element) -> str:
    """The text of a string's runs, less any that is struck out beside its replacement."""
    if len(element) == 1 and not len(element[0]):
        text: str = element[0].text or ""
    else:
        runs = element.findall("{*}r")
        strikes = [run.find("{*}rPr/{*}strike") for run in runs]
        live = [run for run, s in zip(runs, strikes, strict=True) if s is None or s.get("val") in ("0", "false")]
        text = element.findtext("{*}t", "") + "".join(run.findtext("{*}t", "") for run in live or runs)
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


class _Reader:
    def __init__(self, archive: Archive, document: ParsedDocument, from_1904: bool) -> None:
        self._archive, self._document, self._from_1904 = archive, document, from_1904
        strings = archive.related(archive.main, "sharedStrings")
        self._strings = [_string(item) for item in archive.stream(strings, "si")] if strings else []
        self._formats: dict[str, str] = {}
        self._uncalculated: list[str] = []
        if part := archive.related(archive.main, "styles"):
            styles = archive.tree(part)
            own = {int(f.get("numFmtId", 0)): f.get("formatCode", "") for f in styles.iterfind("{*}numFmts/{*}numFmt")}
            known = sheets.BUILT_IN_FORMATS | own
            for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
                self._formats[str(index)] = known.get(int(style.get("numFmtId", 0)), "")

    def read_sheet(self, name: str, part: str) -> None:
        rows: list[Row] = []
        merges: list[sheets.Merge] = []
        hidden, number = sheets.Hidden(), 0
        for element in self._archive.stream(part, "row", "mergeCell", "col", "filterColumn", ignoring=_EMPTY_CELLS):
            kind, is_hidden = name_of(element), element.get("hidden") in ("1", "true")
            if kind == "row":
                number = int(element.get("r", number + 1))
                if cells := self._cells(element):
                    rows.append(self._document.row(number, cells))
                    if is_hidden and element.get("outlineLevel", "0") == "0":
                        hidden.rows.add(number)
            elif kind == "filterColumn":  # it follows the rows, and marks those that it filters out as hidden
                hidden.rows.clear()
            elif is_hidden:
                hidden.columns.append(range(int(element.get("min", 1)) - 1, int(element.get("max", 0))))
            elif corners := _RANGE.fullmatch(element.get("ref", "")):
                merges.append((int(corners[2]), _column(corners[1]), int(corners[4]), _column(corners[3])))
        if hidden.rows and self._has_filtered_table(part):
            hidden.rows.clear()
        sheets.add_sheet(self._document, name, rows, merges, hidden)
        if self._uncalculated:
            self._document.skipped.append(
                f'Sheet "{name}": {len(self._uncalculated):,} formulas, the first in {self._uncalculated[0]}, '
                "have no saved result. Open the workbook in a spreadsheet program and save it again."
            )
            self._uncalculated = []

    def _has_filtered_table(self, part: str) -> bool:
        tables = (path for kind, path in self._archive.relations(part).values() if kind == "table")
        return any(self._archive.tree(path).find(".//{*}filterColumn") is not None for path in tables)

    def _cells(self, row: Element) -> list[str]:
        cells: list[str] = []
        column = -1
        for cell in row:
            reference = cell.get("r")
            column = _column(reference.rstrip("0123456789")) if reference else column + 1
            if text := self._text(cell):
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
        return cells

    def _text(self, cell: Element) -> str:
        kind, value, is_formula = cell.get("t", "n"), "", False
        for child in cell:
            if child.tag.endswith("}is"):
                return _string(child)
            if child.tag.endswith("}v"):
                value = child.text or ""
            else:
                is_formula = True
        if not value:
            if is_formula and kind != "str":
                self._uncalculated.append(cell.get("r", "its row"))
            return ""
        if kind == "s":
            return self._strings[int(value)]
        if kind == "n":
            return sheets.shown(float(value), self._formats.get(cell.get("s", "0"), ""), from_1904=self._from_1904)
        return ("FALSE" if value == "0" else "TRUE") if kind == "b" else value
