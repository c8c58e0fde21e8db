"""Whole conversations about an order, in a shop for pets and gardens, with no model."""

from dataclasses import replace
from zoneinfo import ZoneInfo

import pytest

from brain.orders.draft import products_in
from brain.orders.sale import Sale
from config.selling import Selling
from tests.brain.reply.shop import open_shop
from tests.brain.reply.talk import decisions_on, is_read_back

GOODS = """\
| Tên sản phẩm | Màu | Size | ĐVT | Giá | Tồn |
|---|---|---|---|---|---|
| Vòng cổ da Bobo | Đỏ | S | cái | 80.000đ | 9 |
| Vòng cổ da Bobo | Đỏ | M | cái | 80.000đ | 9 |
| Vòng cổ da Bobo | Kem | S | cái | 80.000đ | 9 |
| Vòng cổ da Bobo | Kem | M | cái | 80.000đ | 9 |
| Vòng cổ da Bobo | Đen | M | cái | 80.000đ | 0 |
| Pate Whiskas | | | lon | 30.000đ | 50 |
| Cát đậu nành Cature | | | túi | 120.000đ | 50 |
| Máy lọc nước Petkit | | | cái | 690.000đ | 5 |
| Máy lọc nước Catit | | | cái | 450.000đ | 5 |
| Phân trùn quế | | | kg | 20.000đ | 90 |
"""
RULES = Selling(
    shipping={
        "fee": 35_000,
        "free_from": 600_000,
        "zones": [
            {"name": "Nội thành Đà Nẵng", "places": ["Hải Châu", "Sơn Trà"], "fee": 15_000},
            {"name": "TP.HCM", "fee": 25_000},
        ],
    },
    promotions=[{"name": "Sen mới", "amount": 20_000, "min_subtotal": 200_000, "code": "SEN20"}],
)
RECIPIENT = "Lan 0901234567, 12 Lê Lợi, Huế"
COLLAR, PATE, LITTER = "Vòng cổ da Bobo", "lon × Pate Whiskas", "túi × Cát đậu nành Cature"


@pytest.fixture
async def talk(database, settings):
    """Gives the decisions on some messages. Staff never answer."""
    async with open_shop(database, settings, GOODS) as shop:
        assistant = replace(shop.assistant(), sale=Sale(RULES, ZoneInfo("Asia/Ho_Chi_Minh"), loaded=1))
        yield lambda *texts: decisions_on(shop, assistant, texts)


ORDERS = [
    (["pate whiskas giá sao", "cho mình 3 hộp"], f"3 {PATE}"),
    (["lay 2 lon pate vs 1 tui cat dau nanh"], f"2 {PATE}; 1 {LITTER}"),
    (["lấy 2 vòng cổ, 1 đỏ 1 kem size M"], f"1 cái × {COLLAR} (Đỏ / M); 1 cái × {COLLAR} (Kem / M)"),
    (["lấy 2 vòng cổ bobo", "màu đỏ", "M"], f"2 cái × {COLLAR} (Đỏ / M)"),
    (["lấy 1 vòng cổ đỏ size S", "à đổi màu kem nha"], f"1 cái × {COLLAR} (Kem / S)"),
    (["lấy 2 vòng cổ đen size M", "vậy lấy màu đỏ"], f"2 cái × {COLLAR} (Đỏ / M)"),
    (["có máy lọc nước nào", "lấy 2 cái", "catit"], "2 cái × Máy lọc nước Catit"),
    (["có máy lọc nước nào", "lấy cái 690k"], "1 cái × Máy lọc nước Petkit"),
    (["có máy lọc nước nào", "lấy cái rẻ nhất"], "1 cái × Máy lọc nước Catit"),
    (["có máy lọc nước nào", "petkit bảo hành mấy tháng", "ok lấy con đó"], "1 cái × Máy lọc nước Petkit"),
    (["pate với cát đậu nành giá sao", "lấy mỗi loại 2"], f"2 {PATE}; 2 {LITTER}"),
    (["lấy 2 cái máy lọc nước", "cát đậu nành bn", "lấy 1 túi", "catit"], f"2 cái × Máy lọc nước Catit; 1 {LITTER}"),
    (["pate bn", "cát đậu nành thì sao", "lấy cả hai"], f"1 {PATE}; 1 {LITTER}"),
    (["pate còn ko", "còn thì lấy e 2 lon, mèo nhà e kén ăn lắm"], f"2 {PATE}"),
    (["lay 2 lon pate va 1 tui cat", "ko lay pate nua"], f"1 {LITTER}"),
    (["lấy 5 lon pate và 1 túi cát", "bớt 2 lon pate"], f"3 {PATE}; 1 {LITTER}"),
    (["lấy 5 lon pate và 1 túi cát", "chỉ lấy pate thôi"], f"5 {PATE}"),
    (["lấy 1 máy lọc petkit và 2 lon pate", "đổi petkit sang catit"], f"1 cái × Máy lọc nước Catit; 2 {PATE}"),
    (["lấy 2 lon pate", "tăng lên 4 lon được không", "bớt chút đi shop"], f"4 {PATE}"),
    (["lấy nửa ký phân trùn quế", "thêm 2 lạng nữa"], "0.7 kg × Phân trùn quế"),
    (["2 ký rưỡi phân trùn với 2 lon pate hết bn", "ok chốt"], f"2.5 kg × Phân trùn quế; 2 {PATE}"),
    (["lấy 2 vòng cổ đỏ size S khắc tên Mun", "0901234567", "2 vòng cổ đỏ size S"], f"2 cái × {COLLAR} (Đỏ / S)"),
]


