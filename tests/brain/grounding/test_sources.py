from dataclasses import replace
from decimal import Decimal
from random import Random

import pytest

from brain.catalogue.describing import written_amount
from brain.catalogue.variant import Variant
from brain.documents.content import Chunk
from brain.grounding.facts import Claim
from brain.grounding.sources import LONGEST_REPLY, Sources
from brain.orders.draft import OrderLine
from brain.orders.pricing import work_out
from config.folding import fold
from config.selling import Selling
from tests.brain.grounding.shops import DAY, ORDERS, SHOPS, catalogue_of, claims, sources


@pytest.mark.parametrize("shop", SHOPS)
def test_honest_replies_pass(shop):
    assert [(line, found) for line in SHOPS[shop]["honest"].splitlines() if (found := claims(shop, line))] == []


@pytest.mark.parametrize("shop", SHOPS)
def test_wrong_replies_are_stopped_with_or_without_diacritics(shop):
    lines = SHOPS[shop]["wrong"].splitlines()
    assert [line for line in (*lines, *map(fold, lines)) if not claims(shop, line)] == []


@pytest.mark.parametrize(
    ("line", "text", "told"),
    [
        ("merries M | Dạ 410k ạ", "410k", "Tã dán Merries (Size M 64 miếng) costs 365.000đ"),
        ("lấy 2 hộp meiji 800g | Dạ tổng 1.158k ạ", "1.158k", "1.058.000đ"),
        ("ship cần thơ | Dạ phí ship 20k ạ", "20k", "35.000đ"),
        ("meiji 800g | Dạ được freeship ạ", "freeship", "600.000đ"),
        ("merries L còn ko | Dạ còn hàng ạ", "còn hàng", "sold out"),
    ],
)
def test_a_claim_has_its_words_and_the_right_figure(line, text, told):
    claim = claims("baby", line)[0]
    assert claim.text == text
    assert told in claim.reason


@pytest.mark.parametrize(
    ("record", "reply"),
    [
        ("Shop nhận được tiền rồi chị nhé", "Dạ shop đã nhận được tiền của chị ạ"),
        ("Em freeship cho chị", "Dạ chị được miễn phí ship ạ"),
        ("Riêng chị em giảm 20% nhé", "Dạ Bobby size L giảm 20% còn 207.200đ ạ"),
        ("Đơn DHABC1234: đã tạo\nTổng cộng: 259.000đ\nMã vận đơn: VTP5520", "Dạ đơn DHABC1234 259k đang được giao ạ"),
        ("Order DHABC1234: completed", "Order DHABC1234 has been delivered."),
    ],
)
def test_staff_and_records_may_say_what_the_files_do_not(record, reply):
    assert sources("baby", "sao rồi shop", records=[record]).unsupported_claims(reply) == []
    assert sources("baby", "sao rồi shop").unsupported_claims(reply)


@pytest.mark.parametrize("link", [" ", " thì ", " là ", ": "])
def test_two_right_prices_in_each_others_place_are_stopped(link):
    check = sources("baby", "tã merries giá sao")
    assert not check.unsupported_claims(f"Dạ size M{link}365k, size L{link}385k nhưng đang hết ạ.")
    assert len(check.unsupported_claims(f"Dạ size M{link}385k, size L{link}365k nhưng đang hết ạ.")) == 2


def test_one_orders_state_is_not_anothers():
    check = sources("baby", "đơn đâu", records=["Đơn DHABC1234: đã tạo\n\nĐơn DHXYZ9876: đã tạo\nMã vận đơn: VTP5520"])
    assert check.unsupported_claims("Đơn DHXYZ9876 đang trên đường giao ạ") == []
    assert check.unsupported_claims("Đơn DHABC1234 đang trên đường giao ạ")


@pytest.mark.parametrize("reply", ["Em đã lên đơn rồi ạ", "Đặt hàng thành công!", "I've placed your order."])
def test_an_earlier_order_does_not_make_a_draft_placed(reply):
    check = sources("baby", "ok", last_order=ORDERS["new"])
    assert check.unsupported_claims(reply) == []
    assert replace(check, is_ordering=True).unsupported_claims(reply)


def test_a_reply_that_claims_nothing_reads_nothing():
    check = sources("baby", "merries có tốt không")
    assert check.unsupported_claims("Dạ mẫu này mềm và thấm hút tốt lắm, mẹ yên tâm nhé.") == []
    assert "talk" not in vars(check)


