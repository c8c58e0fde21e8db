from datetime import date
from decimal import Decimal
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.documents.exports.format import Field, Rule, formats
from config.errors import Refusal
from tests.brain.documents.samples import WRITERS, all_text, read, variants

PICTURES = "https://shop.test/"
SHOPIFY = (
    "Handle|Title|Body (HTML)|Published|Option1 Name|Option1 Value|Variant SKU|Variant Inventory Tracker"
    "|Variant Inventory Qty|Variant Inventory Policy|Variant Price|Variant Compare At Price|Image Src"
    "|Color (product.metafields.shopify.color-pattern)|Variant Image|Status"
)


def export(*lines, extension="csv"):
    rows = [[cell.replace("@", PICTURES).replace("¦", "|") for cell in line.split("|")] for line in lines]
    return read(WRITERS[extension](rows), f"export.{extension}")


def fields(reading, *names):
    return [tuple(getattr(one, name) for name in names) for one in variants(reading)]


def everything(reading):
    return all_text(reading) + str([one.as_json() for one in variants(reading)])


def test_each_format_uses_only_known_fields_and_rules():
    assert {one.program for one in formats()} == {"Shopify", "Haravan", "Sapo", "KiotViet", "WooCommerce", "Shopee"}
    for one in formats():
        assert one.columns.keys() <= set(get_args(Field))
        assert one.rules.keys() <= set(get_args(Rule))


def test_shopify_stock():
    reading = export(
        SHOPIFY,
        "a|Nhẫn bạc||true|Title|Default Title|||0|deny|800000.00|||||active",
        "b|Vòng đá||true|Title|Default Title||shopify|0|continue|450000.00|500000.00||||active",
        "c|Dây chuyền||true|Title|Default Title||shopify|-2|deny|500000.00|||||active",
    )
    assert fields(reading, "in_stock", "stock", "price", "former_price", "currency") == [
        (True, None, 800_000, None, "VND"),
        (True, None, 450_000, 500_000, "VND"),
        (False, 0, 500_000, None, "VND"),
    ]
    assert (reading.tables[0].program, reading.tables[0].sold_out) == ("Shopify", 1)


@pytest.mark.parametrize(("published", "status"), [("true", "draft"), ("TRUE", "archived"), ("FALSE", "active")])
def test_shopify_withdraws_every_variant_of_a_product(published, status):
    reading = export(
        SHOPIFY,
        f"a|Lắc chân|{'Bạc thật. ' * 100}|{published}|Cỡ|S||shopify|10|deny|90000.00|||||{status}",
        "a|||||M||shopify|10|deny|90000.00|||||",
    )
    assert [chunk.product.is_withdrawn for chunk in reading.chunks] == [True, True]
    assert reading.skipped == ["Not for sale, so customers are not told of it: row 2, 3."]
    assert reading.tables[0].withdrawn == 2


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_shopify_variants_and_pictures(extension):
    reading = export(
        SHOPIFY,
        "a|Áo thun|<p><b>Cotton&nbsp;100%</b></p>|true|Màu|Đỏ|'001|shopify|5|deny|150000||@front|do; xanh|@red|active",
        "a|||||Xanh|'002|shopify|0|deny|160000.00||@back||@blue|",
        "a|||||Đen|'003|shopify|1|deny|160000.00||@side|||",
        "a||||||||||||@detail|||",
        "b|Mũ cói||true|Title|Default Title||shopify|4|deny|120000.00||@hat|||active",
        extension=extension,
    )
    assert fields(reading, "title", "sku", "image_url") == [
        ("Áo thun (Đỏ)", "001", f"{PICTURES}red"),
        ("Áo thun (Xanh)", "002", f"{PICTURES}blue"),
        ("Áo thun (Đen)", "003", f"{PICTURES}front"),
        ("Mũ cói", None, f"{PICTURES}hat"),
    ]
    assert fields(reading, "options", "attributes")[1] == ({"Màu": "Xanh"}, {"Description": "Cotton 100%"})
    assert ([chunk.row for chunk in reading.chunks], reading.skipped) == ([2, 3, 4, 6], [])


