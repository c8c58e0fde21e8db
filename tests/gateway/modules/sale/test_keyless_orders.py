"""Orders that the assistant takes with no model."""

import pytest

from brain.text.recipient import take_recipient
from tests.harness import ask, say

RECIPIENT = "Nguyễn Thị Lan 0901 234 567, 12 Lê Lợi, Quận 1, TP.HCM"


async def test_an_order_is_carried_from_the_first_question_and_placed_on_a_yes(store):
    await store.sell(promotions=[{"name": "Tết", "amount": 50_000, "code": "TET27", "advertised": False}])
    customer = await store.site.new_customer()

    async def told(text):
        return await ask(store.site, customer, text)

    assert "350.000đ" in await told("so mi linen gia sao shop")
    assert "Tổng cộng: 790.000đ" in await told("2 cái size M với 1 nón cói hết bao nhiêu")
    assert "tên người nhận, số điện thoại, địa chỉ" in await told("ok chốt nhé")
    assert "Tổng cộng: 810.000đ" in await told(RECIPIENT)
    assert "(Trắng / L): 2 × 370.000đ" in await told("sơ mi doi sang size L")
    assert "Tổng cộng: 800.000đ" in await told("TET27")
    assert await store.orders() == []
    await told("xác nhận")
    [order] = await store.orders()
    assert [(line["sku"], line["quantity"]) for line in order["lines"]] == [("SM-L", 2), ("NON-1", 1)]
    assert (order["total"], order["name"], order["phone"]) == (800_000, "Nguyễn Thị Lan", "0901234567")


@pytest.mark.parametrize(
    ("shipping", "hint"),
    [
        ({"fee": 30_000, "free_from": 200_000}, "Mua thêm 20.000đ nữa"),
        ({"fee": 30_000, "free_from": 300_000}, None),
        ({"fee": 0, "free_from": 200_000}, None),
        ({"free_from": 200_000}, None),
    ],
)
async def test_the_read_back_says_when_a_little_more_makes_shipping_free(store, shipping, hint):
    await store.sell(shipping=shipping)
    customer = await store.site.new_customer()
    await ask(store.site, customer, "lấy 2 nón cói")
    read_back = await ask(store.site, customer, RECIPIENT)
    assert hint in read_back if hint else "Mua thêm" not in read_back
    assert "đã lên đơn" in await ask(store.site, customer, "xác nhận")


async def test_a_choice_and_a_shortage_are_asked_about_and_the_draft_can_be_dropped(store):
    customer = await store.site.new_customer()
    assert "Trắng / M, Trắng / L" in await ask(store.site, customer, "lấy 4 áo sơ mi linen")
    assert "còn 3" in await ask(store.site, customer, "size L")
    assert "3 × 370.000đ" in await ask(store.site, customer, "lay 3 cai")
    assert "chưa lên đơn" in await ask(store.site, customer, "thôi không lấy nữa")
    assert await store.shop.items(f"{store.shop.assistant}/order-drafts") == []


async def test_what_is_not_wholly_understood_is_left_to_staff(store):
    customer = await store.site.new_customer()
    await say(store.site, customer, "lấy 2 nón cói thêu chữ Mây")
    await store.gateway.settle()
    await say(store.site, customer, RECIPIENT)
    await store.gateway.settle()
    draft = await store.shop.get(f"{await store.path(customer)}/order-draft")
    assert (draft["is_guess"], draft["lines"][0]["sku"], draft["read_back"]) == (True, "NON-1", [])
    assert draft["phone"] == "0901234567"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Lan 0901234567 12 Lê Lợi, Huế", ("Lan", "0901234567", "12 Lê Lợi, Huế")),
        ("gui ve 8 Kim Ma, Ba Dinh. Do Thi Yen sdt 0978000923", ("Do Thi Yen", "0978000923", "8 Kim Ma, Ba Dinh")),
        ("thôn 3 xã Ea Tu, Buôn Ma Thuột nhé shop", (None, None, "thôn 3 xã Ea Tu, Buôn Ma Thuột")),
        ("lấy 2 cái đi, 1 xanh 1 đen cùng size", (None, None, None)),
        ("32 Đội Cấn, Ba Đình", (None, None, "32 Đội Cấn, Ba Đình")),
        ("5 Lê Duẩn, Hải Châu, Đà Nẵng, Minh, 0901234567", ("Minh", "0901234567", "5 Lê Duẩn, Hải Châu, Đà Nẵng")),
        ("Tên: Đạt\nĐịa chỉ: 15/3 Lê Lợi\nQuận 1, HCM", ("Đạt", None, "15/3 Lê Lợi, Quận 1, HCM")),
        ("Vy 0901234567 7 Lê Lợi, Huế, lấy 2 hộp nhé", ("Vy", "0901234567", "7 Lê Lợi, Huế")),
        ("Vy 0901234567 Sky Garden, toà B, Quận 7", ("Vy", "0901234567", "Sky Garden, toà B, Quận 7")),
        ("đổi sđt thành 0901234567 nhé", (None, "0901234567", None)),
        ("Lan\n0901234567\n12 Lê Lợi\nHuế", ("Lan", "0901234567", "12 Lê Lợi, Huế")),
        ("Tuấn 0901234567 nhà ở 45 Hàng Bài, Hoàn Kiếm", ("Tuấn", "0901234567", "45 Hàng Bài, Hoàn Kiếm")),
        ("1 xanh, 1 den", (None, None, None)),
        ("ok shop 0901234567", (None, "0901234567", None)),
    ],
)
def test_a_recipient_is_read_without_labels(text, found):
    details, _ = take_recipient(text, lambda _: False, is_awaited=True)
    assert tuple(map(details.get, ("name", "phone", "address"))) == found
