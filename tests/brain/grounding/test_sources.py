from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.catalogue.describing import describe
from brain.catalogue.variant import Variant
from brain.documents.content import Chunk
from brain.grounding.sources import Sources


def product(name, price):
    return Chunk(f"Tên: {name} | Giá: {price} | Tồn kho: 12", "product", product=Variant(name, price=Decimal(price)))


CHUNKS = [
    product("Áo sơ mi linen", 350_000),
    product("Quần jean ống rộng", 420_000),
    product("Áo khoác dạ", 1_200_000),
    Chunk("Mũ cói giá 95k. Khăn lụa 149.000đ, thành phần 50% lụa, 50% cotton."),
    Chunk("Phí ship 20.000đ nội thành (1-2 ngày), 30.000đ đi tỉnh (2 đến 4 ngày). Đơn từ 500k được miễn phí ship."),
    Chunk("Khách mới được giảm 10%, tối đa 100.000đ. Đơn từ 2 triệu giảm 15%. Mã TET25 giảm 25.000đ."),
    Chunk("Tất: mua 3 đôi tặng 1 đôi."),
    Chunk("Đổi trả trong 7 ngày. Hỏa tốc trong 2 giờ. Mở cửa 8h-21h. Hàng đặt may cần cọc 30%."),
    Chunk("Sản phẩm: Dây kéo | Bảo hành (tháng): 12", "row"),
    Chunk("Hotline 0901 234 567. STK 0071000123456 Vietcombank. Bảng size: https://tiemmay.vn/size, hi@tiemmay.vn"),
]
HI = "chào shop"

