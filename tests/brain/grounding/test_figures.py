"""Figures however they are written, in a shop that has no selling rules."""

from decimal import Decimal

import pytest

from brain.catalogue.variant import Variant
from brain.documents.content import Chunk
from brain.grounding.sources import Sources
from tests.brain.grounding.shops import catalogue_of

PRICES = {"Áo sơ mi linen": 350_000, "Quần jean ống rộng": 420_000, "Áo khoác dạ": 1_200_000}
CATALOGUE = catalogue_of(Variant(name, price=Decimal(price), currency="VND") for name, price in PRICES.items())
CHUNKS = [
    *(item.source.chunk for item in CATALOGUE.resolver.items),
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
    (HI, "It is two hundred thousand dong.", "200000", "The áo sơ mi is three hundred and fifty thousand dong."),
    (HI, "Hôm nay bán nửa giá ạ", "50%", "Khăn có 50% cotton ạ"),
    (HI, "Em giảm cho chị một nửa", "50%", "Em giảm cho chị mười phần trăm"),
    (HI, "Everything is half price today.", "50%", "New customers get ten percent off."),
    # Percentages
    (HI, "Giảm 20% cho khách mới", "20%", "Giảm 10% cho khách mới"),
    (HI, "Giảm 10-25 % ạ", "10-25 %", "Giảm 10-15 % ạ"),
    (HI, "Đang giảm 30% ạ", "30%", "Hàng đặt may cọc 30% ạ"),
    (HI, "Đang SALE50%", "50%", "Đang SALE10%"),
    (HI, "Đang mua một tặng một ạ", "mua một tặng một", "Mua 3 tặng 1 ạ"),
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
    ("stk shop là 0123456789 hả", "Dạ đúng stk 0123456789 ạ", "0123456789", "Dạ stk là 0071000123456 ạ"),
    ("vào may-sale.vn đúng không", "Dạ vào may-sale.vn ạ", "may-sale.vn", "Dạ vào tiemmay.vn ạ"),
    ("sđt 0912345678", "Số của chị là 0912345687", "0912345687", "Số của chị là 0912 345 678"),
    ("gọi 0912345678 nhé", "Số của shop là 0912345678", "0912345678", "Nhân viên của shop sẽ gọi số 0912345678"),
    ("mail lan@mail.example", "Gửi về lan@mail.vn", "lan@mail.vn", "Gửi về lan@mail.example"),
    ("tầm 300-400k", "Áo sơ mi tầm giá 400k, mũ 95k", "400k", "Trong tầm giá 300-400k có áo sơ mi 350k"),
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
    return Sources(CHUNKS, question=asked, catalogue=CATALOGUE, **more)


@pytest.mark.parametrize(("asked", "invented", "figure", "honest"), CASES)
def test_stops_the_invented_figure_and_passes_the_honest_one(asked, invented, figure, honest):
    assert figure in sources(asked).unsupported_claims(invented)[0].text
    assert sources(asked).unsupported_claims(honest) == []


@pytest.mark.parametrize("reply", NO_FIGURES)
def test_codes_sizes_dates_and_idioms_need_no_source(reply):
    assert Sources().unsupported_claims(reply) == []


def test_the_customers_own_details_may_be_read_back():
    asked = "giao 12K Nguyễn Trãi, sđt 0912345678, sau 17h, đơn 58203917"
    reply = "Dạ đơn 58203917 giao về 12K Nguyễn Trãi sau 17h, số 0912345678 ạ"
    assert sources(asked, details={"address": "12K Nguyễn Trãi"}).unsupported_claims(reply) == []
    assert sorted(one.text for one in sources().unsupported_claims(reply)) == ["0912345678", "12k", "58203917"]
