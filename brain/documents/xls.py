"""Excel 97-2003 workbooks."""

import struct
from io import StringIO
from itertools import pairwise
from typing import Any

import xlrd  # type: ignore[import-untyped]

from brain.documents import limits, sheets, symbols
from brain.documents.document import ParsedDocument
from brain.documents.marks import Look

_FAULTS = (xlrd.XLRDError, xlrd.compdoc.CompDocError, struct.error, AssertionError, LookupError, ValueError)


def read(content: bytes, document: ParsedDocument) -> None:
    try:
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, ragged_rows=True, on_demand=True, logfile=StringIO()
        )
        for index in range(book.nsheets):
            _read_sheet(book, book.sheet_by_index(index), document)
            book.unload_sheet(index)
    except _FAULTS as fault:
        # xlrd tells the two apart only in words.
        raise (limits.encrypted() if "encrypted" in str(fault) else limits.broken("XLS")) from None


def _read_sheet(book: Any, sheet: Any, document: ParsedDocument) -> None:
    if sheet.visibility:
        sheets.skip_hidden(document, sheet.name)
        return
    rows = []
    looks = [Look(bool(f.struck_out), f.escapement == 1, symbols.font_named(f.name)) for f in book.font_list]
    for index in range(sheet.nrows):
        values = sheet.row_values(index)
        while values and values[-1] == "":
            values.pop()
        if values:
            rows.append(document.row(index + 1, [_marked(book, sheet, index, at, looks) for at in range(len(values))]))
    links = (
        ((link.frowx + 1, link.fcolx, link.lrowx + 1, link.lcolx), "#".join(filter(None, (target, link.textmark))))
        for link in sheet.hyperlink_list
        if link.type == "url" and (target := link.url_or_path)
    )
    sheets.add_links(rows, links)
    merges = ((top + 1, left, below, beyond - 1) for top, below, left, beyond in sheet.merged_cells)
    sheets.add_sheet(document, sheet.name, rows, merges, _hidden(book, sheet))


def _hidden(book: Any, sheet: Any) -> sheets.Hidden:
    has_filter = ("_filterdatabase", sheet.number) in book.name_and_scope_map
    rows = {at + 1 for at, row in sheet.rowinfo_map.items() if row.hidden and not (row.outline_level or has_filter)}
    return sheets.Hidden(rows, [range(at, at + 1) for at, column in sheet.colinfo_map.items() if column.hidden])


def _marked(book: Any, sheet: Any, row: int, column: int, looks: list[Look]) -> str:
    cell = sheet.cell(row, column)
    text, font = _text(book, cell), book.xf_list[cell.xf_index].font_index
    runs = [(0, font), *sheet.rich_text_runlist_map.get((row, column), ()), (len(text), 0)]
    return "".join(
        looks[at if at < len(looks) else 0].mark(text[start:end]) for (start, at), (end, _) in pairwise(runs)
    )


def _text(book: Any, cell: Any) -> str:
    if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        key = book.xf_list[cell.xf_index].format_key
        number_format = sheets.BUILT_IN_FORMATS.get(key) or getattr(book.format_map.get(key), "format_str", "")
        return sheets.shown(cell.value, number_format or "", from_1904=bool(book.datemode))
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if cell.value else "FALSE"
    return str(xlrd.error_text_from_code.get(cell.value) if cell.ctype == xlrd.XL_CELL_ERROR else cell.value)