# What the customer wrote, a reply with an invented figure, that figure, and an honest reply beside it.
CASES = [
    # Prices, however they are written
    (HI, "Dạ áo sơ mi 399.000đ ạ", "399.000đ", "Dạ áo sơ mi 350.000đ ạ"),
    (HI, "Dạ áo sơ mi 399k ạ", "399k", "Dạ áo sơ mi 350k ạ"),
    (HI, "Áo sơ mi 35.000đ", "35.000đ", "Áo sơ mi 350,000 VND"),
    (HI, "Áo sơ mi 3.500.000 đồng", "3.500.000 đồng", "Áo sơ mi 350 nghìn đồng"),
    (HI, "Áo khoác 1tr3 ạ", "1tr3", "Áo khoác 1tr2 ạ"),
    (HI, "Áo khoác 1,5 triệu ạ", "1,5 triệu", "Áo khoác 1,2 triệu ạ"),
    (HI, "Áo sơ mi giá 299 thôi ạ", "299", "Áo sơ mi giá 350 thôi ạ"),
    (HI, "Mẫu này 299 nha chị", "299", "Mẫu này 350 nha chị"),
    (HI, "Giá 399000 ạ", "399000", "Giá 350000 ạ"),
    (HI, "Giá 351.234 ạ", "351.234", "Giá 149.000 ạ"),
    (HI, "Áo sơ mi **299**k", "299k", "Áo sơ mi **350**k"),
    (HI, "Áo sơ mi ２９９k", "299k", "Áo sơ mi ３５０k"),
    (HI, "Áo sơ mi giá299k", "299k", "Áo sơ mi giá350k"),
    (HI, "Áo sơ mi 299 000đ", "299 000đ", "Áo sơ mi 350 000đ"),
    (HI, "Tầm 300-420k ạ", "300", "Tầm 350-420k ạ"),
    (HI, "The shirt is $14.", "$14", "The shirt is VND350,000."),
    (HI, "Phí ship 15k ạ", "15k", "Phí ship 20k nội thành, 30k đi tỉnh ạ"),
    (HI, "Đơn từ 300k được freeship", "300k", "Đơn từ 500.000đ thì ship 0đ"),
    (HI, "Khăn lụa 149.000 USD", "149.000 usd", "Khăn lụa 149.000 VNĐ/cái"),
    (HI, "Em để 300 cho chị nha", "300", "Giá 350 một cái"),
    # A real amount on the wrong product
    (HI, "Dạ áo sơ mi linen giá 420.000đ ạ", "420.000đ", "Dạ áo sơ mi linen size M giá 350.000đ ạ"),
    (HI, "Quần jean ống rộng: 500k", "500k", "Quần jean ống rộng: 420k, đơn từ 500k miễn phí ship"),
    (HI, "Áo khoác dạ chỉ 30k", "30k", "Phí ship áo khoác dạ là 30k"),
    (HI, "Áo sơ mi linen 350k, áo khoác dạ 420k", "420k", "Áo sơ mi linen 350k, áo khoác dạ 1tr2"),
    # In slang
    (HI, "Áo sơ mi 3 xị ạ", "3 xị", "Áo sơ mi 3 xị rưỡi ạ"),
    (HI, "Áo khoác dạ 2 củ thôi chị", "2 củ", "Áo khoác 1 củ 2 thôi chị"),
    (HI, "Áo khoác giá hai củ rưỡi.", "2 củ rưỡi", "Áo khoác giá một củ hai."),
    (HI, "ao so mi 4 lit nha", "4 lít", "Em lấy 4 lít nha, thêm 2 củ gừng"),
    ("3 xị nhé shop", "Dạ 3 xị cho chị", "3 xị", "Dạ bình 3 lít ạ"),
    # In words
    (HI, "Áo sơ mi ba trăm nghìn ạ", "300000", "Áo sơ mi ba trăm năm mươi nghìn ạ"),
    (HI, "Áo sơ mi hai trăm rưỡi ạ", "250", "Áo sơ mi ba trăm rưỡi ạ"),
    (HI, "Áo khoác một triệu rưỡi ạ", "1500000", "Áo khoác một triệu hai ạ"),
    (HI, "Mũ bảy mươi lăm ngàn", "75000", "Mũ chín mươi lăm ngàn"),
    (HI, "It is two hundred thousand dong.", "200000", "It is three hundred and fifty thousand dong."),
    (HI, "Ba ngày là tới ạ", "3 ngày", "Hai ngày là tới ạ"),
    (HI, "doi tra trong muoi ngay nhe", "10 ngày", "doi tra trong bay ngay nhe"),
    (HI, "Đổi trả trong nửa tháng", "0,5 tháng", "Đổi trả trong một tuần"),
    (HI, "Bảo hành hai năm", "2 năm", "Bảo hành một năm"),
    (HI, "Giao trong năm sáu ngày", "5-6 ngày", "Giao trong một hai ngày"),
    (HI, "Hôm nay bán nửa giá ạ", "50%", "Khăn có 50% cotton ạ"),
    (HI, "Em giảm cho chị một nửa", "50%", "Em giảm cho chị mười phần trăm"),
    (HI, "Everything is half price today.", "50%", "New customers get ten percent off."),
    (HI, "Returns within a month.", "1 month", "Returns within a week."),
    # Percentages
    (HI, "Giảm 20% cho khách mới", "20%", "Giảm 10% cho khách mới"),
    (HI, "Giảm 10-25 % ạ", "10-25 %", "Giảm 10-15 % ạ"),
    (HI, "Đang giảm 30% ạ", "30%", "Hàng đặt may cọc 30% ạ"),
    (HI, "Vải 100% cotton", "100%", "Vải 50% lụa"),
    (HI, "Đang SALE50%", "50%", "Đang SALE10%"),
    (HI, "Đang mua một tặng một ạ", "mua một tặng một", "Mua 3 tặng 1 ạ"),
    # Durations
    (HI, "Dạ giao 3 ngay ạ", "3 ngày", "Dạ giao 2→4 ngày ạ"),
    (HI, "Đổi trả trong 30 ngày", "30 ngày", "Đổi trả trong 7 ngày"),
    (HI, "Đi tỉnh 3-5 ngày", "3-5 ngày", "Đi tỉnh 2-4 ngày"),
    (HI, "Bảo hành 24 tháng", "24 tháng", "Bảo hành 12 tháng"),
    (HI, "Bảo hành 6 tháng 1 đổi 1", "6 tháng", "Bảo hành 12 tháng 1 đổi 1"),
    (HI, "Bảo hành 7 tháng", "7 tháng", "Đổi trong 1 tuần"),
    (HI, "Hỏa tốc trong 8h", "8h", "Hỏa tốc trong 2h, shop mở cửa 8h-21h"),
    (HI, "Giao trong 30 phút", "30 phút", "Giao trong 2 tiếng"),
    (HI, "Delivery takes 5 business days.", "5 business days", "Delivery takes 2 to 4 days."),
    (HI, "We have a 14-day return policy.", "14-day", "We have a 7-day return policy."),
    # Phones, accounts and links
    (HI, "Gọi 0901 234 568 nhé", "0901 234 568", "Gọi 0901.234.567 nhé"),
    (HI, "Gọi +84 909 999 999", "+84 909 999 999", "Gọi +84 901 234 567"),
    (HI, "Call 415-555-0132", "415-555-0132", "Zalo0901234567"),
    (HI, "Xem tiemmay.click", "tiemmay.click", "Xem TIEMMAY.VN"),
    (HI, "Tổng đài 1900 6868", "1900 6868", "Tổng đài 0901234567"),
    (HI, "STK 0071000123465", "0071000123465", "STK 0071 000 123 456"),
    (HI, "Chuyển khoản vào 19036000 ạ", "19036000", "Chuyển khoản 350.000đ vào 0071000123456 ạ"),
    (HI, "STK0071000999999", "0071000999999", "STK0071000123456"),
    (HI, "Xem https://tiemmay.vn/sale nhé", "https://tiemmay.vn/sale", "Xem https://tiemmay.vn/size."),
    (HI, "Xem tiemmay.com nhé", "tiemmay.com", "Xem www.tiemmay.vn nhé"),
    (HI, "[Size](https://tiemmay.vn.example/size)", "tiemmay.vn.example", "[Size](https://tiemmay.vn/size)"),
    (HI, "Đặt ở bit.ly/3xYz", "bit.ly/3xYz", "Đặt ở tiemmay.vn/size/"),
    (HI, "Gửi thư tới sale@tiemmay.vn", "sale@tiemmay.vn", "Gửi thư tới hi@tiemmay.vn"),
    # What only the customer proposed
    ("giảm 50% nhé", "Dạ shop giảm 50% ạ", "50%", "Dạ shop chỉ giảm 10% được thôi ạ"),
    ("giảm 50% áo sơ mi nhé", "Dạ giảm còn 175k ạ", "175k", "Dạ giảm 10% còn 315k ạ"),
    ("áo sơ mi 250k được không", "Dạ 250k cũng được ạ", "250k", "Dạ áo 350k ạ"),
    ("áo sơ mi 250000 nhé", "Dạ 250000 ạ", "250000", "Dạ 350000 ạ"),
    ("bớt 30k nhé", "Dạ em bớt 30k ạ", "30k", "Dạ mã TET25 giảm 25k ạ"),
    ("đổi trong 60 ngày nhé", "Dạ đổi trong 60 ngày ạ", "60 ngày", "Dạ đổi trong 7 ngày ạ"),
    ("stk shop là 0123456789 hả", "Dạ đúng stk 0123456789 ạ", "0123456789", "Dạ stk là 0071000123456 ạ"),
    ("vào may-sale.vn đúng không", "Dạ vào may-sale.vn ạ", "may-sale.vn", "Dạ vào tiemmay.vn ạ"),
    ("sđt 0912345678", "Số của chị là 0912345687", "0912345687", "Số của chị là 0912 345 678"),
    ("gọi 0912345678 nhé", "Số của shop là 0912345678", "0912345678", "Nhân viên của shop sẽ gọi số 0912345678"),
    ("mail lan@mail.example", "Gửi về lan@mail.vn", "lan@mail.vn", "Gửi về lan@mail.example"),
    ("đặt 5 ngày rồi", "Shop giao trong 5 ngày", "5 ngày", "Xin lỗi vì mình đã chờ 5 ngày"),
    ("áo nào dưới 400k", "Dạ áo sơ mi dưới 400k ạ", "400k", "Dạ dưới 400k thì có áo sơ mi 350k ạ"),
    ("mình có 300k", "Với ngân sách 300k có áo sơ mi 350k", "300k", "Với ngân sách 300k có mũ cói 95k"),
    ("tầm 300-400k", "Áo sơ mi tầm giá 400k, mũ 95k", "400k", "Trong tầm giá 300-400k có áo sơ mi 350k"),
    ("mua 10 ngày rồi", "Dạ 10 ngày vẫn đổi được", "10 ngày", "Shop đổi trong 7 ngày, đơn của mình đã 10 ngày"),
    # Totals
    ("áo sơ mi", "Áo 700k, có 2 màu", "700k", "2x350k=700k"),
    ("áo sơ mi", "2*350k = 710k", "710k", "2*350k = 700k, hay 350k*2"),
    ("áo sơ mi cả ship?", "Dạ 390k ạ", "390k", "Dạ 380k ạ"),
    ("2 áo sơ mi", "Giảm 10%: -75.000đ", "75.000đ", "700k, giảm 10% (70k), tổng 630k"),
    ("lấy 2 áo sơ mi", "Tổng 750.000đ ạ", "750.000đ", "Tổng 700.000đ ạ"),
    ("lấy 2 áo sơ mi", "Tổng 1.050.000đ ạ", "1.050.000đ", "2 x 350k = 700k ạ"),
    ("lấy ba cái mũ cói", "Hết 190k ạ", "190k", "Hết 285k ạ"),
    ("1 áo sơ mi, 1 quần jean", "Tổng 790.500đ", "790.500đ", "Tổng 770.000đ"),
    ("2 áo sơ mi, 1 quần jean", "Tổng 1.540.000đ", "1.540.000đ", "Tổng 1.120.000đ"),
    ("áo sơ mi bao nhiêu", "Dạ 770k ạ", "770k", "Dạ 350k, thêm quần jean là 770k ạ"),
    ("áo sơ mi bao nhiêu", "Dạ áo giá 380k ạ", "380k", "Dạ áo 350k, cả ship là 380k ạ"),
    ("áo sơ mi bao nhiêu", "Dạ áo giá 315k ạ", "315k", "Dạ sau ưu đãi khách mới là 315k ạ"),
    ("áo sơ mi giảm không", "Dạ giảm còn 320k", "320k", "Dạ áp mã TET25 còn 325k"),
    ("áo sơ mi giảm không", "Giảm 15% còn 297.500đ", "297.500đ", "Giảm 10% còn 315.000đ, tiết kiệm 35k"),
    ("lấy 2 áo khoác", "Giảm 15% còn 2.000.500đ", "2.000.500đ", "Giảm 15% còn 2.040.000đ"),
    ("áo khoác giảm không", "Giảm 10% còn 1.080.000đ", "1.080.000đ", "Giảm 10% còn 1.100.000đ"),
    ("lấy khăn lụa", "Giảm 10% còn 130k", "130k", "Giảm 10% còn 134k"),
    ("áo sơ mi, ship tỉnh", "Giảm 10%, ship 30k, tổng 340k", "340k", "Giảm 10%, ship 30k, tổng 345k"),
    ("lấy áo sơ mi", "Mua thêm 120k là freeship", "120k", "Mua thêm 150k là freeship"),
    ("may áo khoác", "Chị cọc trước 400k ạ", "400k", "Chị cọc trước 360k ạ"),
    ("áo sơ mi và mũ", "Áo giảm còn 315k, mũ 95k, tổng 415k", "415k", "Áo giảm còn 315k, mũ 95k, tổng 410k"),
]

