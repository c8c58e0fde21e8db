import pytest

from brain.orders.matching import doubts_about
from brain.types import Message
from tests.brain.documents.samples import read
from tests.brain.matching.support import draft, faq, product, sent, shop

SHOP = shop(
    product("Áo sơ mi linen", 350000, variant="Trắng / M", sku="SM-01-M"),
    product("Áo sơ mi linen", 360000, variant="Đen / L", sku="SM-01-L", stock=0),
    product("Áo thun", 180000, sku="AT22", image_url="https://shop.example/tee.png"),
    product("Áo thun polo", 250000),
    product("Quần jean ống rộng", 420000),
    product("Quần jean ống đứng", 430000),
    product("iPhone 15 Pro", 25000000),
    product("Ốp lưng Galaxy S24", 90000),
    product("Giá đỡ laptop", 150000, stock=None),
    product("Túi cói", None),
    product("Canvas Tote Bag", "19.5", currency="USD"),
    faq("Phí ship 30k.", "Phí ship bao nhiêu?"),
)
WHITE = "Dạ, Áo sơ mi linen (Trắng / M): giá 350.000đ, còn hàng ạ."
BLACK = "Dạ, Áo sơ mi linen (Đen / L): giá 360.000đ, tạm hết hàng ạ."
BLACK += "\nShop đang có:\n• Áo sơ mi linen (Trắng / M): giá 350.000đ, còn hàng"
WHICH = "Dạ, anh/chị hỏi sản phẩm nào ạ? Anh/chị nhắn giúp em tên hoặc mã nhé."
NEAREST = "Dạ, em chưa thấy đúng "
TEE = "Dạ, Áo thun: giá 180.000đ, còn hàng ạ."
SHIRT_TALK = [("customer", "áo sơ mi linen giá bao nhiêu"), ("assistant", WHITE)]


@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        ("áo thun giá bao nhiêu", TEE),
        ("ao thun bn tien v shop", TEE),
        ("áo thun giá sao shop", TEE),
        ("áo thun còn ko", TEE),
        ("mã at22 còn hàng không", TEE),
        ("AT22", TEE),
        ("áo thun polo nhiêu", "Dạ, Áo thun polo: giá 250.000đ, còn hàng ạ."),
        ("sm01m giá?", WHITE),
        ("SM-01-L còn không", BLACK),
        ("áo sơ mi trắng giá bn", WHITE),
        ("so mi linen mau den con size L k", BLACK),
        ("giá đỡ laptop giá bao nhiêu", "Dạ, Giá đỡ laptop: giá 150.000đ ạ."),
        ("how much are the canvas tote bags?", "Canvas Tote Bag: price $19.50, in stock."),
        ("is the tote bag available", "Canvas Tote Bag: price $19.50, in stock."),
        (
            "áo sơ mi linen có màu gì",
            "Dạ, Áo sơ mi linen có các loại sau ạ:\n• Trắng / M: giá 350.000đ, còn hàng\n"
            "• Đen / L: giá 360.000đ, tạm hết hàng",
        ),
    ],
)
async def test_price_and_stock(asked, reply):
    assert await sent(SHOP, asked) == reply


@pytest.mark.parametrize(
    "asked",
    [
        "áo khoác giá bao nhiêu",
        "áo thun trẻ em giá bao nhiêu",
        "ốp iphone 15 pro giá bao nhiêu",
        "AT23 giá bao nhiêu",
        "áo thun có màu gì",
        "áo thun giá sỉ bao nhiêu",
        "áo thun nặng bao nhiêu",
        "áo thun size bao nhiêu",
        "áo thun có giảm giá không",
        "áo thun có giặt máy được không",
        "khi nào áo thun có hàng",
        "áo thun giá 100k nhé",
        "mình lấy áo thun",
        "giá đỡ laptop còn hàng không",
        "túi cói giá bao nhiêu",
    ],
)
async def test_no_price_unless_that_product_and_nothing_else_is_asked(asked):
    assert await sent(SHOP, asked) is None


@pytest.mark.parametrize(
    "asked",
    [
        "iphone 15 giá bao nhiêu",
        "iphone 15 pro max giá bao nhiêu",
        "iphone 14 pro giá bao nhiêu",
        "galaxy s24 giá bao nhiêu",
        "áo sơ mi linen màu đỏ còn không",
        "áo sơ mi linen trắng size L còn không",
        "áo sơ mi linen size XL còn không",
    ],
)
async def test_what_the_shop_lacks_is_said_to_be_lacking(asked):
    assert (await sent(SHOP, asked)).startswith(NEAREST)


