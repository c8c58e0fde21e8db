"""What an owner is told, and asked, after an upload."""

import ast
from dataclasses import fields
from pathlib import Path
from typing import get_args
from uuid import UUID

import pytest

import brain.documents
from brain.catalogue.edits import StoredVariant
from brain.catalogue.variant import Variant
from brain.documents.report import ColumnUse
from config.texts import texts_of
from tests.emulators.base import eventually
from tests.gateway.console.page_text import page_text
from tests.gateway.modules.sale.store import CATALOGUE, open_store

THOUSANDS = "Tên sản phẩm,Giá\nÁo gió,350\nQuần kaki,420\nGiày da,1.250\n".encode()
WITH_SKUS = "SKU,Tên sản phẩm,Giá,Tồn kho\nAG1,Áo gió,350.000đ,5\nQK1,Quần kaki,420.000đ,4\nGD1,Giày da,900.000đ,0\n"
WITHOUT_SKUS = "Tên sản phẩm,Giá,Tồn kho\nÁo gió,390.000đ,5\nQuần kaki,420.000đ,4\nMũ len,99.000đ,2\n"


@pytest.fixture
async def shop(start_gateway):
    gateway = await start_gateway()
    shop = await gateway.sign_up()
    shop.gateway = gateway
    return shop


@pytest.fixture
async def store(start_gateway):
    async with open_store(await start_gateway()) as store:
        yield store


async def all_read(shop):
    async def check():
        documents = await shop.items(f"{shop.assistant}/documents")
        return all(one["status"] in ("ready", "failed") for one in documents) and {d["title"]: d for d in documents}

    return await eventually(check, 60)


async def reply(shop, question):
    return (await shop.post(f"{shop.assistant}/chat", {"messages": [{"role": "user", "content": question}]}))["reply"]


async def prices(shop):
    return sorted((one["name"], one["price"]) for one in await shop.items(f"{shop.assistant}/products"))


async def edit(shop, name, **changes):
    [product] = [one for one in await shop.items(f"{shop.assistant}/products") if one["name"] == name]
    await shop.patch(f"/chunks/{product['id']}", changes)


async def pages_of(shop, document, language="vi"):
    paths = ("/knowledge", "/start", f"/knowledge/documents/{document['id']}")
    return [await page_text(shop, path, language) for path in paths]


async def test_counts_columns_and_notes_are_told_in_the_owners_language(shop):
    table = (
        "Tên,Size,Giá,Giá vốn,Tồn kho,Trạng thái\nÁo gió,M,350.000đ,100.000đ,5,\nÁo gió,L,350.000đ,100.000đ,0,\n"
        "Mũ len,,Liên hệ,,1,\nKhăn,,80.000đ,,1,Ngừng bán\n"
    )
    document = await shop.upload(table.encode(), "giá.csv")
    counts = {"products": 3, "variants": 4, "unpriced": 1, "withdrawn": 1, "sold_out": 1, "programs": []}
    assert (document["catalogue"], document["warnings"]) == (counts, [])
    assert [note["message"] for note in document["notes"]] == document["skipped"]
    pages = await pages_of(shop, document)
    assert all("3 sản phẩm" in page and "1 chưa có giá · 1 ngừng bán · 1 hết hàng" in page for page in pages)
    assert "Giữ kín với khách Giá vốn" in pages[2] and "Cột “Giá vốn” được giữ kín" in pages[2]
    assert not any(note in pages[2] for note in document["skipped"])
    english = (await pages_of(shop, document, "en"))[2]
    assert all(note in english for note in document["skipped"])


