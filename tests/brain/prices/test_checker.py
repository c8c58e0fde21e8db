"""What a text becomes under a catalogue and selling rules. The labels are model-labelled."""

import random
from datetime import date
from decimal import Decimal
from uuid import uuid4

import pytest

from brain.catalogue.variant import DatedPrice, Variant
from brain.prices.checker import PriceChecker
from brain.prices.names import NamedVariant, ProductNames
from brain.text.money import find_amounts
from config.folding import fold
from config.selling import Selling

TODAY = date(2027, 1, 4)
COAT = "áo khoác dù giá bao nhiêu"


def variant(name, price, label=None, currency="VND", **fields):
    return Variant(name, variant=label, price=price and Decimal(price), currency=currency, **fields)


VARIANTS = [
    variant("Áo khoác dù", 490_000, sku="AK-01"),
    variant("Áo sơ mi linen", 350_000, "Trắng / M"),
    variant("Áo sơ mi linen", 370_000, "Trắng / L"),
    variant("Áo thun", 150_000),
    variant("Áo thun polo", 250_000),
    variant("Quần jean", 400_000, former_price=Decimal(500_000)),
    variant("Nón cói", 90_000, sale=DatedPrice(Decimal(70_000), date(2027, 1, 5), date(2027, 1, 6))),
    variant("Váy lụa", 700_000, is_withdrawn=True),
    variant("Túi da", None),
    variant("Cà phê Robusta", 240_000, unit="kg"),
    variant("Kem chống nắng Anessa 60ml", 520_000),
    variant("iPhone 15 Pro", 25_000_000),
    variant("Canvas Tote Bag", 24, currency="USD"),
]
RULES = {
    "shipping": {"fee": 30_000, "zones": [{"name": "TP.HCM", "fee": 20_000}], "free_from": 500_000},
    "promotions": [
        {"name": "Tết", "percent": 10, "ends_on": "2027-02-05"},
        {"name": "Khách quen", "amount": 50_000, "code": "QUEN", "min_subtotal": 300_000},
        {"name": "Hè", "percent": 30, "ends_on": "2026-08-31"},
    ],
}


def check(text, *questions, variants=VARIANTS, rules=RULES, day=TODAY, **options):
    names = ProductNames(NamedVariant(uuid4(), one) for one in variants)
    selling = None if rules is None else Selling(**rules)
    return PriceChecker(names, selling, day).check(text, [one for one in questions if one], **options)


def reasons(*args, **options):
    return {one.reason for one in check(*args, **options).conflicts}


@pytest.mark.parametrize(
    ("question", "text", "told"),
    [
        (COAT, "420.000đ", "490.000đ"),
        (COAT, "Dạ 420k ạ, ship TP.HCM 20k.", "Dạ 490.000đ ạ, ship TP.HCM 20k."),
        (COAT, "Dạ áo này giá 420 nha chị", "Dạ áo này giá 490.000đ nha chị"),
        (COAT, "Dạ áo chất dù 2 lớp. Giá 420k ạ.", "Dạ áo chất dù 2 lớp. Giá 490.000đ ạ."),
        ("ao khoac du bn tien", "da 420k a", "da 490.000đ a"),
        ("áo khoác bao nhiêu vậy shop", "Dạ 420 nghìn ạ", "Dạ 490.000đ ạ"),
        ("Áo khoác dù", "Chống nước tốt.\nGiá: 420.000đ", "Chống nước tốt.\nGiá: 490.000đ"),
        ("", "Áo khoác dù giá 420.000đ, gói quà thêm 20k.", "Áo khoác dù giá 490.000đ, gói quà thêm 20k."),
        ("", "Giá của áo khoác dù là 420k/cái.", "Giá của áo khoác dù là 490.000đ/cái."),
        ("", "Mã AK-01 giá 420k", "Mã AK-01 giá 490.000đ"),
        ("", "Ship 30k, áo khoác dù 420k freeship", "Ship 30k, áo khoác dù 490.000đ freeship"),
        ("", "Bán chạy là Áo thun (120k) và Quần jean (400k).", "Bán chạy là Áo thun (150.000đ) và Quần jean (400k)."),
        ("", "- Áo thun polo - 200k\n- Mũ len - 90k", "- Áo thun polo - 250.000đ\n- Mũ len - 90k"),
        ("", "Áo sơ mi linen size M 330k, size L 340k", "Áo sơ mi linen size M 350.000đ, size L 370.000đ"),
        ("sơ mi linen size L giá sao", "Dạ 340k ạ", "Dạ 370.000đ ạ"),
        ("", "Áo khoác dù 420k, mua từ 10 cái giá 380k", "Áo khoác dù 490.000đ, mua từ 10 cái giá 380k"),
        ("", "Cà phê Robusta giá 200k", "Cà phê Robusta giá 240.000đ/kg"),
        ("", "Cà phê Robusta 200k/kg", "Cà phê Robusta 240.000đ/kg"),
        ("", "Áo khoác dù giá **420.000đ** ạ", "Áo khoác dù giá **490.000đ** ạ"),
        ("How much is the canvas tote bag?", "It is $19.99 plus tax.", "It is $24 plus tax."),
        ("", "Our tote bag costs $20 each.", "Our tote bag costs $24 each."),
    ],
)  # fmt: skip
def test_a_plain_price_follows_the_catalogue(question, text, told):
    assert check(text, question).text == told


