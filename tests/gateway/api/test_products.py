from datetime import UTC, datetime, timedelta

import pytest

from config.texts import texts_of
from tests.gateway.modules.sale.store import open_store

LIST = """\
SKU,Tên sản phẩm,Phân loại,Giá,Tồn kho,Danh mục
AT-D,Áo thun,Đen,150.000đ,4,Áo
AT-P,Áo thun polo,,250.000đ,0,Áo
AT-T,Áo thun,Trắng,{price},,Áo
DAM_1,Đầm dự tiệc,,,2,Đầm
"""


class Catalogue:
    def __init__(self, shop):
        self.shop, self.path = shop, f"{shop.assistant}/products"

    async def upload(self, price="160.000đ"):
        return await self.shop.upload(LIST.format(price=price).encode(), "bảng giá.csv")

    async def add(self, name, expect=None, **fields):
        return await self.shop.post(self.path, {"name": name, **fields}, expect=expect)

    async def found(self, **query):
        return (await self.shop.get(self.path, params={"sort": "name", **query}))["items"]

    async def skus(self, **query):
        return [one["sku"] for one in await self.found(**query)]

    async def at(self, sku):
        return next(f"/products/{one['id']}" for one in await self.found(show="all") if one["sku"] == sku)

    async def told(self, question):
        body = {"messages": [{"role": "user", "content": question}]}
        return (await self.shop.post(f"{self.shop.assistant}/chat", body))["reply"] or ""


@pytest.fixture
async def catalogue(start_gateway):
    return Catalogue(await (await start_gateway()).sign_up())


@pytest.fixture
async def store(start_gateway):
    async with open_store(await start_gateway()) as store:
        yield store


async def test_a_customer_is_told_what_was_added_edited_withdrawn_and_restored(catalogue):
    shop, question = catalogue.shop, "sữa rửa mặt trà xanh giá bao nhiêu"
    added = await catalogue.add(
        "Sữa rửa mặt trà xanh", price="350k", unit="Chai", stock="1.200", weight_grams="1,5 kg", description="Dịu nhẹ."
    )
    path = f"/products/{added['id']}"
    assert added == await shop.get(path)
    wanted = {"price": 350_000, "currency": "VND", "unit": "chai", "available": 1200, "weight_grams": 1500}
    assert added == added | wanted | {"description": "Dịu nhẹ.", "edited": [], "listed": None}
    assert "350.000đ" in await catalogue.told(question)

    edited = await shop.patch(path, {"price": "1tr2", "stock": "always", "buy_get": "Mua 5 tặng 1", "description": ""})
    changed = {"price": 1_200_000, "always_in_stock": True, "buy_get": {"buy": 5, "get": 1}, "attributes": {}}
    assert edited == added | changed | dict.fromkeys(("stock", "on_hand", "reserved", "available", "description"))
    assert "1.200.000đ" in await catalogue.told(question)

    await shop.post(f"{path}/withdraw")
    assert "1.200.000" not in await catalogue.told(question) and await catalogue.found() == []
    again = await catalogue.add("sữa rửa mặt trà xanh", expect=409)
    assert again["error"]["product_id"] == added["id"]
    assert await shop.post(f"{path}/restore") == edited
    assert "1.200.000đ" in await catalogue.told(question)


async def test_the_list_is_searched_filtered_and_paged(catalogue):
    shop, document = catalogue.shop, await catalogue.upload()
    await catalogue.add("Nón cói", sku="NON", price=90_000)
    await shop.post(f"{await catalogue.at('AT-D')}/withdraw")
    everything = ["AT-D", "AT-T", "AT-P", "DAM_1", "NON"]
    for query, skus in [
        ({"show": "all"}, everything),
        ({}, everything[1:]),
        ({"show": "unpriced"}, ["DAM_1"]),
        ({"show": "sold_out"}, ["AT-P"]),
        ({"show": "withdrawn"}, ["AT-D"]),
        ({"show": "edited"}, ["AT-D"]),
        ({"category": "Áo"}, ["AT-T", "AT-P"]),
        ({"document_id": document["id"]}, everything[1:4]),
        ({"search": "TRẮNG ao"}, ["AT-T"]),
        ({"search": "dam du tiec"}, ["DAM_1"]),
        ({"search": "at-p"}, ["AT-P"]),
        ({"search": "%"}, []),
    ]:
        assert await catalogue.skus(**query) == skus, query

    for sort in ("name", "id"):
        walked, query = [], {"show": "all", "sort": sort, "limit": 2}
        while (page := await shop.get(catalogue.path, params=query))["next"]:
            walked, query["cursor"] = walked + page["items"], page["next"]
        assert walked + page["items"] == await catalogue.found(show="all", sort=sort)
    ids = [one["id"] for one in await shop.items(catalogue.path)]
    assert ids == sorted(ids) and len(ids) == 4
    await shop.get(catalogue.path, params={"sort": "name", "cursor": query["cursor"]}, expect=400)


