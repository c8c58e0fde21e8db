"""Struck, raised, ticked, linked and numbered text on web pages and in PDF files."""

from decimal import Decimal

import pytest
from playwright.async_api import async_playwright

from tests.brain.documents.marked import URL
from tests.brain.documents.samples import all_text, faqs, new_pdf, products, read
from tests.chromium import on_path


def page(html):
    return all_text(read(html, "a.html"))


OLD_CLASSES = [
    *("old-price", "price-old", "product-price-old", "compare-price", "compare-at-price", "price--compare"),
    *("product__price--compare", "pro-price-del", "ComparePrice", "was_price", "text-gray-400 line-through"),
    *("text-decoration-line-through", "original-price", "price regular-price"),
]


@pytest.mark.parametrize(
    ("style", "old"),
    [
        *(("", f'<span class="{name}">690.000đ</span>') for name in OLD_CLASSES),
        ("", "<del><span><bdi>690.000<span>₫</span></bdi></span></del>"),
        ("", "<strike>690.000đ</strike>"),
        ("", '<b style="TEXT-DECORATION-LINE: line-through">690.000đ</b>'),
        (".x9{text-decoration:line-through}", '<span class="x9">690.000đ</span>'),
        ("/* } */ @media screen{h1, p > #a{color:red; text-decoration: red line-through}}", '<b id="a">690.000đ</b>'),
        ("[data-old='true']{text-decoration:line-through}", '<b data-old="true">690.000đ</b>'),
        ("p span+span{text-decoration:line-through}", "<span>690.000đ</span>"),
        ("p .k{text-decoration:none} span{text-decoration:line-through}", "<span>690.000đ</span>"),
    ],
)
def test_a_former_price_on_a_page(style, old):
    assert page(f'<style>{style}</style><p>Giá: <span class="k">499.000đ</span>{old}</p>') == "Giá: 499.000đ"


@pytest.mark.parametrize("name", ["has-compare-price", "original-price", "hover:line-through", "bold-price", "k"])
def test_the_only_price_is_not_taken_for_a_former_one(name):
    style = "<style>.k:hover, div .k, .k::before{text-decoration:line-through}</style>"
    assert page(f'{style}<p>Giá: <span class="{name}">499.000đ</span></p>') == "Giá: 499.000đ"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<sup>$</sup>19<sup>99</sup>", "$19.99"),
        ("$19<sup>.99</sup>", "$19.99"),
        ("$19 <sup>99</sup>", "$19.99"),
        ('<style>.c{vertical-align:super}</style>$19<span class="c">99</span>', "$19.99"),
        ('$19.<span class="price-cents">99</span>', "$19.99"),
        ("350.000<sup>đ</sup>", "350.000đ"),
        ('350000<sup><a href="#n">[1]</a></sup>', "350000 [1]"),
        ("<label><input type=checkbox checked>COD</label><label><input type=checkbox>Góp</label>", "☑ COD ☐ Góp"),
        ('<ul><li><i class="fa fa-check"></i>COD<li><i class="fa fa-times"></i>Góp</ul>', "✓ COD\n\n✗ Góp"),
        (f'<p>Xem <a href="{URL}"><b>mẫu</b></a> nhé.', f"Xem mẫu ({URL}) nhé."),
        ('<link rel=canonical href="https://may.test/ao"><p><a href="/size">Tại đây</a>', f"Tại đây ({URL})"),
        (f'<p>Xem <a href="{URL}">may.test/size</a> <a href="javascript:go()">ngay</a>', "Xem may.test/size ngay"),
        (
            "<ol start=3><li><p>Chọn<ol type=a><li>Màu<li>Cỡ</ol><li><s>Cọc</s><li value=9>Trả<li>Nhận</ol>",
            "3. Chọn\n\na. Màu\n\nb. Cỡ\n\n9. Trả\n\n10. Nhận",
        ),
        ('<ol reversed style="list-style:upper-roman"><li>Hai<li>Một</ol>', "II. Hai\n\nI. Một"),
    ],
)
def test_raised_text_ticks_links_and_numbers_on_a_page(html, text):
    assert page(html) == text


