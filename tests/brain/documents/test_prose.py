import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.documents.splitting import split
from brain.text.tokens import count_tokens
from config.errors import Refusal
from tests.brain.documents.samples import add_word_table, all_text, faqs, products, read, saved


def test_prose_keeps_its_headings_and_place():
    reading = read(
        "# Shop\n\n## Đổi trả\n\nTrong **7 ngày**.\n\n## Giá\n\nCòn ~~500k~~ 350k.\n\n## Hotline 24/7", "a.md"
    )
    assert [(chunk.headings, reading.text[chunk.start_char : chunk.end_char]) for chunk in reading.chunks] == [
        (["Shop", "Đổi trả"], "Trong 7 ngày."),
        (["Shop", "Giá"], "Còn 350k."),
        (["Shop"], "Hotline 24/7"),
    ]
    assert (reading.title, reading.chunks[0].text) == ("Shop", "Shop › Đổi trả\nTrong 7 ngày.")


def test_long_prose_is_cut_between_sentences_with_overlap():
    sentences = [f"Chi nhánh {number} ở TP. Huế bán giá 1.500.000đ." for number in range(60)]
    chunks = read(" ".join(sentences), size=100, overlap=20).chunks
    assert all(chunk.text.startswith("Chi") and chunk.text.endswith("đ.") for chunk in chunks)
    assert all(count_tokens(chunk.text) <= 100 for chunk in chunks)
    assert chunks[1].start_char < chunks[0].end_char


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("ab ữ😀.,\n", max_size=300), st.integers(4, 40), st.integers(0, 60))
def test_splitting_loses_nothing_and_keeps_to_the_size(text, size, overlap):
    spans = list(split(text, size, overlap))
    covered = {at for start, end in spans for at in range(start, end)}
    assert all(at in covered for at, letter in enumerate(text) if not letter.isspace())
    assert all(count_tokens(text[start:end]) <= size for start, end in spans)
    assert spans == sorted(spans)


LINES = [
    "# {}",
    "## {}?",
    "### {}",
    "Hỏi: {}?",
    "Đáp: {}",
    "{}?",
    "- {}",
    "{}.",
    "**{}**",
    "",
    "",
    "a\t{}",
    "Q:",
    "A: {}",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(LINES), max_size=12))
def test_no_line_is_lost_whatever_the_structure(forms):
    lines = [form.format(f"w{number}x") for number, form in enumerate([*forms, "{}."])]
    reading = read("\n".join(lines), "a.md")
    assert all(f"w{number}x" in all_text(reading) for number, line in enumerate(lines) if "w" in line)
    assert all(chunk.answer and all(chunk.questions) for chunk in reading.chunks if chunk.kind == "faq")
    prose = (chunk for chunk in reading.chunks if chunk.start_char is not None)
    assert all(chunk.text.endswith(reading.text[chunk.start_char : chunk.end_char]) for chunk in prose)


@pytest.mark.parametrize(
    "text",
    [
        "Hỏi: Có COD không?\nĐáp: Có ạ.\nHỏi: Ship mấy ngày?\nĐáp: 2 ngày.",
        "Q1: Có COD không?\n\nA1: Có ạ.\n\nQ2: Ship mấy ngày?\n\nA2: 2 ngày.\n\nCảm ơn quý khách.",
        "**Hỏi:** Có COD không? **Đáp:** Có ạ.\n**Hỏi:** Ship mấy ngày? **Đáp:** 2 ngày.",
        "Câu hỏi:\nCó COD không?\nTrả lời:\nCó ạ.\n\nCâu hỏi:\nShip mấy ngày?\nTrả lời:\n2 ngày.",
        "## 1. Có COD không?\nCó ạ.\n## 2. Ship mấy ngày?\n2 ngày.",
        "1. Có COD không?\nCó ạ.\n2. Ship mấy ngày?\n2 ngày.",
        "**Có COD không?**\n\nCó ạ.\n\nHỏi: Ship mấy ngày?\nĐáp: 2 ngày.",
    ],
)
def test_questions_and_answers_in_prose(text):
    assert faqs(read(text, "a.md")) == [(["Có COD không?"], "Có ạ."), (["Ship mấy ngày?"], "2 ngày.")]


def test_several_questions_share_an_answer_that_may_ask_back():
    reading = read("Hỏi: Size nào?\nHỏi: Tư vấn size\nĐáp: Dạ có S, M.\nBạn cao bao nhiêu ạ?")
    assert faqs(reading) == [(["Size nào?", "Tư vấn size"], "Dạ có S, M.\nBạn cao bao nhiêu ạ?")]


def test_a_word_document():
    import docx

    document = docx.Document()
    document.add_heading("Shop Mây", 0)
    document.add_heading("Khuyến mãi", 1)
    paragraph = document.add_paragraph("Áo còn ")
    paragraph.add_run("500k ").font.strike = True
    paragraph.add_run("vốn 100k ").font.hidden = True
    paragraph.add_run("350k.")
    document.add_paragraph().add_run("Có COD không?").bold = True
    document.add_paragraph("Có ạ.")
    document.add_heading("Hỏi đáp", 1)
    table = add_word_table(document, [["Câu hỏi", "Trả lời"], ["Ship?", "30k"], ["Phí giao?", ""]])
    table.cell(1, 1).merge(table.cell(2, 1))
    document.sections[0].footer.paragraphs[0].text = "Hotline 0901234567"
    reading = read(saved(document.save), "a.docx")
    assert reading.title == "Shop Mây"
    assert reading.chunks[0].text == "Shop Mây › Khuyến mãi\nÁo còn 350k."
    assert faqs(reading) == [(["Có COD không?"], "Có ạ."), (["Ship?", "Phí giao?"], "30k")]
    assert reading.chunks[-1].text == "Hotline 0901234567"


PAGE = """<!doctype html><meta charset="windows-1252"><title>Áo thun | Mây</title><script>var secret = 1</script>
<body class="nav"><nav>Trang chủ</nav><ul><li><a href="/a">Váy</a><li><a href="/b">Quần</a><li><a href="/c">Mũ</a></ul>
<form><h1>Áo thun</h1><p><span class="label">Giá</span><del>500.000đ</del><span class="price">350.000đ</span>
<span hidden>Hết hàng</span><select><option>M<option>L</select><button>Thêm vào giỏ</button></form>
<table><tr><th>Tên<th>Size<th>Giá<tr><td rowspan="2">Áo<td>M<td>350k<tr><td>L<td>370k</table>
<details><summary>Có COD không?</summary>Có ạ.</details><p>Giặt tay.</p>
<div><button>Đổi được không?</button><div style="display:none">Được.</div></div>
<footer>Hotline <a href="tel:0901234567">0901234567</a></footer>"""


def test_a_shop_page_keeps_its_content_and_drops_navigation():
    reading = read(PAGE, "ao-thun.php", mime_type="text/html; charset=utf-8")
    assert reading.chunks[0].text == "Áo thun\nGiá 350.000đ M, L"
    assert products(reading) == [("Áo", 350_000), ("Áo", 370_000)]
    assert faqs(reading) == [(["Có COD không?"], "Có ạ."), (["Đổi được không?"], "Được.")]
    assert reading.chunks[-1].text == "Hotline 0901234567"
    assert not [word for word in ("secret", "Trang chủ", "Váy", "giỏ") if word in all_text(reading)]


def test_a_page_drawn_by_scripts_says_so():
    with pytest.raises(Refusal, match="JavaScript"):
        read("<html><title>Shop</title><div id=app></div><script src=a.js></script>", "a.html")