@pytest.mark.parametrize(
    ("question", "text", "reason"),
    [
        ("", "Áo sơ mi linen giá 330k.", "several_prices"),
        ("", "Áo sơ mi linen giá 350k.", "several_prices"),
        ("", "Áo thun và áo thun polo đều 150k.", "several_prices"),
        ("", "Áo khoác dù 420k, 2 cái 840k.", "worked_out"),
        ("", "2 áo khoác dù là 840k.", "worked_out"),
        (COAT, "Dạ 420k. Tổng cả ship là 450k ạ.", "worked_out"),
        ("", "Áo khoác dù chỉ 420k, tiết kiệm 80k.", "worked_out"),
        ("", "Áo khoác dù giá gốc 520k, nay còn 420k.", "old_and_new"),
        ("", "Áo khoác dù 490k nay chỉ còn 420k.", "old_and_new"),
        ("", "Áo khoác dù giá 400-450k.", "old_and_new"),
        ("", "Váy lụa giá 700k.", "withdrawn"),
        ("túi da giá bao nhiêu", "Dạ 900k ạ", "unpriced"),
        (COAT, "Dạ bốn trăm hai mươi nghìn ạ", "unclear"),
        (COAT, "Dạ hàng xịn nên 420k nha", "unclear"),
        ("", "Áo khoác dù may 2 lớp, chống nước, giá 420k.", "unclear"),
        ("", "Chỉ 420k cho áo khoác dù.", "unclear"),
        ("", "Kem chống nắng Anessa giá 450k.", "unclear"),
        ("", "Áo khoác dù giá 42k.", "unclear"),
    ],
)
def test_what_cannot_be_rewritten_is_held_back(question, text, reason):
    checked = check(text, question)
    assert (checked.text, {one.reason for one in checked.conflicts}) == ("", {reason})