@pytest.mark.parametrize(
    ("table", "warning"),
    [
        ("Tên,Giá\nÁo gió,Liên hệ\nMũ len,Liên hệ\n", "no_price"),
        ("Áo gió,350.000đ\nMũ len,90.000đ\nKhăn,80.000đ\n", "no_product"),
        ("Tên,Giá,Trạng thái\nÁo gió,350.000đ,Ngừng bán\n", "all_withdrawn"),
    ],
)
async def test_a_table_that_sells_nothing_is_never_plain_green(shop, table, warning):
    document = await shop.upload(table.encode(), "giá.csv")
    assert document["warnings"] == [warning]
    assert all("Cần xem lại" in page and "Sẵn sàng" not in page for page in await pages_of(shop, document))


async def test_a_fraction_of_a_thousand_is_shown_as_dong_are_written(shop):
    (question,) = (await shop.upload("Tên sản phẩm,Giá\nTrà,52.5\nCà phê,60\n".encode(), "a.csv"))["questions"]
    assert [choice["examples"][0] for choice in question["choices"]] == ["52.5 → 52,5đ", "52.5 → 52.500đ"]


async def test_one_answer_settles_prices_in_thousands_now_and_later(shop):
    document = await shop.upload(THOUSANDS, "a.csv")
    await shop.upload("Tên sản phẩm,Giá\nMũ len,95\nKhăn,80\n".encode(), "b.csv")
    [question], path = document["questions"], f"{shop.assistant}/column-answers"
    assert [choice["examples"][2] for choice in question["choices"]] == ["1.250 → 1.250đ", "1.250 → 1.250.000đ"]
    assert "1.250" not in await reply(shop, "giày da giá bao nhiêu")
    for page in await pages_of(shop, document):
        assert "có phải tính bằng nghìn đồng?" in page and "Sẵn sàng" not in page

    stranger = await shop.gateway.sign_up()
    await stranger.post(f"{stranger.assistant}/column-answers", {"key": question["key"], "answer": "1"}, expect=404)
    await shop.post(path, {"key": question["key"], "answer": "100"}, expect=400)
    assert len((await shop.post(path, {"key": question["key"], "answer": "1000"}))["items"]) == 2
    assert [one["warnings"] for one in (await all_read(shop)).values()] == [[], []]
    assert "1.250.000" in await reply(shop, "giày da giá bao nhiêu")
    later = await shop.upload("Tên sản phẩm,Giá\nTất,25\nGăng tay,60\n".encode(), "c.csv")
    assert later["warnings"] == [] and {("Tất", 25_000), ("Mũ len", 95_000)} <= set(await prices(shop))

    await shop.post(path, {"key": question["key"], "answer": "1"})
    await all_read(shop)
    assert ("Giày da", 1250) in await prices(shop)


async def test_questions_come_one_at_a_time(shop):
    document = await shop.upload("Tên,Giá bán,Đơn giá\nÁo gió,350,300\nMũ len,95,90\n".encode(), "a.csv")
    for kind, answer in (("which_price", "Đơn giá"), ("price_unit", "1000")):
        [question] = [one for one in document["questions"] if one["answer"] is None]
        assert (question["kind"], document["warnings"]) == (kind, ["question"])
        await shop.post(f"{shop.assistant}/column-answers", {"key": question["key"], "answer": answer})
        document = (await all_read(shop))["a.csv"]
    assert await prices(shop) == [("Mũ len", 90_000), ("Áo gió", 300_000)]