@pytest.mark.parametrize("reply", ["a" * (LONGEST_REPLY + 1), "Khăn ướt 38k. " * 61])
def test_a_reply_past_the_limits_is_stopped(reply):
    (claim,) = sources("baby", "giá").unsupported_claims(reply)
    assert "too long" in claim.reason


KINDS = ["Áo khoác", "Bàn học", "Nước hoa", "Đèn ngủ", "Ghế xoay", "Túi xách"]
BRANDS = ["Lumio", "Karvex", "Ostra", "Velmar", "Zentik"]
OPTIONS = [["Size S", "Size M", "Size L"], ["30ml", "50ml", "100ml"], ["Đen", "Trắng", "Hồng"]]
SELLING = Selling(
    shipping={"fee": 35_000, "free_from": 2_000_000, "zones": [{"name": "Hà Nội", "fee": 20_000}]},
    promotions=[{"name": "Tết", "percent": 10, "max_discount": 150_000, "min_subtotal": 900_000, "code": "TET10"}],
)


@pytest.mark.parametrize("seed", range(30))
def test_in_any_shop_only_the_variants_own_figures_pass(seed):
    chance = Random(seed)
    prices = iter(chance.sample(range(101_000, 990_000, 2000), 100))
    variants = [
        Variant(name, variant=option, price=Decimal(next(prices)), stock=chance.choice([0, 5]), currency="VND")
        for name in chance.sample([f"{kind} {brand}" for kind in KINDS for brand in BRANDS], 20)
        for option in chance.choice(OPTIONS)
    ]
    catalogue, (one, other) = catalogue_of(variants), chance.sample(variants, 2)

    def passes(question, reply):
        found = Sources(question=question, catalogue=catalogue, selling=SELLING, day=DAY).unsupported_claims(reply)
        return all(claim.reason.startswith("Say so") and "hàng" not in reply for claim in found)

    def written(amount):
        return chance.choice([written_amount(Decimal(amount), "VND"), f"{amount:,.0f} VND"])

    named = f"{one.name} {one.variant}"
    for wording in (f"Dạ {named} giá {{}} ạ.", "Dạ mẫu này {} ạ.", f"Dạ {{}} cho {one.variant} ạ."):
        passing = [v.price for v in variants if passes(f"{fold(named)} bn", wording.format(written(v.price)))]
        assert passing == [one.price]
    assert passes(f"{named} còn không", "Dạ vẫn còn hàng ạ.") == bool(one.stock)
    assert passes("tư vấn giúp", f"Dạ {named} hết hàng rồi ạ.") != bool(one.stock)

    counts, city = [chance.randint(1, 4), chance.randint(1, 4)], chance.choice(["Hà Nội", "Huế"])
    lines = [OrderLine(name=v.name, unit_price=v.price, quantity=n) for v, n in zip((one, other), counts, strict=True)]
    total = work_out(lines, city, "TET10", SELLING, DAY).total
    asked = f"lấy {counts[0]} {named} và {counts[1]} {other.name} {other.variant}, mã TET10, ship {city}"
    assert passes(asked, f"Dạ tổng cả ship là {written(total)} ạ.")
    assert not any(passes(asked, f"Dạ tổng cả ship là {written(total + off)} ạ.") for off in (-15_000, 2000, 15_000))


PIECES = (
    "0 1 2 25 350 000 0901 . , - / % k đ tr x × : ( ) + = § @ ¤ ٣ İ 元 $ \U000f0041 ngày giảm giá một ba trăm "
    "triệu rưỡi nửa stk .vn \n còn hết hàng size M L hộp kg khác nhỏ Merries Meiji 800g bò Úc "
    "ship freeship đơn từ tổng MEMOI mua tặng"
)


@pytest.mark.parametrize("seed", range(10))
def test_any_text_gets_a_verdict(seed):
    chance, pieces = Random(seed), PIECES.split(" ")

    def text():
        return "".join(piece + chance.choice(["", " ", " ", " "]) for piece in chance.choices(pieces, k=20))

    for shop in [*SHOPS] * 10:
        check = replace(sources(shop, text(), text(), text(), records=[text()]), chunks=[Chunk(text())])
        assert all(isinstance(claim, Claim) and claim.reason for claim in check.unsupported_claims(text()))
