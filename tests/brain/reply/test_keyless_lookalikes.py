"""Words that may be grammar, a unit or a name, in a general store with no model."""

from dataclasses import replace
from zoneinfo import ZoneInfo

import pytest

from brain.orders.draft import products_in
from brain.orders.sale import Sale
from config.selling import Selling
from tests.brain.reply.shop import open_shop
from tests.brain.reply.talk import decisions_on, is_read_back

GOODS = """\
| Tên sản phẩm | Danh mục | Quy cách | Dùng cho | Ghi chú | Giá | Tồn |
|---|---|---|---|---|---|---|
| Bột giặt Omo | Giặt giũ | 800g | | | 40.000đ | 0 |
| Bột giặt Omo | Giặt giũ | 3kg | | | 140.000đ | 20 |
| Bột giặt Omo | Giặt giũ | 1kg túi zip | | | 55.000đ | 0 |
| Giỏ quà An Khang | Quà | | | bánh quy + mứt sen | 300.000đ | 20 |
| Sữa hạt TH | Đồ uống | | | không lactose | 30.000đ | 20 |
| Sữa dâu Vinamilk | Đồ uống | | | | 8.000đ | 20 |
| Túi tote canvas | Túi | | | đen, trắng, be | 90.000đ | 20 |
| Hộp bút Deli | Học tập | | | | 35.000đ | 20 |
| Bộ dao Sunhouse | Bếp | | | | 250.000đ | 20 |
| Chảo chống dính Tefal | Bếp | | | | 320.000đ | 20 |
| Cây lau nhà Lock | Dọn dẹp | | | | 180.000đ | 20 |
| Cần tây sấy | Đồ khô | 100g | | | 45.000đ | 20 |
| Chả cá thu | Đồ khô | 500g | | | 120.000đ | 20 |
| Chả cá lóc | Đồ khô | 500g | | | 95.000đ | 20 |
| Nồi đất Bát Tràng | Bếp | | | | 110.000đ | 20 |
| Tiêu đen Bà Rịa | Đồ khô | 100g | | | 30.000đ | 20 |
| Bột ca cao | Đồ khô | 200g | | | 70.000đ | 20 |
| Phấn phủ Innisfree | Trang điểm | | | | 150.000đ | 20 |
| Son lì Romand | Trang điểm | | | | 160.000đ | 20 |
| Cháo yến Yến Việt | Ăn liền | thùng 30 gói | | | 270.000đ | 20 |
| Cháo yến Yến Việt | Ăn liền | lốc 6 gói | | | 60.000đ | 20 |
| Quạt đứng Senko | Điện | | | | 400.000đ | 20 |
| Áo thun Coolmate | Áo | | | | 150.000đ | 20 |
| Viên canxi Ostelin | Vitamin | | Bà bầu | | 420.000đ | 20 |
| Kẹo dẻo cho bé Pika | Vitamin | | Trẻ em | | 220.000đ | 20 |
| Siro kẽm Zinc | Vitamin | | Trẻ em | | 120.000đ | sắp hết |
"""
RULES = Selling(
    shipping={
        "fee": 35_000,
        "zones": [
            {"name": "Trung tâm", "places": ["Quận 1", "Quận 3", "Phú Nhuận"], "fee": 15_000},
            {"name": "TP.HCM", "fee": 25_000},
        ],
    },
    promotions=[
        {"name": "Xuân", "percent": 10, "max_discount": 50_000, "code": "XUAN"},
        {"name": "Hè", "amount": 10_000, "code": "HE20", "ends_on": "2020-08-01"},
    ],
)
RECIPIENT = "Lan 0901234567, 12 Lê Lợi, Huế"
OMO, PAN, TOTE = "Bột giặt Omo (3kg)", "Chảo chống dính Tefal", "Túi tote canvas"


@pytest.fixture
async def talk(database, settings):
    async with open_shop(database, settings, GOODS) as shop:
        assistant = replace(shop.assistant(), sale=Sale(RULES, ZoneInfo("Asia/Ho_Chi_Minh"), loaded=1))
        yield lambda *texts: decisions_on(shop, assistant, texts)


async def ordered(talk, *said):
    decision = (await talk(*said, RECIPIENT))[-1]
    return products_in(decision.order.draft.lines) if is_read_back(decision) else None


async def check(talk, *cases):
    assert [(said, await ordered(talk, *said)) for *said, _ in cases] == [(said, goods) for *said, goods in cases]


async def test_a_counted_container_is_the_unit_of_the_goods_spoken_of(talk):
    await check(
        talk,
        ("omo 3kg giá sao", "lấy 2 túi nhé", f"2 × {OMO}"),
        ("lấy 1 túi omo 3kg", "thôi lấy 4 túi đi", f"4 × {OMO}"),
        ("lay 1 omo 3kg", "them 2 tui nua", f"3 × {OMO}"),
        ("bột giặt omo bn", "lấy 2 túi đó", f"2 × {OMO}"),
        ("chảo tefal bn", "lấy 2", f"2 × {PAN}"),
        ("cháo yến lốc 6 gói bn", "lấy 2 thùng", "2 × Cháo yến Yến Việt (thùng 30 gói)"),
        ("phấn phủ bn", "lấy 2 hộp nha", "2 × Phấn phủ Innisfree"),
        ("son romand còn ko", "cho mình 3 cây nhé", "3 × Son lì Romand"),
        ("túi tote bn", "lấy 2 túi nhé", f"2 × {TOTE}"),
        ("omo 3kg giá sao", "lấy 2 túi tote", f"2 × {TOTE}"),
        ("áo thun bn", "lấy 1 cái túi nhé", f"1 × {TOTE}"),
        ("lấy 1 áo thun", "thêm 1 túi nữa", None),
    )


