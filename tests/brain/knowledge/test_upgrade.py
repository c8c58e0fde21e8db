"""Rows as format 1 left them after an edit in place, typed and then read again."""

from decimal import Decimal

import pytest

from brain.knowledge.upgrade import type_products
from tests.brain.knowledge.shop import open_shop  # noqa: F401


@pytest.mark.parametrize(
    ("cells", "stored", "edited_text", "told"),
    [
        ("Size: S\nGiá: 420000", ("XL", 420_000), "Size: S\nGiá: 420000", "Phân loại: XL\nGiá hiện tại: 420.000đ"),
        ("Size: S\nGiá: 420000", (None, 420_000), "Size: S\nGiá: 420000", "Giá hiện tại: 420.000đ"),
        ("Size: S\nGiá: Liên hệ", ("S", 25_000), "Size: S\nGiá: 25.000đ", "Size: S\nGiá hiện tại: 25.000đ"),
    ],
)
async def test_an_edit_outlasts_the_upgrade(open_shop, cells, stored, edited_text, told):  # noqa: F811
    shop, name = await open_shop(), "Tên sản phẩm: Váy hoa"
    header, row = zip(*(line.split(": ") for line in f"{name}\n{cells}".split("\n")), strict=True)
    added = await shop.add("a.csv", f"{','.join(header)}\n{','.join(row)}\n")
    await shop.db.execute(
        "UPDATE document_chunks SET content = $1, original_content = $2", f"{name}\n{edited_text}", f"{name}\n{cells}"
    )
    await shop.db.execute("UPDATE products SET details = NULL, variant = $1, price = $2", stored[0], Decimal(stored[1]))
    await type_products(shop.db, shop.library.ingest)
    assert await shop.texts("váy hoa") == [f"Tên: Váy hoa\n{told}"]
    await shop.library.ingest.process(added.document["id"])
    assert (await shop.document(added))["version"] == 2
    assert await shop.texts("váy hoa") == [f"Tên: Váy hoa\n{told}"]