@pytest.mark.parametrize("lists", [(WITH_SKUS, WITHOUT_SKUS), (WITHOUT_SKUS, WITH_SKUS)], ids=["skus", "no skus"])
async def test_a_list_under_another_name_gives_one_price_and_may_replace_the_old(shop, lists):
    old = await shop.upload(lists[0].encode(), "Bảng giá.csv")
    await edit(shop, "Quần kaki", price=399_000)
    new = await shop.upload(lists[1].encode(), "Bảng giá (1).csv")
    [pair], price = new["overlaps"], "390.000" if lists[1] is WITHOUT_SKUS else "350.000"
    assert (pair["older_id"], pair["shared"], pair["only_older"], new["warnings"]) == (old["id"], 2, 1, ["overlap"])
    assert price in await reply(shop, "áo gió giá bao nhiêu") and len(await prices(shop)) == 4
    lost = "Giày da" if lists[0] is WITH_SKUS else "Mũ len"
    assert pair["only_older_titles"] == [lost]
    assert all("Thay “Bảng giá.csv” bằng tệp này?" in page and lost in page for page in await pages_of(shop, new))

    await shop.post(f"/documents/{old['id']}/overlaps", {"older_id": new["id"], "action": "replace"}, expect=409)
    after = await shop.post(f"/documents/{new['id']}/overlaps", {"older_id": old["id"], "action": "replace"})
    assert (after["overlaps"], after["warnings"], list(await all_read(shop))) == ([], [], ["Bảng giá (1).csv"])
    assert len(now := await prices(shop)) == 3 and ("Quần kaki", 399_000) in now
    assert price in await reply(shop, "áo gió giá bao nhiêu")


async def test_keeping_both_is_remembered_and_no_prompt_goes_stale(shop):
    async def asking():
        return [title for title, one in (await all_read(shop)).items() if "overlap" in one["warnings"]]

    await shop.gateway.app.library.add_product(UUID(shop.tenant_id), UUID(shop.assistant_id), Variant("Áo gió"))
    old = await shop.upload(WITH_SKUS.encode(), "a.csv")
    assert old["overlaps"] == [] and "Sản phẩm thêm bằng tay" in await page_text(shop, "/knowledge")
    new = await shop.upload(WITHOUT_SKUS.encode(), "b.csv")
    await edit(shop, "Áo gió", price=333_000)
    await shop.post(f"/documents/{old['id']}/refresh")
    assert await asking() == ["b.csv"] and ("Áo gió", 333_000) in await prices(shop)
    assert (await shop.get(f"/documents/{old['id']}"))["replaced_edits"] == []
    await shop.upload("Tên,Giá\nTất,25.000đ\n".encode(), "a.csv")
    assert await asking() == []
    await shop.upload(WITH_SKUS.encode(), "a.csv")
    assert await asking() == ["a.csv"]

    await shop.post(f"/documents/{old['id']}/overlaps", {"older_id": new["id"], "action": "keep"})
    again = await shop.upload(WITHOUT_SKUS.replace("390", "380").encode(), "b.csv")
    assert [pair["is_kept"] for pair in again["overlaps"]] == [True] and await asking() == []
    await shop.delete(f"/documents/{old['id']}")
    assert (await shop.get(f"/documents/{new['id']}"))["overlaps"] == []


async def test_replacing_keeps_reserved_stock(store):
    await store.order(await store.conversation(), 2)
    plain = "Tên sản phẩm,Phân loại,Giá,Tồn kho\nÁo sơ mi linen,Trắng / M,360.000đ,5\n"
    new = await store.shop.upload(plain.encode(), "mới.csv")
    choice = {"older_id": new["overlaps"][0]["older_id"], "action": "replace"}
    await store.shop.post(f"/documents/{new['id']}/overlaps", choice)
    [level] = await store.shop.items(f"{store.shop.assistant}/stock")
    assert (level["reserved"], level["available"]) == (2, 3)


async def test_the_same_count_after_sales_stays_reduced_until_the_owner_says_it_is_new(store):
    shop, conversation = store.shop, await store.conversation()
    file = CATALOGUE.format(shirts=5, price="370.000đ").encode()
    await store.move(await store.order(conversation, 2), "completed")
    assert (await all_read(shop))["products.csv"]["repeated_counts"] == 0
    document = await shop.upload(file, "products.csv")
    assert (document["version"], document["repeated_counts"], await store.shirts_left()) == (1, 1, 3)
    assert all("Đây là số mới đếm" in page for page in await pages_of(shop, document))

    await store.move(await store.order(conversation, 1), "completed")
    await shop.post(f"{shop.assistant}/stock/recount", {"document_id": document["id"]})
    assert ((await all_read(shop))["products.csv"]["repeated_counts"], await store.shirts_left()) == (0, 4)

    assert (await shop.upload(file.replace(b"370", b"380"), "products.csv"))["repeated_counts"] == 1
    await shop.post(f"{shop.assistant}/stock/recount")
    await store.move(await store.order(conversation, 1), "completed")
    assert (await all_read(shop))["products.csv"]["repeated_counts"] == 0
    assert (await shop.upload(file.replace(b",5", b",9"), "products.csv"))["repeated_counts"] == 0


