from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.text.money import find_amounts, parse_price

SPELLINGS = {
    "350000": ["350.000đ", "350,000", "350k", "350 K", "350 nghìn", "350 ngàn đồng", "350000", "350 000 ₫",
               "350.000,00", "VND 350,000", "350.000 VNĐ/cái", "350000.0", "350.000d",
               "３５００００", "Giá: 350k", "350\xa0000"],
    "1200000": ["1tr2", "1,2 triệu", "1.2tr", "1 triệu 2", "1tr200", "1tr200k", "1 triệu 200 nghìn",
                "1.200k", "1.200.000"],
    "1050000": ["1tr05", "1tr050", "1 triệu 50 nghìn"],
    "2500000": ["2 triệu rưỡi"],
    "2500": ["2k5", "2,5k"],
    "12.5": ["$12.50", "12,50 €", "12.5 USD"],
    "1299.99": ["$1,299.99", "1.299,99", "1 299,99"],
    "1500000000": ["1 tỷ 500 triệu", "1,5 tỷ"],
    "1050000000": ["1 tỷ 50 triệu"],
}  # fmt: skip


@pytest.mark.parametrize(("text", "value"), [(text, value) for value, texts in SPELLINGS.items() for text in texts])
def test_a_price_however_it_is_spelled(text, value):
    assert parse_price(text) == Decimal(value)


@pytest.mark.parametrize(
    "text",
    ["", "Liên hệ", "300-350k", "300k - 350k", "từ 350k", "350k/400k", "350k 400k", "1.250tr", "$1.250", "10%", "-50k",
     "0901234567", "1.20.000", "1234.567", "35x.000", "2 cái 350k", "350kg", "NaN", "8.93E+12", "350 450",
     "1m2", "1tr2 1tr5"],
)  # fmt: skip
def test_an_unclear_price_is_never_guessed(text):
    assert parse_price(text) is None


@pytest.mark.parametrize(
    ("text", "header", "value"),
    [
        ("350", "Giá (nghìn đồng)", 350_000),
        ("1.200", "Giá (1.000đ)", 1_200_000),
        ("350", "Giá (k)", 350_000),
        ("350", "Giá x1000", 350_000),
        ("350", "Price ('000 VND)", 350_000),
        ("1,5", "Giá (triệu)", 1_500_000),
        ("350k", "Giá (nghìn đồng)", 350_000),
        ("350.000đ", "Giá (nghìn đồng)", 350_000),
        ("350.000", "Giá (nghìn đồng)", None),
        ("45.000", "Giá hộp 1000 cái", 45_000),
        ("45.000", "Giá / kg", 45_000),
        ("45.000", "Giá (1000 tờ)", 45_000),
    ],
)
def test_the_unit_in_a_header_counts(text, header, value):
    assert parse_price(text, header) == value


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Áo 350k, ship 30.000đ nhé.", [("350k", 350_000), ("30.000đ", 30_000)]),
        ("tầm 300-350k ạ", [("300", 300_000), ("350k", 350_000)]),
        ("Giá: 350000\nTồn: 12", [("350000", 350_000)]),
        ("chỉ 1 triệu 2 thôi", [("1 triệu 2", 1_200_000)]),
        ("1 triệu 2 cái", [("1 triệu", 1_000_000)]),
        ("mua 2 350k, size 42 450.000đ", [("350k", 350_000), ("450.000đ", 450_000)]),
        ("1 cái 100k 2 cái 180k", [("100k", 100_000), ("180k", 180_000)]),
        ("It is $12.50.", [("$12.50", Decimal("12.5"))]),
        ("khoảng 1.250tr", [("1.250tr", 1_250_000)]),
        ("Gọi 0901234567 hoặc 090 123 4500, 0901.234.567 ngày 12.03.2025", []),
        ("pin 10.000 mAh, 5kg, 2 đồng hồ, 3 đôi, 7 days, mã AB350K, giảm 10%, 2 trang", []),
    ],
)
def test_amounts_in_running_text(text, found):
    assert [(text[amount.start : amount.end], amount.value) for amount in find_amounts(text)] == found


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(1, 999_999), st.sampled_from(["{:,}đ", "{} VND", "{:_}₫"]))
def test_any_amount_is_read_back(thousands, form):
    text = form.format(thousands * 1000).replace("_", ".")
    assert parse_price(text) == parse_price(f"{thousands}k") == thousands * 1000
    assert [amount.value for amount in find_amounts(f"Dạ, hết {text} ạ.")] == [thousands * 1000]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"0159.,- $kđ/'", "tr", "000", " triệu", " rưỡi", "İ", "K"])).map("".join))
def test_spans_are_ordered_and_agree_with_cells(text):
    amounts = list(find_amounts(text))
    edges = [edge for amount in amounts for edge in (amount.start, amount.end)]
    assert edges == sorted(edges)
    if (price := parse_price(text)) is not None and amounts:
        assert amounts[0].value == price


@pytest.mark.parametrize("unit", ["đ", " đ", "₫", "k", " vnd", "đồng"])
@pytest.mark.parametrize("following", ["bộ", "giá sỉ", "ý", "hồ sơ", "cái"])
def test_no_word_after_an_amount_hides_it(unit, following):
    figure = "180" if unit == "k" else "180.000"
    assert [amount.value for amount in find_amounts(f"để chị {figure}{unit} {following}")] == [180_000]
