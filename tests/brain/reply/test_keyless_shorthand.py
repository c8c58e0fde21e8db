"""Sizes, brands and places as customers shorten them, and orders over several turns, in a shop with no model."""

import re
from dataclasses import replace
from zoneinfo import ZoneInfo

import pytest

from brain.orders.draft import products_in
from brain.orders.sale import Sale
from config.selling import Selling
from tests.brain.reply.shop import open_shop
from tests.brain.reply.talk import decisions_on, is_read_back

GOODS = """\
| Tên sản phẩm | Danh mục | Phân loại | ĐVT | Giá | Tồn |
|---|---|---|---|---|---|
| Đệm cao su Kymdan | Đệm | 1m6 x 2m | tấm | 9.600.000đ | 5 |
| Đệm cao su Kymdan | Đệm | 1m8 x 2m | tấm | 9.800.000đ | 5 |
| Đệm cao su Kim Cương | Đệm | 1m6 x 2m | tấm | 4.000.000đ | 5 |
| Khăn tắm Mollis | Khăn | | cái | 135.000đ | 17 |
| Hộp quà 3 khăn | Khăn | | hộp | 345.000đ | 9 |
| Nón KYT TT Course | Nón | | cái | 2.650.000đ | 2 |
| Sên DID Exciter 150 | Sên | | bộ | 515.000đ | 9 |
| Bugi NGK | Bugi | | cái | 80.000đ | 9 |
| Phuộc RCB Air Blade 125 | Phuộc | | bộ | 1.240.000đ | 9 |
| Phuộc RCB Lead 125 | Phuộc | | bộ | 1.300.000đ | 9 |
| Vỏ IRC 80/90-14 | Vỏ | | cái | 360.000đ | 9 |
| Vỏ IRC 90/90-14 | Vỏ | | cái | 415.000đ | 9 |
| Nhớt Motul Scooter | Nhớt | | chai | 120.000đ | 9 |
| Nhớt Castrol Power | Nhớt | | chai | 130.000đ | 9 |
| Đất sạch Tribat | Đất | | bao | 40.000đ | 9 |
| Cây hạnh phúc | Cây | | chậu | 950.000đ | 9 |
| Bể bơi Intex 1m47 | Bể bơi | | cái | 285.000đ | 9 |
| Bể bơi Intex 2m62 | Bể bơi | | cái | 790.000đ | 9 |
| Đèn pha NLMT Jindian | Đèn | AS vàng | bộ | 650.000đ | 9 |
| Đèn pha NLMT Jindian | Đèn | AS trắng | bộ | 660.000đ | 9 |
| Ổ cắm Lioa 3 lỗ dây 5m | Ổ cắm | | cái | 89.000đ | 9 |
| Ổ cắm Lioa 5 lỗ dây 3m | Ổ cắm | | cái | 99.000đ | 9 |
| Bàn phím cơ Aula | Bàn phím | | cái | 890.000đ | 9 |
| Bàn phím có dây Dell | Bàn phím | | cái | 189.000đ | 9 |
| Bộ phát wifi Tenda M72 | Mạng | | cái | 900.000đ | 9 |
| Router Tenda C54 | Mạng | | cái | 419.000đ | 9 |
| Mực khô loại 1 | Mực | 500g | gói | 760.000đ | 9 |
| Mực khô loại 1 | Mực | 1kg | gói | 1.480.000đ | 9 |
"""
RULES = Selling(
    shipping={"fee": 35_000, "zones": [{"name": "Gần", "places": ["Ô Môn"], "fee": 15_000}]},
    promotions=[{"name": "Xuân", "percent": 10, "code": "XUAN"}, {"name": "Quen", "amount": 20_000, "code": "QUEN"}],
)
RECIPIENT = "Lan 0901234567, 12 Lê Lợi, Huế"


@pytest.fixture
async def talk(database, settings):
    async with open_shop(database, settings, GOODS) as shop:
        assistant = replace(shop.assistant(), sale=Sale(RULES, ZoneInfo("Asia/Ho_Chi_Minh"), loaded=1))
        yield lambda *texts: decisions_on(shop, assistant, texts)