def test_a_numbered_question_is_still_a_question():
    reading = read("<ol type=I><li><h3>Có COD không?</h3><p>Có ạ.</ol>", "a.html")
    assert faqs(reading) == [(["Có COD không?"], "Có ạ.")]


def price_list(draw):
    pdf = new_pdf()
    for line, row in enumerate([("Product", "Price"), ("Tote", "$30.00"), ("Scarf", "$24.00")]):
        for left, cell in zip((20, 100), row, strict=True):
            pdf.text(left, 40 + 8 * line, cell)
    draw(pdf)
    return products(read(bytes(pdf.output()), "a.pdf"))


def hidden_grid(pdf):
    pdf.line(10, 47, 150, 47)
    pdf.set_fill_color(255)
    pdf.rect(10, 43, 140, 8, "F")


def strike_out_note(pdf):
    x, y = 100 * pdf.k, (pdf.h - 48) * pdf.k
    pdf.add_text_markup_annotation("StrikeOut", "", [x, y + 8, x + 32, y + 8, x, y - 2, x + 32, y - 2])


@pytest.mark.parametrize(
    ("draw", "tote"),
    [
        (lambda pdf: pdf.rect(100, 47, 11.3, 0.2, "F"), [("Tote", None)]),
        (lambda pdf: pdf.line(99, 47, 108, 47), [("Tote", None)]),
        (lambda pdf: pdf.line(99, 48.3, 112, 45.5), [("Tote", None)]),
        (strike_out_note, [("Tote", None)]),
        (lambda pdf: pdf.line(15, 47, 150, 47), []),
        (lambda pdf: pdf.line(100, 48.4, 112, 48.4), [("Tote", 30)]),
        (lambda pdf: [pdf.line(10, y, 150, y) for y in (45, 49)], [("Tote", 30)]),
        (lambda pdf: pdf.rect(98, 45, 20, 4), [("Tote", 30)]),
        (hidden_grid, [("Tote", 30)]),
    ],
    ids=["bar", "short line", "slanted", "note", "whole row", "underline", "rules", "frame", "hidden grid"],
)
def test_lines_on_a_pdf(draw, tote):
    assert price_list(draw) == [*tote, ("Scarf", 24)]


def test_the_check_boxes_of_a_pdf_form():
    boxes = " ".join(
        f"<</Subtype/Widget/FT/Btn/AS/{state}/Rect[50 {y} 62 {y + 12}]>>" for state, y in (("Yes", 698), ("Off", 678))
    )
    content = "BT /F 10 Tf 66 700 Td (Cash) Tj 0 -20 Td (Instalments) Tj ET"
    pdf = (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n"
        f"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Annots[{boxes}]"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
        f"4 0 obj<</Length {len(content)}>>stream\n{content}\nendstream endobj\ntrailer<</Root 1 0 R>>"
    )
    assert all_text(read(pdf, "a.pdf")) == "☑ Cash\n☐ Instalments"


async def test_marks_printed_by_a_browser():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=on_path())
        tab = await browser.new_page()
        await tab.set_content(
            f"""<h1>Bảng giá</h1><table border=1 cellpadding=6 width=500 style="border-collapse:collapse">
            <tr><th>Tên<th>Giá<tr><td><u>Áo len</u><td><s>511.000đ</s> 350.000đ<tr><td>Túi<td><del>522.000đ</del>
            <tr><td>Khăn<td>90.000đ <small><s>533.000đ</s></small><tr><td>Mũ<td>300000<sup>1</sup>
            <tr><td>Ví<td>$19<sup>99</sup><tr style="text-decoration:line-through"><td>Váy<td>544.000đ</table>
            <p>Kho rộng 20 m<sup>2</sup>, phí 30k<sup>2</sup> một lần, xem <a href="{URL}">tại đây</a> nhé.</p>"""
        )
        reading = read(await tab.pdf(), "a.pdf")
        await browser.close()
    prices = {"Áo len": 350_000, "Túi": None, "Khăn": 90_000, "Mũ": 300_000, "Ví": Decimal("19.99")}
    assert dict(products(reading)) == prices
    assert f"Kho rộng 20 m², phí 30k [2] một lần, xem tại đây ({URL}) nhé." in all_text(reading)
