"""Writes a table whose cells have struck, raised, symbol and linked runs, in each format's own way."""

import re
from html import escape

from tests.brain.documents import samples

_RUN = re.compile(r"<(s|sup|w|a)>(.*?)</\1>|([^<]+)")
URL = "https://may.test/size"


def runs(cell):
    """A cell is written with <s>, <sup>, <w> for Wingdings and <a> for a link to URL."""
    return [(found[1], found[2] or found[3]) for found in _RUN.finditer(cell)]


def as_html(rows):
    tags = {"<w>": '<span style="font-family:Wingdings">', "</w>": "</span>", "<a>": f'<a href="{URL}">'}
    lines = ("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return re.sub("</?w>|<a>", lambda tag: tags[tag[0]], f"<table>{''.join(lines)}</table>").encode()


def as_markdown(rows):
    return re.sub("</?s>", "~~", re.sub("<a>(.*?)</a>", rf"[\1]({URL})", samples.as_markdown(rows).decode())).encode()


def as_csv(rows):
    def typed(kind, text):
        if kind == "sup":
            return text.translate(str.maketrans("0123456789()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾"))
        return {"s": "".join(f"{letter}\u0336" for letter in text), "a": f'=HYPERLINK("{URL}","{text}")'}.get(
            kind, text
        )

    return samples.as_csv([["".join(typed(*run) for run in runs(cell)) for cell in row] for row in rows])


def as_xlsx(rows):
    from openpyxl.cell.rich_text import CellRichText, TextBlock
    from openpyxl.cell.text import InlineFont
    from openpyxl.styles import Font

    book = samples.workbook(rows)
    for cell in (cell for row in book.active for cell in row if cell.value):
        parts = [(text, kind, "Wingdings" if kind == "w" else "Arial") for kind, text in runs(cell.value)]
        if len(parts) == 1:
            cell.value, kind, name = parts[0]
            cell.font = Font(name=name, strike=kind == "s")
            cell.hyperlink = URL if kind == "a" else None
        else:
            cell.value = CellRichText(
                [
                    TextBlock(
                        InlineFont(name, strike=kind == "s", vertAlign="superscript" if kind == "sup" else None), text
                    )
                    for text, kind, name in parts
                ]
            )
    return samples.saved(book.save)


def as_xls(rows):
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet")
    fonts = {"s": "struck_out on", "sup": "escapement superscript", "w": "name Wingdings"}
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            parts = [(text, fonts.get(kind, "name Arial")) for kind, text in runs(cell)]
            if len(parts) == 1:
                sheet.write(number, column, parts[0][0], xlwt.easyxf(f"font: {parts[0][1]}"))
            elif parts:
                sheet.write_rich_text(number, column, [(text, xlwt.easyfont(font)) for text, font in parts])
    return samples.saved(book.save)


ODS_STYLES = "".join(
    f'<style:style style:name="{name}"><style:text-properties style:{value}/></style:style>'
    for name, value in (
        ("s", 'text-line-through-style="solid"'),
        ("sup", 'text-position="super 58%"'),
        ("w", 'font-name="Wingdings"'),
    )
)


def as_ods(rows):
    def run(kind, text):
        if kind == "a":
            return f'<text:a xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href="{URL}">{escape(text)}</text:a>'
        return f'<text:span text:style-name="{kind}">{escape(text)}</text:span>' if kind else escape(text)

    def cell(parts):
        if len(parts) == 1 and parts[0][0] in ("s", "w"):
            return samples.ods_cell(parts[0][1], f'table:style-name="{parts[0][0]}"')
        return f"<table:table-cell><text:p>{''.join(run(*part) for part in parts)}</text:p></table:table-cell>"

    lines = (f"<table:table-row>{''.join(cell(runs(each)) for each in row)}</table:table-row>" for row in rows)
    return samples.ods(f'<table:table table:name="Sheet">{"".join(lines)}</table:table>', ODS_STYLES)


def word_xml(xml):
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    return list(parse_xml(f"<w:body {nsdecls('w', 'r', 'w14')}>{xml}</w:body>"))


def as_docx(rows):
    import docx
    from docx.opc.constants import RELATIONSHIP_TYPE

    document = docx.Document()
    link = document.part.relate_to(URL, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    table = document.add_table(len(rows), len(rows[0]))
    for cell, content in zip(table._cells, (cell for row in rows for cell in row), strict=True):
        paragraph = cell.paragraphs[0]
        for kind, text in runs(content):
            if kind == "a":
                paragraph._p.extend(word_xml(f'<w:hyperlink r:id="{link}"><w:r><w:t>{text}</w:t></w:r></w:hyperlink>'))
            else:
                font = paragraph.add_run(text).font
                font.strike, font.superscript = kind == "s", kind == "sup"
                font.name = "Wingdings" if kind == "w" else "Arial"
    return samples.saved(document.save)


def as_pdf(rows):
    from pathlib import Path
    from tempfile import TemporaryDirectory

    pdf = samples.new_pdf()
    with TemporaryDirectory() as folder:
        Path(folder, "w.ttf").write_bytes(samples.font("Wingdings"))
        pdf.add_font("Signs", "", Path(folder, "w.ttf"))
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            pdf.rect(10 + 45 * column, 40 + 7 * number, 45, 7)
            pdf.set_xy(10 + 45 * column, 40 + 7 * number)
            for kind, text in runs(cell):
                pdf.set_font("Signs" if kind == "w" else "Main", {"s": "S", "a": "U"}.get(kind, ""), 10)
                pdf.char_vpos = "SUP" if kind == "sup" else "LINE"
                pdf.write(7, text, URL if kind == "a" else "")
    return bytes(pdf.output())


WRITERS = {
    "csv": as_csv,
    "md": as_markdown,
    "html": as_html,
    "xlsx": as_xlsx,
    "xls": as_xls,
    "ods": as_ods,
    "docx": as_docx,
    "pdf": as_pdf,
}


def read(extension, rows):
    return samples.read(WRITERS[extension](rows), f"a.{extension}")
