import pytest
from PIL import Image
from playwright.async_api import async_playwright
from pypdfium2 import PdfDocument

from config.errors import Refusal
from tests.brain.documents.samples import all_text, as_pdf, faqs, new_pdf, products, read, saved
from tests.chromium import on_path

POLICY = "Khách hàng được đổi trả sản phẩm trong vòng bảy ngày nếu còn nguyên tem mác và chưa qua sử dụng. " * 3


def test_headings_pages_and_running_footers():
    pdf = new_pdf()

    def footer():
        pdf.text(10, 285, "Hotline 0901234567")
        pdf.text(180, 285, f"Trang {pdf.page}")

    pdf.footer = footer
    for heading in ("Đổi trả", "Bảo hành"):
        pdf.set_font("Main", "B", 16)
        pdf.cell(0, 12, heading, new_x="LMARGIN", new_y="NEXT")
        pdf.set_font("Main", "", 10)
        pdf.multi_cell(0, 5, POLICY)
        pdf.add_page()
    chunks = read(bytes(pdf.output()), "a.pdf").chunks
    assert [(chunk.text, chunk.page) for chunk in chunks] == [
        (f"Đổi trả\n{POLICY.strip()}", 1),
        (f"Bảo hành\n{POLICY.strip()}", 2),
        ("Hotline 0901234567", 1),
    ]


@pytest.mark.parametrize(("shift", "lift"), [(0, 0), (0.3, 0), (0.2, 0.3)])
def test_letters_from_another_font_do_not_split_words(shift, lift):
    pdf, x = new_pdf(), 20
    for letter in "Người Việt đổi ở đây":
        pdf.set_font("Main" if letter.isascii() else "Other")
        pdf.text(x, 50 - lift * (not letter.isascii()), letter)
        x += pdf.get_string_width(letter) + shift * (not letter.isascii())
    assert all_text(read(bytes(pdf.output()), "a.pdf")) == "Người Việt đổi ở đây"


@pytest.mark.parametrize(
    "options", [{"v_align": "TOP"}, {"v_align": "MIDDLE"}, {"v_align": "BOTTOM"}, {"text_align": "CENTER"}]
)
def test_a_price_table_with_wrapped_cells_across_pages(options):
    names = [f"Áo số {n}" + " vải bông mềm mịn thoáng mát" * (n % 4) for n in range(40)]
    rows = [[name, "Hàng mới về rất đẹp và bền " * (n % 3), f"{n + 100}.000đ"] for n, name in enumerate(names)]
    reading = read(as_pdf([["Tên", "Mô tả", "Giá"], *rows], line_height=4.5, padding=1.5, **options), "a.pdf")
    assert products(reading) == [(name, (n + 100) * 1000) for n, name in enumerate(names)]
    assert (len(reading.chunks), reading.chunks[-1].page > 1) == (40, True)


@pytest.mark.parametrize("angle", [90, 270])
def test_a_landscape_page_stored_sideways(angle):
    pdf = new_pdf()
    with pdf.rotation(angle, 105, 150):
        for line, row in enumerate([("Tên hàng", "Giá bán"), ("Áo thun đỏ", "350k"), ("Mũ len", "90k")]):
            for column, cell in enumerate(row):
                pdf.text(50 + 50 * column, 120 + 8 * line, cell)
    file = PdfDocument(bytes(pdf.output()))
    file[0].set_rotation(angle)
    assert products(read(saved(file.save), "a.pdf")) == [("Áo thun đỏ", 350_000), ("Mũ len", 90_000)]


def sheet_pdf(header, rows, lift=0):
    """As spreadsheets print: text hugs the left of its column, numbers the right, and wrapped cells come last."""
    pdf, edges, late = new_pdf(), (10, 25, 70, 105, 140), []
    for line, row in enumerate([header, *rows]):
        for column, cell in enumerate(row):
            x = edges[column + 1] - 0.4 - pdf.get_string_width(cell) if cell.isdigit() else edges[column] + 0.4
            if "\n" in cell:
                late += [(x, 40 + 10 * line + 4.5 * (at - lift), part) for at, part in enumerate(cell.split("\n"))]
            elif cell:
                pdf.text(x, 40 + 10 * line, cell)
    for arguments in late:
        pdf.text(*arguments)
    return read(bytes(pdf.output()), "a.pdf")


@pytest.mark.parametrize("lift", [0, 0.5, 1])
def test_a_printed_spreadsheet(lift):
    rows = [
        ["1", "Áo thun\ncổ tròn", "111000", "350000"],
        ["2", "Quần bò\nống rộng", "", "450000"],
        ["3", "Mũ", "11100", ""],
    ]
    reading = sheet_pdf(["STT", "Tên hàng", "Giá vốn", "Giá bán"], rows, lift)
    assert products(reading) == [("Áo thun cổ tròn", 350_000), ("Quần bò ống rộng", 450_000), ("Mũ", None)]
    assert "111" not in all_text(reading)


