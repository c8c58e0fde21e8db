import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.catalogue.variant import Variant
from brain.documents.formats import parse
from tests.brain.documents.samples import CATALOGUE, WRITERS, all_text, as_csv, faqs, products, read

PRODUCTS = [
    Variant(
        "Áo thun cổ tròn",
        "00123",
        "Đen",
        350_000,
        12,
        options={"Màu": "Đen"},
        currency="VND",
        attributes={"Ghi chú": "NA"},
    ),
    Variant("Quần jean, ống rộng", "00124", None, 1_200_000, 0, currency="VND", attributes={"Ghi chú": "0901234567"}),
    Variant("Mũ lưỡi trai", "A-7", "Đỏ", 90_000, 1500, options={"Màu": "Đỏ"}, currency="VND"),
]
CLEAN = as_csv(CATALOGUE).decode()


def table(text):
    return read(text, "table.csv")


@pytest.mark.parametrize("extension", WRITERS)
def test_every_format_gives_the_same_catalogue(extension):
    reading = read(WRITERS[extension](CATALOGUE), f"giá.{extension}")
    assert [chunk.product for chunk in reading.chunks] == PRODUCTS
    assert [chunk.text for chunk in reading.chunks] == [chunk.text for chunk in table(CLEAN).chunks]
    assert [chunk.row for chunk in reading.chunks] == [2, 3, 4]
    assert reading.skipped == []


def test_cells_stay_as_written():
    assert table(CLEAN).chunks[0].text.splitlines() == [f"{a}: {b}" for a, b in zip(*CATALOGUE[:2], strict=True)]


