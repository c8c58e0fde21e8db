"""SKUs that combos rely on, and how a combo stands by its parts."""

import pytest

from tests.gateway.api.test_products import Catalogue
from tests.gateway.console.page_text import page_text
from tests.gateway.modules.sale.store import open_store
from tests.gateway.modules.sale.test_catalogue_orders import drawn, upload


@pytest.fixture
async def store(start_gateway):
    async with open_store(await start_gateway()) as store:
        yield store


async def test_a_sku_that_another_variant_has_is_refused_by_hand(store):
    catalogue, shop = Catalogue(store.shop), store.shop
    await upload(store)
    cream, hat = await catalogue.at("KCN02"), await catalogue.at("NON-1")
    for error in [
        await catalogue.add("Son", sku="kcn02", expect=409),
        await catalogue.add("Kem chống nắng", variant="Nhỏ", sku=" KCN02", expect=409),
        await shop.patch(hat, {"sku": "Kcn02"}, expect=409),
        await shop.patch(hat.replace("products", "chunks"), {"sku": "KCN02"}, expect=409),
    ]:
        assert (error["error"]["code"], f"/products/{error['error']['product_id']}") == ("sku_taken", cream)
    await catalogue.add("Son", sku="MN03", expect=409)  # withdrawn, but still a gift
    await shop.patch(cream, {"sku": "kcn02"})

    await shop.patch(hat, {"sku": "NON-2"})
    await catalogue.add("Son", sku="NON-1")
    await shop.post(f"{hat}/revert", {"fields": ["sku"]}, expect=409)


async def test_a_sku_that_a_file_repeats_blocks_no_edit(store):
    catalogue = Catalogue(store.shop)
    await upload(store, "SKU,Tên sản phẩm,Phân loại,Giá\nK,Khăn,Đỏ,90k\nK,Khăn,Xanh,90k\n")
    await store.shop.patch(path := await catalogue.at("K"), {"price": "95k", "sku": "K"})
    await store.shop.patch(path, {"sku": "K-DO"})
    assert (await store.shop.post(f"{path}/revert", {"fields": ["sku"]}))["sku"] == "K"


async def test_a_part_that_draws_no_stock_is_shown(store):
    catalogue = Catalogue(store.shop)
    await upload(store)
    assert await catalogue.skus(show="unclear_parts") == []
    await upload(store, parts="2 x SRM99 + 1 Áo sơ mi linen + 1 KCN02")
    await store.shop.upload("SKU,Tên sản phẩm,Phân loại,Giá\nT1,Túi vải,Đỏ,9k\nT2,Túi vải,Be,9k\n".encode(), "túi.csv")
    (combo,) = await catalogue.found(show="unclear_parts")
    assert [tuple(part.values()) for part in combo["unclear_parts"]] == [
        ("SRM99", "unknown"),
        ("Áo sơ mi linen", "ambiguous"),
        ("Túi vải", "ambiguous"),
    ]
    for path in ("/products", f"/products/{combo['id']}"):
        text = await page_text(store.shop, path)
        assert "Không có sản phẩm nào là “SRM99”" in text and "“Áo sơ mi linen” khớp với nhiều" in text
    await store.order(await store.conversation(), lines=[{"sku": "CB1"}])
    assert await drawn(store) == {"KCN02": (1, 0), "MN03": (1, 0)}


async def test_a_combo_is_sold_out_when_its_parts_fall_short(store):
    catalogue = Catalogue(store.shop)
    await upload(store)

    async def available():
        return [(await store.shop.get(await catalogue.at(sku)))["available"] for sku in ("CB1", "CB2")]

    assert (await available(), await catalogue.skus(show="sold_out")) == ([15, 5], [])
    await store.order(await store.conversation(), lines=[{"sku": "KCN02", "quantity": 13}])
    assert (await available(), await catalogue.skus(show="sold_out")) == ([2, 0], ["CB2"])
    await store.shop.patch(await catalogue.at("CB1"), {"stock": 9})
    await store.shop.post(f"{await catalogue.at('SRM01')}/count", {"stock": 0})
    assert (await available(), await catalogue.skus(show="sold_out")) == ([0, 0], ["CB2", "CB1", "SRM01"])


async def test_a_part_is_found_whatever_punctuation_its_name_has(store):
    catalogue = Catalogue(store.shop)
    for name, typed in {
        "[HOT] Son lì": "hot son li",
        "Kem SPF50+ (50ml)": "kem spf50 50ml",
        "Trà – sen": "trà sen",
        "Bánh [mới]": "bánh mới",
        "Dầu_gội": "dầu gội",
        "Pin AAA": "pin aaa",
        "抹茶 粉": "抹茶 粉",
        "Ly sứ": "Ly, sứ",
    }.items():
        await catalogue.add(name, stock=6)
        combo = await catalogue.add(f"Bộ {name}", parts=[f"2 x {typed}"])
        assert (combo["available"], combo["unclear_parts"]) == (3, []), name
