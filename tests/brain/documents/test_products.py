from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.catalogue.variant import Variant
from brain.documents import read_file
from tests.brain.documents.samples import all_text, as_csv, read, variants


def only(header, cells):
    return read(f"Tên;{header}\nÁo;{cells}", "table.csv").chunks[0].product


@pytest.mark.parametrize(
    ("header", "cells", "unit", "currency", "terms"),
    [
        ("Giá;ĐVT", "65k;Tuýp", "tuýp", "VND", []),
        ("Giá", "65.000đ/kg", "kg", "VND", []),
        ("Giá (100g)", "65.000", "100g", "VND", []),
        ("Giá (đ/hộp)", "65.000", "hộp", "VND", []),
        ("Giá;Đơn vị", "$65;USD", None, "USD", []),
        ("Giá;Màu", "$12.50;đỏ đô", None, "USD", []),
        ("Giá chưa VAT", "65k", None, "VND", ["Giá chưa VAT"]),
        ("Giá đã gồm VAT;VAT", "65k;10%", None, "VND", []),
        ("Giá;VAT;Giảm giá", "65k;10%;5%", None, "VND", ["VAT: 10%", "Giảm giá: 5%"]),
        ("Giá;Ghi chú", "65k;Chưa gồm VAT", None, "VND", ["Chưa gồm VAT"]),
    ],
)
def test_what_a_price_is_for(header, cells, unit, currency, terms):
    product = only(header, cells)
    assert (product.unit, product.currency, product.terms) == (unit, currency, terms)


async def test_typed_fields_and_the_report_leave_the_parsing_process():
    text = "STT,Tên,Nhóm,Giá cũ,Giá,Giá vốn,Tình trạng,Chất liệu\n1,Áo,Đồ nam,400k,350k,111k,Còn hàng,Lụa"
    reading = await read_file(text.encode(), "table.csv")
    assert reading == read(text, "table.csv")
    product = reading.chunks[0].product
    assert (product.price, product.former_price, product.always_in_stock) == (350_000, 400_000, True)
    assert (product.category, product.attributes) == ("Đồ nam", {"Chất liệu": "Lụa"})
    assert [use for _, use in reading.tables[0].columns] == [
        *("ignored", "name", "category", "former_price", "price", "withheld", "status", "attribute")
    ]


def sheet(*lines):
    return read("\n".join(lines), "table.csv")


@pytest.mark.parametrize("unit", ["chai", "tuýp", "lọ", "hũ", "cây", "hộp", "gói"])
def test_a_counted_unit_is_no_term(unit):
    assert only("ĐVT;Giá;Tồn", f"{unit.capitalize()};120.000;7") == Variant(
        "Áo", price=120_000, stock=7, unit=unit, currency="VND"
    )


@pytest.mark.parametrize(
    ("cells", "stock", "always", "withdrawn"),
    [
        ("kg;2,5;", Decimal("2.5"), False, False),
        ("kg;1.250;", Decimal("1.25"), False, False),
        ("hộp;1.250;", 1250, False, False),
        ("hộp;2,5;", 2, False, False),
        ("hộp;-3;", 0, False, False),
        ("hộp;3-;", 0, False, False),
        ("hộp;1.2E+01;", 12, False, False),
        ("hộp;Còn;", None, True, False),
        ("hộp;còn 4;Còn hàng", 4, False, False),
        ("hộp;4;NGỪNG BÁN", 4, False, True),
        ("hộp;;Ngưng kinh doanh", None, False, True),
        ("hộp;;Mới 99%", None, False, False),
    ],
)
def test_stock_and_status(cells, stock, always, withdrawn):
    product = only("Giá;ĐVT;Tồn kho;Tình trạng", f"65k;{cells}")
    assert (product.stock, product.always_in_stock, product.is_withdrawn) == (stock, always, withdrawn)


@pytest.mark.parametrize(
    ("status", "stock"), [("còn 3", 3), ("Chỉ còn 12 hộp", 12), ("còn 2 màu", None), ("còn", None)]
)
def test_a_status_may_hold_a_count(status, stock):
    assert only("Giá;Tình trạng", f"65k;{status}").stock == stock


def test_a_count_that_cannot_be_read_is_reported():
    assert sheet("Tên;Giá;Tồn", "Áo;90k;#REF!").skipped == [
        "The stock in row 2 is not a clear number, so no count is kept."
    ]


