# ruff: noqa: F811
import asyncio
import unicodedata
from decimal import Decimal

import pytest
from aiohttp import web

from brain.knowledge import sources
from brain.knowledge.records import chunk_of
from brain.knowledge.sources import File, Link, Text
from config.errors import Refusal
from storage.knowledge import bases, documents
from tests.brain.knowledge.shop import CATALOGUE, FAQ, open_shop  # noqa: F401
from tests.emulators.base import listen


def stored_files(settings):
    return [path for path in (settings.home / "files").rglob("*") if path.is_file()]


async def test_a_version_replaces_the_old_and_a_failed_one_does_not(open_shop, settings):
    shop = await open_shop()
    first = await shop.add("bảng giá.csv", CATALOGUE)
    again, renamed = await shop.add("bảng giá.csv", CATALOGUE), await shop.add("copy.csv", CATALOGUE)
    assert (first.unchanged, again.unchanged, renamed.unchanged) == (False, True, True)
    assert renamed.document["id"] == first.document["id"]

    header, *rows = CATALOGUE.replace("420.000", "399.000").splitlines()
    second = await shop.add(unicodedata.normalize("NFD", "bảng giá.csv"), "\n".join([header, rows[2], rows[0]]))
    assert (second.document["id"], second.document["version"]) == (first.document["id"], 2)
    assert "399.000" in (await shop.texts("quan jean"))[0]
    offered = await shop.chunks(second)
    assert {row["sku"]: row["price"] for row in offered} == {"QJ-001": 399_000, "AT-001": 150_000}

    failed = await shop.add("bảng giá.csv", "")
    assert failed.document["status"] == "failed" and "empty" in failed.document["error_message"]
    assert "399.000" in (await shop.texts("quan jean"))[0]
    assert len(stored_files(settings)) == 1


async def test_searches_see_exactly_one_version_while_two_processes_publish(open_shop):
    shop = await open_shop()
    other = await open_shop(like=shop)
    await shop.add("faq.csv", FAQ)
    added = await shop.library.ingest.add(shop.tenant_id, shop.id, File("faq.csv", FAQ.replace("30", "35").encode()))
    both = asyncio.gather(*(each.library.ingest.process(added.document["id"]) for each in (shop, other)))
    while not both.done():
        assert len(await shop.texts("giao hang")) == 1
        await asyncio.sleep(0.005)
    await both
    assert "35.000" in (await other.texts("giao hang"))[0]
    assert (await shop.document(added))["version"] == 2


async def test_a_slow_version_does_not_overwrite_a_newer_one(open_shop):
    shop = await open_shop()
    ingest = shop.library.ingest
    added = await ingest.add(shop.tenant_id, shop.id, Text("Phí", "Phí cũ"))
    reading = asyncio.Event()
    slow = asyncio.create_task(ingest.process(added.document["id"], lambda _: reading.set()))
    await reading.wait()
    await ingest.add(shop.tenant_id, shop.id, Text("Phí", "Phí mới"))
    await slow
    await ingest.process(added.document["id"])
    assert await shop.texts("phi") == ["Phí\nPhí mới"]


async def test_deleting_or_deactivating_holds_at_once_in_every_process(open_shop, settings):
    shop = await open_shop()
    other, stranger = await open_shop(like=shop), await open_shop()
    added = await shop.add("faq.csv", FAQ, base="Hỏi đáp")
    assert await other.texts("doi tra") and not await stranger.texts("doi tra")
    base = await bases.get(shop.db, shop.tenant_id, added.document["knowledge_base_id"])
    assert (base["document_count"], base["chunk_count"]) == (1, 2)
    for status in ("inactive", "active"):
        await bases.update(shop.db, base, {"status": status})
        assert bool(await other.texts("doi tra")) == (status == "active")
    await shop.library.ingest.delete(added.document)
    assert await other.texts("doi tra") == [] == stored_files(settings)


async def test_an_edit_holds_until_a_new_version_changes_that_field_and_is_then_listed(open_shop):
    shop = await open_shop()
    added = await shop.add("a.csv", CATALOGUE)
    white, _, jeans = await shop.chunks(added)
    await shop.library.edit(shop.tenant_id, jeans["id"], {"price": Decimal(380_000), "stock": 0})
    await shop.library.edit(shop.tenant_id, white["id"], None)
    with pytest.raises(Refusal, match="price"):
        await shop.library.edit(shop.tenant_id, jeans["id"], {"text": "Giá: 1đ"})

    async def after(version):
        await shop.add("a.csv", version)
        assert await shop.texts("trắng") == []
        replaced = (await documents.report(shop.db, added.document["id"]))["replaced_edits"]
        return (await shop.find("jean")).hits[0][0].chunk, [each["override"] for each in replaced]

    edited, replaced = await after(CATALOGUE + "MU-1,Mũ,Be,90.000đ,1\n")
    assert (edited.product.price, edited.product.stock, replaced) == (380_000, 0, [])
    assert "380.000đ" in edited.text and "420" not in edited.text

    edited, [replaced] = await after(CATALOGUE.replace("420.000", "450.000"))
    assert (edited.product.price, edited.product.stock) == (450_000, 0)
    assert (replaced["field"], replaced["edited"], replaced["now"]) == ("price", "380000", "450000")


