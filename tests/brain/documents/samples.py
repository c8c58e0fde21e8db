"""Writes the same table in each format, with programs other than the readers under test."""

import csv
import zipfile
from functools import cache
from html import escape
from io import BytesIO, StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

from brain.documents.formats import parse

CATALOGUE = [
    ["Mã SP", "Tên sản phẩm", "Màu", "Giá bán", "Tồn kho", "Ghi chú"],
    ["00123", "Áo thun cổ tròn", "Đen", "350.000đ", "12", "NA"],
    ["00124", "Quần jean, ống rộng", "", "1tr2", "0", "0901234567"],
    ["A-7", "Mũ lưỡi trai", "Đỏ", "90k", "1.500", ""],
]


def read(text, filename="file.txt", **options):
    return parse(text.encode() if isinstance(text, str) else text, filename, **options)


def products(reading):
    return [(chunk.product.name, chunk.product.price) for chunk in reading.chunks if chunk.product]


def variants(reading):
    return [chunk.product for chunk in reading.chunks if chunk.product]


def faqs(reading):
    return [(chunk.questions, chunk.answer) for chunk in reading.chunks if chunk.kind == "faq"]


def all_text(reading):
    return "\n".join(chunk.text for chunk in reading.chunks)


def saved(save):
    file = BytesIO()
    save(file)
    return file.getvalue()


def zipped(parts):
    def save(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in parts.items():
                archive.writestr(name, content)

    return saved(save)


def unzipped(content):
    with zipfile.ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def as_csv(rows, separator=","):
    text = StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode()


def as_markdown(rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]).encode()


def as_html(rows):
    lines = ("<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in row) for row in rows)
    return f"<table>{''.join(lines)}</table>".encode()


def workbook(rows):
    import openpyxl

    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([None if cell == "" else cell for cell in row])
    return book


def as_xlsx(rows):
    return saved(workbook(rows).save)


def as_xls(rows):
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet")
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
    return saved(book.save)


def ods(tables, styles="", manifest=""):
    names = ("office", "table", "text", "style")
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in names)
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped(
        {
            "mimetype": kind,
            "META-INF/manifest.xml": '<m:manifest xmlns:m="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">'
            f'<m:file-entry m:full-path="/" m:media-type="{kind}">{manifest}</m:file-entry></m:manifest>',
            "content.xml": f"<office:document-content {spaces}><office:automatic-styles>{styles}"
            f"</office:automatic-styles><office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
            "</office:document-content>",
        }
    )


def ods_cell(text, attributes=""):
    return f"<table:table-cell {attributes}><text:p>{escape(text)}</text:p></table:table-cell>"


def as_ods(rows):
    lines = (f"<table:table-row>{''.join(map(ods_cell, row))}</table:table-row>" for row in rows)
    return ods(f'<table:table table:name="Sheet">{"".join(lines)}</table:table>')


def add_word_table(document, rows):
    table = document.add_table(len(rows), len(rows[0]))
    for cell, text in zip(table._cells, (text for row in rows for text in row), strict=True):
        cell.text = text
    return table


def as_docx(rows):
    import docx

    document = docx.Document()
    add_word_table(document, rows)
    return saved(document.save)


@cache
def font(name):
    """Every Vietnamese letter as a plain block, so that making a PDF needs no installed font."""
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    letters = {code: f"u{code:04X}" for code in (*range(32, 127), *range(0xA0, 0x1B1), *range(0x1EA0, 0x1EFA))}
    names = [".notdef", *letters.values()]
    pen = TTGlyphPen(None)
    pen.moveTo((50, 0))
    for corner in ((50, 650), (480, 650), (480, 0)):
        pen.lineTo(corner)
    pen.closePath()
    builder = FontBuilder(1000)
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap(letters)
    builder.setupGlyf(dict.fromkeys(names, pen.glyph()) | {"u0020": TTGlyphPen(None).glyph()})
    builder.setupHorizontalMetrics(dict.fromkeys(names, (530, 50)) | {"u0020": (280, 0)})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": name, "styleName": "Regular", "fullName": name, "psName": name})
    builder.setupOS2(yStrikeoutPosition=260, yStrikeoutSize=50)
    builder.setupPost()
    return saved(builder.save)


def new_pdf():
    from fpdf import FPDF

    pdf = FPDF()
    with TemporaryDirectory() as folder:
        for family, style, name in (("Main", "", "Main"), ("Main", "B", "MainBold"), ("Other", "", "Other")):
            path = Path(folder, f"{name}.ttf")
            path.write_bytes(font(name))
            pdf.add_font(family, style, path)
    pdf.set_font("Main", size=10)
    pdf.add_page()
    return pdf


def as_pdf(rows, **options):
    pdf = new_pdf()
    with pdf.table(rows, **{"text_align": "LEFT", **options}):
        pass
    return bytes(pdf.output())


WRITERS = {
    "csv": as_csv,
    "tsv": lambda rows: as_csv(rows, "\t"),
    "txt": lambda rows: as_csv(rows, "\t"),
    "md": as_markdown,
    "html": as_html,
    "xlsx": as_xlsx,
    "xls": as_xls,
    "ods": as_ods,
    "docx": as_docx,
    "pdf": as_pdf,
}
