import asyncio

from storage import templates

BANK = {"name": "Bank", "content": "Chuyển vào {bank} nhé.", "keywords": ["số tài khoản"], "variables": {"bank": "A"}}


async def chat(shop, text):
    return await shop.post(f"{shop.assistant}/chat", {"messages": [{"role": "user", "content": text}]})


async def test_each_change_holds_from_the_next_message(start_gateway):
    shop = await (await start_gateway()).sign_up()
    assert (await chat(shop, "xin stk"))["action"] == "handoff"

    template = await shop.post(f"{shop.assistant}/templates", BANK, expect=201)
    assert await shop.items(f"{shop.assistant}/templates") == [
        {**BANK, "intent_tags": [], "image_url": None, "id": template["id"]}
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
