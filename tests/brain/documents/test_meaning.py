"""What struck text, raised marks, ticks and links mean, whatever the format."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.text.money import parse_price
from config.errors import Refusal
from tests.brain.documents import marked
from tests.brain.documents.marked import URL, WRITERS
from tests.brain.documents.samples import all_text, faqs, products, read

every_format = pytest.mark.parametrize("extension", WRITERS)


@every_format
def test_a_struck_price_is_no_price_and_a_struck_row_no_product(extension):
    reading = marked.read(
        extension,
        [
            ["Tên sản phẩm", "Giá"],
            ["Áo len", "<s>511.000đ</s> 350.000đ"],
            ["Túi vải", "<s>522.000đ</s>"],
            ["<s>Váy hoa</s>", "<s>533.000đ</s>"],
            ["<s>Dép cói</s>", "544.000đ"],
            ["Mũ rơm", "90.000đ (<s>555.000đ</s>)"],
            ["Khăn lụa", "<s>566.000</s>đ => 120k"],
        ],
    )
    assert products(reading) == [("Áo len", 350_000), ("Túi vải", None), ("Mũ rơm", 90_000), ("Khăn lụa", 120_000)]
    assert not [word for word in ("511", "522", "533", "544", "555", "566", "Váy", "Dép") if word in all_text(reading)]
    assert "out rows were left out (2, from row 4)" in reading.skipped[0]
    assert "out prices were left out (1, from row 3)" in reading.skipped[1]


@every_format
def test_a_struck_sale_price_gives_way_and_a_struck_header_takes_its_column(extension):
    rows = [["Tên", "Giá bán", "Giá KM", "<s>Giá vốn</s>"], ["Áo", "400k", "<s>300k</s>", "111k"]]
    reading = marked.read(extension, [*rows, ["Mũ", "90k", "80k", "22k"]])
    assert products(reading) == [("Áo", 400_000), ("Mũ", 80_000)]
    assert "111" not in all_text(reading)


def test_variants_below_a_struck_row_never_pass_to_the_product_above():
    rows = ["Tên,Size,Giá", "Mũ,M,90k", "~~Váy~~,M,200k", ",L,210k", "Áo,~~M~~,~~300k~~", ",L,310k", ",XL,320k"]
    assert products(read("\n".join(rows), "a.csv")) == [("Mũ", 90_000), ("Áo", 310_000), ("Áo", 320_000)]


def test_a_struck_row_spares_the_list_beside_it():
    reading = read("Tên,Giá,Tên,Giá\n~~Áo~~,~~300k~~,Mũ,90k\nVáy,200k,Dép,50k", "a.csv")
    assert products(reading) == [("Váy", 200_000), ("Mũ", 90_000), ("Dép", 50_000)]


@every_format
def test_a_raised_mark_is_not_a_digit(extension):
    rows = [
        ["Tên sản phẩm", "Giá", "Ghi chú"],
        ["Áo len", "300000<sup>1</sup>", "Mới"],
        ["Áo dạ<sup>2</sup>", "300k<sup>1</sup>", "Mới"],
        ["Thảm", "420.000đ<sup>(2)</sup>", "Rộng 4 m<sup>2</sup>"],
        ["Ví", "$19<sup>99</sup>", "Mới"],
        ["Mũ", "350<sup>000</sup>đ", "Mới"],
    ]
    reading = marked.read(extension, rows)
    prices = [300_000, 300_000, 420_000, Decimal("19.99"), 350_000]
    assert products(reading) == list(zip(["Áo len", "Áo dạ", "Thảm", "Ví", "Mũ"], prices, strict=True))
    assert "Rộng 4 m²" in all_text(reading)


@pytest.mark.parametrize("extension", [name for name in WRITERS if name not in ("csv", "md")])
def test_wingdings_ticks(extension):
    rows = [["Quyền lợi", "Gói Thường", "Gói VIP"], ["Giao miễn phí", "<w>û</w>", "<w>ü</w>"]]
    reading = marked.read(extension, [*rows, ["Thanh toán", "<w>¨</w> Trả góp", "<w>þ</w> Trả góp"]])
    assert "Gói Thường: ✗\nGói VIP: ✓" in all_text(reading)
    assert "Gói Thường: ☐ Trả góp\nGói VIP: ☑ Trả góp" in all_text(reading)


@pytest.mark.parametrize("extension", [name for name in WRITERS if name != "xls"])
def test_an_answer_keeps_its_link_and_a_name_stays_a_name(extension):
    reading = marked.read(extension, [["Câu hỏi", "Trả lời"], ["Bảng size ở đâu?", "<a>Xem tại đây</a>"]])
    assert faqs(reading) == [(["Bảng size ở đâu?"], f"Xem tại đây ({URL})")]
    reading = marked.read(extension, [["Tên", "Giá", "Ảnh"], ["<a>Áo len</a>", "<a>350k</a>", "<a>Xem</a>"]])
    assert products(reading) == [("Áo len", 350_000)]
    assert reading.chunks[0].product.image_url == URL


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Còn 5̶0̶0̶k̶ 350k.", "Còn 350k."),
        ("Còn ̶5̶0̶0̶.̶0̶0̶0 350k.", "Còn 350k."),
        ("Còn 5̶0̶0̶.000đ 350k.", "Còn 350k."),
        ("Còn 350k ~~500k~~.", "Còn 350k."),
        ("Dạ còn ạ~~ giá 350k nha~~", "Dạ còn ạ~~ giá 350k nha~~"),
        ("Giá 300.000đ¹ nhé.\n¹Chưa gồm ship.", "Giá 300.000đ [1] nhé.\n[1] Chưa gồm ship."),
        ("Giá 300.000¹² nhé.", "Giá 300.000 [12] nhé."),
        ("Giá $1,299⁹⁹ hay 1.299⁹⁹ € hay 19€⁹⁹.", "Giá $1,299.99 hay 1.299,99 € hay 19.99€."),
        ("Giá $19.99¹².", "Giá $19.99 [12]."),
        ("Rộng 20m², chứa 3 cm³, có 10⁹ men.", "Rộng 20m², chứa 3 cm³, có 10^9 men."),
        ("Giặt ở 30⁰C, mở cửa 8h³⁰, dài 1¹/2 gang.", "Giặt ở 30°C, mở cửa 8h30, dài 1 1/2 gang."),
    ],
)
def test_typed_marks_in_plain_text(written, meant):
    assert all_text(read(written)) == meant


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Còn <del>500k</del> <s>450k</s> <strike>**400k**</strike> 350k.", "Còn 350k."),
        ('Còn <span style="text-decoration: line-through">500k</span> **~~450k~~** 350k.', "Còn 350k."),
        ("Giá 300k[^1].\n\n[^1]: Chưa gồm ship.", "Giá 300k [1].\n\n[1] Chưa gồm ship."),
        ("- [x] Tiền mặt\n- [ ] Trả góp\n- ~~Thẻ~~", "☑ Tiền mặt\n☐ Trả góp"),
        ("1. Chọn\n   1. Màu\n   1. Size\n1. Trả\n1. Nhận", "1. Chọn\n1. Màu\n2. Size\n2. Trả\n3. Nhận"),
        (f"Xem [tại đây][1] ~~[cũ]({URL}/0)~~.\n\n[1]: {URL}", f"Xem tại đây ({URL})."),
    ],
)
def test_markdown(written, meant):
    assert all_text(read(written, "a.md")) == meant


def test_marks_in_a_shop_programs_export():
    rows = [
        ["Tên sản phẩm", "Thuộc tính 1", "Giá trị thuộc tính 1", "Đơn vị", "PL_Giá bán lẻ"],
        ["Áo", "Size", "<s>M</s>", "cái", "250000"],
        ["", "", "<a>L</a>", "<a>cái</a>", "<a>260000</a>"],
        ["Mũ", "", "Mặc định", "cái", "9E+04"],
    ]
    found = [chunk.product for chunk in marked.read("xlsx", rows).chunks]
    assert [(one.name, one.variant, one.price) for one in found] == [("Áo", "L", 260_000), ("Mũ", None, 90_000)]
    assert URL not in all_text(marked.read("xlsx", rows))


def test_html_inside_a_cell():
    reading = read("Tên,Giá,Mô tả\nÁo,350k,<p>Từ <del><b>511k</b></del> còn 350k<sup>1</sup></p>", "a.csv")
    assert "Từ còn 350k" in all_text(reading)
    assert "1" not in all_text(reading)


def test_an_exponent_is_a_price_but_no_code():
    reading = read("Mã SP;Tên;Giá\n1E+05;Áo;3.50000E+05\n8.93E+12;Quần;1,25E+06\nA;Mũ;8.93E+12", "a.csv")
    assert products(reading) == [("Áo", 350_000), ("Quần", 1_250_000), ("Mũ", None)]
    assert reading.chunks[0].product.sku == "1E+05"
    assert "350000" in reading.chunks[0].text
    assert (parse_price("3.5e+05"), parse_price("300000¹")) == (350_000, None)


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_letters_lost_on_saving_are_refused(name):
    text = "Tên,Giá\nÁo sơ mi trắng,350000\nQuần jean ống rộng,420000\nĐầm dạ hội đỏ,900000\n"
    with pytest.raises(Refusal, match=r"letters were lost on saving.*UTF-8 or as XLSX"):
        read(text.encode("cp1252", "replace"), name)


def test_question_marks_are_not_lost_letters():
    text = "Cau hoi,Tra loi\nCo ship ko??,https://a.test/?a=1 https://a.test/p?m=2\nCon size M?,Con a?\n"
    assert len(faqs(read(text, "a.csv"))) == 2


prices = st.integers(1, 9999).map(lambda count: count * 1000)


@given(st.sampled_from(["csv", "md", "html", "ods", "xls"]), prices, prices, st.integers(1, 99), st.booleans())
def test_only_the_live_figure_is_ever_the_price(extension, old, new, note, is_old_first):
    parts = [f"<s>{old:,}đ</s>", f"{new}<sup>{note}</sup>"]
    cell = " ".join(parts if is_old_first else parts[::-1])
    assert products(marked.read(extension, [["Tên", "Giá"], ["Áo", cell]])) == [("Áo", new)]


@given(st.text("10k đ.,$~()[]^\n|\u0336¹⁰⁽⁾\ufdd0\ufdd1m", max_size=40), st.sampled_from(["txt", "md", "html"]))
def test_no_mark_outlives_reading(text, extension):
    assert not set(all_text(read(f"Mở cửa.\n\n{text}", f"a.{extension}"))) & set("\u0336\ufdd0\ufdd1")