async def thousands(talk, *said):
    reply = (await talk(*said))[-1].reply
    return [int(price.replace(".", "")) // 1000 for price in re.findall(r"(\d[\d.]+)đ", reply)]


async def ordered(talk, *said):
    decision = (await talk(*said))[-1]
    return products_in(decision.order.draft.lines) if is_read_back(decision) else None


async def test_shortened_names_and_sizes_find_their_goods(talk):
    cases = {
        "đệm kymdan m8 giá sao": [9800],
        "dem kim dan 1m6x2m bn": [9600],
        "khan molis gia sao": [135],
        "nón KYT TT Course còn không": [2650],
        "sen did ex150 bn v shop": [515],
        "phuộc RCB cho AB 125 giá nhiêu": [1240],
        "vo irc 90/90-14 con ko": [415],
        "dat tribat gia nhiu": [40],
        "mực khô loại 1 giá sao": [760, 1480],
        "Nhỏ em gái nghe nói mê cây hạnh phúc lắm. Cây đó bán bao nhiêu vậy?": [950],
        "đèn năng lượng mặt trời ánh sáng vàng giá sao": [650],
        "o cam lioa 3 lo 5m con ko": [89],
        "bể bơi intex có mấy cỡ": [285, 790],
        "Bà bạn cô bảo cứ mua cái khăn tắm Mollis ấy. Cháu cho cô hỏi cái đó bao nhiêu tiền": [135],
        "phím cơ tầm 1 củ có mẫu nào": [890],
        "cục phát wifi tenda c54 mấy tiền": [],
        "nhớt với đất dưới 125k có gì": [120, 40],
    }
    assert {asked: await thousands(talk, asked) for asked in cases} == cases
    assert await thousands(talk, "bể bơi intex giá sao", "cái to hơn còn không") == [790]


async def test_a_sum_takes_the_fee_of_the_place_that_is_named(talk):
    assert (await thousands(talk, "3 khăn tắm mollis ship Ô Môn tổng bao nhiêu"))[-1] == 420
    assert (await thousands(talk, "lấy 1 bugi với 1 bao tribat, giao Ô Môn thì tổng bao nhiêu"))[-1] == 135
    assert (await thousands(talk, "bugi ngk bn", "ship Ô Môn nhiêu", "2 cái cả ship là bn"))[-1] == 175


async def test_staff_are_called_for_a_second_product_that_was_not_found(talk):
    (decision,) = await talk("báo giá bugi ngk với nhông dĩa")
    assert "80.000đ" in decision.reply and decision.handoff


async def test_the_cheapest_of_a_kind_is_not_the_last_one_named(talk):
    assert await thousands(talk, "nhớt castrol bn", "nhớt nào rẻ nhất") == [120]
    assert await thousands(talk, "nhớt castrol bn", "có nhớt dưới 125k ko") == [120]


async def test_one_who_asks_how_many_are_left_gets_the_count(talk):
    assert "còn 9 chai" in (await talk("nhớt motul còn mấy chai"))[0].reply


async def test_one_who_asks_for_more_than_there_is_hears_so(talk):
    (decision,) = await talk("cần 30 cái khăn tắm mollis, đủ ko")
    assert "chỉ còn 17 cái, chưa đủ 30" in decision.reply


async def test_two_codes_are_said_not_to_add_up(talk):
    (decision,) = await talk("nhập cả XUAN với QUEN được không")
    assert decision.reply.startswith("Mỗi đơn chỉ áp dụng một ưu đãi") and not decision.handoff


async def test_an_order_takes_the_goods_of_earlier_questions(talk):
    said = "nhớt motul bn", "bugi ngk giá sao", "lấy 2 chai nhớt đó với 1 cái bugi"
    assert await ordered(talk, *said, RECIPIENT) == "2 chai × Nhớt Motul Scooter; 1 cái × Bugi NGK"
    said = "nhớt motul bn", "bugi ngk giá sao", "cho chị mỗi thứ 2 nhé"
    assert await ordered(talk, *said, RECIPIENT) == "2 chai × Nhớt Motul Scooter; 2 cái × Bugi NGK"
    said = "đệm kymdan m8 giá sao", "cho em 1 tấm, thêm 2 khăn tắm mollis", "áp mã XUAN cho e với"
    goods = await ordered(talk, *said, "Phạm Ngọc Diễm 0772930641, giao 45 Lâm Văn Bền, Quận 7")
    assert goods == "1 tấm × Đệm cao su Kymdan (1m8 x 2m); 2 cái × Khăn tắm Mollis"


async def test_a_yes_without_diacritics_is_not_soil(talk):
    assert (await talk("lay 1 bugi ngk", RECIPIENT, "ok dat nhe"))[-1].order.is_confirmed


async def test_the_same_question_is_put_twice_and_then_staff_are_called(talk):
    first, second, third = await talk("lấy 1 chai nhớt", "Lan 0901234567", "12 Lê Lợi, Huế")
    assert first.reply == second.reply and not second.handoff
    assert third.handoff and first.reply not in third.reply


async def test_small_grumbles_around_a_question_pause_nothing(talk):
    story = "Mình chả rành gì, cũng không muốn mua đắt quá mà. Có nhớt nào 125k đổ lại không"
    assert (await talk(story))[0].handoff != "negative"