async def test_the_goods_that_were_said_are_read_back_and_confirmed(talk):
    for said, goods in ORDERS:
        *_, read, confirmed = await talk(*said, RECIPIENT, "ừ gửi đi con")
        assert is_read_back(read), said
        assert (products_in(confirmed.order.draft.lines), confirmed.order.is_confirmed) == (goods, True), said


async def test_an_order_is_never_read_back_without_what_was_not_understood(talk):
    for said in [
        ["lấy 2 lon pate với 1 cái lồng chim"],
        ["lấy 1 cái lồng chim", "thêm 2 lon pate"],
        ["có máy lọc nước nào", "lấy con đó", "thêm 2 lon pate"],
        ["lấy 2 lon pate", "đổi qua vị cá ngừ"],
        ["lấy 2 lon pate và 1 túi cát", "lấy 3 thôi"],
        ["lấy 2 lon pate và 1 túi cát", "bỏ cái lồng đi"],
        ["pate giá sao", "nếu rẻ thì lấy 2 lon"],
        ["lấy 2 thùng pate"],
        ["lấy 2 lon pate", "pate, " * 160],
    ]:
        assert not any(map(is_read_back, await talk(*said, RECIPIENT, "ok"))), said


async def test_a_guess_is_asked_about_and_staff_keep_the_words(talk):
    unsure, asked, read = await talk("lấy 2 lon pate loại cho mèo già", RECIPIENT, "3 lon pate whiskas")
    assert (unsure.handoff, unsure.order.draft.is_guess) == ("unknown", True)
    assert "nhắn lại" in asked.reply
    assert (is_read_back(read), read.order.draft.is_guess) == (True, False)
    assert "mèo già" in read.order.draft.note


async def test_only_a_plain_refusal_drops_the_draft(talk):
    for text, is_dropped in [("đắt quá, thôi khỏi nha", True), ("lỡ đặt rồi có hủy được ko", False), ("bớt đi", False)]:
        _, decision = await talk("lấy 2 lon pate", text)
        assert bool(decision.order and decision.order.draft is None) == is_dropped, text


async def test_a_code_a_note_and_a_question_go_with_the_order(talk):
    small, enough, _, placed = await talk(
        "lay 2 lon pate, ap ma sen20 nha",
        "thêm 2 túi cát, ship Sơn Trà bn",
        "Tú 0901234567 số 3 Phan Văn Trị Gò Vấp",
        "đúng rồi, gọi trước khi giao",
    )
    assert "60.000đ chưa đủ để dùng mã SEN20" in small.reply
    assert "Sơn Trà là 15.000đ" in enough.reply
    draft = placed.order.draft
    assert (placed.order.is_confirmed, draft.totals.total, draft.note) == (True, 305_000, "gọi trước khi giao")


async def test_the_rules_answer_the_very_thing_asked(talk):
    for text, told, untold in [
        ("ship hải châu nhiêu shop", "Hải Châu là 15.000đ", "35.000đ"),
        ("gui ve nghe an phi ship bn", "Nghệ An là 35.000đ", "15.000đ"),
        ("ship gò vấp bao nhiêu", "TP.HCM là 25.000đ", "35.000đ"),
        ("ship đà nẵng bn", "Nội thành Đà Nẵng: 15.000đ", " là "),
        ("mua bao nhiêu thì miễn ship", "từ 600.000đ", "35.000đ"),
        ("đơn 650k có tính ship ko", "650.000đ không mất phí", "35.000đ"),
        ("đơn 150k xài mã SEN20 đc ko", "chưa đủ", "dùng được"),
        ("đơn 250k xài mã SEN20 đc ko", "dùng được", "chưa đủ"),
        ("3 túi cát với 1kg phân trùn ship Huế tổng bn", "Tổng cộng: 415.000đ", "chưa tính"),
    ]:
        [decision] = await talk(text)
        assert (decision.handoff, told in decision.reply, untold in decision.reply) == (None, True, False), text
    for text in ["ship đi úc bn", "đổi trả có mất phí ship ko", "mã SEN20 sao nhập bị lỗi"]:
        [decision] = await talk(text)
        assert decision.handoff, text