def test_shopifys_newer_template():
    reading = export(
        "Title|URL handle|Status|Option1 name|Option1 value|Price|Price / International|Cost per item"
        "|Unit price total measure|Inventory quantity|Continue selling when out of stock|Weight value (grams)",
        "Rose perfume|rose|Active|Title|Default Title|45.00||21|50|7|DENY|250.0",
        "Linen shirt|linen|Active|Size|M|30.00|36.00|21||0|CONTINUE|0",
    )
    assert fields(reading, "title", "price", "currency", "in_stock", "weight_grams") == [
        ("Rose perfume", 45, None, True, 250),
        ("Linen shirt (M)", 30, None, True, None),
    ]
    assert not any(amount in everything(reading) for amount in ("21", "36"))


def test_a_long_description_is_kept_once_and_without_prices():
    body = f"<p>Giá chỉ 199k.</p><style>p {{}}</style><ul>{'<li>Vải rất mềm</li>' * 300}</ul>"
    reading = export(SHOPIFY, f"a|Áo|{body}|true|Cỡ|S||shopify|77|deny|150000|||||active", "a|||||M|||||150000")
    passages = [chunk.text for chunk in reading.chunks if chunk.kind == "row"]
    lines = [line for text in passages for line in text.removeprefix("Áo\n").removeprefix("Description: ").split("\n")]
    assert lines == ["Vải rất mềm"] * 300
    assert all(text.startswith("Áo\n") for text in passages)
    assert all(len(one.attributes["Description"]) <= 500 for one in variants(reading))


def test_haravan():
    reading = export(
        "Url|Tên|Hãng|Hiển thị|Thuộc tính 1|Giá trị thuộc tính 1|Mã phiên bản sản phẩm|Khối lượng|Quản lý tồn kho"
        "|Số lượng tồn kho|Đặt hàng khi hết hàng|Giá|Giá so sánh|Link hình|Ảnh biến thể",
        "ao|Áo len|Mây|Yes|Size|M|A1|300|haravan|-1|deny|350000|400000|@1|",
        "ao|Áo len|Mây|Yes|Size|L|A2|300|haravan|0|continue|350000|0|@2|@l",
        "ao|Áo len||||||||||||@3|",
        "mu|Mũ|Mây|No|Title|Default Title|M1|0||0|deny|90000|0||",
        extension="xlsx",
    )
    assert fields(reading, "title", "in_stock", "is_withdrawn", "former_price", "image_url", "weight_grams") == [
        ("Áo len (M)", False, False, 400_000, f"{PICTURES}1", 300),
        ("Áo len (L)", True, False, None, f"{PICTURES}l", 300),
        ("Mũ", True, True, None, None, None),
    ]


def test_sapo():
    reading = export(
        "Tên sản phẩm*|Loại sản phẩm|Thuộc tính 1|Giá trị thuộc tính 1|Tên phiên bản sản phẩm|Mã SKU*|Đơn vị"
        "|LC_CN1_Giá vốn khởi tạo*|LC_CN1_Tồn kho ban đầu*|LC_CN2_Tồn kho ban đầu*|PL_Giá nhập|PL_Giá bán lẻ"
        "|PL_Giá bán buôn|PL_vip",
        "Áo polo|Áo|Size|M|Áo polo - M|P1|Cái|77000|10|2|77000|250000|177000|217700",
        "|||L|Áo polo - L|P2|Cái|77000|0|0|77000|260,000|177000|217700",
        "Quần kaki|Quần|Kích thước|Mặc định|Quần kaki|Q1|Cái|77000|4||77000|180000|177000|",
        extension="xlsx",
    )
    assert fields(reading, "title", "sku", "price", "stock", "category") == [
        ("Áo polo (M)", "P1", 250_000, 12, "Áo"),
        ("Áo polo (L)", "P2", 260_000, 0, "Áo"),
        ("Quần kaki", "Q1", 180_000, 4, "Quần"),
    ]
    assert "77" not in everything(reading)
    assert ("PL_Giá bán buôn", "withheld") in reading.tables[0].columns