async def test_a_sale_price_is_todays_price_only_on_its_days(catalogue):
    day = [f"{datetime.now(UTC) + timedelta(days):%Y-%m-%d}" for days in (-9, -5, 5)]
    rows = f"SKU,Tên sản phẩm,Giá,Giá khuyến mãi,Ngày bắt đầu,Ngày kết thúc\nA,Áo,200000,150000,{day[0]},{day[2]}\n"
    await catalogue.shop.upload(f"{rows}B,Quần,300000,250000,{day[0]},{day[1]}\n".encode(), "sale.csv")
    assert [(one["price"], one["former_price"]) for one in await catalogue.found()] == [
        (150_000, 200_000),
        (300_000, None),
    ]
    before = await catalogue.shop.get(path := await catalogue.at("A"))
    assert (await catalogue.shop.patch(path, {"price": "180k"}))["sale"] is None
    assert await catalogue.shop.post(f"{path}/revert", {"fields": ["price"]}) == before


async def test_an_edit_shows_what_the_file_says_and_can_be_taken_back(catalogue):
    shop, _ = catalogue.shop, await catalogue.upload()
    before = await shop.get(path := await catalogue.at("AT-T"))
    edited = await shop.patch(path, {"price": "175k", "stock": 3, "description": "Vải mát.", "name": before["name"]})
    assert sorted(edited["edited"]) == ["description", "price", "stock"]
    assert (edited["listed"]["price"], edited["listed"]["stock"]) == (160_000, None)
    await shop.post(f"{path}/revert", {"fields": ["name"]}, expect=400)
    assert await shop.post(f"{path}/revert", {"fields": edited["edited"]}) == before


async def test_a_price_set_by_hand_takes_the_shops_currency_until_the_file_changes_it(catalogue):
    shop, rows = catalogue.shop, "SKU,Name,Price\nA,Mug,${}\nB,Cup,\n"
    await shop.upload(rows.format(12).encode(), "list.csv")
    mug, cup = await catalogue.at("A"), await catalogue.at("B")
    assert (await shop.get(cup))["currency"] is None
    await shop.patch(cup.replace("products", "chunks"), {"price": 90_000})
    assert (await shop.get(cup))["currency"] == "VND"
    edited = await shop.patch(mug, {"price": "300k"})
    assert (edited["currency"], edited["edited"]) == ("VND", ["price"])

    await shop.upload(rows.format(14).encode(), "list.csv")
    assert [(one["price"], one["currency"]) for one in await catalogue.found()] == [(90_000, "VND"), (14, "USD")]
    await shop.patch(f"{shop.assistant}/selling", {"currency": "USD"})
    added = await catalogue.add("Plate", price="12,50")
    assert (added["price"], added["currency"]) == (12.5, "USD")


async def test_what_is_unclear_or_implausible_is_refused_with_its_cause(catalogue):
    for fields, code in [
        ({"name": "  "}, "name_missing"),
        ({"price": "350"}, "price_too_low"),
        ({"price": 350}, "price_too_low"),
        ({"price": "-350k"}, "price_negative"),
        ({"price": "0"}, "price_zero"),
        ({"price": 1e30}, "price_too_high"),
        ({"price": "300-350k"}, "price_unclear"),
        ({"price": "1.250tr"}, "price_unclear"),
        ({"price": "$12"}, "price_currency"),
        ({"price": "350k/hộp"}, "price_with_unit"),
        ({"price": "1000,5"}, "price_fraction"),
        ({"price": True}, "invalid"),
        ({"stock": "-2"}, "count_negative"),
        ({"stock": "1,5", "unit": "chai"}, "count_fraction"),
        ({"stock": "1.250", "unit": "kg"}, "count_ambiguous"),
        ({"stock": "3 thùng", "unit": "chai"}, "count_unclear"),
        ({"stock": "9" * 30}, "count_too_high"),
        ({"unit": "nghìn đồng"}, "unit_unclear"),
        ({"weight_grams": "1,5"}, "weight_unclear"),
        ({"image_url": "javascript:alert(1)"}, "image_url"),
        ({"description": "Giá chỉ 99k."}, "description_price"),
        ({"buy_get": "mua nhiều"}, "offer_unclear"),
        ({"gifts": ["0 x Túi"]}, "quantity_unclear"),
        ({"sku": "x" * 101}, "invalid"),
    ]:
        error = (await catalogue.shop.post(catalogue.path, {"name": "Trà", **fields}, expect=400))["error"]
        assert (error["code"], error["message"].startswith(next(iter(fields)))) == (code, True), fields
        assert texts_of("refusals", "vi")[code].format(**error)
    assert await catalogue.found(show="all") == []
    tea = await catalogue.add("Trà", unit="kg", stock="1,5 kg")
    assert tea["stock"] == 1.5
    await catalogue.shop.patch(f"/products/{tea['id']}", {"unit": "hộp"}, expect=400)


