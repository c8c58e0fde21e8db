from dataclasses import replace
from datetime import date
from decimal import Decimal
from uuid import uuid4

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.catalogue.merging import Predecessor, merge
from brain.catalogue.variant import BuyGet, Component, DatedPrice, Variant

DOCUMENT = uuid4()
SHIRT = Variant("Áo thun", "AT-1", "Đen / M", Decimal(100_000), 5)


def first(*variants):
    return merge(DOCUMENT, [(one, None) for one in variants], [])[0]


def again(stored, *variants, is_own=True):
    known = [Predecessor(one, is_own, is_current=True) for one in stored]
    return merge(DOCUMENT if is_own else uuid4(), [(one, None) for one in variants], known)


@pytest.mark.parametrize(
    ("changes", "in_its_own_list", "in_another"),
    [
        ({"name": "ÁO  THUN", "sku": "at-1"}, True, True),
        ({"name": "Áo phông"}, True, True),
        ({"variant": "Đen, M"}, True, True),
        ({"sku": None}, True, True),
        ({"sku": "X-9"}, True, False),
        ({"name": "Nón", "variant": None}, False, False),
        ({"sku": "AT-2", "variant": "Đen / L"}, False, False),
    ],
)
def test_a_row_continues_a_variant_only_if_it_is_recognised(changes, in_its_own_list, in_another):
    [old] = first(SHIRT)
    for is_own, is_same in ((True, in_its_own_list), (False, in_another)):
        [new], _ = again([old], replace(SHIRT, **changes), is_own=is_own)
        assert (new.key == old.key, new.id == old.id) == (is_same, is_same and is_own)


@pytest.mark.parametrize(
    ("listed", "price", "is_told"),
    [(100_000, 90_000, False), (None, 90_000, False), (90_000, 90_000, False), (120_000, 120_000, True)],
)
def test_an_edit_lasts_until_the_source_changes_its_field(listed, price, is_told):
    edited = first(SHIRT)[0].edited({"price": Decimal(90_000), "category": "Áo"})
    [new], told = again([edited], replace(SHIRT, price=listed and Decimal(listed), stock=2))
    assert (new.variant.price, new.variant.stock, new.variant.category) == (price, 2, "Áo")
    assert [edit.field for edit in told] == ["price"] * is_told
    assert ("price" in new.edited_fields) == (listed in (100_000, None))


def test_a_price_by_hand_ends_the_sale_and_a_new_sale_overrides_it():
    sale = DatedPrice(Decimal(70_000), None, date(2030, 1, 1))
    edited = first(replace(SHIRT, sale=sale))[0].edited({"price": Decimal(90_000)})
    [same], _ = again([edited], replace(SHIRT, sale=sale))
    [other], told = again([edited], replace(SHIRT, sale=sale._replace(price=Decimal(60_000))))
    assert [one.variant.on(date(2029, 1, 1)).price for one in (same, other)] == [90_000, 60_000]
    assert [edit.field for edit in told] == ["price"]


def test_a_renamed_product_is_known_by_both_names_and_one_that_goes_is_told():
    renamed = first(Variant("Ao thn", price=Decimal(1000)))[0].edited({"name": "Áo thun"})
    for name in ("Ao thn", "Áo thun"):
        [new], told = again([renamed], Variant(name, price=Decimal(1000)))
        assert (new.key, new.variant.name, told) == (renamed.key, "Áo thun", [])
    _, [told] = again([renamed], Variant("Nón"))
    assert (told.field, told.now) == ("name", None)


amounts = st.decimals(0, 10**9, places=2)
components = st.lists(
    st.builds(Component, st.text(max_size=3), st.integers(1, 9) | st.just(Decimal("0.5"))), max_size=2
)
variants = st.builds(
    Variant,
    name=st.sampled_from(["Áo", "áo", "Nón"]),
    sku=st.sampled_from([None, "A", "B"]),
    variant=st.sampled_from([None, "M", "L"]),
    price=st.none() | amounts,
    stock=st.none() | st.integers(0, 9) | st.just(Decimal("1.5")),
    sale=st.none() | st.builds(DatedPrice, amounts, st.none() | st.dates(), st.none() | st.dates()),
    parts=components,
    buy_get=st.none() | st.builds(BuyGet, st.integers(1, 9), st.integers(1, 9)),
    is_withdrawn=st.booleans(),
)


@given(variants)
def test_a_variant_survives_json(variant):
    assert Variant.from_json(orjson.loads(orjson.dumps(variant.as_json()))) == variant


@given(st.lists(st.lists(variants, max_size=6), min_size=1, max_size=4))
def test_every_row_of_any_version_is_stored_once_and_reading_it_again_changes_nothing(versions):
    stored = []
    for listed in versions:
        stored, told = again(stored, *listed)
        assert ([one.variant for one in stored], told) == (listed, [])
        assert len({one.key for one in stored}) == len({one.id for one in stored}) == len(listed)
        assert again(stored, *listed)[0] == stored