def test_a_combo_has_its_own_price_parts_and_gift():
    reading = sheet(
        "Mã combo;Tên combo;Gồm;Giá lẻ;Giá combo;Quà tặng",
        "CB1;Combo sạch da;2 x SRM01 + 1 KCN02;650.000;550.000;1 túi vải, 2 mặt nạ",
    )
    (combo,) = variants(reading)
    assert (combo.sku, combo.price, combo.former_price, combo.terms) == ("CB1", 550_000, 650_000, [])
    assert (combo.parts, combo.gifts) == ([("SRM01", 2), ("KCN02", 1)], [("túi vải", 1), ("mặt nạ", 2)])
    assert reading.skipped == []


@pytest.mark.parametrize(
    ("header", "cell", "parts"),
    [
        ("Thành phần combo", "SRM01 x2, Kem chống nắng SPF50+", [("SRM01", 2), ("Kem chống nắng SPF50+", 1)]),
        ("Ghi chú", "Gồm: 2 Sữa rửa mặt + 1 KCN02", [("Sữa rửa mặt", 2), ("KCN02", 1)]),
        ("Thành phần", "SRM01:2", [("SRM01", 2)]),
        ("Thành phần", "Nước, Glycerin, PEG-40", []),
        ("Ghi chú", "Gồm nhiều màu", []),
    ],
)
def test_parts_are_other_products_and_never_ingredients(header, cell, parts):
    reading = sheet(f"Mã;Tên;Giá;{header}", f"CB1;Combo hè;500k;{cell}", "SRM01;Sữa rửa mặt;200k;")
    combo = variants(reading)[0]
    assert (combo.parts, combo.attributes) == (parts, {} if parts else {header: cell})


@pytest.mark.parametrize(
    ("header", "cell", "buy_get", "gifts", "terms"),
    [
        ("Khuyến mãi", "Mua 5 tặng 1", (5, 1), [], []),
        ("Ghi chú", "Hàng mới. Mua 5 hộp tặng 1 hộp", (5, 1), [], []),
        ("Ghi chú", "Tặng kèm 1 túi vải", None, [("túi vải", 1)], []),
        ("Ghi chú", "Mua 2 tặng 1 túi", None, [], ["Mua 2 tặng 1 túi"]),
        ("Khuyến mãi", "Mua 5 tặng 1 đến 30/6", None, [], ["Khuyến mãi: Mua 5 tặng 1 đến 30/6"]),
        ("Quà tặng", "Túi vải cho đơn từ 500k", None, [], ["Quà tặng: Túi vải cho đơn từ 500k"]),
        ("Quà tặng", "Không", None, [], []),
        ("Mô tả", "Tặng mẹ rất hợp", None, [], []),
    ],
)
def test_offers_are_typed_only_where_they_have_no_condition(header, cell, buy_get, gifts, terms):
    product = only(f"Giá;ĐVT;{header}", f"65k;hộp;{cell}")
    assert (product.buy_get, product.gifts, product.terms) == (buy_get, gifts, terms)


FIRST, LAST = date(2030, 6, 1), date(2030, 6, 15)


@pytest.mark.parametrize(
    ("header", "cells", "days"),
    [
        ("Thời gian KM", "01/06/2030 - 15/06/2030", (FIRST, LAST)),
        ("Thời gian KM", "1-15/6/2030", (FIRST, LAST)),
        ("Thời gian KM", "Từ 1/6 đến hết 15/6/30", (FIRST, LAST)),
        ("Thời gian KM", "06/01/2030 - 06/15/2030", (FIRST, LAST)),
        ("Từ ngày;Đến ngày", "2030-06-01 00:00:00;15-Jun-30", (FIRST, LAST)),
        ("Hạn KM", "ngày 15 tháng 6 năm 2030", (None, LAST)),
        ("Ngày bắt đầu KM", "1.6.2030", (FIRST, None)),
        ("Ghi chú", "KM đến 15/06/2030", (None, LAST)),
        ("Hạn KM", "47649", (None, LAST)),
        ("Hạn KM", "15/6", None),
        ("Hạn KM", "31/6/2030", None),
        ("Hạn KM", "cuối tuần", None),
        ("Ngày KM", "15/6/2030", None),
    ],
)
def test_a_sale_has_its_days_or_is_not_quoted(header, cells, days):
    reading = sheet(f"Tên;Giá;Giá KM;{header}", f"Áo;500k;400k;{cells}")
    (product,) = variants(reading)
    assert (product.price, product.sale) == (500_000, days and (400_000, *days))
    assert bool(reading.skipped) == (days is None)


def test_an_english_date_that_could_be_two_days_gives_no_sale():
    (product,) = variants(sheet("Name,Price,Sale price,Sale ends", "Hat,20,15,03/04/2030"))
    assert (product.price, product.sale) == (20, None)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.dates(date(2001, 1, 1), date(2099, 1, 1)), st.sampled_from(["%d/%m/%Y", "%Y-%m-%d", "%d.%m.%y", "%b %d, %Y"]))
