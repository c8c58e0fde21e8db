"""Messages whose words fit goods that they are not about, in a shop with no model."""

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
| Tên sản phẩm | Danh mục | Phân loại | ĐVT | Ghi chú | Giá | Tồn |
|---|---|---|---|---|---|---|
| Giấy A4 Double A 500 tờ | Giấy | | ram | | 85.000đ | 20 |
| Giấy A4 IK Plus 500 tờ | Giấy | | ram | | 70.000đ | 20 |
| Giấy màu thủ công | Giấy | | tờ | | 1.000đ | 200 |
| Bút bi Deli - xanh | Bút | | cây | | 5.000đ | 0 |
| Bút bi Deli - đỏ | Bút | | cây | | 6.000đ | 50 |
| Bút máy Hero | Bút | | cây | | 45.000đ | 50 |
| Đèn bàn Rạng Đông | Học tập | | cái | | 190.000đ | 5 |
| Kìm cắt móng | Dụng cụ | | cái | | 35.000đ | 5 |
| Cà phê rang Buôn Mê | Đồ uống | | gói | pha phin | 95.000đ | 5 |
| Giày chạy bộ Bitis | Giày | Đen / 40 | đôi | | 700.000đ | 0 |
| Giày chạy bộ Bitis | Giày | Trắng / 40 | đôi | | 710.000đ | 3 |
| Giày chạy bộ Bitis | Giày | Trắng / 42 | đôi | | 720.000đ | 3 |
| Vợt Yonex Astrox | Vợt | | cây | | 2.000.000đ | 3 |
| Vợt Lining Axforce | Vợt | | cây | | 1.500.000đ | 3 |
"""


@pytest.fixture
async def talk(database, settings):
    async with open_shop(database, settings, GOODS) as shop:
        sale = Sale(Selling(shipping={"fee": 30_000}), ZoneInfo("Asia/Ho_Chi_Minh"), loaded=1)
        assistant = replace(shop.assistant(), sale=sale)
        yield lambda *texts: decisions_on(shop, assistant, texts)


async def thousands(talk, *said):
    reply = (await talk(*said))[-1].reply
    return [int(price.replace(".", "")) // 1000 for price in re.findall(r"(\d[\d.]+)đ", reply)]


async def ordered(talk, *said):
    decision = (await talk(*said, "Lan 0901234567, 12 Lê Lợi, Huế"))[-1]
    return products_in(decision.order.draft.lines) if is_read_back(decision) else None


async def test_other_goods_or_a_service_get_no_price_as_if_they_were_found(talk):
    asked = ["cắt móng bao nhiêu", "máy chạy bộ giá sao", "bàn học giá bn", "vợt yonex với lining cái nào nhẹ hơn"]
    decisions = {text: (await talk(text))[0] for text in asked}
    assert [text for text, decision in decisions.items() if not decision.handoff] == []
    assert await thousands(talk, "đồ cắt móng bao nhiêu") == [35]


async def test_the_cheapest_is_also_given_in_the_unit_that_most_are_sold_by(talk):
    assert await thousands(talk, "giấy nào rẻ nhất") == [1, 70]


async def test_sheets_are_not_counted_as_reams(talk):
    assert await thousands(talk, "5 tờ giấy double a bao nhiêu") == [85]
    assert await ordered(talk, "lấy 5 tờ giấy double a") is None
    assert await ordered(talk, "lấy 5 ram giấy double a") == "5 ram × Giấy A4 Double A 500 tờ"


async def test_rows_that_differ_after_a_dash_are_variants(talk):
    assert await thousands(talk, "bút bi deli xanh còn ko") == [5, 6]
    assert await thousands(talk, "bút bi deli đỏ giá sao", "có màu gì") == [6, 5]


async def test_another_colour_is_offered_in_the_size_that_was_asked_for(talk):
    assert 720 not in await thousands(talk, "giày bitis đen size 40 còn ko", "có màu khác ko")
    assert await ordered(talk, "giày bitis size 40 còn ko", "lấy 1 đôi") == "1 đôi × Giày chạy bộ Bitis (Trắng / 40)"


async def test_that_one_stays_in_an_order_beside_other_goods(talk):
    goods = await ordered(talk, "đèn bàn rạng đông giá sao", "lấy cái đó với 2 cây bút hero")
    assert goods == "1 cái × Đèn bàn Rạng Đông; 2 cây × Bút máy Hero"
