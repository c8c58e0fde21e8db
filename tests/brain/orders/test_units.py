"""Units, weights, combos and gifts in a draft."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.catalogue.variant import BuyGet, Component, Variant
from brain.documents.content import Chunk
from brain.orders import reading
from brain.orders.draft import OrderDraft
from brain.orders.live_catalogue import LiveCatalogue
from brain.orders.quantities import converted, quantities_in, read_quantity, written_quantity
from brain.orders.review import review
from brain.orders.sale import Sale
from brain.orders.wording import OrderWording
from config.selling import Selling
from tests.brain.documents.samples import read
from tests.brain.matching.support import ordered, shop

SEEDED = settings(derandomize=True, max_examples=200, deadline=None)


def catalogue(*variants):
    index = shop(*(Chunk(f"{one.title} {one.sku} {one.unit}", "product", product=one) for one in variants))
    index.shared_instance(LiveCatalogue).follow(index, Sale(Selling(), UTC), datetime.now(UTC))
    return index


def item(name, price, unit=None, **fields):
    return Variant(name, price=Decimal(price), unit=unit, currency="VND", **fields)


def prompt(index, *items):
    items = [{"product": name, "quantity": quantity} for name, quantity in items]
    lines = reading.read_intent({"step": "change", "items": items}).lines
    draft = OrderDraft(lines=lines, name="Lan", phone="0901234567", address="Huế", changed_at=datetime.now(UTC))
    return review(draft, index, Selling(), date(2027, 1, 15), OrderWording(Selling(), "vi")).prompt


@pytest.fixture(scope="module")
def index():
    return catalogue(
        item("Thịt bò", 285_500, "kg", stock=Decimal("2.5")),
        item("Trà sen", 65_000, "100g"),
        item("Cà phê", 120_000, "gói 500g"),
        item("Sữa rửa mặt", 90_000, "tuýp", buy_get=BuyGet(5, 1), stock=12),
        item("Nước suối", 5000, "chai", sku="SP5", stock=30),
        item("Nước suối", 110_000, "thùng", sku="SP6", parts=[Component("SP5", 24)]),
        item("Vải lụa", 150_000, "m"),
        item("Nón cói", 90_000),
    )


@pytest.mark.parametrize(
    ("said", "unit", "quantity"),
    [
        *[("nửa ký", "kg", "0.5"), ("1,5kg", "kg", "1.5"), ("500g", "kg", "0.5"), ("2 lạng", "kg", "0.2")],
        *[("1kg rưỡi", "kg", "1.5"), ("ký rưỡi", "lạng", "15"), ("1kg2", "kg", "1.2"), ("1 ký 2", "kg", "1.2")],
        *[("1.500g", "kg", "1.5"), ("1,250 kg", "kg", "1.25"), ("1kg 200g", "100g", "12"), ("1/2 kg", "g", "500")],
        *[("hai lang ruoi", "100g", "2.5"), ("2 can", "kg", "2"), ("half a kilo", "kg", "0.5"), ("1m5", "mét", "1.5")],
        *[("750ml", "lít", "0.75"), ("mười hai lọ", "lọ", "12"), ("2 can", "can", "2"), ("3", "hũ", "3")],
        *[("2 gói", "gói 500g", "2"), ("2 tuyp", "tuýp", "2"), ("2 bao", "5kg", "2"), ("2 boxes", "box", "2")],
        *[("2 con", "kg", None), ("2", "kg", None), ("1 lít", "kg", None), ("1kg", "gói 500g", None)],
        *[("nửa thùng", "thùng", None), ("1,5", "chai", None), ("2 thùng", "chai", None), ("2 thùng", None, None)],
        *[("2kg", None, None), ("750ml", "500ml", None), ("2 gói 1kg", "gói 500g", None), ("0,1g", "kg", None)],
        *[("1 thùng rưỡi", "thùng", None), ("2-3 chai", "chai", None), ("vài chai", "chai", None)],
        *[("2 chục", "cái", None), ("2 trăm", None, None), ("1 tá", "cái", None), ("1 thùng 2 chai", "thùng", None)],
    ],
)
def test_a_quantity_is_converted_or_not_at_all(said, unit, quantity):
    asked = read_quantity(said)
    assert (asked and converted(asked, unit)) == (quantity and Decimal(quantity))


@SEEDED
@given(st.integers(1, 99_999), st.sampled_from([("kg", 1000), ("100g", 100), ("lạng", 100), ("g", 1)]), st.data())
def test_every_spelling_of_a_weight_gives_the_same_quantity(grams, sold_by, data):
    (unit, size), (kilos, rest) = sold_by, divmod(grams, 1000)
    spellings = [f"{grams}g", f"{grams:,} gram", f"{kilos},{rest:03}kg", f"{kilos}.{rest:03} Ký", f"{kilos}kg{rest:03}"]
    spellings += [f"{kilos} cân {rest} gr", f"{grams // 100},{grams % 100:02} lạng"]
    spellings += [written_quantity(Decimal(grams) / size, unit, language) for language in ("vi", "en")]
    said = data.draw(st.sampled_from(spellings))
    assert converted(read_quantity(said), unit) == Decimal(grams) / size
    assert [asked for asked, _ in quantities_in(f"lấy {said} thịt nhé", [unit])] == [read_quantity(said)]


@SEEDED
@given(
    st.lists(st.sampled_from([*"0159,./ -x(½٣İ", "kg", "g", "nửa", "rưỡi", "mười", "chai", "m"]) | st.text(max_size=2))
)
def test_no_words_give_a_fraction_of_a_counted_unit(pieces):
    text = "".join(pieces)
    for asked in filter(None, [read_quantity(text), *(asked for asked, _ in quantities_in(text, ["kg", "chai"]))]):
        assert (converted(asked, "chai") or 0) % 1 == 0
        assert (converted(asked, "kg") or 0) * 1000 % 1 == 0


@pytest.mark.parametrize(
    ("items", "told"),
    [
        ([("thịt bò", "333g")], "Thịt bò: 0,333 kg × 285.500đ/kg = 95.072đ"),
        ([("thịt bò", "2 con")], "bán theo kg"),
        ([("thịt bò", "2kg"), ("thịt bò", "6 lạng")], "chỉ còn 2,5 kg"),
        ([("trà sen", "2,5kg")], "Trà sen: 2500 g × 65.000đ/100g = 1.625.000đ"),
        ([("cà phê", "1kg")], "bán theo gói 500g"),
        ([("nước suối", "1 thùng")], "1 thùng × 110.000đ"),
        ([("nước suối", "2 chai")], "2 chai × 5.000đ"),
        ([("nước suối", 2)], "loại nào ạ: chai, thùng?"),
        ([("nước suối", "1 thùng"), ("nước suối", "7 chai")], "chỉ còn 6 chai"),
        ([("sữa rửa mặt", 4)], "4 tuýp × 90.000đ = 360.000đ\nTổng"),
        ([("sữa rửa mặt", 5)], "= 450.000đ\n  • Tặng 1 tuýp × Sữa rửa mặt"),
        ([("sữa rửa mặt", 6)], "= 540.000đ\n  • Tặng 1 tuýp"),
        ([("sữa rửa mặt", 3), ("sữa rửa mặt", 2)], "Tặng 1 tuýp"),
        ([("sữa rửa mặt", 11)], "Hàng tặng không còn đủ"),
    ],
)
def test_what_the_customer_is_told(index, items, told):
    assert told in prompt(index, *items)


@pytest.mark.parametrize("wanted", [("nón cói", "2kg"), ("nón cói", "1 thùng"), ("vải lụa", "21m")])
def test_what_is_left_to_staff(index, wanted):
    assert prompt(index, wanted) is None


@pytest.mark.parametrize(
    "table", ["Giá\nTrà sen;65.000đ/lạng", "Giá;ĐVT\nTrà sen;65.000đ;100g", "Giá (100g)\nTrà sen;65.000đ"]
)
def test_a_price_by_weight_is_charged_only_for_a_weight(table):
    index = shop(*read(f"Tên;{table}", "hàng.csv").chunks)
    assert "= 325.000đ" in prompt(index, ("Trà sen", "nửa ký"))
    assert "Tổng" not in prompt(index, ("Trà sen", 1))


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("lấy 1,5kg thịt bò, 2 lạng trà sen", [("1.5 kg", True), ("200 g", True)]),
        ("cho chị thịt bò nửa ký với 3 tuýp sữa rửa mặt", [("0.5 kg", True), ("3 tuýp", True)]),
        ("1kg rưỡi thịt bò,2 gói cà phê 500g", [("1.5 kg", True), ("2 gói 500g", True)]),
        ("lay 1 thung nuoc suoi va 2 chai nuoc suoi", [("1 thùng", True), ("2 chai", True)]),
        ("lấy 2 cà phê 500g", [("2 gói 500g", True)]),
        ("lấy 2 nước suối", [("2", False)]),
        ("lấy 2 con thịt bò", [("2", False)]),
        ("lấy 1kg cà phê", [("1 kg", False)]),
        ("lấy 2 thùng sữa rửa mặt", [("2 thùng", False)]),
    ],
)
def test_quantities_are_spotted_with_their_units(index, text, lines):
    assert [(one.written_quantity("en"), bool(one.unit_price)) for one in ordered(index, text).lines] == lines


def test_combos_show_the_stock_of_their_parts():
    index = catalogue(
        item("Serum", 1000, "chai", sku="S", stock=7),
        item("Kem", 1000, sku="K", stock=0),
        item("Bộ đôi", 1000, sku="A", parts=[Component("chai serum", 2), Component("Hộp giấy")]),
        item("Bộ lớn", 1000, parts=[Component("A", 1), Component("s", 1)], gifts=[Component("Kem"), Component("Túi")]),
        item("Bộ hết", 1000, parts=[Component("A"), Component("K")], always_in_stock=True),
        item("Vòng một", 1000, sku="V1", parts=[Component("V2"), Component("S", 3)]),
        item("Vòng hai", 1000, sku="V2", parts=[Component("V1")]),
        item("Bộ lạ", 1000, parts=[Component("Không có")]),
    )
    shown = [entry.chunk.product for entry in index.entries]
    assert [one.stock for one in shown] == [7, 0, 3, 2, 0, 2, 2, None]
    assert shown[3].gifts == [Component("Túi")]


def test_what_an_order_cannot_tell_apart_is_left_to_staff():
    shirts = [item("Áo thun", 1000, variant=size) for size in "SM"]
    hats = [item("Nón", 1000, sku="N1"), item("Nón", 2000, sku="N2")]
    index = catalogue(*shirts, *hats, item("Combo hè", 1000, parts=[Component("Áo thun", 2)]))
    assert prompt(index, ("combo hè", 1)) is prompt(index, ("nón", 1)) is None
