from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.learning.gaps import grouping
from brain.learning.gaps.grouping import Groups, terms_of
from brain.learning.gaps.proposing import GapExchange, propose

GROUPS = [
    [
        "Shop có gói quà không?",
        "shop co goi qua ko",
        "CÓ GÓI QUÀ K Ạ",
        "Cho mình hỏi bên mình có dịch vụ gói quà khônggg",
    ],
    ["Có ship đi Nhật không?", "co giao hang sang nhat k shop"],
    ["Có ship đi Mỹ không?"],
    ["Phí ship bao nhiêu?", "ship bn v shop", "phi van chuyen the nao"],
    ["Ship mất bao lâu?", "giao hàng mấy ngày vậy"],
    ["Có xuất hóa đơn VAT không?", "co xuat hoá đơn vat ko a"],
    ["Có chỗ đậu ô tô không?", "co cho dau o to k"],
    ["Do you offer gift wrapping?", "do you offer GIFT wrapping please"],
    ["How much is shipping?"],
    ["Mua bao nhiêu thì được miễn phí giao hàng?"],
    ["Có nhận khắc tên không?", "co nhan khac ten ko"],
    ["co may giat k", "Bên mình có bán máy giặt không?"],
    ["Máy giặt giá bao nhiêu?"],
    ["Bảo hành mấy tháng vậy shop", "bao hanh bao lau"],
    ["Áo này có màu đỏ không?"],
    ["Áo này có màu đen không?"],
]


def test_questions_group_however_they_were_typed():
    groups, found = Groups([]), {}
    for question in (question for group in GROUPS for question in group):
        found.setdefault(groups.place(terms_of(question))[0], []).append(question)
    assert list(found.values()) == GROUPS


@pytest.mark.parametrize(
    "text", ["Chào shop", "ok", "???", "Cảm ơn nhé", "Đơn của mình tới đâu rồi?", "Chốt 2 cái nhé"]
)
def test_what_no_faq_answers_is_no_gap(text):
    assert terms_of(text, is_trigger=True) is None


def test_comparisons_do_not_grow_with_the_number_of_groups(monkeypatch):
    groups, compared = Groups([]), []
    for terms in product("abcdefghijklmno", "ABCDEFGHIJKLMNO", "0123456789"):
        groups.place(frozenset(terms))
    monkeypatch.setattr(grouping, "_likeness", lambda *pair: compared.append(pair) or 0)
    groups.place(frozenset("abA"))
    assert 0 < len(compared) <= 121


def test_the_proposal_is_the_newest_of_the_usual_replies():
    replies = ["Inbox em nhé", "Dạ phí gói quà 20k ạ", "Dạ phí gói quà 15k ạ", "Dạ phí gói quà 15k ạ"]
    exchanges = [GapExchange("co goi qua k", [("agent", "Chờ em xíu ạ"), ("agent", reply)]) for reply in replies]
    proposal = propose([*exchanges, GapExchange("Có gói quà không?")])
    assert (proposal.questions, proposal.answers[0]) == (["Có gói quà không?"], "Dạ phí gói quà 20k ạ")


def proposed(text, reply="Dạ có ạ"):
    return propose([GapExchange(text, [("agent", reply)])])


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Chào shop! Có gói quà không ạ? Mình là Hương", "Có gói quà không ạ?"),
        ("Shop ơi cho mình hỏi có gói quà không, cảm ơn shop", "Có gói quà không"),
        ("chao shop minh la huong cho hoi co goi qua ko sdt 0901234567 cam on", "co goi qua ko"),
        ("Em là Nguyễn Thu Hà, bên mình có gói quà không?", "bên mình có gói quà không?"),
        ("Hương đây ạ. Có gói quà không?", "Có gói quà không?"),
        ("Hi, I'm Anna. Do you offer gift wrapping? Thanks!", "Do you offer gift wrapping?"),
        ("Mình là sinh viên, có được giảm giá không?", None),
        ("Mình đang bầu, dùng retinol được không?", None),
        ("Cháo gà có hành không?", None),
        ("Tết này shop có mở cửa không?", None),
        ("Is it possible to pay by card?", None),
    ],
)
def test_a_question_is_made_general(text, question):
    assert proposed(text).questions == [question or text]


def test_a_name_that_was_given_leaves_the_answer_too():
    assert proposed("Có gói quà không? Mình là Hương", "Dạ có nhé Hương.").answers == ["Dạ có nhé."]


@pytest.mark.parametrize(
    "text",
    [
        *("cái này còn không?", "ao nay giat may dc k", "Mẫu đó có bền không?", "còn size M không", "bao nhiêu vậy"),
        *("Thế còn tủ lạnh?", "mình cao 1m60 nặng 50kg mặc size gì", "Is this waterproof?", "how much is it"),
        *("con hang ko b", "màu đen còn k", "xin giá ạ"),
    ],
)
def test_what_only_its_chat_explains_is_not_proposed(text):
    assert proposed(text).questions == []


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        ("catalogue", "Máy giặt giá bao nhiêu?|noi chien philips bn|bỉm merries còn không|Khi nào son dưỡng về hàng?"),
        ("catalogue", "How much is the linen shirt?|Are the blue mugs in stock?|Váy hoa có size L không?"),
        ("faq", "Phí ship bao nhiêu?|Gói quà bao nhiêu tiền?|Mua bao nhiêu thì được freeship?|How much is shipping?"),
        ("faq", "Shop còn tuyển người không?|Bảo hành bao nhiêu tháng?|co phong cho gia dinh khong"),
        ("faq", "Đang cho con bú uống collagen được không?|Shop còn chi nhánh nào không?|Ship mất bao lâu?"),
    ],
)
def test_a_products_price_or_stock_gets_no_proposed_answer(kind, texts):
    made = {text: proposed(text) for text in texts.split("|")}
    assert [text for text, one in made.items() if (one.kind, bool(one.answers)) != (kind, kind == "faq")] == []


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text(max_size=12) | st.sampled_from(["chào shop", "mình là", "Lan", "cảm ơn", "gói quà", "?"])))
def test_any_text_gives_a_question_with_words_or_none(pieces):
    assert all(question.strip(" ,;") == question != "" for question in proposed(" ".join(pieces)).questions)