@pytest.mark.parametrize(
    ("question", "text"),
    [
        (COAT, "Dạ 490k ạ"),
        (COAT, "Dạ 490k, cọc trước 200k ạ"),
        (COAT, "Dạ 490k, mua 2 cái 900k ạ"),
        (COAT, "Dạ 490k. Mũ len đi cùng 300k ạ"),
        ("", "2 áo khoác dù là 980k, tổng cả ship 520k cho 1 cái."),
        ("", "Gói quà cho áo khoác dù là 20k."),
        ("", "Sửa khóa áo khoác dù giá 300k."),
        ("", "Áo khoác dù đặt cọc 250k."),
        ("", "Áo khoác dù cho thuê 300k/ngày."),
        ("", "Túi đựng áo khoác dù 50k."),
        ("", "Áo khoác dù trẻ em giá 350k."),
        ("", "Áo khoác da giá 600k."),
        ("", "Áo thun polo 250k."),
        ("", "Giá sỉ áo khoác dù là 380k."),
        ("", "Áo khoác dù 380k khi mua từ 10 cái."),
        ("", "Combo áo thun và quần jean 499k."),
        ("", "Áo thun và quần jean là 550k."),
        ("", "Áo sơ mi linen giá từ 350k."),
        ("", "Áo sơ mi linen giá 350-370k."),
        ("", "Quần jean giá gốc 500k, giảm 20% còn 400k."),
        ("", "Cà phê Robusta 30k/100g."),
        ("", "Ốp lưng iPhone 15 Pro giá 150k. iPhone 15 giá 19 triệu."),
        ("", "Áo khoác dù is $20."),
        ("", "Mua áo khoác dù, đơn từ 500k được freeship."),
        ("", "Áo khoác dù rất bền.\n\nGiá 300k cho mỗi buổi chụp."),
        ("Sửa áo khoác dù bao nhiêu?", "Dạ 300k ạ"),
        ("Áo khoác dù trẻ em giá bao nhiêu?", "Dạ 350k ạ"),
        ("Giá sỉ áo khoác dù?", "Dạ 380k ạ"),
        ("Ship áo khoác dù bao nhiêu?", "Dạ 30k ạ"),
        ("", "Phí ship là 20.000đ trong TP.HCM và 30.000đ đi các tỉnh thành khác. Đơn từ 500.000đ được miễn phí ship."),
        ("", "Ship 20-35k tùy nơi."),
        ("", "Giao hỏa tốc trong 2 giờ. Phí là 45.000đ, không áp dụng miễn phí ship."),
        ("", "Ship thường 30k, hỏa tốc 50k."),
        ("Phí giao hỏa tốc bao nhiêu?", "Dạ 45k ạ"),
        ("", "Đổi hàng thì bạn chịu phí ship 35k."),
        ("", "Đơn dưới 500k phí ship 30k."),
        ("Có freeship không?", "Dạ shop có freeship ạ."),
        ("", "Tết này shop giảm 10% đến hết 05/02/2027."),
        ("", "Nhập mã QUEN giảm 50k cho đơn từ 300k."),
        ("", "Đơn sỉ từ 20 sản phẩm được chiết khấu 15%."),
        ("", "Kem giúp giảm 50% nếp nhăn, máy tiết kiệm 30% điện, vải 100% cotton."),
        ("", "Shop không giảm 20% đâu ạ."),
        ("", "Shop tặng 500k cho giáo viên ở Hà Nội. Mỗi cuộc gọi mất phí 15k."),
        ("Phí ship", "Giao hỏa tốc:\nĐặt trước 15:00.\nPhí dịch vụ: 60k."),
        ("Giao hàng", "Đơn từ 900k được gói quà miễn phí."),
        ("", "Phí ship 5k/km."),
        ("", "Hủy đơn bị trừ 10% tiền cọc."),
    ],
)
def test_what_is_right_or_no_products_price_is_left_alone(question, text):
    checked = check(text, question)
    assert (checked.text, checked.conflicts) == (text, [])


def test_a_dated_sale_is_followed_as_it_starts_and_ends():
    told = [check("Nón cói giá 90k.", day=date(2027, 1, day)).text for day in (4, 5, 7)]
    assert told == ["Nón cói giá 90k.", "Nón cói giá 70.000đ.", "Nón cói giá 90k."]


def test_a_catalogue_with_no_prices_leaves_them_to_the_texts():
    assert reasons("Túi da giá 900k.", variants=[variant("Túi da", None, stock=3)]) == set()
    assert reasons("Túi da giá 900k.", variants=[]) == set()


@pytest.mark.parametrize("other", ["áo thun polo giá bao nhiêu", "vé xem phim giá bao nhiêu"])
def test_an_answer_that_is_shared_with_another_question_is_not_rewritten(other):
    assert check("Dạ 420k ạ", COAT, other).text == ""


def test_only_the_sentence_at_fault_is_left_out():
    text = "Giao trong 2 ngày. Phí ship 25k toàn quốc. Được kiểm hàng.\nVáy lụa 700k\nÁo thun 120k"
    assert check(text).text == "Giao trong 2 ngày. Được kiểm hàng.\nÁo thun 150.000đ"


