import pytest
from aiohttp import web

from tests.brain.knowledge.shop import CATALOGUE
from tests.emulators.base import eventually, listen
from tests.emulators.model import running_model
from tests.harness import form


async def search(shop, query, **fields):
    return (await shop.post(f"{shop.assistant}/search", {"query": query, **fields}))["items"]


async def settled(shop, document):
    async def check():
        now = await shop.get(f"/documents/{document['id']}")
        return now["status"] in ("ready", "failed") and now

    return await eventually(check, 30)


async def test_a_catalogue_is_read_searched_edited_replaced_and_deleted(start_gateway):
    shop = await (await start_gateway()).sign_up()
    document = await shop.upload(CATALOGUE.encode(), "bảng giá.csv")
    path = f"/documents/{document['id']}"
    assert (document["title"], document["chunk_count"], document["language"]) == ("bảng giá.csv", 3, "vi")
    first = await shop.get(f"{path}/chunks", params={"limit": 2})
    rest = await shop.get(f"{path}/chunks", params={"cursor": first["next"]})
    assert [chunk["product"]["sku"] for chunk in first["items"] + rest["items"]] == ["AT-001", "AT-002", "QJ-001"]

    [found] = await search(shop, "con mau den k", context="quần jean", limit=1)
    assert (found["document_id"], found["product"]["price"]) == (document["id"], 420_000)
    await shop.patch(f"/chunks/{found['chunk_id']}", {"price": 399_000})
    assert "399.000đ" in (await search(shop, "qj001"))[0]["text"]
    assert {item["price"] for item in await shop.items(f"{shop.assistant}/products")} == {150_000, 399_000}
    [edit] = (await shop.get(path))["edits"]
    assert (await shop.post(f"{shop.assistant}/documents", data=form(CATALOGUE.encode(), "b.csv")))["unchanged"]

    newer = await shop.upload(f"{CATALOGUE}Tổng cộng,,,720.000đ,20\n".encode(), "bảng giá.csv")
    assert (newer["id"], newer["replaced_edits"], newer["edits"]) == (document["id"], [], [edit])
    assert "total" in newer["skipped"][0]
    await shop.delete(path)
    assert await search(shop, "qj001") == [] == await shop.items(f"{shop.assistant}/documents")


async def test_a_knowledge_base_sets_the_chunk_size_and_takes_its_documents_with_it(start_gateway):
    shop = await (await start_gateway()).sign_up()
    base = await shop.post(f"{shop.assistant}/knowledge-bases", {"name": "Chính sách"})
    await shop.post(f"{shop.assistant}/knowledge-bases", {"name": "Chính sách"}, expect=409)
    text = " ".join(f"Điều {n} nói về việc đổi trả." for n in range(30))
    body = {"title": "Đổi trả", "text": text, "knowledge_base": "Chính sách"}
    document = await settled(shop, await shop.post(f"{shop.assistant}/documents", body))
    assert (document["knowledge_base_id"], document["chunk_count"]) == (base["id"], 1)

    path = f"/knowledge-bases/{base['id']}"
    await shop.patch(path, {"chunk_size": 60}, expect=400)
    await shop.patch(path, {"chunk_size": 60, "chunk_overlap": 0})
    again = await settled(shop, await shop.post(f"/documents/{document['id']}/refresh"))
    assert (await shop.get(path))["chunk_count"] == again["chunk_count"] > 3
    await shop.delete(path)
    assert await search(shop, "doi tra") == []


async def test_a_taught_answer_is_used_at_once_and_can_be_edited(start_gateway):
    shop = await (await start_gateway()).sign_up()
    chunk = await shop.post(f"{shop.assistant}/answers", {"question": "Có gói quà không?", "answer": "Có, 10k ạ."})
    await shop.patch(f"/chunks/{chunk['id']}", {"answer": "Có, miễn phí ạ."})
    answer = await shop.post(f"{shop.assistant}/chat", {"messages": [{"role": "user", "content": "co goi qua k"}]})
    assert answer["reply"] == "Có, miễn phí ạ."
    for changes in ({"answer": None}, {"price": 5}, {}):
        await shop.patch(f"/chunks/{chunk['id']}", changes, expect=400)


async def test_bad_documents_are_refused_and_shops_are_kept_apart(start_gateway):
    gateway = await start_gateway()
    shop, stranger = await gateway.sign_up(), await gateway.sign_up()
    for body in (
        {},
        {"text": "a"},
        {"url": "ftp://shop.invalid"},
        {"url": "http://a:b@shop.invalid"},
        {"url": "http://["},
    ):
        await shop.post(f"{shop.assistant}/documents", body, expect=400)
    document = await shop.upload(CATALOGUE.encode(), "a.csv")
    assert await search(stranger, "quan jean") == []
    for listed in (
        f"documents?knowledge_base_id={document['knowledge_base_id']}",
        f"products?document_id={document['id']}",
    ):
        assert (await shop.get(f"{shop.assistant}/{listed}"))["items"]
        assert (await stranger.get(f"{stranger.assistant}/{listed}"))["items"] == []
    assert (await stranger.upload(CATALOGUE.encode(), "a.csv"))["id"] != document["id"]


@pytest.mark.parametrize("allowed", [True, False])
async def test_a_url_on_a_private_host_is_read_only_if_allowed(start_gateway, allowed):
    visits = []

    async def page(request):
        visits.append(request.path)
        html = "<html><head><title>Bảo hành</title></head><body><p>Bảo hành 12 tháng.</p></body></html>"
        return web.Response(text=html, content_type="text/html")

    site = web.Application()
    site.router.add_get("/page.php", page)
    runner, url = await listen(site)
    try:
        shop = await (await start_gateway(allow_private_hosts=allowed)).sign_up()
        document = await settled(shop, await shop.post(f"{shop.assistant}/documents", {"url": f"{url}/page.php"}))
    finally:
        await runner.cleanup()
    if allowed:
        assert (await search(shop, "bao hanh"))[0]["title"] == "Bảo hành"
    else:
        assert "private" in document["error_message"] and not visits


async def test_embedding_documents_and_searches_is_metered(start_gateway):
    async with running_model() as model:
        gateway = await start_gateway(**model.settings)
        shop = await gateway.sign_up()

        async def calls_above(count):
            return await gateway.db.fetchval("SELECT sum(calls) > $1 FROM model_usage WHERE input_tokens > 0", count)

        await shop.upload(CATALOGUE.encode(), "giá.csv")
        await eventually(lambda: calls_above(0))
        await search(shop, "quần jean")
        await eventually(lambda: calls_above(1))
