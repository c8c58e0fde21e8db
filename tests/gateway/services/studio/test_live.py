import io
import zipfile

import pytest

from brain.orders.pricing import shipping_fee
from brain.studio.files import CATALOGUE, CONFIG, FAQ, TEMPLATES
from config.errors import Unavailable
from config.selling import Selling
from gateway.services.assistants import assistants
from tests.brain.studio.script import DETAILS, FILES, OPENING, PLAN, SHIPPING, changed, planning, writing
from tests.gateway.console.page_text import page_text


async def live(studio):
    shop = studio.shop
    documents = await shop.items(f"{shop.assistant}/documents")
    chunks = [chunk for document in documents for chunk in await shop.items(f"/documents/{document['id']}/chunks")]
    return {
        "config": (await shop.get(shop.assistant))["config"],
        "templates": await shop.items(f"{shop.assistant}/templates"),
        "texts": {chunk["text"]: chunk["id"] for chunk in chunks},
    }


def chunk_with(state, words):
    return next(f"/chunks/{chunk_id}" for text, chunk_id in state["texts"].items() if words in text)


async def test_only_what_was_seen_is_applied_and_undo_brings_back_the_owners_own(built):
    shop = built.shop
    await shop.post(f"{shop.assistant}/templates", {"name": "Cảm ơn", "content": "Của chủ tiệm"})
    seen = await built.difference()
    await shop.configure(tone="lịch sự")
    assert (await built.refusal("apply", 409, {"digest": seen["digest"]}))["code"] == "stale_difference"
    before = await live(built)
    tone = next(change for change in (await built.difference())["changes"] if change["name"] == "tone")
    assert (tone["lines"], tone["replaces_own"]) == (["-lịch sự", "+thân thiện"], True)

    assert len((await built.apply())["changed"]) == 5
    now = await live(built)
    assert (now["config"]["tone"], len(now["templates"]), len(now["texts"])) == ("thân thiện", 2, 5)
    assert (await built.apply())["changed"] == []

    await shop.configure(greeting_message="Chào nhé")
    assert (await built.undo())["kept"] == ["config greeting_message"]
    assert await live(built) == before | {"config": before["config"] | {"greeting_message": "Chào nhé"}}
    assert (await built.refusal("undo", 409))["code"] == "nothing_to_undo"


async def test_a_later_apply_leaves_other_settings_alone_and_its_undo_restores_edits_made_in_place(built):
    shop = built.shop
    await built.apply()
    applied = await live(built)
    await shop.configure(tone="lịch sự")
    await shop.patch(chunk_with(applied, SHIPPING), {"answer": "Dạ hôm nay miễn phí ship ạ."})
    await shop.delete(chunk_with(applied, "mở cửa"))
    before = await live(built)
    assert (await built.difference())["changes"] == []

    await built.run("edit", writing(changed(FAQ, "Dạ phí ship", "Dạ tiền ship") | {TEMPLATES: "\n"}))
    changes = [(one["name"], one["action"], one["replaces_own"]) for one in (await built.difference())["changes"]]
    assert changes == [("studio-faq.csv", "change", True), ("Cảm ơn", "remove", False)]
    await built.apply()
    assert chunk_with(await live(built), "Dạ tiền ship")
    await built.undo()
    assert await live(built) == before


async def test_hand_edits_of_products_outlast_an_apply_that_changes_something_else(built):
    shop = built.shop
    await built.apply()
    applied = await live(built)
    await shop.patch(chunk_with(applied, "Su kem"), {"price": 49_000, "stock": 7})
    await shop.delete(chunk_with(applied, "Bánh chuối"))

    async def sold():
        return {one["name"]: (one["price"], one["stock"]) for one in await shop.items(f"{shop.assistant}/products")}

    async def storefront():
        async with shop.http.get(shop.url + (await built.overview())["preview_url"]) as answer:
            return await answer.text()

    async def reprice(sponge, puffs):
        first, second, third = PLAN["products"]
        plan = planning(products=[first | {"price": sponge}, second | {"price": puffs}, third])
        await built.run("chat", plan, text=f"{OPENING} {DETAILS} Giá mới là {sponge} và {puffs}.")
        rows = FILES[CATALOGUE].replace("150.000đ", sponge).replace("45.000đ", puffs)
        assert (await built.run("edit", writing({CATALOGUE: rows})))["ok"]

    page = await storefront()
    assert "49.000đ" in page and "45.000đ" not in page and "<h3>Bánh chuối" not in page
    await reprice("140.000đ", "45.000đ")
    [change] = (await built.difference())["changes"]
    assert (change["replaces_own"], change["replaced_edits"]) == (False, [])
    await built.apply()
    before = await sold()
    assert before == {"Bông lan trứng muối": (140_000, None), "Su kem": (49_000, 7)}

    await reprice("140.000đ", "50.000đ")
    [change] = (await built.difference())["changes"]
    [told] = [edit["override"] for edit in change["replaced_edits"]]
    assert (change["replaces_own"], told["field"], told["edited"], told["now"]) == (True, "price", "49000", "50000")
    assert "(Hộp 6 cái) · Giá: đã sửa tay thành 49.000đ; bản mới ghi 50.000đ." in await page_text(shop, "/studio")
    await built.apply()
    assert (await sold())["Su kem"] == (50_000, 7)
    await built.undo()
    assert await sold() == before