@pytest.mark.parametrize(
    ("question", "text", "reason"),
    [
        ("", "Phí ship toàn quốc là 25.000đ.", "other_rule"),
        ("Phí ship bao nhiêu?", "Dạ 25k ạ", "other_rule"),
        ("", "Ship Sài Gòn 30k.", "other_rule"),
        ("", "Phí ship TP.HCM 20k, tỉnh khác 35k.", "other_rule"),
        ("Giao hàng", "- Nội thành: 15k", "other_rule"),
        ("", "Shipping is 25,000 VND.", "other_rule"),
        ("", "Phí ship:\n- Đơn nhỏ:\n+ Hải đảo: 70k", "other_rule"),
        ("", "Shipping is 30k or free over 300k.", "other_rule"),
        ("", "Khuyến mãi freeship đơn từ 300k.", "other_rule"),
        ("", "Freeship cho đơn từ 300k.", "other_rule"),
        ("", "Shop miễn phí ship toàn quốc.", "other_rule"),
        ("", "Shop đang giảm 20% toàn bộ sản phẩm.", "other_rule"),
        ("", "Shop giảm 30% cho mọi đơn.", "other_rule"),
        ("", "Nhập mã QUEN giảm 70k.", "other_rule"),
        ("", "Nhập mã QUEN giảm 50k cho đơn từ 200k.", "other_rule"),
        ("", "Giảm 10% đến hết 28/02/2027.", "other_rule"),
        ("", "Nhập mã NOEL giảm 15% đến hết 25/12/2026.", "ended"),
        ("", "Nhập mã NOEL giảm 15% từ 20/12 đến 25/12.", "ended"),
        ("", "Nhập mã NOEL giảm 15%. Áp dụng đến hết ngày 25 tháng 12 năm 2026.", "ended"),
        ("", "Use code NOEL for 15% off until Dec 25, 2026.", "ended"),
        ("", "Freeship đến hết 31/12/2026.", "ended"),
        ("", "Khách mới nhập mã CHAO được giảm 10%, tối đa 100.000đ.", "no_rule"),
        ("", "Giảm 5% cho khách có sinh nhật trong tháng.", "no_rule"),
    ],
)
def test_a_fee_or_offer_is_held_against_the_rules(question, text, reason):
    checked = check(text, question)
    assert {one.reason for one in checked.conflicts} == {reason}
    assert (checked.conflicts[0].sentence.text in checked.text) == (reason == "no_rule")


def test_with_no_rules_the_text_stands_and_gives_the_rules_that_would_agree_with_it():
    text = (
        "Phí ship là 20.000đ trong TP.HCM và 30.000đ đi các tỉnh thành khác. Đơn từ 500.000đ được miễn phí ship. "
        "Nhập mã CHAO giảm 10% cho đơn từ 200k, tối đa 50k, từ 01/01/2027 đến 31/01/2027."
    )
    selling = Selling()
    for _ in range(4):
        checked = check(text, rules=selling.model_dump())
        assert checked.text == text
        selling = checked.conflicts[0].proposed
    assert reasons(text, rules=selling.model_dump()) == set()
    assert selling.model_dump(mode="json", exclude_defaults=True) == {
        "shipping": {"fee": 30_000, "zones": [{"name": "TP.HCM", "fee": 20_000}], "free_from": 500_000},
        "promotions": [
            {"name": "CHAO", "percent": 10, "max_discount": 50_000, "min_subtotal": 200_000, "code": "CHAO",
             "starts_on": "2027-01-01", "ends_on": "2027-01-31"}
        ],
    }  # fmt: skip


def test_where_no_orders_are_taken_only_dates_count():
    assert reasons("Phí ship 25k. Shop giảm 20% cho mọi đơn.", rules=None) == set()
    assert reasons("Giảm 20% đến hết 31/12/2026.", rules=None) == {"ended"}


def test_any_text_is_read_and_gains_no_figure_but_the_catalogues():
    pieces = """áo khoác dù|áo thun polo|sơ mi linen|size L|váy lụa|AK-01|giá|là|420k|350.000đ|0đ|2 cái|x2|từ|-|,|.|
|(|)|/|ship|freeship|đơn từ|giảm|10%|150%|mã ABC|đến 31/02|đến 5/1|$5|99999999999999đ|İ|năm trăm nghìn|Hà Nội|:|tổng"""
    draw, listed = random.Random(1), {70_000, *(one.price for one in VARIANTS)}
    for _ in range(500):
        text = " ".join(draw.choices(pieces.split("|"), k=draw.randint(1, 14)))
        text = fold(text) if draw.random() < 0.2 else text
        checked = check(text, draw.choice(["", COAT, "Phí ship?"]))
        assert (checked.text != text) == any(one.reason != "no_rule" for one in checked.conflicts), text
        for one in checked.conflicts:
            assert not one.rewrite or next(find_amounts(one.rewrite[2])).value in listed, text


@pytest.mark.parametrize(
    "text",
    [
        "Dạ có Cà phê Robusta 200k/kg, nửa ký 100k ạ.",
        "Dạ Cà phê Robusta 200k/kg. 1 lạng 20k ạ.",
        "Dạ Áo khoác dù 420k, lấy cặp thì 840k ạ.",
    ],
)
def test_a_part_or_a_multiple_of_an_old_price_is_held_back_with_it(text):
    assert check(text).text == ""