SAVED = {
    "semicolons": as_csv(CATALOGUE, ";"),
    "declared separator": b"sep=;\r\n" + as_csv(CATALOGUE, ";"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": as_csv(CATALOGUE, "\t").decode().encode("utf-16"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "old mac": CLEAN.replace("\r\n", "\r"),
    "forced text": CLEAN.replace("00123", '="00123"'),
    "trailing separators": CLEAN.replace("\r\n", ",\r\n"),
    "title": as_csv([["BẢNG GIÁ, THÁNG 3"], ["Ngày:", "01/03"], [], *CATALOGUE]),
    "gaps": as_csv([["", *row[:2], "", *row[2:]] for each in CATALOGUE for row in (each, [""] * 6)]),
    "repeated header": as_csv([*CATALOGUE[:2], CATALOGUE[0], *CATALOGUE[2:]]),
    "dashes for units": as_csv([CATALOGUE[0], ["", "", "", "-", "-", ""], *CATALOGUE[1:]]),
    "total": as_csv([*CATALOGUE, ["Tổng cộng", "", "", "1.640.000"]]),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_files_as_shops_save_them(content):
    assert [chunk.text for chunk in table(content).chunks if chunk.product] == [
        chunk.text for chunk in table(CLEAN).chunks
    ]


@pytest.mark.parametrize(
    ("header", "cells", "price"),
    [
        ("Giá niêm yết;Giá KM", "500k;350k", 350_000),
        ("Giá khuyến mãi;Giá bán", ";500k", 500_000),
        ("Giá;Giá sale", "500k;0", 500_000),
        ("Giá gốc;Giá bán", "500k;350k", 350_000),
        ("Regular price;Sale price", "20;12.50", 12.5),
        ("Variant Price;Variant Compare At Price", "20;30", 20),
        ("Giá;Giá KM", "500k;10%", None),
        ("Giá;Giá giảm", "500k;150k", None),
        ("Giá ship;Giá", "30k;350k", 350_000),
        ("Giá;Giá KM", "500k;600k", None),
        ("Giá;Giá KM;Ngày hết KM", "500k;400k;01/02/2020", 500_000),
        ("Giá cũ;Giá mới", "300k;350k", 350_000),
        ("Giá tại quán;Giá mang về", "30k;35k", None),
        ("Đánh giá;Giá trị;Giảm giá;Giá", "4.5;900k;50k;350k", 350_000),
        ("Giá", "300-350k", None),
        ("Giá", "350", None),
        ("Giá (nghìn đồng)", "350", 350_000),
        ("GIA BAN (VND)", "500", 500),
    ],
)
def test_the_price_to_quote(header, cells, price):
    reading = table(f"Tên;{header}\nÁo;{cells}")
    assert products(reading) == [("Áo", price)]
    assert any("price in row 2" in note for note in reading.skipped) == (price is None)


@pytest.mark.parametrize(
    "header",
    ["Giá vốn", "Giá nhập (đ)", "Đơn giá nhập", "Giá sỉ", "Giá CTV", "Giá gốc", "Cost", "cost_price", "Wholesale"],
)
def test_private_prices_reach_no_chunk(header):
    reading = table(f"Tên,{header},Giá bán\nÁo,111000,350000\nQuần,222000,")
    assert products(reading) == [("Áo", 350_000), ("Quần", None)]
    assert "111" not in all_text(reading)
    assert "222" not in all_text(reading)
    assert header in reading.skipped[0]


def test_a_wholesale_list_alone_gives_no_price():
    reading = table("Tên,Giá sỉ\nÁo,200k")
    assert (products(reading), all_text(reading)) == ([("Áo", None)], "Tên: Áo")


@pytest.mark.parametrize("text", ["ĐVT: nghìn đồng\nTên,Giá\nÁo,350", "Tên,Giá\n,(nghìn đồng)\nÁo,350"])
def test_a_unit_stated_near_the_header(text):
    assert products(table(text)) == [("Áo", 350_000)]
    assert "350 (= 350.000)" in all_text(table(text))


def test_a_header_in_two_tiers():
    reading = table("Tên,Giá,\n,Sỉ,Lẻ\nÁo,200k,350k")
    assert (products(reading), all_text(reading)) == ([("Áo", 350_000)], "Tên: Áo\nGiá Lẻ: 350k")


def test_variants_inherit_the_name_and_sections_head_their_rows():
    reading = table('Tên,Size,Giá,Ảnh\nĐỒ NAM,,,\nÁo,M,100k,"https://a.test/1.jpg,https://a.test/2.jpg"\n,L,120k,')
    assert [chunk.product for chunk in reading.chunks] == [
        Variant(
            "Áo", None, "M", 100_000, None, "https://a.test/1.jpg", {"Size": "M"}, currency="VND", category="ĐỒ NAM"
        ),
        Variant("Áo", None, "L", 120_000, options={"Size": "L"}, currency="VND", category="ĐỒ NAM"),
    ]
    assert reading.chunks[1].text == "ĐỒ NAM\nTên: Áo\nSize: L\nGiá: 120k"


def test_several_tables_in_one_sheet():
    reading = table("Tên,Giá\nÁo,100k\nMũ,Liên hệ\n\nPhí giao hàng\nKhu vực,Phí\nHà Nội,20k\nHỏi,Đáp\nCOD?,Có")
    assert [chunk.kind for chunk in reading.chunks] == ["product", "product", "prose", "row", "faq"]
    assert reading.chunks[3].text == "Khu vực: Hà Nội\nPhí: 20k"


def test_labels_and_values_are_not_taken_for_a_header():
    assert all_text(table("Hotline,0901234567\nĐịa chỉ,Lê Lợi")) == "Hotline | 0901234567\nĐịa chỉ | Lê Lợi"


def test_rows_with_one_answer_are_one_faq():
    reading = table("STT,Question,Answer\n1,Ship?,30k\n2,COD?,Có\n3,Phí ship?,30k\n4,Đổi?,\n5,Ship?,30k")
    assert faqs(reading) == [(["Ship?", "Phí ship?"], "30k"), (["COD?"], "Có")]
    assert reading.skipped == ["Row 5 has a question but no answer."]


def test_words_that_only_look_like_headers():
    reading = table("Hãng,Loại,Tên kệ,Giá\nMây,Hàng hóa,Giá treo áo,350.000")
    assert products(reading) == [("Giá treo áo", 350_000)]


def test_numbered_questions_are_not_headers():
    assert len(faqs(table("Câu hỏi,Trả lời\nCâu hỏi 1,Trả lời 1\nCâu hỏi 2,Trả lời 2"))) == 2


def test_a_bad_row_is_reported_and_costs_no_other():
    reading = table('Tên,Giá,Kho\nÁo,350,000,5\n"Quần,200k,1\nMũ,90k,2\nTV 32",5tr,1\n'.replace('TV 32"', '"TV"'))
    assert products(reading) == [("Mũ", 90_000), ("TV", 5_000_000)]
    assert sorted(note[:5] for note in reading.skipped) == ["Row 2", "Row 3"]


def test_commas_in_a_semicolon_file():
    assert faqs(table("Hỏi;Đáp\nA, b, c?;Một, hai\nD, e, f?;Ba, bốn")) == [
        (["A, b, c?"], "Một, hai"),
        (["D, e, f?"], "Ba, bốn"),
    ]


def test_a_long_description_is_cut_and_keeps_its_product():
    reading = table(f"Tên,Giá,Mô tả\nÁo,350k,{'Vải rất mềm. ' * 500}")
    assert products(reading) == [("Áo", 350_000)]
    assert len(reading.chunks) > 2
    assert all(chunk.text.startswith("Áo\n") and "350" not in chunk.text for chunk in reading.chunks[1:])
    assert sum(chunk.text.count("mềm") for chunk in reading.chunks[1:]) == 500
    assert len(reading.chunks[0].product.attributes["Mô tả"]) <= 500


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.lists(st.text('aĐ1,;" \n|', max_size=5), min_size=3, max_size=3), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
)
def test_no_cell_is_lost(rows, separator):
    rows = [[f"{cell}x{number}{column}" for column, cell in enumerate(row)] for number, row in enumerate(rows)]
    text = "".join(all_text(table(as_csv([["Tên", "Giá", "Ghi chú"], *rows], separator))).split())
    assert all("".join(cell.split()) in text for row in rows for cell in row)


def test_lists_side_by_side_are_read_apart():
    text = "ĐVT: nghìn đồng\nSản phẩm,Giá,,Sản phẩm,Giá\nKẹp tóc,25,,Mũ cói,120\nVớ,15,,,\n"
    assert [chunk.product for chunk in table(text).chunks if chunk.product] == [
        Variant(name, price=price, currency="VND")
        for name, price in (("Kẹp tóc", 25_000), ("Vớ", 15_000), ("Mũ cói", 120_000))
    ]


@pytest.mark.parametrize("sizes", ["Size M,Size L", "M,L", "Giá size M,Giá size L"])
def test_a_menu_has_a_product_for_each_size(sizes):
    reading = table(f"Món,{sizes}\nTRÀ,,\nTrà sữa,30k,38k\nTrà đào,-,42.000đ\n")
    assert [(one.name, one.variant, one.price) for chunk in reading.chunks if (one := chunk.product)] == [
        *(("Trà sữa", "M", 30_000), ("Trà sữa", "L", 38_000), ("Trà đào", "L", 42_000))
    ]


def test_counts_for_each_size_are_no_prices():
    assert products(table("Tên sản phẩm,M,L\nÁo thun,12,30\nÁo len,5,7\n")) == []


@pytest.mark.parametrize(("note", "stock"), [("Hết hàng", 0), ("Hết size 38", None), ("", None)])
def test_a_status_or_note_can_say_that_a_product_is_gone(note, stock):
    assert table(f"Tên,Giá,Tình trạng\nGiày da,550k,{note}\n").chunks[0].product.stock == stock


@pytest.mark.parametrize(("answer", "price"), [(None, None), ("Giá gốc", 123_000), ("", None)])
def test_a_lone_gia_goc_is_asked_about(answer, price):
    content = "Tên hàng,Giá gốc,Ghi chú\nHạt điều,123000,nhập 111k bên chợ. Rang mộc\n".encode()
    [question] = parse(content, "a.csv").tables[0].questions
    [chunk] = parse(content, "a.csv", answers={} if answer is None else {question.key: answer}).chunks
    assert (chunk.product.price, chunk.product.attributes) == (price, {"Ghi chú": "Rang mộc"})
    assert ("123000" in chunk.text) == bool(price)
