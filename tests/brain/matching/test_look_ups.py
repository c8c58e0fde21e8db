import re
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.catalogue.budgets import PriceRange, take_budget, with_figures
from tests.brain.documents.samples import read
from tests.brain.matching.support import draft, sent, shop

SHOP = shop(
    *read(
        """Tên,Nhóm,Dung tích,Giá,Tồn,Xuất xứ,Ghi chú
Nồi chiên không dầu Philips HD9252,Nồi chiên,4.1L,2.490.000,3,Hà Lan,
Nồi chiên không dầu Sunhouse SHD4026,Nồi chiên,6L,1.290.000,5,Việt Nam,
Nồi chiên Lock&Lock EJF357,Nồi chiên,5.2L,990.000,0,Hàn Quốc,
Aqua T219,,,4.990.000,2,,
Kem chống nắng Anessa,Chống nắng,20ml,250.000,4,Nhật,Cho da dầu
Kem chống nắng Anessa,Chống nắng,60ml,580.000,4,Nhật,Cho da dầu
Kem chống nắng Biore,Chống nắng,50g,180.000,9,Nhật,Không hợp da dầu
Bỉm Merries M,Bỉm tã,,375.000,6,Nhật,Bé 6-11kg
Tã Bobby XL,Bỉm tã,,305.000,6,Việt Nam,Bé 12-17kg
""",
        "giá.csv",
    ).chunks
)


def prices(reply):
    return [int(price.replace(".", "")) // 1000 for price in re.findall(r"giá ([\d.]+)đ", reply or "")]


@pytest.mark.parametrize(
    ("asked", "thousands"),
    [
        ("nồi chiên philips bn", [2490]),
        ("philip 9252 gia sao", [2490]),
        ("noi chien sun house nhieu tien", [1290]),
        ("tủ lạnh Aqua T219 giá bao nhiêu", [4990]),
        ("kcn anessa chai to nhiêu", [580]),
        ("anesa 20ml con k", [250]),
        ("locknlock còn ko", [990, 1290, 2490]),
        ("dưới 2tr có nồi chiên nào", [1290]),
        ("nồi chiên tầm hai triệu rưỡi", [2490]),
        ("có gì từ 2 triệu trở lên", [2490, 4990]),
        ("nồi chiên nào rẻ nhất", [1290]),
        ("bỉm 400k có ko", [375, 305]),
        ("nồi chiên 1tr3 có ko", [1290]),
        ("bỉm nào đắt nhất", [375]),
        ("có kem chống nắng nào cho da dầu ko", [250, 580]),
        ("bé 13kg dùng bỉm nào", [305]),
        ("philips với sunhouse cái nào rẻ hơn", [1290, 2490]),
    ],
)
async def test_it_gives_just_the_products_that_answer(asked, thousands):
    assert prices(await sent(SHOP, asked)) == thousands


async def test_a_budget_that_buys_nothing_is_said_so_and_a_column_is_quoted():
    reply = await sent(SHOP, "nồi chiên dưới 500k")
    assert "chưa thấy mẫu nào" in reply and prices(reply) == [1290, 2490]
    assert (await sent(SHOP, "nồi philips xuất xứ ở đâu")).endswith("\nXuất xứ: Hà Lan")
    assert "Nồi chiên, Chống nắng, Bỉm tã" in await sent(SHOP, "shop bán những gì")


@pytest.mark.parametrize(
    "asked",
    [
        "mình ck 2.490.000 nồi philips rồi nhé",
        "nồi philips 2tr được không",
        "nồi philips cũ thu lại bao nhiêu",
        "nồi philips mua hôm qua bị hỏng",
        "nồi philips có nướng được bánh không",
        "máy rửa bát giá bao nhiêu",
    ],
)
async def test_naming_a_product_is_not_asking_its_price(asked):
    assert await sent(SHOP, asked) is None


@pytest.mark.parametrize(
    ("asked", "thousands"),
    [("cái thứ 2 còn không", [1290]), ("loại rẻ hơn bao nhiêu", [1290]), ("philips thì sao", [2490])],
)
async def test_a_follow_up_chooses_from_the_list(asked, thousands):
    assert prices(await sent(SHOP, asked, history=[("customer", "có những nồi chiên nào")])) == thousands


async def test_a_question_for_staff_still_chooses_from_the_list():
    history = [("customer", "có những nồi chiên nào"), ("customer", "con sunhouse bảo hành bao lâu")]
    assert prices(await sent(SHOP, "còn hàng không", history=history)) == [1290]


@pytest.mark.parametrize(
    ("text", "low", "high", "about"),
    [
        ("dưới 2tr5", None, 2500, None),
        ("ko quá 3 trăm rưỡi", None, 350, None),
        ("tầm 5 củ đổ lại", None, 5000, None),
        ("dưới 500", None, 500, None),
        ("tầm ba triệu rưỡi", None, None, 3500),
        ("trên dưới 6 triệu", None, None, 6000),
        ("tầm triệu rưỡi", None, None, 1500),
        ("khoảng mười hai triệu", None, None, 12_000),
        ("từ 5 triệu trở lên", 5000, None, None),
        ("từ 300 đến 400k", 300, 400, None),
        ("tầm 5 6 triệu", 5000, 6000, None),
    ],
)
def test_a_budget_in_any_spelling(text, low, high, about):
    budget, is_other_sum, _ = take_budget(with_figures(text))
    assert (budget, is_other_sum) == (PriceRange(*(one and Decimal(one * 1000) for one in (low, high, about))), False)


PIECES = "nồi chiên philips kcn 2 1,5 kg tr k size màu với , thêm lấy dưới rẻ nhất nhiêu thứ cái x 0 to khác còn mã ²"


@given(st.lists(st.lists(st.sampled_from(PIECES.split()), max_size=7).map(" ".join), min_size=1, max_size=3))
async def test_whatever_is_typed_only_the_catalogues_prices_are_given(messages):
    drafted = await draft(SHOP, messages[-1], history=[("customer", text) for text in messages[:-1]])
    listed = {entry.chunk.product.price // 1000 for entry in SHOP.entries}
    assert set(prices(drafted.reply)) <= listed