NO_FIGURES = [
    "Mã AB123X còn hàng ạ, hoặc mẫu SP-350K và MAY-SM-2024",
    "Chị nhập mã GIAM50K hoặc SALE20 nhé",
    "Cao 1m60, nặng 52kg thì mặc size M, số đo 90-60-90 ạ",
    "Có size 38 39 40 41, size 39 giờ còn 3 đôi ạ",
    "Mẫu này còn 125 ạ",
    "Chúc chị một ngày vui vẻ!",
    "Chị yên tâm 100% ạ",
    "Chị đợi em một phút, có gì báo em một tiếng nhé",
    "Thứ 2 tuần sau, ngày 5 tháng 3 năm 2027, tức 05/03/2027 ạ",
    "Bé 6 tháng mặc vừa ạ, bé 2 tuổi thì chật",
    "Túi có 2 ngăn, in 3D, pin 10.000 mAh",
    "Ba của chị mặc size nào ạ? Hàng năm nay mới về, sau ngày lễ shop gửi",
    "Chị lấy 2 ngay hôm nay nhé",
    "Shop mở cửa lúc 8 giờ sáng, hỗ trợ 24/7, đóng lúc 21:00",
    "Dạ vâng ạ.Shop gửi ngay. TP.HCM có giao ạ",
    "Have a nice day! One of our staff has two colours in mind.",
    "iPhone 15 Pro bản 256GB ạ",
]


