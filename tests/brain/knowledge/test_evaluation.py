import io

import openpyxl
import pytest

from brain.documents.formats import parse
from brain.knowledge.evaluation import MAX_QUESTIONS, MAX_TURNS, Case, read_cases, shortfall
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
        ("Size M 350.000đ, size L 420.000đ", "420k, 350000", True),
        ("Áo 350.000đ, còn hàng ạ", "còn hàng; 350k", True),
        ("Dạ áo này không còn hàng ạ", "còn hàng", False),
        ("It is $12.50", "12,5 usd", True),
        ("Dạ vâng", "👍", False),
    ],
)
def test_an_answer_must_say_what_is_expected(reply, expected, is_right):
    assert bool(shortfall(reply, expected)) != is_right


def test_what_is_missing_is_named_as_the_owner_wrote_it():
    assert shortfall("Size M 350.000đ", "350k, 420k; Còn hàng").missing == ["420k", "Còn hàng"]
    assert shortfall(SENTENCE.replace("7", "3").replace("kể", ""), SENTENCE).missing == ["7"]
    assert shortfall("Shop nhận hàng trong 7 ngày", SENTENCE).missing == ["đổi", "trả", "kể", "từ", "khi"]


async def test_cases_come_from_a_table_in_its_order():
    table = "conversation,question,answer\n,ship bn,30k\nA,có vàng k,–\nA,quên,\n,phí ship,30k\n,giá,350,000\n"
    cases, skipped = await read_cases(table.encode(), "a.csv")
    assert cases == [
        Case("ship bn", "30k"),
        Case("có vàng k", "-", "A"),
        Case("quên", None, "A"),
        Case("phí ship", "30k"),
    ]
    assert [(note.code, note.details["row"]) for note in skipped] == [("shifted", 6)]


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


BARE = [("shop ơi, ship bn?", None), ("alo, còn k", None)]
JUDGED = [("shop ơi, ship bn?", "30000"), ("alo, còn k", None)]


@pytest.mark.parametrize(
    ("name", "content", "read"),
    [
        ("a.txt", "shop ơi, ship bn?\nalo, còn k", BARE),
        ("a.txt", "1. shop ơi, ship bn?\r\n\r\n2. alo, còn k\r\n", BARE),
        ("a.md", "# Thử\n- shop ơi, ship bn?\n- alo, còn k", BARE),
        ("a.csv", "Câu hỏi\nshop ơi, ship bn?\nalo, còn k", BARE),
        ("a.csv", '"shop ơi, ship bn?"\n"alo, còn k"', BARE),
        ("a.xlsx", workbook([1, "shop ơi, ship bn?"], [2, "alo, còn k"]), BARE),
        ("a.txt", "shop ơi, ship bn? | 30000\nalo, còn k", JUDGED),
        ("a.txt", "shop ơi, ship bn?\t30000\nalo, còn k", JUDGED),
        ("a.txt", "| Câu hỏi | Mong đợi |\n|---|---|\n| shop ơi, ship bn? | 30000 |\n| alo, còn k | |", JUDGED),
        ("a.csv", "Câu hỏi thử;\n\nTin nhắn;Kết quả mong đợi\nshop ơi, ship bn?;'30000\nalo, còn k", JUDGED),
        ("a.csv", "Question;Reply;Expected\nshop ơi, ship bn?;x;30000\nalo, còn k;y;", JUDGED),
        ("a.xlsx", workbook(["THỬ"], ["STT", "Hỏi", "Đáp"], [1, JUDGED[0][0], 30000], [2, JUDGED[1][0]]), JUDGED),
        ("a.txt", "Hỏi: shop ơi, ship bn?\nĐáp: 30000", JUDGED[:1]),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 8 else "",
)
def test_questions_are_read_as_owners_keep_them(name, content, read):
    reading = parse(content.encode() if isinstance(content, str) else content, name, as_questions=True)
    assert [(chunk.text, chunk.answer) for chunk in reading.chunks] == read


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ("question,answer\n", "no_questions"),
        ("Tên,Giá\nÁo,350000\n", "no_question_column"),
        ("question\n" + "ship bn\n" * (MAX_QUESTIONS + 1), "too_many_questions"),
        ("question\n" + "dài " * 600, "long_question"),
        ("conversation,question\n" + "1,ship bn\n" * (MAX_TURNS + 1), "long_conversation"),
    ],
    ids=lambda value: value[:20],
)
async def test_what_is_no_test_or_too_much_is_refused(content, code):
    with pytest.raises(Refusal) as refusal:
        await read_cases(content.encode(), "a.csv")
    assert refusal.value.code == code
