import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.learning.gaps.grouping import is_question
from brain.learning.redaction import Redactor

seeded = settings(derandomize=True, max_examples=100, deadline=None)
mobiles = st.from_regex(r"0[35789][0-9]{7}[1-9]", fullmatch=True)


@pytest.mark.parametrize(
    ("reply", "left"),
    [
        ("Dạ chị Lan ơi, phí gói quà là 15.000đ ạ.", "Dạ chị ơi, phí gói quà là 15.000đ ạ."),
        ("da chi lan, phi 15k nhe", "da chi, phi 15k nhe"),
        ("Hi Anna, wrapping is free.", "Hi, wrapping is free."),
        ("Phí là 15k. Shop sẽ gọi 0912 345 678 nhé.", "Phí là 15k."),
        ("Phí là 15k, em liên hệ số +84901234567 nhé", "Phí là 15k"),
        ("Phí là 15k. Em giao về 12 Lê Lợi, phường Bến Nghé, quận 1 nhé.", "Phí là 15k."),
        ("Phí là 15k, mã đơn DH0042 ạ.", "Phí là 15k"),
        ("Phí là 15k\nĐã gửi tới lan@example.com", "Phí là 15k"),
        ("Mình gọi hotline 0287654321 nhé.", None),
        ("Địa chỉ shop: 45 Hai Bà Trưng, Hà Nội ạ.", None),
        ("Shop có bán Apple, bán lan hồ điệp.", None),
        ("Có Samsung giá 15000000 ạ, giao Hà Nội 2 ngày.", None),
    ],
)
def test_a_reply_loses_the_customers_details_and_keeps_the_shops(reply, left):
    redactor = Redactor(["Hà Thị Lan"], ["0901234567"], ["Giao về 12 Lê Lợi, quận 1 nhé"])
    assert redactor.answer(reply) == (left or reply)


@pytest.mark.parametrize(
    "text",
    [
        "Mình tên là Hoa, sđt 0901234567. Shop có gói quà không?",
        "Shop có gói quà không 0901234567?",
        "Shop có gói quà không? Email hoa@example.com",
    ],
)
def test_a_question_loses_them_too(text):
    assert Redactor([], [], [text]).question(text, is_question) == "Shop có gói quà không?"


@seeded
@given(mobiles, st.sampled_from(["0", "o", "84", "+84 ", "(+84) "]), st.sampled_from(["", " ", ".", "-", "_", " - "]))
def test_a_customers_number_is_left_in_no_use(number, prefix, gap):
    written = prefix + gap.join((number[1:4], number[4:7], number[7:]))
    question = f"Shop có gói quà không? Gọi {written} nhé"
    redactor = Redactor([], [], [question])
    assert redactor.question(question, is_question) == "Shop có gói quà không?"
    assert redactor.answer(f"Phí là 15k, em liên hệ {number} nhé") == "Phí là 15k"
    assert redactor.example(f"Em gọi {written} nhé", "_") is None


@seeded
@given(mobiles, st.integers(1, 999_999))
def test_a_reply_keeps_the_shops_number_prices_and_sizes(hotline, thousands):
    price = f"{thousands * 1000:,}".replace(",", ".")
    reply = f"Giá từ 0 - {price}đ. Có vòng ngực 84 88 92 96 100. Hotline {hotline} ạ."
    assert Redactor(["Lan"], ["02838221230"]).answer(reply) == reply


def test_a_question_keeps_a_price_range():
    question = "Có xe nào từ 0 - 350.000.000 không?"
    assert Redactor([], [], [question]).question(question, is_question) == question


def test_a_stated_name_is_left_in_no_example():
    assert Redactor([], []).example("Chị tên là hoa nhé", "_") is None
