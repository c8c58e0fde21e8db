import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.common.text import split_text, without_markdown
from adapters.outgoing import utf8_bytes, utf16_units

TEXTS = st.lists(
    st.sampled_from(["Dạ", "ạ.", "350.000đ", " ", " ", "\n", "\n\n", "👗", "👩‍👧", "é", "x" * 40, "?"])
).map("".join)


@given(TEXTS | st.text(), st.integers(12, 80), st.sampled_from([len, utf16_units, utf8_bytes]))
def test_parts_fit_and_lose_nothing(text, limit, measure):
    parts = split_text(text, limit, measure)
    assert all(part and measure(part) <= limit for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())


@given(TEXTS, st.integers(12, 80))
def test_no_part_begins_inside_a_letter_or_an_emoji(text, limit):
    assert not any(part[0] in "\u200d\u0301👧" for part in split_text(text, limit))


def test_cuts_fall_at_sentence_ends_and_not_inside_a_price():
    text = "Áo này giá 350.000đ ạ. Quần giá 1.200.000đ ạ! Chị lấy không?"
    assert split_text(text, 36) == ["Áo này giá 350.000đ ạ.", "Quần giá 1.200.000đ ạ!", "Chị lấy không?"]


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("**Áo** *lụa* ***đỏ*** `AO1` ~~cũ~~", "Áo lụa đỏ AO1 cũ"),
        ("## Giá\n* áo\n* **quần:** mới", "Giá\n• áo\n• quần: mới"),
        ("[xem](https://shop.example/a_b_c)", "xem (https://shop.example/a_b_c)"),
        ("**chưa đóng", "chưa đóng"),
        ("2*3 và 4 * 5, số 090***123, mã a_b_c, #1", "2*3 và 4 * 5, số 090***123, mã a_b_c, #1"),
    ],
)
def test_markdown_becomes_plain_text(marked, plain):
    assert without_markdown(marked) == plain
