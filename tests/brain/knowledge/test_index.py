from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.catalogue.variant import Variant
from brain.documents.content import Chunk
from brain.knowledge.hits import IndexEntry
from brain.knowledge.index import Index


def index_of(*chunks):
    return Index(
        IndexEntry(uuid4(), uuid4(), "", Chunk(chunk) if isinstance(chunk, str) else chunk) for chunk in chunks
    )


def faq(answer, *questions):
    return Chunk("\n".join([*questions, answer]), "faq", questions=list(questions), answer=answer)


def product(sku, name, colour):
    return Chunk(f"SKU: {sku}\nTên: {name}\nMàu: {colour}\nGiá: 100.000đ", "product", product=Variant(name, sku))


SHOP = index_of(
    faq("Đồng giá 30.000đ.", "Phí giao hàng bao nhiêu?"),
    faq("Trong 7 ngày.", "Có được đổi trả không?", "Mặc không vừa thì sao?"),
    faq("Vietcombank 0123.", "cho xin stk"),
    faq("We accept returned items for a week.", "What is your warranty?"),
    product("AT-01", "Áo thun basic", "Trắng"),
    product("AT-01-D", "Áo thun basic", "Đen"),
    product("QJ-10", "Quần jean", "Đen"),
    product("QJ-11", "Quần jean", "Xanh"),
    "Sữa dâu đóng chai.",
    "Sữa đậu đóng chai.",
    "BH 12 tháng tại hãng.",
)


@pytest.mark.parametrize(
    ("question", "found"),
    [
        ("ship bn tien", "30.000đ"),
        ("mac ko vua", "7 ngày"),
        ("số tài khoản của shop", "Vietcombank"),
        ("can I return an item", "a week"),
        ("waranty", "a week"),
        ("giaohang", "30.000đ"),
        ("sữa đậu", "Sữa đậu"),
        ("sữa dâu", "Sữa dâu"),
        ("co bh k", "12 tháng"),
        ("quần jean qj11, màu đen", "QJ-11"),
        ("áo thun đen mã at 01", "AT-01\n"),
        ("at 01 d", "AT-01-D"),
    ],
)
def test_finds_however_it_is_typed(question, found):
    assert found in SHOP.search(question)[0].chunk.text


def test_only_a_code_names_a_product():
    index = index_of(product("M1", "Mũ", "Be"), product("AB/22", "Áo", "Be"), product("2", "Váy", "Be"))
    assert index.named_products("mã:m1, ab/22?") == [0, 1]
    assert index.named_products("size M 1 cái hay 2 cái") == []


def test_a_real_syllable_is_not_taken_for_a_typo():
    assert SHOP.search("vang") == []  # one letter from "hang"


@pytest.mark.parametrize(
    ("question", "context", "found"),
    [
        ("còn màu đen không?", "quần jean giá sao", "QJ-10"),
        ("con mau den k", "ao thun basic", "AT-01-D"),
        ("bao nhiêu tiền", "QJ-11", "QJ-11"),
        ("phí giao hàng", "quần jean", "30.000đ"),
    ],
)
def test_context_leads_only_a_follow_up(question, context, found):
    assert found in SHOP.search(question, context=context)[0].chunk.text


def test_accents_come_from_the_documents():
    assert SHOP.restore_accents("Phi giao hang bn, doi tra dc k?") == "Phí giao hàng bao nhiêu, đổi trả được không?"
    assert SHOP.restore_accents("Is the ao in stock?") == "Is the ao in stock?"
    assert SHOP.restore_accents("áo da") == "áo da"


def test_the_same_text_twice_is_one_entry():
    assert len(index_of("Giao hàng", "Giao hàng").search("giao")) == 1


TEXT = st.text("ak1đáİ²한 -.,\n🎉", max_size=20)


@given(st.lists(TEXT, max_size=6), st.lists(TEXT, max_size=2), TEXT, TEXT, st.integers(1, 4))
def test_any_search_is_ordered_and_a_prefix_of_a_longer_one(texts, asked, question, context, limit):
    index = index_of(*texts, faq("a", *asked))
    hits, more = index.search(question, context=context, limit=limit), index.search(question, context=context, limit=9)
    assert hits == more[:limit]
    assert [hit.score for hit in more] == sorted((hit.score for hit in more), reverse=True)
    assert bool(index.restore_accents(question)) == bool(question)
