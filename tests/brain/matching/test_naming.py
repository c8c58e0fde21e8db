"""The ways in which customers name goods, across trades."""

import re

import pytest

from brain.matching.catalogue import Catalogue
from tests.brain.documents.samples import read
from tests.brain.matching.support import draft, sent, shop

SHOP = shop(
    *read(
        """Tên hàng - quy cách,Nhóm,Hiệu,Phân loại,ĐVT,Giá,Tồn,Tình trạng,Ghi chú
Bàn gỗ thông,Nội thất,,,cái,900000,3,,
Bàn học gỗ ép,Nội thất,,,cái,450000,3,,
Nệm Kim Cương 1m6,Nệm,,,tấm,3200000,3,,
Nệm Kim Cương 1m8,Nệm,,,tấm,3600000,3,,
Kính cường lực 8mm,Kính,,,tấm,410000,3,,
Kính cường lực 10mm,Kính,,,tấm,520000,3,,
Trà sen Tây Hồ 500g,Trà,,,hộp,310000,3,,
Trà sen Tây Hồ 1kg,Trà,,,hộp,590000,3,,
Ổi lê,Trái cây,,,kg,30000,9,,
Mận hậu,Trái cây,,,kg,80000,9,,
NRC Sunlight chanh,Rửa chén,,,chai,32000,9,,
Gel Earth Choice,Rửa chén,,,chai,28000,9,,
Camera Imou 2K,Camera,Imou,,cái,610000,2,,
Camera Ezviz C6N,Camera,Ezviz,,cái,480000,2,,
Quạt lửng Asia,Quạt,Asia,,cái,390000,2,,
Quạt trần đèn Vinawind,Quạt,Vinawind,,cái,1400000,0,,
Quạt trần Panasonic,Quạt,Panasonic,,cái,2900000,2,,
Máy lạnh Gree,Điện lạnh,Gree,,bộ,6100000,2,,
Điều hòa Funiki,Điện lạnh,Funiki,,bộ,4700000,2,,
Kindle Oasis,Máy đọc,,,cái,3300000,1,Cũ 98%,
Vợt Victor 90K Metallic,Vợt,,,cây,3100000,1,,
Vợt Victor 90K Pro,Vợt,,,cây,3900000,1,,
Mũ Protec,Mũ bảo hiểm,,,cái,350000,2,,
Kính chắn gió,Mũ bảo hiểm,,,cái,90000,2,,
Lốp Maxxis,Lốp,,,cái,430000,2,,
Vỏ Kenda,Lốp,,,cái,260000,2,,
Lan tím 7 cành,Hoa,,,chậu,1750000,2,,
Loa JBL Go,Loa,,5W,cái,990000,2,,Mới nguyên hộp
Loa JBL Go mới,Loa,,7W,cái,1200000,2,,
Kindle Scribe,Máy đọc,,,cái,7000000,1,Mới,
Kindle Scribe,Máy đọc,,,cái,5000000,1,Cũ 95%,
Kindle Basic,Máy đọc,,,cái,3500000,1,Mới,
Máy hút bụi pin Deerma,Máy hút bụi,,,cái,1100000,2,,
Ghế đẩu nhựa,Ghế,,,cái,40000,2,,
Ghế tựa gỗ kèm đẩu,Ghế,,,cái,600000,2,,
Số Đỏ,Văn học,,,cuốn,61000,4,,Vũ Trọng Phụng
Ốp điện thoại Nillkin,Phụ kiện,Nillkin,,cái,99000,4,,
""",
        "giá.csv",
    ).chunks
)


def prices(reply):
    return [int(price.replace(".", "")) // 1000 for price in re.findall(r"giá ([\d.]+)đ", reply or "")]


@pytest.mark.parametrize(
    ("asked", "thousands"),
    [
        ("nệm kc 1.6m giá sao", [3200]),
        ("nem 1m8 bn 1 tam", [3600]),
        ("kính 10 ly bao nhiêu", [520]),
        ("trà sen nửa ký giá sao", [310]),
        ("trà sen 1000g còn ko", [590]),
        ("trai cay nao duoi 50k", [30]),
        ("nrc nào dưới 30k", [28]),
        ("camera 2k giá bn", [610]),
        ("máy lạnh nào dưới 5 triệu", [4700]),
        ("vợt victor 90k giá sao", [3100, 3900]),
        ("sách vũ trọng phụng có cuốn nào", [61]),
        ("lan tím 7 cành còn ko", [1750]),
        ("loa jbl 5w mới giá sao", [990]),
        ("kindle mới rẻ nhất", [3500]),
        ("kính cường lực 8 vs 10 giá sao", [410, 520]),
        ("quạt vinawind còn ko", [1400, 2900, 390]),
    ],
)
async def test_it_finds_what_is_meant_and_has_no_doubt(asked, thousands):
    drafted = await draft(SHOP, asked)
    assert prices(drafted.reply) == thousands
    assert "chưa" not in drafted.reply and not drafted.incomplete


async def test_nothing_is_called_the_cheapest_if_another_reading_has_a_cheaper_one():
    reply = await sent(SHOP, "bàn gỗ nào rẻ nhất")
    assert prices(reply) == [450, 900] and "tùy loại" in reply
    assert prices(await sent(SHOP, "mũ bảo hiểm nào rẻ nhất")) == [90, 350]
    assert prices(await sent(SHOP, "bàn gỗ dưới 500k")) == [450]


async def test_a_lacking_size_is_named_and_the_nearest_comes_first():
    reply = await sent(SHOP, "kính cường lực 12mm giá bao nhiêu")
    assert "chưa thấy đúng loại “12mm”" in reply and prices(reply) == [520, 410]


@pytest.mark.parametrize(
    ("asked", "word", "thousands"),
    [
        ("ghế đẩu gỗ giá sao", "đẩu", [600]),
        ("quạt đứng asia giá sao", "đứng", [390]),
        ("camera ezviz xoay giá bn", "xoay", [480]),
    ],
)
async def test_a_word_that_may_only_describe_it_is_named_and_staff_are_called(asked, word, thousands):
    drafted = await draft(SHOP, asked)
    assert f"chưa chắc về ý “{word}”" in drafted.reply and drafted.incomplete
    assert prices(drafted.reply) == thousands


@pytest.mark.parametrize(
    "asked",
    [
        "cánh quạt asia giá bn",
        "quạt asia tốn bao nhiêu điện",
        "quạt asia có hẹn giờ không",
        "pin máy hút bụi deerma giá bn",
        "vỏ maxxis giá sao",
        "nệm kim cương độ dày bao nhiêu",
        "đồ uống nào dưới 50k",
        "camera xoay rẻ nhất",
        "điện thoại nào dưới 3 triệu",
        "da cam on em nhieu",
    ],
)
async def test_it_gives_no_price_for_another_question(asked):
    reply = await sent(SHOP, asked) or ""
    assert not prices(reply) and "sản phẩm nào" not in reply


@pytest.mark.parametrize("asked", ["2kg ổi với 3kg mận hết bao nhiêu", "2 túi mận 500g bao nhiêu"])
def test_a_weight_is_never_left_out_of_a_sum(asked):
    offer = Catalogue(SHOP.entries).look_up(asked)
    assert offer.quantities not in ([1, 1], [2])


async def test_second_hand_goods_are_said_to_be_so():
    assert "Cũ 98%" in await sent(SHOP, "kindle oasis giá bao nhiêu")
