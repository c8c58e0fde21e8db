import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE

from tests.brain.documents.marked import URL, word_xml
from tests.brain.documents.samples import add_word_table, all_text, faqs, products, read, saved


def reading_of(document):
    return read(saved(document.save), "a.docx")


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def text_of(xml):
    document = docx.Document()
    document.add_paragraph()._p.extend(word_xml(xml))
    return all_text(reading_of(document))


def field(instruction, result="", data=""):
    return (
        f'<w:r><w:fldChar w:fldCharType="begin">{data}</w:fldChar></w:r>'
        + "".join(f"<w:r><w:instrText>{part}</w:instrText></w:r>" for part in (instruction[:14], instruction[14:]))
        + f'<w:r><w:fldChar w:fldCharType="separate"/></w:r>{result}<w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )


def test_text_struck_by_a_style_or_twice():
    document = docx.Document()
    document.styles.add_style("Old", WD_STYLE_TYPE.CHARACTER).font.strike = True
    document.styles.add_style("Gone", WD_STYLE_TYPE.PARAGRAPH).font.double_strike = True
    document.styles.add_style("Child", WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Gone"]
    paragraph = document.add_paragraph("Áo ")
    paragraph.add_run("500k ", "Old")
    paragraph.add_run("450k ").font.double_strike = True
    paragraph.add_run("350k.")
    document.add_paragraph("Váy 600k. ", "Child").add_run("Mũ 90k.").font.double_strike = False
    assert all_text(reading_of(document)) == "Áo 350k.\n\nMũ 90k."


@pytest.mark.parametrize(("is_shown", "expected"), [("1", [("Áo", 350_000)]), ("0", [("Áo", 350_000), ("Mũ", 90_000)])])
def test_a_row_struck_by_its_table_style(is_shown, expected):
    document = docx.Document()
    style = document.styles.add_style("Ended", WD_STYLE_TYPE.TABLE)
    style.element.extend(word_xml('<w:tblStylePr w:type="lastRow"><w:rPr><w:dstrike/></w:rPr></w:tblStylePr>'))
    table = add_word_table(document, [["Tên", "Giá"], ["Áo", "350k"], ["Mũ", "90k"]])
    table.style = style
    table._tbl.find(".//{*}tblLook").set(docx.oxml.ns.qn("w:lastRow"), is_shown)
    assert products(reading_of(document)) == expected


def test_a_raised_mark_cut_into_runs():
    raised = "".join(run(part, '<w:vertAlign w:val="superscript"/>') for part in "(1)")
    assert text_of(run("Giá 300000") + raised + run(".")) == "Giá 300000 [1]."


def control(state):
    box = f'<w14:checkbox><w14:checked w14:val="{state}"/></w14:checkbox>'
    return f"<w:sdt><w:sdtPr>{box}</w:sdtPr><w:sdtContent>{run('☐☒'[state])}</w:sdtContent></w:sdt>"


def form_box(state):
    return field("FORMCHECKBOX", data=f'<w:ffData><w:checkBox><w:default w:val="0"/>{state}</w:checkBox></w:ffData>')


def symbol(font, code):
    return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        (symbol("Wingdings", "F0FE"), symbol("Wingdings", "F0A8")),
        (symbol("Wingdings 2", "0052"), symbol("Wingdings 2", "F0A3")),
        (control(1), control(0)),
        (form_box("<w:checked/>"), form_box("")),
    ],
    ids=["wingdings", "wingdings 2", "control", "form field"],
)
def test_check_boxes(yes, no):
    assert text_of(yes + run(" Tiền mặt ") + no + run(" Trả góp")) == "☑ Tiền mặt ☐ Trả góp"


def test_links_by_field():
    assert text_of(field(f'HYPERLINK "{URL}" \\l "nam"', run("Tại đây")) + run(".")) == f"Tại đây ({URL}#nam)."
    assert text_of(f"<w:fldSimple w:instr='HYPERLINK \"{URL}\"'>{run('Tại đây')}</w:fldSimple>") == f"Tại đây ({URL})"
    assert text_of(field('HYPERLINK \\l "top"', run("Lên đầu."))) == "Lên đầu."


def test_a_list_numbered_by_its_style():
    document = docx.Document()
    document.add_paragraph("Hỏi: Đổi thế nào?\nĐáp: Như sau.")
    for text in ("Đổi trong 30 ngày.", "Hàng sale không đổi.", "Mục 1 trừ đồ lót."):
        document.add_paragraph(text, "List Number")
    document.add_paragraph("Giữ tem.", "List Bullet")
    answer = "Như sau.\n\n1. Đổi trong 30 ngày.\n\n2. Hàng sale không đổi.\n\n3. Mục 1 trừ đồ lót.\n\n- Giữ tem."
    assert faqs(reading_of(document)) == [(["Đổi thế nào?"], answer)]


def test_levels_restarts_and_starts():
    document = docx.Document()
    kinds = [(3, "upperRoman", "Điều %1."), (1, "lowerLetter", "%2)"), (1, "decimal", "%1.%2.%3"), (1, "bullet", "☐")]
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="{start}"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for at, (start, kind, text) in enumerate(kinds)
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    document.part.numbering_part.element.extend(
        word_xml(
            f'<w:abstractNum w:abstractNumId="50">{levels}</w:abstractNum>'
            '<w:num w:numId="50"><w:abstractNumId w:val="50"/></w:num>'
            f'<w:num w:numId="51"><w:abstractNumId w:val="50"/>{restart}</w:num>'
        )
    )
    items = [(50, 0), (50, 1), (50, 1), (50, 2), (50, 0), (50, 0), (50, 1), (51, 0), (51, 0), (51, 3)]
    for at, (name, level) in enumerate(items):
        numbered = f'<w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{name}"/></w:numPr></w:pPr>'
        document.add_paragraph()._p.extend(word_xml(numbered + run("Có.", "<w:strike/>" * (at == 4))))
    labels = ["Điều III.", "a)", "b)", "III.b.1", "Điều V.", "a)", "Điều I.", "Điều II.", "☐"]
    assert all_text(reading_of(document)).split("\n\n") == [f"{label} Có." for label in labels]