def test_sapos_web_shop():
    reading = export(
        "Đường dẫn/Alias|Tên sản phẩm*|Hiển thị*|Thuộc tính 1|Giá trị thuộc tính 1|Mã SKU|Quản lý kho|Khối lượng"
        "|Đơn vị khối lượng|Cho phép tiếp tục mua khi hết hàng|Giá|Giá vốn|Cửa hàng chính_Tồn kho",
        "tra|Trà sen|Có|Gói|Nhỏ|T1|Sapo|0,25|kg|Không|90000|77000|3",
        "tra||||Lớn|T2|Sapo|500|g|Có|170000|77000|0",
        "am|Ấm|Không|Title|Default Title|A1|Sapo|||Không|250000|77000|1",
    )
    assert fields(reading, "title", "stock", "in_stock", "is_withdrawn", "weight_grams") == [
        ("Trà sen (Nhỏ)", 3, True, False, 250),
        ("Trà sen (Lớn)", None, True, False, 500),
        ("Ấm", 1, True, True, None),
    ]


def test_kiotviet():
    reading = export(
        "Loại hàng|Nhóm hàng(3 Cấp)|Mã hàng|Tên hàng|Giá bán|Giá vốn|Tồn kho|Tồn lớn nhất|ĐVT|Mã ĐVT Cơ bản|Quy đổi"
        "|Thuộc tính|Đang kinh doanh|Hàng thành phần",
        "Hàng hóa|Chung|SP1|Áo gió|320000|77000|5|999999999|Cái||1|MÀU:Đen¦SIZE:M|1|",
        "Hàng hóa|Chung|SP3|Nón|150000|77000|8|999999999|Cái||1||0.0|",
        "Hàng hóa|Chung|SP4|Dép|45000|77000|-3|999999999|Đôi||1||1|",
        "Hàng hóa|Chung|SP5|Nước suối|5000|2770|12|999999999|Chai||1||1|",
        "Hàng hóa|Chung|SP6|Nước suối|110000|77000|0.5|999999999|Thùng|SP5|24||1|",
        "Hàng hóa|Chung|SP7|Cam|60000|7700|12.5|999999999|Kg||1||1|",
        "Dịch vụ|Chung|SP8|Gói quà|10000|0|0|0|||1||1|",
        "Combo - đóng gói|Chung|SP9|Bộ đi mưa|350000|77000|0|0|||1||1|SP1:1,SP4:2",
        extension="xlsx",
    )
    assert fields(reading, "title", "price", "stock", "in_stock", "is_withdrawn", "parts") == [
        ("Áo gió (Đen / M)", 320_000, 5, True, False, []),
        ("Nón", 150_000, 8, True, True, []),
        ("Dép", 45_000, 0, False, False, []),
        ("Nước suối (Chai)", 5000, 12, True, False, []),
        ("Nước suối (Thùng)", 110_000, None, None, False, [("SP5", 24)]),
        ("Cam", 60_000, Decimal("12.5"), True, False, []),
        ("Gói quà", 10_000, None, True, False, []),
        ("Bộ đi mưa", 350_000, None, None, False, [("SP1", 1), ("SP4", 2)]),
    ]
    assert not any(figure in everything(reading) for figure in ("77", "999"))


