"""A module that is only its folder, and one line in the registry."""

import io
import re
import zipfile
from uuid import UUID

import pytest

from gateway.modules import registry
from tests.emulators.base import eventually
from tests.emulators.model import Answer
from tests.gateway.modules.points import SCHEMA
from tests.gateway.modules.sale.store import open_store
from tests.harness import ask

OFFERS = "shop có khuyến mãi gì không"


@pytest.fixture
async def start(start_gateway, monkeypatch):
    monkeypatch.setattr(registry, "MODULES", [*registry.MODULES, "tests.gateway.modules.points:MODULE"])

    async def start_with_points(**settings):
        gateway = await start_gateway(**settings)
        await gateway.db.execute(SCHEMA)
        return gateway

    return start_with_points


@pytest.fixture
async def store(start):
    async with open_store(await start()) as opened:
        yield opened


async def switch_on(store):
    return await store.shop.post(f"{store.shop.assistant}/modules/points")


async def buyer(store):
    """A customer, and the order of theirs that has been completed."""
    await ask(store.site, customer := await store.site.new_customer(), "Xin chào")
    return customer, await store.move(await store.order(await store.path(customer)), "completed")


async def fetch(shop, path, language="vi"):
    headers = {"Authorization": f"Bearer {shop.token}", "Cookie": f"language={language}"}
    async with shop.http.get(shop.url + path, headers=headers) as answer:
        assert answer.status == 200, path
        return await answer.read()


async def page(shop, path, language="vi"):
    return (await fetch(shop, path, language)).decode()


async def codes(store):
    return [row["code"] for row in await store.gateway.db.fetch("SELECT code FROM points")]


async def test_it_does_nothing_until_it_is_switched_on(store):
    customer, _ = await buyer(store)
    listed = {one["id"]: one for one in await store.shop.items(f"{store.shop.assistant}/modules")}["points"]
    assert (listed["name"], listed["available"], listed["active"]) == ("AI-POINTS", True, False)
    assert "A point for each completed order" in await page(store.shop, "/settings/modules", "en")
    assert await codes(store) == []
    assert "Điểm" not in await ask(store.site, customer, OFFERS)
    inbox = await page(store.shop, (await store.path(customer)).replace("conversations", "inbox"))
    assert "/points" not in inbox
    assert "Khách có" not in inbox


async def test_it_hears_orders_and_is_seen_in_the_api_and_the_console(store):
    assert (await switch_on(store))["active"]
    customer, order = await buyer(store)
    path = f"/points/{order['id']}"

    async def thanked():
        return (await store.shop.get(path)) == {"code": order["code"], "is_thanked": True}

    await eventually(thanked)
    assert "/api/v1/points/{point_id}" in (await store.shop.get("/openapi.json"))["paths"]
    await (await store.gateway.sign_up()).get(path, expect=404)
    await (agent := await store.shop.invite("agent")).get(path, expect=403)

    assert order["code"] in await page(store.shop, "/points")
    inbox = await page(store.shop, (await store.path(customer)).replace("conversations", "inbox"), "en")
    assert "The customer has 1 points" in inbox
    icon = re.search(r'href="/points".*?href="([^"#]+)#star"/></svg><span>Points<', inbox, re.S)
    assert 'id="star"' in await page(store.shop, icon[1])
    assert 'href="/points"' not in await page(agent, "/inbox")


async def test_its_look_up_answers_without_a_model(store):
    await switch_on(store)
    customer, _ = await buyer(store)
    assert await ask(store.site, customer, OFFERS) == "Điểm của bạn trị giá 25.000đ."


async def test_its_look_up_reaches_the_model_and_supports_the_reply(start, model):
    async with open_store(await start(**model.settings)) as store:
        await switch_on(store)
        customer, _ = await buyer(store)
        model.will(Answer(reply := "Dạ điểm của mình đang trị giá 25.000đ ạ."))
        assert await ask(store.site, customer, OFFERS) == reply
        assert "Điểm của bạn trị giá 25.000đ." in model.calls()[-1].prompt


async def test_its_rows_are_exported_erased_aged_out_and_deleted_with_the_shop(store):
    await switch_on(store)
    shop, db, tenant_id = store.shop, store.gateway.db, UUID(store.shop.tenant_id)
    (_, erased), (_, old), (_, kept) = [await buyer(store) for _ in range(3)]

    with zipfile.ZipFile(io.BytesIO(await fetch(shop, "/api/v1/shop/export"))) as export:
        assert all(order["code"].encode() in export.read("points.jsonl") for order in (erased, old, kept))
        assert "point_seeds.jsonl" not in export.namelist()

    await shop.delete(f"/contacts/{erased['contact_id']}")
    assert sorted(await codes(store)) == sorted([old["code"], kept["code"]])

    await shop.patch("/shop", {"settings": {"retention_days": 30}})
    await db.execute("UPDATE points SET earned_at = now() - interval '31 days' WHERE code = $1", old["code"])
    await store.gateway.app.shop_data.apply_retention(tenant_id)
    assert await codes(store) == [kept["code"]]

    await shop.call("DELETE", "/shop", {"confirm": shop.email})
    await eventually(lambda: db.fetchval("SELECT NOT EXISTS (SELECT FROM tenants WHERE id = $1)", tenant_id))
    assert await codes(store) == []
    assert await db.fetchval("SELECT count(*) FROM point_seeds") == 0
