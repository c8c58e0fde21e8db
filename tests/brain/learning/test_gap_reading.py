from itertools import product

import pytest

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
