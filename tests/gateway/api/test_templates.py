import asyncio

from storage.assistants import templates
from tests.gateway.modules.sale.store import open_store
from tests.harness import ask

BANK = {"name": "Bank", "content": "Chuyển vào {bank} nhé.", "keywords": ["số tài khoản"], "variables": {"bank": "A"}}


async def chat(shop, text):
    return await shop.post(f"{shop.assistant}/chat", {"messages": [{"role": "user", "content": text}]})


async def test_each_change_holds_from_the_next_message(start_gateway):
    shop = await (await start_gateway()).sign_up()
    assert (await chat(shop, "xin stk"))["action"] == "handoff"

    template = await shop.post(f"{shop.assistant}/templates", BANK, expect=201)
    assert await shop.items(f"{shop.assistant}/templates") == [
        {**BANK, "intent_tags": [], "image_url": None, "id": template["id"], "use_count": 0, "last_used": None}
    ]
    assert (await chat(shop, "xin stk"))["reply"] == "Chuyển vào A nhé."

    path = f"/templates/{template['id']}"
    changed = await shop.patch(path, {"variables": {"bank": "B"}})
    assert changed == await shop.get(path) == {**template, "variables": {"bank": "B"}}
    assert (await chat(shop, "xin stk"))["reply"] == "Chuyển vào B nhé."

    await shop.delete(path, expect=204)
    await shop.get(path, expect=404)
    assert (await chat(shop, "xin stk"))["action"] == "handoff"


async def test_templates_stay_with_their_shop_and_assistant(start_gateway):
    gateway = await start_gateway()
    shop, stranger = await gateway.sign_up(), await gateway.sign_up()
    path = f"/templates/{(await shop.post(f'{shop.assistant}/templates', BANK))['id']}"
    await stranger.get(path, expect=404)
    await stranger.patch(path, {"content": "x"}, expect=404)
    await stranger.delete(path, expect=404)
    await (await shop.invite("agent")).delete(path, expect=403)
    second = await shop.post("/assistants", {"name": "Second"})
    assert await shop.items(f"/assistants/{second['id']}/templates") == []
    assert await stranger.items(f"{stranger.assistant}/templates") == []


async def test_bad_and_surplus_templates_are_refused(start_gateway, monkeypatch):
    shop = await (await start_gateway()).sign_up()
    path = f"{shop.assistant}/templates"
    refused = await shop.post(path, {**BANK, "intent_tags": ["pay"]}, expect=400)
    assert "payment" in refused["error"]["message"]
    await shop.post(path, {**BANK, "content": "  "}, expect=400)

    monkeypatch.setattr(templates, "MOST_TEMPLATES", 2)
    await asyncio.gather(*(shop.post(path, BANK) for _ in range(5)), return_exceptions=True)
    await shop.post(path, BANK, expect=409)
    assert len(await shop.items(path)) == 2


async def test_sends_are_counted_without_a_rise_in_version(start_gateway):
    async with open_store(gateway := await start_gateway()) as store:
        shop, customer, stranger = store.shop, await store.site.new_customer(), await gateway.sign_up()
        template = (await shop.post(f"{shop.assistant}/templates", BANK))["id"]
        foreign = (await stranger.post(f"{stranger.assistant}/templates", BANK))["id"]
        versions = "SELECT sum(knowledge_version) FROM ai_assistants"
        before = await gateway.db.fetchval(versions)

        async def count():
            await gateway.settle()
            return (await shop.get(f"/templates/{template}"))["use_count"]

        await chat(shop, "xin stk")
        assert await ask(store.site, customer, "xin stk") == "Chuyển vào A nhé."
        assert await count() == 1
        await shop.reply(customer, "Chị chuyển vào A nhé.", template_id=template)
        await shop.reply(customer, "Dạ vâng.")
        assert await count() == 2
        await store.site.deliver(store.site.message(customer, "xin stk"))
        assert await count() == 2  # paused, so only suggested
        (offered, *_) = await shop.suggestions(customer)
        await shop.post(f"/suggestions/{offered['id']}/feedback", {"action": "accepted", "index": None})
        assert await count() == 3
        await shop.post(f"{await store.path(customer)}/messages", {"text": "x", "template_id": foreign}, expect=404)
        assert (await shop.get(f"/templates/{template}"))["last_used"]
        assert await gateway.db.fetchval(versions) == before
