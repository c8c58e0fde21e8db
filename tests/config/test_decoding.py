import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from config.decoding import decode

WORDS = ["Áo", "ĐỔI TRẢ", "giá", "350.000đ", "ạ", "✅", "★★★", "\x1b[32m", ";", "\n", "size M", "người"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(WORDS), min_size=1).map(" ".join), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_short_and_untidy_text_is_read_exactly(text, encoding):
    assert decode(text.encode(encoding)) == text
    assert decode(unicodedata.normalize("NFD", text).encode(encoding)) == text


@pytest.mark.parametrize(
    ("stored", "text"), [("Đô\u0309i tra\u0309 7 ngày, ăn", "Đổi trả 7 ngày, ăn"), ("Café €5",) * 2]
)
def test_windows_text(stored, text):
    assert decode(stored.encode("cp1258")) == text
