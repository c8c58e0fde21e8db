import re
import subprocess
import sys

import phonenumbers
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from config.phones import confirm_phone, find_phones, has_phone_number, normalize_phone, typed_phone

seeded = settings(derandomize=True, max_examples=100, deadline=None)
mobiles = st.from_regex(r"0[35789][0-9]{8}", fullmatch=True)


def numbers_in(text):
    return [found.number for found in find_phones(text)]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("0901.234.567/0912-345-678", ["0901234567", "0912345678"]),
        ("(+84) 901 234 567, 0084901234567, +84 (0) 901234567, 84.901.234.567", ["0901234567"] * 4),
        ("O9o1 234 567 2 cái", ["0901234567"]),
        ("(028) 3822 1234 hoặc +84 28 3822 1234", ["02838221234"] * 2),
        ("+1 (415) 555-0100 2 cái", ["+14155550100"]),
        ("+44 (0)20 7946 0958", ["+442079460958"]),
        ("+999 1234 5678", ["+99912345678"]),
        ("02012345678", []),  # no such area code
        ("+84 201 234 5678", ["02012345678"]),
        ("090123456 o Huế", []),
        ("1.035.000.000 2 căn, +15000000, nha o 350.000.000", []),
    ],
)
def test_plainly_written_numbers_are_found(text, numbers):
    assert numbers_in(text) == numbers


@seeded
@given(mobiles, st.sampled_from(["0", "84", "+84", "+84 ", "+840", "(+84) ", "0084"]), st.sampled_from(["", *" .-"]))
def test_every_spelling_of_a_mobile_number_gives_the_same(number, prefix, gap):
    written = prefix + gap.join((number[1:4], number[4:7], number[7:]))
    text = f"sđt {written} nhé"
    assert [(text[start:end], found) for start, end, found in find_phones(text)] == [(written, number)]
    assert normalize_phone(written) == confirm_phone(written, text) == number
    assert has_phone_number(text)


@pytest.mark.parametrize("region", ["US", "GB", "DE", "FR", "JP", "KR", "TW", "AU", "SG", "KH"])
def test_a_foreign_number_keeps_its_country_code(region):
    number = phonenumbers.example_number_for_type(region, phonenumbers.PhoneNumberType.MOBILE)
    written = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.INTERNATIONAL)
    assert numbers_in(f"call {written}.") == [re.sub("[ -]", "", written)]


@seeded
@given(st.integers(1, 10**9) | st.integers(84_300_000, 84_999_999), st.sampled_from(["", "+", "giá "]))
def test_a_price_is_no_number_to_call(thousands, lead):
    assert numbers_in(f"{lead}{thousands * 1000:,} 2 cái".replace(",", ".")) == []


@seeded
@given(mobiles, st.sampled_from(["DH{}", "#{}", "SPX-{}", "{}VN", "12{}", "{}@example.com"]))
def test_part_of_a_code_is_no_number_to_call(number, code):
    assert numbers_in(code.format(number)) == []


@pytest.mark.parametrize(
    ("claimed", "text", "number"),
    [
        ("0901234567", "sdt0901.234.567", "0901234567"),
        ("0000123456", "sđt 0000 123 456", "0000123456"),
        ("415 555 0100", "(415) 555-0100", "4155550100"),
        ("0901234567", "sđt 0901234568", None),
        ("15000000", "cái 15.000.000 nhé", None),
        ("20260104", "đơn DH20260104", None),
        ("20260104", "đơn #20260104", None),
    ],
)
def test_a_models_number_counts_only_if_the_customer_wrote_it_as_one(claimed, text, number):
    assert confirm_phone(claimed, text) == number


@pytest.mark.parametrize("typed", ["0000123456", "1900 1234"])
def test_staff_may_type_a_number_that_is_not_real(typed):
    assert typed_phone(typed) == typed


@pytest.mark.parametrize("typed", ["(+84) 901234567", "+84 901 234 567", "\u202a090\u00a0123\u00a04567\u202c"])
def test_a_typed_number_is_kept_as_one_from_a_chat_is(typed):
    assert typed_phone(typed) == "0901234567"


@pytest.mark.parametrize("typed", ["1.500.000", "350.000", "(-----)", "1.....", "gọi sau"])
def test_a_typed_price_is_no_number(typed):
    with pytest.raises(ValueError, match="phone number"):
        typed_phone(typed)


@seeded
@given(st.lists(st.sampled_from([*"0123456789 .-()+o٣", "+84", "090", "0901234567", "+1 415"])).map("".join))
def test_any_text_gives_numbers_that_are_already_normal(text):
    for found in find_phones(text):
        assert re.fullmatch(r"\+?\d{6,15}", found.number)
        assert normalize_phone(found.number) == found.number


def test_the_library_is_not_loaded_for_a_usual_message():
    code = (
        "import sys; from config.phones import find_phones; assert list(find_phones('350.000đ, sđt 0901234567'));"
        "sys.exit('phonenumbers' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_phone_numbers_are_found_in_their_disguises():
    numbers = "sđt0912345678|+84 91 234 5678|84912345678|(028) 3822 1234|O912.345.678|09o2 345 678|0912345678 2 cái"
    numbers = [*numbers.split("|"), "+1 (415) 555-0100", "０９１２３４５６７８"]
    numbers.append("".join(f"{digit}\ufe0f\u20e3" for digit in "0912345678"))
    assert [text for text in numbers if not has_phone_number(text)] == []


def test_prices_sizes_and_codes_are_no_phone_numbers():
    others = "350.000đ|1.035.000.000 đ|250.000 350.000 450.000|1m60 52kg|091234567|mã 120912345678901|cho 350.000.000"
    assert [text for text in [*others.split("|"), "https://shop.example/0912345678"] if has_phone_number(text)] == []


@seeded
@given(
    st.from_regex(r"0[35789][0-9]{8}", fullmatch=True),
    st.lists(st.sampled_from(["", " ", ".", "-", " . ", "_"]), min_size=10, max_size=10),
)
def test_a_mobile_number_is_found_however_it_is_spaced(number, gaps):
    assert has_phone_number("lấy 1 cái nhé " + "".join(digit + gap for digit, gap in zip(number, gaps, strict=True)))
