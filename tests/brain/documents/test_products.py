import pytest

from brain.documents import read_file
from tests.brain.documents.samples import read


def only(header, cells):
    return read(f"Tên;{header}\nÁo;{cells}", "table.csv").chunks[0].product


@pytest.mark.parametrize(
    ("header", "cells", "unit", "currency", "terms"),
    [
        ("Giá;ĐVT", "65k;Tuýp", "tuýp", "VND", []),
        ("Giá", "65.000đ/kg", "kg", "VND", []),
        ("Giá (100g)", "65.000", "100g", "VND", []),
        ("Giá (đ/hộp)", "65.000", "hộp", "VND", []),
        ("Giá;Đơn vị", "$65;USD", None, "USD", []),
        ("Giá;Màu", "$12.50;đỏ đô", None, "USD", []),
        ("Giá chưa VAT", "65k", None, "VND", ["Giá chưa VAT"]),
        ("Giá đã gồm VAT;VAT", "65k;10%", None, "VND", []),
        ("Giá;VAT;Giảm giá", "65k;10%;5%", None, "VND", ["VAT: 10%", "Giảm giá: 5%"]),
        ("Giá;Ghi chú", "65k;Chưa gồm VAT", None, "VND", ["Chưa gồm VAT"]),
    ],
)
def test_what_a_price_is_for(header, cells, unit, currency, terms):
    product = only(header, cells)
    assert (product.unit, product.currency, product.terms) == (unit, currency, terms)


async def test_typed_fields_and_the_report_leave_the_parsing_process():
    text = "STT,Tên,Nhóm,Giá cũ,Giá,Giá vốn,Tình trạng,Chất liệu\n1,Áo,Đồ nam,400k,350k,111k,Còn hàng,Lụa"
    reading = await read_file(text.encode(), "table.csv")
    assert reading == read(text, "table.csv")
    product = reading.chunks[0].product
    assert (product.price, product.former_price, product.always_in_stock) == (350_000, 400_000, True)
    assert (product.category, product.attributes) == ("Đồ nam", {"Chất liệu": "Lụa"})
    assert [use for _, use in reading.tables[0].columns] == [
        *("ignored", "name", "category", "former_price", "price", "withheld", "status", "attribute")
    ]