async def test_an_ambiguous_name_gets_each_product_and_no_name_a_question():
    assert (await sent(SHOP, "quần jean giá bao nhiêu")).splitlines()[1:] == [
        "• Quần jean ống rộng: giá 420.000đ, còn hàng",
        "• Quần jean ống đứng: giá 430.000đ, còn hàng",
    ]
    assert await sent(SHOP, "giá bao nhiêu") == WHICH


async def test_with_no_selling_rules_a_sum_gets_the_price_and_calls_staff():
    drafted = await draft(SHOP, "3 cái áo thun bao nhiêu tiền")
    assert (drafted.reply, drafted.incomplete) == (TEE, True)


async def test_the_products_photo_goes_with_its_price():
    assert (await draft(SHOP, "áo thun bao nhiêu")).image_url == "https://shop.example/tee.png"


@pytest.mark.parametrize(
    ("written", "shown"), [("350k", "350.000đ"), ("350,000 VND", "350.000đ"), ("1200 USD", "$1,200"), ("€9.5", "€9.50")]
)
async def test_the_currency_is_the_shops(written, shown):
    index = shop(*read(f'Tên,Giá\nÁo thun,"{written}"', "a.csv").chunks)
    assert f"giá {shown} " in await sent(index, "áo thun giá bao nhiêu")


@pytest.mark.parametrize(
    ("sheet", "shown"),
    [
        ("Tên sản phẩm,Giá,Mô tả\nVáy xòe,250000,Màu đỏ đô", "250.000đ"),
        ("Tên sản phẩm,Mô tả,Giá (USD)\nVáy xòe,Khóa đồng,1200", "$1,200"),
        ("Tên sản phẩm,Giá,Tiền tệ\nVáy xòe,1200,USD", "$1,200"),
    ],
)
async def test_only_cells_about_money_tell_the_currency(sheet, shown):
    [row] = read(sheet, "a.csv").chunks
    assert f"giá {shown}" in await sent(shop(row), "váy xòe giá bao nhiêu")
    assert bool(doubts_about(row.product, "VND")) == ("$" in shown)


async def test_two_prices_for_one_product_are_left_to_staff():
    assert await sent(shop(product("Áo thun", 180000), product("Áo thun", 200000)), "áo thun giá bao nhiêu") is None


@pytest.mark.parametrize(
    ("history", "asked", "reply"),
    [
        (SHIRT_TALK, "còn màu đen không?", BLACK),
        (SHIRT_TALK, "size M thì sao", WHITE),
        ([*SHIRT_TALK, ("customer", "còn size L ko"), ("assistant", BLACK)], "màu trắng giá bn", WHITE),
        ([*SHIRT_TALK, ("customer", "áo thun còn ko"), ("assistant", TEE)], "giá bao nhiêu", TEE),
        ([*SHIRT_TALK, ("staff", "Chị xem áo thun nhé")], "bao nhiêu tiền", TEE),
        (SHIRT_TALK, "áo khoác giá bao nhiêu", None),
        (SHIRT_TALK, "mẫu khác giá bao nhiêu", None),
        (SHIRT_TALK, "cái kia bao nhiêu", None),
        (SHIRT_TALK, "ship bao nhiêu", "Phí ship 30k."),
        ([*SHIRT_TALK, ("customer", "có áo khoác không")], "giá bao nhiêu", None),
        ([*SHIRT_TALK, ("customer", "co vay khong")], "gia bao nhieu", None),
        ([*SHIRT_TALK, ("customer", "có giao hỏa tốc không")], "bao nhiêu tiền", None),
        ([*SHIRT_TALK, ("customer", "", "image")], "giá bao nhiêu", None),
        ([*SHIRT_TALK, ("staff", "Bên em mới về mẫu này")], "giá bao nhiêu", None),
    ],
)
async def test_follow_ups(history, asked, reply):
    assert await sent(SHOP, asked, history=history) == reply


async def test_the_ad_names_the_product_unless_it_names_several():
    assert await sent(SHOP, "giá bn shop", referral="Áo thun mới về, mặc mát cả hè!") == TEE
    assert await sent(SHOP, "giá bn shop", referral="Sale áo thun và áo sơ mi linen") == WHICH