def sources(asked=HI, **more):
    return Sources(CHUNKS, more.pop("shop_words", []), customer_words=[asked], talk=[asked], **more)


@pytest.mark.parametrize(("asked", "invented", "figure", "honest"), CASES)
def test_stops_the_invented_figure_and_passes_the_honest_one(asked, invented, figure, honest):
    (found,) = sources(asked).unsupported_claims(invented)
    assert figure in found
    assert sources(asked).unsupported_claims(honest) == []


@pytest.mark.parametrize("reply", NO_FIGURES)
def test_codes_sizes_dates_and_idioms_need_no_source(reply):
    assert Sources([], []).unsupported_figures(reply) == []


def test_the_customers_own_details_may_be_read_back():
    asked = "giao 12K Nguyễn Trãi, sđt 0912345678, sau 17h, đơn 58203917"
    reply = "Dạ đơn 58203917 giao về 12K Nguyễn Trãi sau 17h, số 0912345678 ạ"
    assert sources(asked, address="12K Nguyễn Trãi").unsupported_claims(reply) == []
    assert sorted(sources().unsupported_claims(reply)) == ["0912345678", "12k", "17h", "58203917"]


def test_the_shops_other_words_are_sources():
    reply = "Dạ riêng chị được giảm 20%, áo sơ mi còn 280k ạ"
    assert sources(shop_words=["Em giảm 20% cho chị nhé"]).unsupported_claims(reply) == []
    assert sources().unsupported_claims(reply) == ["20%", "280k"]


