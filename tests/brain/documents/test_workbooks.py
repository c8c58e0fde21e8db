from datetime import date, time

import pytest

from brain.documents.sheets import shown
from tests.brain.documents import samples
from tests.brain.documents.samples import all_text, faqs, ods, ods_cell, products, read, saved, workbook


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (123, "00000", "00123"),
        (901234567, "0000\\ 000\\ 000", "0901 234 567"),
        (8934567890123, "General", "8934567890123"),
        (0.1 + 0.2, "General", "0.3"),
        (0.15, "0%", "15%"),
        (350, '#,##0"k"', "350k"),
        (350000, '#,##0,"k"', "350k"),
        (350, '#,##0",000"', "350,000"),
        (350000, "#,##0\\ [$₫-42A];[Red]-#,##0", "350,000 ₫"),
        (350000, '_(* #,##0_);_(* \\(#,##0\\);_(* "-"??_);_(@_)', "350,000"),
        (12.5, '"$"#,##0.00', "$12.50"),
        (45366, "dd/mm/yyyy", "15/03/2024"),
        (0.875, "h:mm AM/PM", "9:00 PM"),
        (1.5, "[h]:mm", "36:00"),
    ],
)
def test_numbers_read_as_the_sheet_shows_them(value, number_format, text):
    assert shown(value, number_format) == text


def test_an_xlsx_as_a_shop_keeps_it():
    book = workbook(
        [["BẢNG GIÁ"], [], ["Mã", "Tên", "Giá", "Từ ngày", "Giờ"], [123, "Áo", 350000, date(2024, 3, 15), time(8)]]
    )
    book.active.merge_cells("A1:E1")
    book.active["A4"].number_format = "00000"
    questions = book.create_sheet("Hỏi đáp")
    for row in (["Câu hỏi", "Trả lời"], ["Ship?", "30k"], ["Phí giao?"], ["Tổng?", "=1+1"]):
        questions.append(row)
    questions.merge_cells("B2:B3")
    book.create_sheet("Nội bộ").append(["Mật khẩu", "abc"])
    book["Nội bộ"].sheet_state = "hidden"
    reading = read(saved(book.save), "a.xlsx")
    assert [chunk.text for chunk in reading.chunks[:2]] == [
        "BẢNG GIÁ",
        "Mã: 00123\nTên: Áo\nGiá: 350000\nTừ ngày: 2024-03-15\nGiờ: 8:00:00",
    ]
    assert faqs(reading) == [(["Ship?", "Phí giao?"], "30k")]
    assert (len(reading.chunks), reading.chunks[-1].headings) == (3, ["Hỏi đáp"])
    assert [cause for cause in ("B4", "hidden", "row 4") if cause not in " ".join(reading.skipped)] == []


def test_a_formatted_area_and_a_far_cell_count_for_nothing():
    book = workbook([["Tên", "Giá"], ["Áo", 350000]])
    book.active["XFD1048576"] = " "
    parts = samples.unzipped(saved(book.save))
    empty = "".join(f'<row r="{row}">' + f'<c r="XFD{row}" s="0"/>' * 50 + "</row>" for row in range(3, 3000))
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = parts[sheet].replace(b'<row r="1048576"', empty.encode() + b'<row r="1048576"')
    assert products(read(samples.zipped(parts), "a.xlsx")) == [("Áo", 350_000)]


def test_an_xls_keeps_formats_and_merges():
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("Giá")
    for column, name in enumerate(["Tên", "Mã", "Giá"]):
        sheet.write(0, column, name)
    sheet.write_merge(1, 2, 0, 0, "Áo")
    for row in (1, 2):
        sheet.write(row, 1, row, xlwt.easyxf(num_format_str="000"))
        sheet.write(row, 2, row * 100_000)
    assert all_text(read(saved(book.save), "a.xls")).endswith("Tên: Áo\nMã: 002\nGiá: 200000")


PARTLY_HIDDEN = [
    ["Tên", "Lấy của chú Ba", "Giá"],
    ["Áo", "111k", "350k"],
    ["Áo cũ", "111k", "290k"],
    ["Mũ", "111k", "90k"],
]


def xlsx_with_hidden(filtered):
    book = workbook(PARTLY_HIDDEN)
    book.active.column_dimensions["B"].hidden = book.active.row_dimensions[3].hidden = True
    if filtered:
        book.active.auto_filter.ref = "A1:C4"
        book.active.auto_filter.add_filter_column(0, ["Áo", "Mũ"])
    return saved(book.save)


def xls_with_hidden():
    import xlwt

    sheet = (book := xlwt.Workbook()).add_sheet("Giá")
    for number, row in enumerate(PARTLY_HIDDEN):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
    sheet.col(1).hidden = sheet.row(2).hidden = True
    return saved(book.save)


def ods_with_hidden(how):
    rows = (
        f'<table:table-row table:visibility="{how if number == 2 else "visible"}">{"".join(map(ods_cell, row))}'
        "</table:table-row>"
        for number, row in enumerate(PARTLY_HIDDEN)
    )
    columns = '<table:table-column/><table:table-column table:visibility="collapse"/>'
    return ods(f'<table:table table:name="A">{columns}{"".join(rows)}</table:table>', "")


@pytest.mark.parametrize(
    ("name", "write", "is_filtered"),
    [
        ("a.xlsx", lambda: xlsx_with_hidden(False), False),
        ("a.xlsx", lambda: xlsx_with_hidden(True), True),
        ("a.xls", xls_with_hidden, False),
        ("a.ods", lambda: ods_with_hidden("collapse"), False),
        ("a.ods", lambda: ods_with_hidden("filter"), True),
    ],
)
def test_hidden_rows_and_columns_are_left_out_but_filtered_rows_are_read(name, write, is_filtered):
    reading = read(write(), name)
    assert products(reading) == [("Áo", 350_000), *[("Áo cũ", 290_000)] * is_filtered, ("Mũ", 90_000)]
    assert "111" not in all_text(reading)
    notes = " ".join(reading.skipped)
    assert ("Lấy của chú Ba" in notes, "row 3" in notes) == (True, not is_filtered)


def test_a_name_wrapped_by_hand_is_one_line():
    book = workbook([["Tên", "Giá"], ["Áo thun\ncổ tròn", 350000]])
    assert products(read(saved(book.save), "a.xlsx")) == [("Áo thun cổ tròn", 350_000)]


def test_an_ods_with_repeats_spans_and_a_hidden_sheet():
    rest = '<table:table-cell table:number-columns-repeated="16000"/>'
    rows = [
        ods_cell("Hỏi") + ods_cell("Đáp") + rest,
        ods_cell("Ship?") + ods_cell("30k", 'table:number-rows-spanned="2"'),
        ods_cell("Phí?") + "<table:covered-table-cell/>",
    ]
    content = ods(
        '<table:table table:name="A">'
        + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
        + f'<table:table-row table:number-rows-repeated="1048000">{rest}</table:table-row></table:table>'
        f'<table:table table:name="B" table:style-name="h">'
        f"<table:table-row>{ods_cell('x')}</table:table-row></table:table>",
        '<style:style style:name="h"><style:table-properties table:display="false"/></style:style>',
    )
    reading = read(content, "a.ods")
    assert (len(reading.chunks), faqs(reading)) == (1, [(["Ship?", "Phí?"], "30k")])
    assert reading.skipped == ['Sheet "B" is hidden, so it was left out.']


@pytest.mark.parametrize("writer", ["html", "tsv", "xlsx"])
def test_exports_that_only_call_themselves_xls(writer):
    assert len(products(read(samples.WRITERS[writer](samples.CATALOGUE), "export.xls"))) == 3
