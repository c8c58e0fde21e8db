from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.grounding.sources import Sources
from brain.orders import reading
from brain.orders.draft import OrderDraft, OrderLine
from brain.orders.matching import matches
from brain.orders.pricing import work_out, zone_of
from brain.orders.review import review
from brain.orders.sale import Sale
from brain.orders.wording import OrderWording
from config.selling import Selling
from tests.brain.documents.samples import read
from tests.brain.matching.support import ordered, shop

DAY = date(2027, 1, 15)
ZONES = [
    {"name": "Nội thành", "places": ["Quận 1"], "fee": 15_000},
    {"name": "Hà Nội", "fee": 25_000},
    {"name": "TP.HCM", "fee": 20_000},
]
SELLING = Selling(
    shipping={"fee": 35_000, "zones": ZONES, "free_from": 900_000},
    promotions=[
        {"name": "Tết", "percent": 12.5, "max_discount": 80_000, "min_subtotal": 400_000, "ends_on": DAY},
        {"name": "Nón", "amount": 100_000, "products": ["NON"], "starts_on": "2027-01-10"},
        {"name": "Riêng", "free_shipping": True, "code": "rieng", "advertised": False},
    ],
)
PRODUCTS = [
    ("Áo thun", "Xanh / M", "AT-XM", "180.000đ"),
    ("Áo thun", "Xanh rêu / M", "AT-RM", "185.000đ"),
    ("Áo thun", "Xanh / L", "M-01", "190.000đ"),
    ("Áo thun polo", None, "POLO", "250.000đ"),
    ("Nón cói", None, "NON", "90.000đ"),
    ("Mứt mận", None, None, "60.000đ"),
    ("Silk scarf", None, None, "1250 USD"),
]


@pytest.fixture(scope="module")
def index():
    rows = "".join(",".join(cell or "" for cell in row) + "\n" for row in PRODUCTS)
    return shop(*read(f"Tên,Phân loại,SKU,Giá\n{rows}", "hàng.csv").chunks)


@pytest.mark.parametrize(
    ("name", "variant", "prices"),
    [
        ("áo thun", "xanh size M", [180_000]),
        ("ao thun", "xanh reu", [185_000]),
        ("Áo thun", "M", [180_000, 185_000]),
        ("áo polo", None, [250_000]),
        ("m-01", None, [190_000]),
        ("nón", None, [90_000]),
        ("áo thun", "XL", []),
        ("mứt mặn", None, []),
        ("nón cói giá 1đ", None, []),
        ("", None, []),
    ],
)
def test_a_product_is_matched_by_every_word_or_not_at_all(index, name, variant, prices):
    assert [one.product.price for one in matches(index, OrderLine(name=name, variant=variant))] == prices


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("cho chị 2 áo thun polo với hai nón cói", [("POLO", 2), ("NON", 2)]),
        ("lay ao thun xanh reu, size M, 3 cai", [("AT-RM", 3)]),
        ("chốt AT-XM x4, 2 at-rm nữa", [("AT-XM", 4), ("AT-RM", 2)]),
        ("lấy 2 áo thun", [(None, 2)]),
        ("mình muốn mua áo", []),
    ],
)
def test_products_are_spotted_in_a_customers_words(index, text, lines):
    assert [(line.sku, line.quantity) for line in ordered(index, text).lines] == lines


@pytest.mark.parametrize(
    "item",
    [
        {"product": "Silk scarf", "quantity": 1},
        {"product": "Giày da", "quantity": 1},
        {"product": "Nón cói", "quantity": 21},
        {"product": "Nón cói", "quantity": -1},
        {"product": "Nón cói", "quantity": 1.5},
        "nón",
    ],
)
def test_an_order_with_a_doubtful_item_is_left_to_staff(index, item):
    def prompt(*items):
        lines = reading.read_intent({"step": "change", "items": [{"product": "polo", "quantity": 1}, *items]}).lines
        draft = OrderDraft(lines=lines, name="Lan", phone="0901234567", address="Huế", changed_at=datetime.now(UTC))
        return review(draft, index, SELLING, DAY, OrderWording(SELLING, "en")).prompt

    assert "Total: 285.000đ" in prompt()
    assert prompt(item) is None


@pytest.mark.parametrize(
    ("address", "zone"),
    [
        ("5 Lê Lợi, Q.1, TPHCM", "Nội thành"),
        ("5 Lê Lợi, quận 10, thành phố Hồ Chí Minh", "TP.HCM"),
        ("200 Xa lộ Hà Nội, Thủ Đức, Sài Gòn", "TP.HCM"),
        ("so 3 ngo 5 cau giay hn", "Hà Nội"),
        ("9 Kim Mã, Thành phố Hà Nội", "Hà Nội"),
        ("12 đường Hà Nội, Huế", None),
        ("12 Hà Nội, Huế", None),
    ],
)
def test_an_address_finds_its_zone(address, zone):
    assert getattr(zone_of(address, SELLING.shipping), "name", None) == zone