@pytest.mark.parametrize("rows_have_columns", [False, True])
def test_costs_under_a_header_that_heads_no_columns_are_left_out(rows_have_columns):
    pdf = new_pdf()
    pdf.text(20, 40, "Tên hàng Giá vốn Giá bán")
    for y, row in ((48, ["Áo", "111.000", "350.000"]), (56, ["Mũ", "11.100", "90.000"])):
        for column, cell in enumerate(row if rows_have_columns else [" ".join(row)]):
            pdf.text(20 + 40 * column, y, cell)
    pdf.text(20, 80, "Phí ship 30.000đ.")
    reading = read(bytes(pdf.output()), "a.pdf")
    assert "11" not in all_text(reading) and "30.000đ" in all_text(reading)
    assert "2 rows were left out" in reading.skipped[0]


def test_wrapped_cells_on_a_page_without_the_header():
    pdf = new_pdf()
    for y, row in ((40, ("Mã", "Giá", "Tên hàng")), (50, ("A1", "90k", "Mũ"))):
        for column, cell in enumerate(row):
            pdf.text(20 + 40 * column, y, cell)
    pdf.add_page()
    for x, y, text in (
        *((20, 40, "A2"), (60, 40, "350k"), (20, 52, "A3"), (60, 52, "450k")),
        *((100, 40, "Áo thun"), (100, 44, "cổ tròn"), (100, 52, "Quần bò"), (100, 56, "ống rộng")),
    ):
        pdf.text(x, y, text)
    assert products(read(bytes(pdf.output()), "a.pdf"))[1:] == [
        ("Áo thun cổ tròn", 350_000),
        ("Quần bò ống rộng", 450_000),
    ]


def test_a_number_between_two_headers_is_not_guessed():
    reading = sheet_pdf(
        ["STT", "Tên hàng", "Giá vốn", "Giá bán"], [["1", "Áo", "", "350000"], ["2", "Mũ", "11100", ""]]
    )
    assert products(reading) == [("Áo", 350_000)]
    assert "111" not in all_text(reading)
    assert 'Page 1: the row "2" fits no columns, so it was left out.' in reading.skipped


def test_prose_in_two_columns_is_no_table():
    pdf = new_pdf()
    with pdf.text_columns(ncols=2, balance=True, text_align="J") as columns:
        columns.write(POLICY * 3)
    assert all_text(read(bytes(pdf.output()), "a.pdf")).split() == (POLICY * 3).split()


def test_scanned_pages_are_named():
    pdf = new_pdf()
    pdf.image(Image.new("L", (8, 8)), 0, 0, 210, 297)
    pdf.text(10, 290, "Scanned with an app")
    with pytest.raises(Refusal, match="scanned"):
        read(bytes(pdf.output()), "a.pdf")
    pdf = new_pdf()
    pdf.multi_cell(0, 5, POLICY)
    pdf.add_page()
    pdf.image(Image.new("L", (8, 8)), 0, 0, 210, 297)
    assert read(bytes(pdf.output()), "a.pdf").skipped == ["Page 2 is scanned: it has no text that can be read."]


def test_only_a_password_to_open_stops_reading():
    def locked(password):
        pdf = new_pdf()
        pdf.set_encryption(owner_password="owner", user_password=password)
        pdf.text(20, 50, "Giá 350k")
        return bytes(pdf.output())

    assert all_text(read(locked(""), "a.pdf")) == "Giá 350k"
    with pytest.raises(Refusal, match="encrypted"):
        read(locked("secret"), "a.pdf")


async def test_a_page_printed_by_a_browser():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=on_path())
        page = await browser.new_page()
        await page.set_content(
            f"""<style>td,th{{padding:6px}}</style><h1>Chính sách</h1><p style="text-align:justify">{POLICY}</p>
            <p>Ng<span style="font-family:monospace">ườ</span>i Việt.</p><h2>Bảng giá</h2>
            <table width="420"><tr><th>Tên<th>Giá vốn<th>Giá bán
            <tr><td>Áo thun cotton cổ tròn tay ngắn dáng rộng cho mùa hè<td>111.000<td>350.000đ
            <tr><td>Mũ<td><td>90k</table><h2>Có COD không?</h2><p>Có ạ.</p>"""
        )
        reading = read(await page.pdf(), "a.pdf")
        await browser.close()
    assert reading.chunks[0].text == f"Chính sách\n{POLICY.strip()}\n\nNgười Việt."
    assert products(reading) == [("Áo thun cotton cổ tròn tay ngắn dáng rộng cho mùa hè", 350_000), ("Mũ", 90_000)]
    assert faqs(reading) == [(["Có COD không?"], "Có ạ.")]
    assert "111" not in all_text(reading)