def test_any_last_day_is_read_back(day, spelling):
    assert only("Giá;Giá KM;Hạn KM", f"500k;400k;{day:{spelling}}").sale == (400_000, None, day)


@pytest.mark.parametrize("cell", ["300-350k", "từ 350k", "Liên hệ"])
def test_a_price_in_words_is_kept_as_a_term(cell):
    product = only("Giá", cell)
    assert (product.price, product.terms) == (None, [f"Giá: {cell}"])


def test_attributes_hold_no_price_or_count():
    reading = sheet(
        "Tên;Giá;Shopee;CTV;Đã bán;Tông màu;Pin (mAh);Mô tả",
        "Áo;350k;377.000;211.000;45;Ấm;10000;<p>Vải mềm.</p><p>Giá sỉ 222k từ 10 cái</p>",
    )
    assert variants(reading)[0].attributes == {"Tông màu": "Ấm", "Pin (mAh)": "10000", "Mô tả": "Vải mềm."}
    assert not any(amount in all_text(reading) for amount in ("377", "211", "222"))


@pytest.mark.parametrize(
    "text",
    ["Khu vực,Giá vốn,Giá sỉ\nHà Nội,111000,111500", "Giá vốn,111k\nGiá bán,350k", "Mã,PL_Giá bán buôn\nA1,111k"],
)
def test_private_prices_are_withheld_from_any_table(text):
    assert "111" not in all_text(sheet(text))


def test_rows_of_one_name_are_told_apart():
    reading = sheet(
        "Tên;ĐVT;Khối lượng;Giá", "Bia;Lon;;15k", "Bia;Thùng;;340k", "Trà;Gói;250g;90k", "Trà;Gói;1 kg;300k"
    )
    assert [(one.variant, one.weight_grams) for one in variants(reading)] == [
        *(("Lon", None), ("Thùng", None), ("250g", 250), ("1 kg", 1000))
    ]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(
        st.lists(
            st.sampled_from([*"0159.,/-+x:<>& k", "mua 5 ", "tặng 1", "gồm ", "kg", "<p>", "2030"]), max_size=7
        ).map("".join),
        min_size=9,
        max_size=9,
    )
)
def test_any_cells_give_a_sound_variant(cells):
    header = ["Tên", "Giá", "Giá KM", "Hạn KM", "Tồn", "ĐVT", "Thành phần combo", "Quà tặng", "Ghi chú", "Khối lượng"]
    for one in variants(read(as_csv([header, ["Mũ", "90k", *[""] * 8], ["Áo", *cells]]), "table.csv")):
        assert Variant.from_json(one.as_json()) == one
        assert (one.stock or 0) >= 0
        assert one.price is None or one.price > 0
        assert all(part.quantity > 0 for part in one.parts + one.gifts)


@pytest.mark.parametrize(
    ("header", "cells", "stocks"),
    [
        ("Còn kho", ("4", "0", "7"), [4, 0, 7]),
        ("SL thực tế", ("4", "0", "7"), [4, 0, 7]),
        ("Ở tiệm", ("4", "tạm hết", "7"), [4, 0, 7]),
        ("Tồn tối thiểu", ("4", "0", "7"), [None] * 3),
        ("Khổ", ("4", "0", "7"), [None] * 3),
        ("Số ngăn", ("4", "0", "7"), [None] * 3),
    ],
)
def test_counts_under_an_unlisted_header_are_stock_only_if_it_or_they_say_so(header, cells, stocks):
    rows = [f"Túi {name},120.000,{cell}" for name, cell in zip(("vải", "da", "cói"), cells, strict=True)]
    reading = read("\n".join([f"Tên hàng,Giá,{header}", *rows]), "giá.csv")
    assert [chunk.product.stock for chunk in reading.chunks] == stocks


@pytest.mark.parametrize(
    ("kinds", "variants_read"),
    [(("400g", "2kg", "Đỏ"), ["400g", "2kg", "Đỏ"]), (("Khô", "Khô", "Nhựa"), [None] * 3)],
)
def test_a_column_of_kinds_does_not_take_the_place_of_the_category(kinds, variants_read):
    rows = [f"{name},{kind},Cho mèo,120.000" for name, kind in zip(("Hạt A", "Hạt B", "Bát"), kinds, strict=True)]
    products = [chunk.product for chunk in read("\n".join(["Tên hàng,Loại,Danh mục,Giá", *rows]), "giá.csv").chunks]
    assert [(one.variant, one.category) for one in products] == [(variant, "Cho mèo") for variant in variants_read]
