import pytest

from brain.knowledge.evaluation import Case, read_cases, says
from config.errors import Refusal

SENTENCE = "Shop nhận đổi trả trong 7 ngày kể từ khi nhận hàng"


@pytest.mark.parametrize(
    ("reply", "expected", "is_right"),
    [
        ("Dạ phí ship 30.000đ ạ", "30k", True),
        ("Dạ phí ship 130.000đ ạ", "30k", False),
        ("Đổi trong 7 ngày", "7 ngay", True),
        ("Đổi trong 17 ngày", "7 ngày", False),
        ("Dạ mình được đổi trả trong 7 ngày từ khi nhận hàng ạ", SENTENCE, True),
        (SENTENCE.replace("7", "3"), SENTENCE, False),
        (SENTENCE.replace("Shop", "Shop không"), SENTENCE, False),
        (SENTENCE, SENTENCE.replace("Shop", "Shop không"), False),
        (f"{SENTENCE}. Mình cần gì thêm không ạ?", SENTENCE, True),
    ],
)
def test_an_answer_must_say_what_is_expected(reply, expected, is_right):
    assert says(reply, expected) == is_right


async def test_cases_come_from_a_table():
    cases, skipped = await read_cases("question,answer\nship bn,30k\ncó vàng k,-\nquên,\n".encode(), "a.csv")
    assert cases == [Case("ship bn", "30k"), Case("có vàng k", None)]
    assert len(skipped) == 1
    with pytest.raises(Refusal, match="question"):
        await read_cases(b"Nothing to ask.", "a.txt")
