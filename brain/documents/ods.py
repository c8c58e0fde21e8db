"""OpenDocument spreadsheets, which store each cell as it is shown, and runs of equal cells only once."""

from brain.documents import limits, sheets
from brain.documents.archive import Archive, Element, attribute, name_of
from brain.documents.document import ParsedDocument, Row

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_SPACES = {"s": " ", "tab": " ", "line-break": "\n"}


def read(archive: Archive, document: ParsedDocument) -> None:
    hidden: set[str] = set()
    rows: list[Row] = []
    merges: list[sheets.Merge] = []
    unseen, number, column = sheets.Hidden(), 1, 0
    for element in archive.stream("content.xml", "style", "table-column", "table-row", "table"):
        kind = name_of(element)
        if kind == "style":
            if attribute(element.find("{*}table-properties"), "display") == "false":
                hidden.add(attribute(element, "name"))
        elif kind == "table-column":
            span = range(column, column := column + _count(element, "number-columns-repeated"))
            if attribute(element, "visibility") == "collapse":
                unseen.columns.append(span)
        elif kind == "table-row":
            cells, repeats = _cells(element, number, merges, document), _count(element, "number-rows-repeated")
            if cells:
                rows += [document.row(number + copy, cells) for copy in range(repeats)]
                if attribute(element, "visibility") == "collapse" and name_of(element.getparent()) != "table-row-group":
                    unseen.rows.update(range(number, number + repeats))
            number += repeats
        else:
            if attribute(element, "style-name") in hidden:
                sheets.skip_hidden(document, attribute(element, "name"))
            else:
                sheets.add_sheet(document, attribute(element, "name"), rows, merges, unseen)
            rows, merges, unseen, number, column = [], [], sheets.Hidden(), 1, 0


def _count(element: Element, name: str) -> int:
    count = element.get(_TABLE + name, "1")
    if not count.isdecimal() or len(count) > 9:
        raise limits.broken("ODS")
    return int(count)


def _cells(row: Element, number: int, merges: list[sheets.Merge], document: ParsedDocument) -> list[str]:
    cells: list[str] = []
    column = 0
    for cell in row:
        repeats = _count(cell, "number-columns-repeated")
        text = "\n".join(map(_text, cell.iterchildren("{*}p"))) if len(cell) else attribute(cell, "value")
        if text and cell.tag == _TABLE + "table-cell":
            if column + repeats > limits.MAX_CELLS:
                document.budget.spend(cells=column + repeats)
            cells += [""] * (column - len(cells)) + [text] * repeats
            down, across = _count(cell, "number-rows-spanned"), _count(cell, "number-columns-spanned")
            if down > 1 or across > 1:
                merges.append((number, column, number + down - 1, column + across - 1))
        column += repeats
    return cells


def _text(element: Element) -> str:
    inner = ((_SPACES.get(name_of(child)) or _text(child)) + (child.tail or "") for child in element)
    return str(element.text or "") + "".join(inner)