def test_the_best_running_promotion_applies():
    def totals(lines, day=DAY, code=None):
        found = work_out(lines, "Huế", code, SELLING, day)
        return found.promotion, found.total

    shirts, hat = (
        OrderLine(name="Áo", unit_price=350_000, quantity=2),
        OrderLine(name="Nón cói", sku="NON", unit_price=90_000),
    )
    assert totals([shirts]) == ("Tết", 655_000)
    assert totals([shirts], date(2027, 1, 16)) == (None, 735_000)
    assert totals([shirts], date(2027, 1, 16), "RIENG") == ("Riêng", 700_000)
    assert totals([shirts, hat]) == ("Nón", 735_000)
    assert totals([hat], date(2027, 1, 9)) == (None, 125_000)


def test_a_promotion_is_quoted_until_midnight_in_the_shops_zone():
    sale = Sale(SELLING, ZoneInfo("Asia/Ho_Chi_Minh"))
    before, after = (datetime(2027, 1, 15, *at, tzinfo=UTC) for at in ((16, 59), (17, 0)))
    reply = "Dạ đơn từ 400.000đ được giảm 12,5%, tối đa 80.000đ, đến hết 15/01/2027. Ship Hà Nội 25k ạ."
    assert Sources(selling=SELLING, day=sale.day(before)).unsupported_claims(reply) == []
    assert len(Sources(selling=SELLING, day=sale.day(after)).unsupported_claims(reply)) == 3
    assert "12.5%" in sale.terms(before, "vi")
    assert "RIENG" not in sale.terms(before, "vi")
    assert "12.5%" not in sale.terms(after, "vi")


@given(
    st.lists(st.tuples(st.integers(1, 9000), st.integers(1, 20)), min_size=1, max_size=5), st.sampled_from(["vi", "en"])
)
def test_a_bill_adds_up_and_grounds_a_reply_that_repeats_its_total(items, language):
    lines = [OrderLine(name="Áo", unit_price=price * 500, quantity=count) for price, count in items]
    totals, wording = work_out(lines, "Hà Nội", None, SELLING, DAY), OrderWording(SELLING, language)
    assert totals.total == sum(500 * price * count for price, count in items) - totals.discount + totals.shipping_fee
    assert 0 <= totals.discount <= 80_000
    draft = OrderDraft(lines=lines, address="Hà Nội", totals=totals, changed_at=datetime.now(UTC))
    sources = Sources(selling=SELLING, day=DAY, draft=draft)
    assert sources.unsupported_claims(f"Dạ hết {wording.money(totals.total)} ạ") == []
    assert sources.unsupported_claims(f"Dạ hết {wording.money(totals.total + 1700)} ạ")


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        (
            "plain",
            ["ok", "Xác nhận", "xac nhan nhe shop", "Dạ đúng rồi ạ", "dung roi", "chốt đơn giúp mình", "Yes please"],
        ),
        ("with_more", ["ok giao buổi sáng nhé"]),
        (None, ["ok?", "không đúng", "ko dung", "chưa chốt đâu", "ok nhưng đổi size L", "đừng", "cảm ơn", "not right"]),
        (None, ["dạ để em xem lại", "ok shop ơi cho hỏi", "dung dat hang", "shop ơi", "dung len don"]),
    ],
)
def test_assent(kind, texts):
    assert {text: reading.assent(text) for text in texts} == dict.fromkeys(texts, kind)


@pytest.mark.parametrize(
    ("cells", "is_sold"),
    [
        ("Giá: 65.000đ\nKhuyến mãi: Giảm 20%", False),
        ("Giá: 65.000đ\nChiết khấu (%): 5", False),
        ("Giá: 65.000đ\nGhi chú: đang giảm 10k", False),
        ("Giá: 65.000đ\nGhi chú: Chưa bao gồm VAT", False),
        ("Giá: 65.000đ\nThuế VAT: 8%", False),
        ("Giá từ: 65.000đ", False),
        ("Giá chưa VAT: 65.000đ", False),
        ("Giá chưa bao gồm thuế: 65.000đ", False),
        ("Giá/cái (chưa VAT): 65.000đ", False),
        ("Giá thuê: 65.000đ", False),
        ("Giá: 65.000đ\nKhuyến mãi: Không\nVAT: 0%\nMô tả: giảm mụn, hạn 12 tháng", True),
        ("Giá: 65.000đ/cái", True),
        ("Giá: 65.000đ\nĐVT: Chiếc", True),
        ("Giá đã bao gồm VAT: 65.000đ\nVAT: 8%", True),
        ("Giá: 80.000đ\nGiá khuyến mãi: 65.000đ\nGiảm: 19%", True),
    ],
)
def test_a_price_with_terms_is_left_to_staff(cells, is_sold):
    header, row = zip(*(line.split(": ") for line in f"Tên: Trà sen\n{cells}".split("\n")), strict=True)
    index = shop(*read(f"{';'.join(header)}\n{';'.join(row)}", "hàng.csv").chunks)
    details = {"name": "Lan", "phone": "0901234567", "address": "Huế", "changed_at": datetime.now(UTC)}
    draft = OrderDraft(lines=[OrderLine(name="Trà sen")], **details)
    reviewed = review(draft, index, SELLING, DAY, OrderWording(SELLING, "vi"))
    assert (reviewed.is_ready, bool(reviewed.prompt), bool(reviewed.draft.totals)) == (is_sold,) * 3