async def test_the_plans_fees_price_orders_and_undo_brings_back_the_owners_own(studio):
    shop, own = studio.shop, {"fee": 99000, "zones": [], "free_from": 900000}
    await shop.patch(f"{shop.assistant}/selling", {"shipping": own})
    delivery = ["Phí ship nội thành (Quận 1, Quận 3) là 20.000đ, nơi khác 35.000đ."]
    fees = {"zones": [{"name": "Nội thành", "places": ["Quận 1", "Quận 3"], "fee": "20k"}], "elsewhere": 35000}
    await studio.run("chat", planning(delivery=delivery, fees=fees), text=f"{OPENING} {DETAILS} Nơi khác 35k.")
    assert (await studio.run("generate", writing(FILES)))["ok"]

    change = next(one for one in (await studio.difference())["changes"] if one["kind"] == "selling")
    assert change["replaces_own"] and {"-Phí ship: 99.000đ.", "+Nội thành: Quận 1, Quận 3"} < set(change["lines"])
    await studio.apply()
    rules = Selling(**await shop.get(f"{shop.assistant}/selling")).shipping
    assert [shipping_fee(rules, 10**6, address) for address in ("5 Lê Lợi, Q3", "Huế")] == [20_000, 35_000]
    assert (await studio.difference())["changes"] == []
    await studio.undo()
    assert (await shop.get(f"{shop.assistant}/selling"))["shipping"] == own


@pytest.mark.parametrize("failure", [Unavailable("Away."), ConnectionRefusedError()], ids=["refused", "crashed"])
async def test_an_apply_that_fails_half_way_leads_back(built, monkeypatch, failure):
    async def fail(*_):
        raise failure

    await built.run("edit", writing({FAQ: FILES[FAQ].splitlines()[0] + "\n", CONFIG: FILES[CONFIG]}))
    before = await live(built)
    with monkeypatch.context() as patch:
        patch.setattr(assistants, "update", fail)
        await built.refusal("apply", 503, {"digest": (await built.difference())["digest"]})
    if not isinstance(failure, Unavailable):
        assert await live(built) != before
        await built.apply()
        await built.undo()
    assert await live(built) == before


async def test_the_download_has_the_widget_and_the_preview_only_a_signed_sandbox(built):
    shop, http = built.shop, built.shop.http
    site = {"type": "website", "credentials": {"allowed_domains": ["shop.example"]}}
    tag = (await shop.post(f"{shop.assistant}/platforms", site))["setup"]["script_tag"]
    headers = {"Authorization": f"Bearer {shop.token}"}
    async with http.get(f"{shop.url}/api/v1{built.path}/storefront.zip", headers=headers) as answer:
        archive = zipfile.ZipFile(io.BytesIO(await answer.read()))
    page = archive.read("index.html").decode()
    assert sorted(archive.namelist()) == ["index.html", "style.css"] and tag in page and "150.000đ" in page

    url = shop.url + (await built.overview())["preview_url"]
    async with http.get(url) as answer:
        assert answer.headers["Content-Security-Policy"].startswith("sandbox; default-src 'none'")
        assert await answer.text() == page.replace(tag, "")
    stranger = await built.gateway.sign_up()
    others = [url.replace(shop.assistant_id, stranger.assistant_id), url.replace("index.html", "..%2Fproject.json")]
    await built.run("edit", writing({}))
    for wrong in (*others, url):
        async with http.get(wrong) as answer:
            assert answer.status == 404