async def test_overridden_edits_are_told_with_both_values(shop):
    await shop.upload(WITH_SKUS.encode(), "a.csv")
    await edit(shop, "Áo gió", price=333_000)
    await edit(shop, "Quần kaki", price=444_000)
    await edit(shop, "Giày da", stock=1200)
    document = await shop.upload(WITH_SKUS.replace("350", "360").partition("GD1")[0].encode(), "a.csv")
    await shop.post(f"/documents/{document['id']}/refresh")
    await all_read(shop)
    pages = await pages_of(shop, document)
    assert all("2 chỗ sửa tay đã bị bản mới thay" in page for page in pages)
    assert "Áo gió · Giá: đã sửa tay thành 333.000đ; bản mới ghi 360.000đ." in pages[2]
    assert "Giày da · Tồn kho: đã sửa tay thành 1.200; bản mới không còn sản phẩm này." in pages[2]


async def test_after_a_broken_replacement_the_earlier_version_is_said_to_answer(shop):
    await shop.upload(WITH_SKUS.encode(), "giá.csv")
    await shop.gateway.db.execute("UPDATE documents SET processed_at = '2026-03-05 02:30Z'")
    document = await shop.upload(b"PK\x03\x04 broken", "giá.csv")
    assert (document["status"], document["error_code"]) == ("failed", "broken")
    assert "350.000" in await reply(shop, "áo gió giá bao nhiêu")
    for page in await pages_of(shop, document):
        assert "Tệp bị hỏng" in page and "Khách vẫn được trả lời theo bản lúc 09:30 05/03/2026." in page
    first = await shop.upload(b"PK\x03\x04 broken too", "khác.xlsx")
    assert "Khách vẫn" not in (await pages_of(shop, first))[2]


async def test_pasted_text_replaces_a_title_unless_told_not_to(shop):
    path, text = f"{shop.assistant}/documents", {"title": "Đổi trả", "text": "Trong 7 ngày.", "replace": False}
    document = await shop.post(path, text)
    await all_read(shop)
    assert (await shop.post(path, text))["unchanged"]
    assert (await shop.post(path, text | {"text": "Trong 3 ngày."}, expect=409))["error"]["code"] == "title_taken"
    await shop.post(path, {"title": "Đổi trả", "text": "Trong 14 ngày."})
    assert (await all_read(shop))["Đổi trả"]["version"] == 2
    assert "14 ngày" in (await shop.items(f"/documents/{document['id']}/chunks"))[0]["text"]


def test_every_use_field_and_note_has_its_text():
    texts, reading = texts_of("uploads", "vi"), texts_of("reading", "vi")
    edited = StoredVariant(UUID(int=0), "", Variant(""), {field.name: None for field in fields(Variant)}).edited_fields
    assert {*(f"use_{use}" for use in get_args(ColumnUse)), *(f"field_{name}" for name in edited)} <= texts.keys()
    notes = [
        call
        for file in Path(brain.documents.__file__).parent.rglob("*.py")
        for call in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(call, ast.Call)
        and getattr(call.func, "id", getattr(call.func, "attr", "")) in ("ReaderNote", "add")
        if len(call.args) == 2 and isinstance(call.args[1], ast.Constant) and call.keywords
    ]
    assert len(notes) > 10
    for call in notes:
        assert reading[call.args[1].value].format(**{keyword.arg: "" for keyword in call.keywords})