async def test_a_photo_is_not_the_product_spoken_of_before():
    assert await sent(SHOP, Message("customer", "cái này giá bao nhiêu", "image"), history=SHIRT_TALK) is None


async def test_stock_is_asked_of_the_catalogue_and_never_of_the_size_chart():
    chart = faq("Bảng size: S, M, L", "Shop có những size nào?", "Size M mặc vừa bao nhiêu kg?", "Có size M không?")
    index = shop(chart, product("Áo sơ mi linen", 350000, variant="Trắng / M"))
    assert await sent(index, "con size M k", history=SHIRT_TALK) == WHITE
    assert await sent(index, "còn size M không") == WHICH


async def test_a_price_and_an_faq_in_one_burst():
    assert await sent(SHOP, "áo thun giá bao nhiêu", "phí ship bao nhiêu") == f"{TEE}\n\nPhí ship 30k."


async def test_a_colour_is_named_once_for_its_sizes():
    index = shop(*(product("Áo len", 200000, variant=variant) for variant in ("Hồng / S", "Be / M", "Hồng / M")))
    assert "(Hồng / S, M; Be / M)" in await sent(index, "áo len giá bao nhiêu")


@pytest.mark.parametrize(
    ("header", "cells", "question", "details"),
    [
        ("Khuyến mãi", "Giảm 20%", "giày da giá bn", "giá 550.000đ (Khuyến mãi: Giảm 20%)"),
        ("ĐVT", "đôi", "giày da bao nhiêu 1 chiếc", "giá 550.000đ/đôi"),
        ("ĐVT", "VNĐ", "e ơi cho c hỏi giày da giá sao", "giá 550.000đ"),
        ("Giảm giá", "0%", "giày da giá bn", "giá 550.000đ"),
        ("Giảm giá,Giá sau giảm", "20%,440.000đ", "giày da giá bn", "giá 440.000đ"),
        ("Tình trạng", "Còn hàng", "giày da còn không", "giá 550.000đ, còn hàng"),
        ("Tình trạng", '"Tạm hết, sắp về"', "giày da còn không", "giá 550.000đ, tạm hết hàng"),
        ("Tình trạng", "Còn (trưng bày)", "giày da còn không", "giá 550.000đ, còn hàng"),
        ("Còn/Hết", "Hết", "giày da còn không", "giá 550.000đ, tạm hết hàng"),
        ("Tình trạng", "Hết hàng", "giày da còn không", "giá 550.000đ, tạm hết hàng"),
    ],
)
async def test_a_rows_discount_and_status_are_told(header, cells, question, details):
    index = shop(*read(f"Tên,Giá,{header}\nGiày da,550.000đ,{cells}\n", "giá.csv").chunks)
    assert await sent(index, question) == f"Dạ, Giày da: {details} ạ."


@pytest.mark.parametrize(
    ("header", "cell", "told"),
    [
        ("Giá (100g)", "65k", "giá 65.000đ/100g"),
        ("Giá/kg", "650000", "giá 650.000đ/kg"),
        ("Giá", "650.000đ/kg", "giá 650.000đ/kg"),
        ("Giá chưa VAT", "650000", "giá 650.000đ (Giá chưa VAT)"),
        ("Giá từ", "650000", None),
    ],
)
async def test_a_price_is_told_with_its_terms(header, cell, told):
    index = shop(*read(f"Tên,{header}\nKhô bò,{cell}\n", "giá.csv").chunks)
    assert await sent(index, "khô bò giá bao nhiêu") == (told and f"Dạ, Khô bò: {told} ạ.")


async def test_a_stray_word_of_a_name_suggests_no_product():
    index = shop(product("Đầm hoa nhí", 490000))
    assert (await draft(index, "có xuất hóa đơn không")).suggestions == []
    assert (await draft(index, "đầm giá sao")).suggestions


async def test_how_much_after_a_size_asks_its_price():
    index = shop(*read("Món,Size M,Size L\nTrà đào,30k,38k\n", "menu.csv").chunks)
    assert await sent(index, "trà đào size L bao nhiêu") == "Dạ, Trà đào (L): giá 38.000đ ạ."
    assert "• M: giá 30.000đ\n• L: giá 38.000đ" in await sent(index, "trà đào size bao nhiêu")
