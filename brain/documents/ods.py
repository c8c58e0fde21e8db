"""OpenDocument spreadsheets, which store each cell as it is shown, and runs of equal cells only once."""

import re
from decimal import Decimal

from brain.documents import limits, sheets, symbols
from brain.documents.archive import Archive, Element, attribute, name_of
from brain.documents.document import ParsedDocument, Row
from brain.documents.marks import PLAIN, Look, linked

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_SPACES = {"s": " ", "tab": " ", "line-break": "\n"}
_STYLES = ("style", "number-style", "currency-style")


class _OdsStyles:
    def __init__(self) -> None:
        self._own: dict[str, dict[str, str]] = {}
        self._found: dict[str, dict[str, str]] = {}
        self._looks: dict[tuple[str, Look], Look] = {}
        self.columns: list[tuple[range, str]] = []  # the style of each column's cells, in the sheet being read

    def add(self, style: Element) -> None:
        pairs = (pair for each in (style, *style) for pair in each.items())
        self._own[attribute(style, "name")] = {key.rpartition("}")[2]: value for key, value in pairs}

    def get(self, name: str) -> dict[str, str]:
        """A style's properties, with those that it inherits."""
        if name not in self._found:
            found, parent = dict[str, str](), name
            for _ in range(20):
                own = self._own.get(parent, {})
                found, parent = own | found, own.get("parent-style-name", "")
            self._found[name] = found
        return self._found[name]

    def look(self, name: str, outer: Look) -> Look:
        if (name, outer) not in self._looks:
            found = self.get(name)
            line, lift = found.get("text-line-through-style"), found.get("text-position")
            self._looks[name, outer] = Look(
                outer.is_struck if line is None else line != "none",
                outer.is_raised if lift is None else bool(re.match("super|[1-9]", lift)),
                symbols.font_named(found.get("font-name", outer.font)),
            )
        return self._looks[name, outer]

    def is_scaled(self, name: str) -> bool:
        number_style = self.get(name).get("data-style-name", "")
        return self.get(number_style).get("display-factor", "1") != "1"


def read(archive: Archive, document: ParsedDocument) -> None:
    styles, shared = _OdsStyles(), archive.optional_tree("styles.xml")
    for style in () if shared is None else shared.iter(*(f"{{*}}{name}" for name in _STYLES)):
        styles.add(style)
    rows: list[Row] = []
    merges: list[sheets.Merge] = []
    unseen, number, column = sheets.Hidden(), 1, 0
    for element in archive.stream("content.xml", *_STYLES, "table-column", "table-row", "table"):
        kind = name_of(element)
        if kind in _STYLES:
            styles.add(element)
        elif kind == "table-column":
            span = range(column, column := column + _count(element, "number-columns-repeated"))
            if (name := attribute(element, "default-cell-style-name")) and (
                styles.look(name, PLAIN) != PLAIN or styles.is_scaled(name)
            ):
                styles.columns.append((span, name))
            if attribute(element, "visibility") == "collapse":
                unseen.columns.append(span)
        elif kind == "table-row":
            cells, repeats = _cells(element, number, merges, styles, document), _count(element, "number-rows-repeated")
            if cells:
                rows += [document.row(number + copy, cells) for copy in range(repeats)]
                if attribute(element, "visibility") == "collapse" and name_of(element.getparent()) != "table-row-group":
                    unseen.rows.update(range(number, number + repeats))
            number += repeats
        else:
            if styles.get(attribute(element, "style-name")).get("display") == "false":
                sheets.skip_hidden(document, attribute(element, "name"))
            else:
                sheets.add_sheet(document, attribute(element, "name"), rows, merges, unseen)
            rows, merges, unseen, number, column = [], [], sheets.Hidden(), 1, 0
            styles.columns = []


def _count(element: Element, name: str) -> int:
    count = element.get(_TABLE + name, "1")
    if not count.isdecimal() or len(count) > 9:
        raise limits.broken("ODS")
    return int(count)


def _cells(
    row: Element, number: int, merges: list[sheets.Merge], styles: _OdsStyles, document: ParsedDocument
) -> list[str]:
    cells: list[str] = []
    column = 0
    for cell in row:
        repeats = _count(cell, "number-columns-repeated")
        style = cell.get(_TABLE + "style-name") or row.get(_TABLE + "default-cell-style-name", "")
        if cell.tag == _TABLE + "table-cell" and (text := _shown(cell, style, styles)):
            if column + repeats > limits.MAX_CELLS:
                document.budget.spend(cells=column + repeats)
            cells += [""] * (column - len(cells)) + [text] * repeats
            for span, name in () if style else styles.columns:
                for at in range(max(span.start, column), min(span.stop, column + repeats)):
                    cells[at] = _shown(cell, name, styles)
            down, across = _count(cell, "number-rows-spanned"), _count(cell, "number-columns-spanned")
            if down > 1 or across > 1:
                merges.append((number, column, number + down - 1, column + across - 1))
        column += repeats
    return cells


def _shown(cell: Element, style: str, styles: _OdsStyles) -> str:
    look = styles.look(style, PLAIN)
    if not len(cell):
        return look.mark(attribute(cell, "value"))
    if style and styles.is_scaled(style) and re.fullmatch(r"\d{1,15}(?:\.\d+)?", value := attribute(cell, "value")):
        return look.mark(sheets.in_full(Decimal(value), cell.findtext("{*}p", "")))
    text = "\n".join([_text(paragraph, look, styles) for paragraph in cell.iterchildren("{*}p")])
    link = sheets.LINK_FORMULA.search(cell.get(_TABLE + "formula", ""))
    return linked(text, link["address"] or "") if link else text


def _text(element: Element, look: Look, styles: _OdsStyles) -> str:
    text = look.mark(element.text or "")
    for child in element:
        inner = _SPACES.get(name_of(child)) or _text(child, styles.look(attribute(child, "style-name"), look), styles)
        text += linked(inner, attribute(child, "href")) + look.mark(child.tail or "")
    return text
