"""What only workbooks have: scaled numbers, conditional formats, link formulas and styles of whole columns."""

import struct
import uuid

import pytest
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.formatting.rule import CellIsRule, FormulaRule
from openpyxl.styles import Font

from tests.brain.documents.marked import ODS_STYLES, URL
from tests.brain.documents.samples import faqs, ods, ods_cell, products, read, saved, workbook

SCALED = [
    (350_000, '#,##0,"k"'),
    (1_250_000, "#,##0,"),
    (349_500, '#,##0,"k"'),
    (1_255_000, '0.0,,"tr"'),
    (2_500_000, '#,##0.00,,"tr"'),
    (1_250_000, '0.000,,"M"'),
    (1_250_000, '#,##0,"đ"'),
]


def reading_of(book):
    return read(saved(book.save), "a.xlsx")


@pytest.mark.parametrize("header", ["Giá", "Giá (nghìn đồng)"])
def test_a_scaled_format_keeps_the_whole_price(header):
    book, old = workbook([["Tên", header], *(["Áo", value] for value, _ in SCALED)]), xlwt.Workbook()
    sheet = old.add_sheet("Sheet")
    sheet.write(0, 0, "Tên"), sheet.write(0, 1, header)
    for row, (value, number_format) in enumerate(SCALED, 1):
        book.active.cell(row + 1, 2).number_format = number_format
        sheet.write(row, 0, "Áo"), sheet.write(row, 1, value, xlwt.easyxf(num_format_str=number_format))
    for reading in (reading_of(book), read(saved(old.save), "a.xls")):
        assert products(reading) == [("Áo", value) for value, _ in SCALED]


def test_ods_styles_by_column_parent_and_scale():
    styles = (
        f'{ODS_STYLES}<style:style style:name="old" style:parent-style-name="s"/>'
        '<n:number-style xmlns:n="urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0" style:name="N1">'
        '<n:number n:display-factor="1000"/></n:number-style><style:style style:name="k" style:data-style-name="N1"/>'
    )
    rows = [
        ods_cell("Tên") + ods_cell("Giá", 'table:style-name="Default"'),
        ods_cell("Áo") + ods_cell("500k"),
        ods_cell("Mũ") + ods_cell("1,250", 'table:style-name="k" office:value="1250000"'),
    ]
    columns = '<table:table-column/><table:table-column table:default-cell-style-name="old"/>'
    lines = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    reading = read(ods(f"<table:table>{columns}{lines}</table:table>", styles), "a.ods")
    assert products(reading) == [("Áo", None), ("Mũ", 1_250_000)]


def test_a_run_with_no_font_has_its_cells():
    book = workbook([["Tên", "Giá"], ["Áo", CellRichText("500k", TextBlock(InlineFont(), " 350k"))], ["Mũ", 90_000]])
    book.active["B2"].font = book.active["B3"].font = Font(strike=True)
    assert products(reading_of(book)) == [("Áo", 350_000), ("Mũ", None)]


def with_rule(places, rule):
    book = workbook(
        [["Tên", "Giá", "Ghi chú", "Bỏ", "Còn"], ["Áo", 350_000, "Mới", False, 5], ["Mũ", 90_000, "Cũ", True, 0]]
    )
    book.active.conditional_formatting.add(places, rule)
    return reading_of(book)


@pytest.mark.parametrize("formula", ['$C2="cũ"', "$D2", "$D2=TRUE", "$E2<=0", 'NOT(ISERROR(SEARCH("ũ",$C2)))'])
def test_rows_struck_by_a_conditional_format(formula):
    assert products(with_rule("A2:E99", FormulaRule([formula], font=Font(strike=True)))) == [("Áo", 350_000)]


def test_other_conditional_formats():
    cheap = with_rule("B2:B3", CellIsRule("lessThan", ["100000"], font=Font(strike=True)))
    assert products(cheap) == [("Áo", 350_000), ("Mũ", None)]
    assert len(products(with_rule("A2:E3", FormulaRule(["$D2"], font=Font(bold=True))))) == 2
    unknown = with_rule("A2:E3", FormulaRule(["$E2<TODAY()"], font=Font(strike=True)))
    assert "may strike out cells in A2:E3" in unknown.skipped[0]


@pytest.mark.parametrize("formula", [f'=HYPERLINK("{URL}","Tại đây")', '=HYPERLINK($C$2, "Tại đây")'])
def test_a_link_formula(formula):
    reading = reading_of(workbook([["Câu hỏi", "Trả lời", "Nguồn"], ["Size?", formula, URL]]))
    assert faqs(reading) == [(["Size?"], f"Tại đây ({URL})")]


def test_a_link_in_an_old_workbook(monkeypatch):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet")
    for at, text in enumerate(["Câu hỏi", "Trả lời", "Size?", "Tại đây"]):
        sheet.write(at // 2, at % 2, text)
    # xlwt writes no HLINK record, so one goes in before the sheet's last record.
    link, moniker = (uuid.UUID(f"79eac9{part}-baf9-11ce-8c82-00aa004ba90b").bytes_le for part in ("d0", "e0"))
    address = f"{URL}\0".encode("utf-16-le")
    body = struct.pack("<4H16s2I16sI", 1, 1, 1, 1, link, 2, 3, moniker, len(address)) + address
    data = sheet.get_biff_data()
    monkeypatch.setattr(
        sheet, "get_biff_data", lambda: data[:-4] + struct.pack("<2H", 0x1B8, len(body)) + body + data[-4:]
    )
    assert faqs(read(saved(book.save), "a.xls")) == [(["Size?"], f"Tại đây ({URL})")]