async def test_parts_name_variants_that_exist_and_never_lead_back(catalogue):
    shop, _ = catalogue.shop, await catalogue.upload()
    parts = ["2 x at-d", "ao thun trang", {"name": "AT-D"}]
    combo = await catalogue.add("Bộ đôi", sku="BO", parts=parts, gifts=["7 Up"])
    assert combo["parts"] == [{"name": "AT-D", "quantity": 3}, {"name": "Áo thun (Trắng)", "quantity": 1}]
    assert combo["gifts"] == [{"name": "7 Up", "quantity": 1}]
    await catalogue.add("Thùng", parts=["6 × BO"])
    black, white = await catalogue.at("AT-D"), await catalogue.at("AT-T")
    for part, code in [
        ("Thùng", "part_cycle"),
        ("AT-D", "part_cycle"),
        ("Quần", "part_unknown"),
        ("Áo thun", "part_ambiguous"),
        ("0,5 x AT-P", "part_fraction"),
    ]:
        assert (await shop.patch(black, {"parts": [part]}, expect=400))["error"]["code"] == code, part

    await shop.patch(black, {"sku": "AT-DEN"})
    await shop.patch(white, {"variant": "Kem"})
    assert [one["name"] for one in (await shop.get(f"/products/{combo['id']}"))["parts"]] == ["AT-DEN", "Áo thun (Kem)"]


async def test_the_same_count_again_resets_what_was_sold_and_keeps_what_is_reserved(store):
    catalogue, conversation = Catalogue(store.shop), await store.conversation()
    await store.move(await store.order(conversation, 3), "completed")
    await store.order(conversation, 2)
    path = await catalogue.at("SM-M")

    def levels(product):
        return product["on_hand"], product["reserved"], product["available"]

    assert levels(await store.shop.get(path)) == (2, 2, 0)
    assert await catalogue.skus(show="sold_out") == ["SM-M"]
    assert "hết hàng" in await catalogue.told("SM-M còn hàng không")
    assert levels(await store.shop.patch(path, {"category": "Áo"})) == (2, 2, 0)

    assert levels(await store.shop.post(f"{path}/count", {"stock": "5"})) == (5, 2, 3)
    assert await catalogue.skus(show="sold_out") == []
    assert "còn hàng" in await catalogue.told("SM-M còn hàng không")
    await store.order(conversation, 4, expect=409)
    await store.order(conversation, 3)


async def test_a_long_description_is_found_only_while_a_variant_is_on_sale(catalogue):
    shop, text = catalogue.shop, "Vải mềm và thoáng mát quanh năm. " * 20 + "Dệt tay tại làng Vạn Phúc."
    rows = f"SKU,Tên sản phẩm,Phân loại,Giá,Mô tả\nK-1,Khăn lụa,Đỏ,200k,{text}\nK-2,Khăn lụa,Xanh,200k,{text}\n"
    document = await shop.upload(rows.encode(), "khăn.csv")

    async def is_found():
        found = await shop.post(f"{shop.assistant}/search", {"query": "dệt tay Vạn Phúc"})
        return any("Vạn Phúc" in one["text"] for one in found["items"])

    red, blue = await catalogue.at("K-1"), await catalogue.at("K-2")
    await shop.patch(blue, {"name": "Khăn tơ"})
    await shop.post(f"{red}/withdraw")
    assert await is_found()
    await shop.delete(blue.replace("products", "chunks"))
    assert not await is_found()
    assert (await shop.get(f"/documents/{document['id']}"))["chunk_count"] == document["chunk_count"] - 2
    await shop.upload(f"{rows}N-1,Nón,,90k,\n".encode(), "khăn.csv")
    assert not await is_found()
    await shop.post(f"{red}/restore")
    assert await is_found()


async def test_a_combo_added_by_hand_draws_on_a_part_that_was_then_renamed(store):
    catalogue = Catalogue(store.shop)
    combo = await catalogue.add("Bộ đi biển", price="600k", parts=["2 x áo sơ mi linen trắng M"])
    await store.shop.patch(path := await catalogue.at("SM-M"), {"name": "Áo đũi"})
    await store.order(await store.conversation(), lines=[{"product_id": combo["id"], "quantity": 2}])
    assert (await store.shop.get(path))["reserved"] == 4