async def test_goods_that_are_spelled_like_a_measure_are_counted(talk):
    await check(
        talk,
        ("lấy 2 cần tây sấy", "2 × Cần tây sấy (100g)"),
        ("lấy 2 phấn phủ", "2 × Phấn phủ Innisfree"),
        ("lấy 1 túi omo 3 cân", f"1 × {OMO}"),
        ("lấy 2 thùng cháo yến loại 30 gói", "2 × Cháo yến Yến Việt (thùng 30 gói)"),
        ("cho mình 3 lốc cháo yến 6 gói", "3 × Cháo yến Yến Việt (lốc 6 gói)"),
    )


async def test_a_line_is_removed_without_diacritics_where_sets_are_sold(talk):
    both = "lay 1 chao tefal va 1 son romand"
    await check(
        talk,
        (both, "bo cai chao di", "1 × Son lì Romand"),
        (both, "thoi bo son ra nhe", f"1 × {PAN}"),
        (both, "bo mon son", f"1 × {PAN}"),
        ("lay 1 chao tefal", "them 1 bo dao di", f"1 × {PAN}; 1 × Bộ dao Sunhouse"),
        ("lay 1 chao tefal", "bo dao bn", f"1 × {PAN}"),
    )


async def test_goods_named_in_a_question_for_staff_stay_the_subject(talk):
    await check(
        talk,
        ("chảo tefal có xài bếp từ ko", "có mã giảm giá ko", "lấy 2 cái đó", f"2 × {PAN}"),
        ("son romand bn", "quạt senko chạy êm ko", "ship huế bn", "lấy 1 cái", "1 × Quạt đứng Senko"),
        ("có cánh quạt senko ko", "lấy 2 cái", None),
        ("có cánh quạt senko ko", "ship huế bn", "lấy 2 cái", None),
        ("nắp chảo tefal bn", "lấy 1 cái", None),
    )


async def test_a_recipient_called_huy_cancels_nothing(talk):
    for said in [
        ["Huy 0901234567, 12 Le Loi, Hue"],
        ["tran van huy, 0901234567, 12 le loi, hue"],
        ["Lan 0901234567, 12 Phan Huy Ich, Go Vap"],
        ["0901234567, 12 Le Loi, Hue", "Huy"],
        ["0901234567, 12 Le Loi, Hue", "Quang Huy"],
    ]:
        assert is_read_back((await talk("lay 1 chao tefal", *said))[-1]), said
    for text in ["huy don 0901234567", "hủy", "Hủy", "huy don nhe", "Thôi Khỏi"]:
        assert (await talk("lay 1 chao tefal", text))[-1].order.draft is None, text


async def test_a_colour_that_is_no_variant_is_kept_as_the_note(talk):
    *_, read = await talk("lấy 1 túi tote màu đen", "đổi màu trắng nha", RECIPIENT)
    assert f"{TOTE}: trắng" == read.order.draft.note
    for said in [["lấy 2 túi tote, 1 màu đen, 1 màu trắng"], ["lấy 1 túi tote màu đen", "thêm 1 cái màu trắng"]]:
        draft = (await talk(*said))[-1].order.draft
        assert (sum(line.quantity for line in draft.lines), draft.note) == (2, f"{TOTE}: đen\n{TOTE}: trắng")


async def test_the_very_thing_asked_is_answered(talk):
    wrong = []
    for text, told, untold in [
        ("cha ca thu bn", "120.000đ", "95.000đ"),
        ("2 cha ca thu voi 1 cha ca loc tong bn", "335.000đ", "mẫu"),
        ("noi dat gia sao", "110.000đ", "ghi nhận"),
        ("tieu den bao nhieu 1 tui", "30.000đ", "chưa"),
        ("vitamin cho bà bầu có loại nào", "Ostelin", "Pika"),
        ("giỏ quà an khang gồm những gì", "mứt sen", "chưa"),
        ("sữa nào không có lactose", "Sữa hạt", "Vinamilk"),
        ("giỏ quà tầm 2-3 trăm", "An Khang", "chưa"),
        ("siro kẽm còn ko", "còn hàng", "hết"),
        ("ship gò vấp bn", "Gò Vấp là 25.000đ", "15.000đ"),
        ("ship phú nhuận bn", "15.000đ", "25.000đ"),
        ("đơn 900k dùng mã XUAN giảm bao nhiêu", "được giảm 50.000đ", "90.000đ"),
        ("mã HE20 còn xài được ko", "hết hạn", "10.000đ"),
        ("để chị hỏi chồng đã nhé", "hẹn gặp lại", "giá"),
    ]:
        [one] = await talk(text)
        if one.handoff or told not in one.reply or untold in one.reply:
            wrong.append((text, one.handoff, one.reply))
    assert wrong == []


async def test_a_price_is_no_answer_to_what_goods_contain_or_lack(talk):
    for text in ["bộ dao sunhouse gồm những gì", "có sữa nào không có dâu", "chả không có cá thu giá sao"]:
        [decision] = await talk(text)
        assert not decision.is_answer, text


async def test_the_fees_are_no_answer_to_another_question_about_them(talk):
    for text in ["phí ship bên nào chịu", "tiền ship ai trả", "phí ship trả trước hả", "tiền ship đưa shipper à"]:
        [decision] = await talk(text)
        assert decision.handoff, text
