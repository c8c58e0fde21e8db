import unicodedata
from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.learning import style

FACTS = {"name": "Nguyễn Thị Lan", "address": "thôn đông, sóc sơn", "notes": "đang mang bầu"}


def verdict(edited=None, suggested="Dạ có ạ.", action="edited", contact_id=None):
    row = {"pattern_key": "price:a", "converted": False, "name": "Mèo Ú", "pinned_facts": FACTS}
    row |= {"action": action, "suggested": suggested, "edited": edited, "contact_id": contact_id or uuid4()}
    return style.read_verdict(row, "_")


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("Còn nha chị Lan ơi.", "Còn nha chị _ ơi."),
        (unicodedata.normalize("NFD", "Chào chị Nguyễn Thị Lan nhé."), "Chào chị _ nhé."),
        ("chị lan thích màu nào?", "chị _ thích màu nào?"),
        ("Hùng ơi, còn nhé.", "_ ơi, còn nhé."),
        ("Cảm ơn anh Tuấn!", "Cảm ơn anh _!"),
        ("Chị ơi, Shop còn ạ.", "Chị ơi, Shop còn ạ."),
        ("Còn ạ. Em gọi 0912 345 678 nhé. Giá 350k.", "Còn ạ."),
        ("Em gửi về thon dong nhé. Em gửi ra Huế nhé. Nhà ở đường lê lợi ạ.", ""),
        ("Thư gửi tới meo@mail.example rồi.\nXem tại shop.example/a nhé", ""),
        ("Chị đang mang bầu nên chọn rộng. Lan nhận hàng nhé.", ""),
    ],
)
def test_examples_lose_the_customers_details_and_all_figures(written, kept):
    assert " ".join(verdict(written).written) == kept


@given(st.lists(st.sampled_from(["chị", "Lan", "lan", "Nguyễn", "ơi", "nhé", ".", "\n", "09", "sóc sơn", "😊", "Em"])))
def test_no_known_detail_survives_in_any_arrangement(words):
    example = " ".join(verdict(" ".join(words)).written).lower()
    assert not any(detail in example for detail in ("lan", "nguyễn", "09", "sóc sơn"))


def test_an_example_holds_only_wording_that_several_customers_were_told():
    def examples(verdicts):
        return style.examples(verdicts, style.common_wording(verdicts))

    private = "Em gửi tới tiệm tóc sau chợ cũ cho chồng chị nhé."  # no rule knows this for an address
    assert verdict(private).written == [private]
    others = [verdict("Mẫu này xinh lắm nha chị Mai."), verdict("Dạ mẫu này xinh lắm nha chị Thu ơi")]
    assert examples([verdict(f"Mẫu này xinh lắm nha chị Lan. {private}"), *others]) == ["Mẫu này xinh lắm nha chị _."]
    one_customer = uuid4()
    assert examples([verdict(private, contact_id=one_customer) for _ in range(5)]) == []


def test_habits_come_from_several_customers():
    def edits(contact_id=None):
        long = "Dạ mẫu này bên em vẫn còn hàng ạ, mình cần thêm gì không?"
        return [verdict("Còn nha 😊", long, contact_id=contact_id) for _ in range(3)]

    assert style.habits(edits()) == {"habits": ["shorter", "more_emoji", "less_question", "less_formality"], "words": 3}
    assert style.habits(edits(uuid4())) == {}


def test_a_sentence_is_avoided_when_often_struck_out_and_seldom_sent():
    struck = [verdict("Dạ có ạ.", "Dạ có ạ. Mua ngay kẻo hết!") for _ in range(2)]
    rejected = verdict(suggested="Mua ngay kẻo hết!", action="rejected")
    sent = [verdict(suggested="Mua ngay kẻo hết!", action="accepted") for _ in range(2)]
    assert style.avoided(struck) == []
    assert style.avoided([*struck, rejected]) == ["Mua ngay kẻo hết!"]
    assert style.avoided([*struck, rejected, *sent]) == []
