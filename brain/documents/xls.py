"""Excel 97-2003 workbooks."""

import struct
from io import StringIO
from typing import Any

import xlrd  # type: ignore[import-untyped]

from brain.documents import limits, sheets
from brain.documents.document import ParsedDocument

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
    for index in range(sheet.nrows):
        values = sheet.row_values(index)
        while values and values[-1] == "":
            values.pop()
        if values:
            rows.append(document.row(index + 1, [_text(book, sheet.cell(index, at)) for at in range(len(values))]))
    merges = ((top + 1, left, below, beyond - 1) for top, below, left, beyond in sheet.merged_cells)
    sheets.add_sheet(document, sheet.name, rows, merges, _hidden(book, sheet))


def _hidden(book: Any, sheet: Any) -> sheets.Hidden:
    has_filter = ("_filterdatabase", sheet.number) in book.name_and_scope_map
    rows = {at + 1 for at, row in sheet.rowinfo_map.items() if row.hidden and not (row.outline_level or has_filter)}
    return sheets.Hidden(rows, [range(at, at + 1) for at, column in sheet.colinfo_map.items() if column.hidden])


def _text(book: Any, cell: Any) -> str:
    if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        key = book.xf_list[cell.xf_index].format_key
        number_format = sheets.BUILT_IN_FORMATS.get(key) or getattr(book.format_map.get(key), "format_str", "")
        return sheets.shown(cell.value, number_format or "", from_1904=bool(book.datemode))
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if cell.value else "FALSE"
    return str(xlrd.error_text_from_code.get(cell.value) if cell.ctype == xlrd.XL_CELL_ERROR else cell.value)