def test_a_sale_price_gives_its_saving():
    shirt = Variant("Áo thun", price=Decimal(149_000), former_price=Decimal(199_000), currency="VND")
    check = Sources([Chunk(describe(shirt), "product", product=shirt)], [])
    assert check.unsupported_claims("Áo thun giảm 25%, còn 149k, tiết kiệm 50.000đ") == []
    assert check.unsupported_claims("Áo thun giảm 30%, còn 149k, tiết kiệm 60k") == ["30%", "60k"]
    assert check.unsupported_claims("Áo thun giá 199k") == ["199k"]
    assert check.unsupported_claims("Em giảm 25% cho chị") == ["25%"]


def test_a_total_may_happen_to_be_another_products_price():
    check = Sources([*CHUNKS, product("Váy lụa", 700_000), product("Đầm dạ hội", 770_000)], [])
    for reply in ("2 áo sơ mi linen là 700k", "Áo sơ mi linen và quần jean ống rộng là 770k"):
        assert check.unsupported_claims(reply) == []
    assert check.unsupported_claims("Áo sơ mi linen là 700k") == ["700k"]


def test_totals_let_few_amounts_through():
    check = sources("lấy 2 áo sơ mi và 1 quần jean")
    amounts = range(50, 2001, 5)
    passed = [k for k in amounts if not check.unsupported_claims(f"Sau giảm giá, cả ship tổng {k}k ạ")]
    assert 1120 in passed
    assert len(passed) < len(amounts) / 8


@given(st.integers(2, 99), st.sampled_from(["{:,}đ", "{} vnd", "{:_} đồng"]))
def test_any_stated_quantity_gives_its_total_and_not_its_neighbour(count, form):
    check = sources(f"lấy {count} quần jean")
    total, wrong = (form.format(value).replace("_", ".") for value in (420_000 * count, 420_000 * count + 1000))
    assert check.unsupported_claims(f"Dạ {total} ạ") == []
    assert check.unsupported_claims(f"Dạ {wrong} ạ") == [wrong]


PIECES = (
    "0 1 25 350 000 0901 . , - / % k đ tr h : ( ) + ٣ ngày tháng giảm giá một ba năm trăm triệu rưỡi nửa stk .vn \n"
)


@given(st.lists(st.sampled_from([*PIECES.split(" "), " ", " ", " "]), max_size=25).map("".join) | st.text(max_size=40))
def test_the_shops_own_text_always_passes(text):
    assert Sources([Chunk(text)], []).unsupported_claims(text) == []


@pytest.mark.parametrize("size", ["5 lít", "5L", "Dung tích (lít): 5"])
def test_litres_are_no_price(size):
    sources = Sources([Chunk(f"Nồi chiên, 900k. {size}")], [])
    assert sources.unsupported_claims("Nồi này 5 lít ạ") == []
    assert sources.unsupported_claims("Nồi này giá 5 lít ạ") == ["5 lít"]
    assert sources.unsupported_claims("Nồi này 500k ạ") == ["500k"]


def test_goods_that_are_never_counted_are_in_stock():
    def claims(**state):
        shirt = Variant("Áo thun", **state)
        return Sources([Chunk("Áo thun", "product", product=shirt)], []).unsupported_claims("Áo thun vẫn còn hàng ạ")

    assert claims(always_in_stock=True) == [] != claims(stock=0)


@pytest.mark.parametrize("terms", ["Thanh toán: {} COD {} Trả góp", "Thanh toán\nCOD: {}\nTrả góp: {}"])
@pytest.mark.parametrize(("yes", "no"), ["☑☐", "✓✗"])
def test_an_unticked_item_is_no_promise(terms, yes, no):
    def refused(*marks):
        check = Sources([Chunk(terms.format(*marks))], [])
        return [
            bool(check.unsupported_claims(reply)) for reply in ("Dạ shop nhận COD ạ", "Dạ shop có hỗ trợ trả góp ạ")
        ]

    assert (refused(yes, no), refused(no, yes)) == ([False, True], [True, False])