async def test_no_piece_of_a_long_row_keeps_an_old_price(open_shop):
    shop = await open_shop()
    description = " ".join(f"Câu mô tả số {n} của chiếc váy." for n in range(150))
    added = await shop.add("a.csv", f"Tên,Giá,Giá khuyến mãi,Mô tả\nVáy,500.000đ,450.000đ,{description}\n")
    await shop.library.edit(shop.tenant_id, (await shop.chunks(added))[0]["id"], {"price": Decimal(400_000)})
    first, *rest = texts = [chunk_of(row).text for row in await shop.chunks(added)]
    assert "400.000đ" in first and rest
    assert not any("450.000" in text or "500.000" in text for text in texts)


async def test_teaching_a_question_again_replaces_its_answer(open_shop):
    shop = await open_shop()
    for question, answer in [("Có gói quà không?", "Không ạ"), ("Bọc quà?", "Có ạ"), ("có gói quà ko", "Có ạ")]:
        await shop.library.teach(shop.id, shop.tenant_id, question, answer)
    [hit] = (await shop.find("goi qua")).hits[0]
    assert (hit.chunk.questions, hit.chunk.answer) == (["Bọc quà?", "có gói quà ko"], "Có ạ")


async def test_lessons_in_a_row_wait_for_no_index_and_still_overrule_a_newer_file(open_shop):
    shop = await open_shop()
    index = await shop.library.indexes.index_of_files(shop.id)
    for question in ("Có gói quà không?", "Có xuất hóa đơn không?"):
        await shop.library.teach(shop.id, shop.tenant_id, question, "Có ạ")
    assert await shop.library.indexes.index_of_files(shop.id) is index

    await shop.add("faq.csv", "Câu hỏi,Trả lời\nĐổi size được không?,Không đổi\nCho đổi cỡ không?,Miễn đổi\n")
    wordings = ["Cho đổi cỡ không?", "doi size duoc khong"]
    await shop.library.teach(shop.id, shop.tenant_id, "Đổi size được không?", "Được ạ", wordings)
    [hit] = [hit for hit in (await shop.find("đổi size cỡ")).hits[0] if "đổi" in hit.chunk.text]
    assert (hit.chunk.questions, hit.chunk.answer) == (wordings, "Được ạ")


async def test_the_same_few_words_under_two_titles_are_two_facts(open_shop):
    shop = await open_shop()
    for title in ("Phí ship", "Gói quà"):
        await shop.add(Text(title, "30k"))
    assert await shop.texts("30k") == ["Gói quà\n30k", "Phí ship\n30k"]


async def test_an_assistant_has_a_limit(open_shop, monkeypatch):
    monkeypatch.setattr(sources, "MAX_CHUNKS", 4)
    shop = await open_shop()
    await shop.add("a.csv", CATALOGUE)
    assert "up to 4 chunks" in (await shop.add("b.csv", FAQ)).document["error_message"]


async def test_a_site_keeps_a_page_that_is_down_and_loses_one_that_is_gone(open_shop):
    pages = {"a.txt": "Giao hàng hai ngày.", "b.txt": "Bảo hành một năm.", "c.txt": "Đổi trả bảy ngày."}

    async def serve(request):
        name = request.match_info["name"]
        if name == "sitemap.xml":
            return web.Response(text="<urlset>" + "".join(f"<loc>{url}/{page}</loc>" for page in pages))
        page = pages.get(name, 404)
        return web.Response(status=page) if isinstance(page, int) else web.Response(text=page)

    app = web.Application()
    app.router.add_get("/{name}", serve)
    runner, url = await listen(app)
    try:
        shop = await open_shop()
        added = await shop.add(Link(url, site=True))
        assert (await shop.find("bao hanh")).hits[0][0].chunk.url == f"{url}/b.txt"
        assert (await shop.add(Link(url, site=True))).unchanged

        pages |= {"a.txt": "Giao hàng ba ngày.", "b.txt": 503, "c.txt": 404}
        await shop.db.execute("UPDATE documents SET refresh_at = now()")
        [due] = await documents.due_for_refresh(shop.db)
        await shop.library.ingest.read_again(due)
        await shop.library.ingest.process(due["id"])
    finally:
        await runner.cleanup()
    assert [row["content"] for row in await shop.chunks(added)] == ["Giao hàng ba ngày.", "Bảo hành một năm."]
    assert len((await documents.report(shop.db, due["id"]))["skipped"]) == 2
    assert await documents.due_for_refresh(shop.db) == []


async def test_a_list_that_has_lost_its_header_replaces_nothing_and_alone_gives_no_cost(open_shop):
    shop, rows = (
        await open_shop(),
        "NM1,Nước mắm,61000,99000,30\nTK1,Tôm khô,612000,900000,5\nDA1,Dầu ăn,41000,58000,9\n",
    )
    await shop.add("a.csv", f"Mã,Tên,Giá vốn,Giá bán,Tồn\n{rows}")
    failed = await shop.add("a.csv", rows + "SC1,Sữa chua,7000,12000,1\n")
    assert failed.document["status"] == "failed" and "99.000đ" in (await shop.texts("nuoc mam"))[0]

    other = await open_shop()
    report = await documents.report(other.db, (await other.add("b.csv", rows)).document["id"])
    assert "no header" in report["skipped"][0] and report["tables"][0]["products"] == 0
    assert await other.texts("nuoc mam") == ["NM1 | Nước mắm | 30"]
