import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.text.words import syllables
from config.folding import fold


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("sp nay con k", "san pham nay con khong"),
        ("Ship bn tiền?", "ship bao nhieu tien"),
        ("bn ơi cho xin dc", "ban oi cho xin dia chi"),
        ("ship cod dc k", "ship cod duoc khong"),
        ("có giao đc shop", "co giao duoc shop"),
        ("còn sz M k", "con size m khong"),
        ("còn size 39 k", "con size 39 khong"),
        ("giá 350k hay 350 k", "gia 350k hay 350 k"),
        ("nặng 55 kg, cách 3 km", "nang 55 kg cach 3 km"),
        ("áo cổ V có km k", "ao co v co khuyen mai khong"),
        ("vitamin K", "vitamin k"),
        ("vòng hông 90 mặc vừa hông", "vong hong 90 mac vua khong"),
        ("còn khôngggg, size XXXL", "con khong size xxxl"),
        ("Do you ship to Washington DC?", "do you ship to washington dc"),
        ("𝐒𝐀𝐋𝐄 🎉", "sale"),
    ],
)
def test_shorthand_is_spelled_out_only_where_it_is_shorthand(typed, meant):
    assert syllables(typed) == meant.split()


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("aăâđêôơưyÁẶẪĐỆỐỢỰỹ k1.,"))
def test_composed_and_decomposed_accents_are_alike(text):
    decomposed = unicodedata.normalize("NFD", text)
    assert fold(text) == fold(decomposed)
    assert fold(text).isascii()
    assert syllables(text) == syllables(decomposed)
