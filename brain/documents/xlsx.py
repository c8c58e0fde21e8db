"""Excel workbooks. Only cells that hold something are kept, however large the formatted area."""

import re

from brain.documents import limits, sheets
from brain.documents.archive import Archive, Element, attribute, name_of
from brain.documents.document import ParsedDocument, Row
from brain.documents.marks import PLAIN, Look
from brain.documents.notes import ReaderNote
from brain.documents.xlsx_styles import CellStyles, StrikeRule, look_of

# Runs of cells that have a style and nothing else, which can be nearly all of a file.
_EMPTY_CELLS = re.compile(rb'<c r="[^>]*+(?<=/)>(?:<c r="[^>]*+(?<=/)>)*+|<c r="[^>]*+></c>')
_PARTS = ("row", "mergeCell", "col", "filterColumn", "hyperlink", "conditionalFormatting")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
# Plain text, or runs. A run with no look of its own has its cell's.
_CellString = str | list[tuple[str, Look | None]]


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


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


def _string(element: Element) -> _CellString:
    if len(element) == 1 and not len(element[0]):
        return _unescaped(element[0].text or "")
    runs = ((run.findtext("{*}t", ""), run.find("{*}rPr")) for run in (element, *element.iterfind("{*}r")))
    return [(_unescaped(text), None if font is None else look_of(font)) for text, font in runs]


class _Reader:
    def __init__(self, archive: Archive, document: ParsedDocument, from_1904: bool) -> None:
        self._archive, self._document, self._from_1904 = archive, document, from_1904
        strings = archive.related(archive.main, "sharedStrings")
        self._strings = [_string(item) for item in archive.stream(strings, "si")] if strings else []
        self._styles = CellStyles(archive.optional_tree(archive.related(archive.main, "styles")))
        self._uncalculated: list[str] = []
        self._link_formulas: list[tuple[str, re.Match[str]]] = []

    def read_sheet(self, name: str, part: str) -> None:
        rows: list[Row] = []
        merges: list[sheets.Merge] = []
        links: list[tuple[str, str]] = []
        rules: list[StrikeRule] = []
        hidden, number, relations = sheets.Hidden(), 0, self._archive.relations(part)
        for element in self._archive.stream(part, *_PARTS, ignoring=_EMPTY_CELLS):
            kind, is_hidden = name_of(element), element.get("hidden") in ("1", "true")
            if kind == "row":
                number = int(element.get("r", number + 1))
                if cells := self._cells(element):
                    rows.append(self._document.row(number, cells))
                    if is_hidden and element.get("outlineLevel", "0") == "0":
                        hidden.rows.add(number)
            elif kind == "filterColumn":  # it follows the rows, and marks those that it filters out as hidden
                hidden.rows.clear()
            elif kind == "hyperlink":
                target = relations.get(attribute(element, "id"), ("", ""))[1], element.get("location")
                links.append((element.get("ref", ""), "#".join(filter(None, target)) if target[0] else ""))
            elif kind == "conditionalFormatting":
                striking = (rule for rule in element if rule.get("dxfId") in self._styles.striking)
                rules += [
                    StrikeRule(rule, element.get("sqref") or element.findtext("{*}sqref", "")) for rule in striking
                ]
            elif is_hidden:
                hidden.columns.append(range(int(element.get("min", 1)) - 1, int(element.get("max", 0))))
            elif corners := sheets.area(element.get("ref", "")):
                merges.append(corners)
        if rules or links or self._link_formulas:
            self._mark(name, rows, rules, links)
        if hidden.rows and self._has_filtered_table(part):
            hidden.rows.clear()
        sheets.add_sheet(self._document, name, rows, merges, hidden)
        if self._uncalculated:
            self._document.skipped.append(
                ReaderNote(
                    f'Sheet "{name}": {len(self._uncalculated):,} formulas, the first in {self._uncalculated[0]}, '
                    "have no saved result. Open the workbook in a spreadsheet program and save it again.",
                    "uncalculated",
                    sheet=name,
                    count=len(self._uncalculated),
                    cell=self._uncalculated[0],
                )
            )
            self._uncalculated = []

    def _mark(self, name: str, rows: list[Row], rules: list[StrikeRule], links: list[tuple[str, str]]) -> None:
        numbered = {row.number: row for row in rows}
        for rule in rules:
            if rule.is_understood:
                rule.apply(numbered)
            else:
                self._document.skipped.append(
                    ReaderNote(
                        f'Sheet "{name}": a conditional format may strike out cells in {rule.places[:40]}, but its '
                        "rule cannot be worked out, so they were all read. Delete the rows that no longer apply.",
                        "unknown_rule",
                        sheet=name,
                        cells=rule.places[:40],
                    )
                )
        for place, formula in self._link_formulas:
            number, at, *_ = sheets.area(formula["cell"] or "") or (0, 0)
            held = "".join(numbered[number].cells[at : at + 1]) if number in numbered else ""
            links.append((place, formula["address"] or held))
        self._link_formulas = []
        sheets.add_links(rows, ((corners, target) for place, target in links if (corners := sheets.area(place))))

    def _has_filtered_table(self, part: str) -> bool:
        tables = (path for kind, path in self._archive.relations(part).values() if kind == "table")
        return any(self._archive.tree(path).find(".//{*}filterColumn") is not None for path in tables)

    def _cells(self, row: Element) -> list[str]:
        cells: list[str] = []
        column, looks = -1, self._styles.looks
        for cell in row:
            reference = cell.get("r")
            column = sheets.column_of(reference.rstrip("0123456789")) if reference else column + 1
            text = self._value(cell)
            if not isinstance(text, str):
                look = looks.get(cell.get("s", "0"), PLAIN)
                text = "".join((own or look).mark(run) for run, own in text)
            elif looks and cell.get("s", "0") in looks:
                text = looks[cell.get("s", "0")].mark(text)
            if not text:
                continue
            if column == len(cells):
                cells.append(text)
            else:
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
        return cells

    def _value(self, cell: Element) -> _CellString:
        kind, value, formula = cell.get("t", "n"), "", None
        for child in cell:
            tag = child.tag
            if tag.endswith("}v"):
                value = child.text or ""
            elif tag.endswith("}is"):
                return _string(child)
            else:
                formula = child.text or ""
        if formula and (link := sheets.LINK_FORMULA.search(formula)):
            self._link_formulas.append((cell.get("r", ""), link))
            if not value and link[0] == formula and (label := link["label"] or link["address"]):
                return label
        if not value:
            if formula is not None and kind != "str":
                self._uncalculated.append(cell.get("r", "its row"))
            return ""
        if kind == "s":
            return self._strings[int(value)]
        if kind == "n":
            number_format = self._styles.formats.get(cell.get("s", "0"), "")
            return sheets.shown(float(value), number_format, from_1904=self._from_1904)
        return ("FALSE" if value == "0" else "TRUE") if kind == "b" else value