@pytest.mark.parametrize(
    "header",
    [
        "ID|Type|SKU|Name|Published|Description|Date sale price starts|Date sale price ends|In stock?|Stock"
        "|Backorders allowed?|Weight (kg)|Sale price|Regular price|Images|Parent|Attribute 1 name|Attribute 1 value(s)",
        "ID|Loại|Mã sản phẩm|Tên|Đã đăng|Mô tả|Ngày bắt đầu giảm giá|Ngày kết thúc giảm giá|Còn hàng?|Kho"
        "|Cho phép đặt trước?|Cân nặng (kg)|Giá khuyến mãi|Giá bán thường|Hình ảnh|Gốc|Tên thuộc tính 1"
        "|Giá trị thuộc tính 1",
    ],
)
def test_woocommerce(header):
    reading = export(
        header,
        "2|variation|A-M|Áo len - M|1||||1||0||300000|350000||id:1|Size|M",
        "1|variable|A|Áo len|1|Mềm\\nẤm|||1||0|.4|||@1, @2||Size|M, L",
        "3|variation|A-L|Áo len - L|1||2030-06-01 0:00:00|2030-06-15 23:59:59|0||0||300000|350000|@l|A|Size|L",
        "4|simple|M|Mũ|'-1||||1|3|0|||90000|||Chất liệu|Cói",
        "5|simple, virtual|K|Khăn|1||||1|'-2|notify|||80000||||",
    )
    assert fields(reading, "title", "price", "former_price", "in_stock", "is_withdrawn", "image_url") == [
        ("Áo len (M)", 300_000, 350_000, True, False, f"{PICTURES}1"),
        ("Áo len (L)", 350_000, None, False, False, f"{PICTURES}l"),
        ("Mũ", 90_000, None, True, True, None),
        ("Khăn", 80_000, None, True, False, None),
    ]
    _, large, hat, _ = variants(reading)
    assert (large.sale, large.weight_grams) == ((300_000, date(2030, 6, 1), date(2030, 6, 15)), 400)
    assert (list(large.attributes.values()), hat.attributes) == (["Mềm\nẤm"], {"Chất liệu": "Cói"})


def test_woocommerce_in_another_language_is_refused_with_the_cause():
    with pytest.raises(Refusal, match="WooCommerce export are in a language that is not read"):
        export("ID|Typ|Titel|Veröffentlicht|Regulärer Preis", "7|simple|Hut|'-1|25")


@pytest.mark.parametrize("hidden", [0, 2])
def test_shopee(hidden):
    lines = [
        "et_title_product_id|et_title_product_name|et_title_variation_id|et_title_variation_name|et_title_parent_sku"
        "|et_title_variation_sku|et_title_variation_price|et_title_variation_stock",
        "sales_info|0000aaaa|0|100000001|{}",
        "Mã Sản phẩm|Tên Sản phẩm|Mã Phân loại|Tên phân loại|SKU Sản phẩm|SKU|Giá|Số lượng",
        "||||||Bắt buộc|Bắt buộc",
        "||||||Nhập giá từ 1000 trở lên.|",
        "2200000001|Ốp lưng|9001|Đen,15|OP|OP-15|45000|20",
        "2200000001|Ốp lưng|9002|Đen,Pro|OP||55000|0",
        "2200000002|Cáp sạc|9003||CS||79000|6",
    ]
    reading = export(*lines[hidden:], extension="xlsx")
    assert fields(reading, "title", "sku", "price", "stock") == [
        ("Ốp lưng (Đen / 15)", "OP-15", 45_000, 20),
        ("Ốp lưng (Đen / Pro)", None, 55_000, 0),
        ("Cáp sạc", "CS", 79_000, 6),
    ]
    assert (len(reading.chunks), reading.skipped) == (3, [])


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.permutations(range(16)), st.integers(-5, 5), st.booleans(), st.booleans(), st.integers(1, 10**7))
def test_shopify_in_any_order_of_columns(order, count, is_tracked, oversells, cents):
    price, policy = Decimal(cents).scaleb(-2), "continue" if oversells else "deny"
    row = f"a|Hat||true|Size|M|H1|{'shopify' * is_tracked}|{count}|{policy}|{price}|||||active"
    reading = export(*("|".join(line.split("|")[at] for at in order) for line in (SHOPIFY, row)))
    assert fields(reading, "title", "price", "in_stock") == [
        ("Hat (M)", price, count > 0 or oversells or not is_tracked)
    ]
