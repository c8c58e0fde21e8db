# ruff: noqa: F811
from aiohttp import web

from brain.knowledge.sources import Link
from storage.knowledge import documents
from tests.brain.knowledge.shop import open_shop  # noqa: F401
from tests.emulators.base import serving


async def test_a_refresh_keeps_edits_until_their_own_text_changes(open_shop):
    pages = {"a.txt": "Giao hàng hai ngày.", "b.txt": "Bảo hành một năm.", "c.txt": "Giá sỉ là 90k."}

    async def serve(request):
        if (name := request.match_info["name"]) == "sitemap.xml":
            return web.Response(text="<urlset>" + "".join(f"<loc>{url}/{page}</loc>" for page in pages))
        page = pages.get(name, 404)
        return web.Response(status=page) if isinstance(page, int) else web.Response(text=page)

    async def refreshed(changes):
        pages.update(changes)
        await shop.library.ingest.read_again(await shop.document(added))
        await shop.library.ingest.process(added.document["id"])
        replaced = (await documents.report(shop.db, added.document["id"]))["replaced_edits"]
        return {row["content"] for row in await shop.chunks(added)}, [edit["edited"] for edit in replaced]

    app = web.Application()
    app.router.add_get("/{name}", serve)
    async with serving(app) as url:
        shop = await open_shop()
        added = await shop.add(Link(url, site=True))
        ids = {row["content"]: row["id"] for row in await shop.chunks(added)}
        edited, delivery = "Bảo hành hai năm.", "Giao hàng ba ngày."
        await shop.library.edit(shop.tenant_id, ids[pages["b.txt"]], {"text": edited})
        await shop.library.edit(shop.tenant_id, ids[pages["c.txt"]], None)

        original = pages | {"a.txt": delivery}
        for changes in (original, {"b.txt": 503, "c.txt": 503}, original):
            assert await refreshed(changes) == ({delivery, edited}, [])
        assert await refreshed({"b.txt": "Bảo hành ba năm."}) == ({delivery, "Bảo hành ba năm."}, [edited])
