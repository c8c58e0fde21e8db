import asyncio
from datetime import UTC, datetime, timedelta
from uuid import UUID

import pytest
from pydantic import ValidationError

from config.settings import Settings
from storage.accounts import tenants
from tests.harness import say


async def test_modules_keep_their_dependencies_and_expire(store):
    shop, conversation = store.shop, await store.conversation()
    path = f"{shop.assistant}/modules"
    assert [one["id"] for one in await shop.items("/modules") if one["available"]] == ["chat", "sale"]
    assert [one["id"] for one in await shop.items(path) if one["active"]] == ["chat", "sale"]
    assert (await shop.post(f"{path}/ship", expect=409))["error"]["code"] == "module_unavailable"
    await shop.post(f"{path}/nothing", expect=404)
    await shop.delete(f"{path}/chat", expect=409)

    order = await store.order(conversation)
    await shop.delete(f"{path}/sale")
    await store.order(conversation, expect=403)
    await store.move(order, "completed")
    await shop.post(f"{conversation}/outcomes", {"type": "lead_converted", "outcome_id": "1"})

    await shop.delete(f"{path}/chat")
    await shop.post(f"{path}/sale", expect=409)
    await say(store.site, customer := await store.site.new_customer(), "Xin chào")
    await store.gateway.settle()
    assert len(await shop.messages(customer)) == 1

    await shop.post(f"{path}/chat", {"expires_at": "2020-01-01T00:00:00Z"}, expect=400)
    await shop.post(f"{path}/chat", {"expires_at": (datetime.now(UTC) + timedelta(days=1)).isoformat()})
    assert (await shop.post(f"{path}/sale"))["active"]
    assert (await shop.get(f"{shop.assistant}/selling"))["shipping"]["fee"] == 30_000
    await store.gateway.db.execute("UPDATE assistant_modules SET expires_at = now() WHERE module_id = 'chat'")
    assert (await shop.get(shop.assistant))["modules"] == []


async def test_plans_limit_assistants_and_modules_only_once_defined(start_gateway):
    shop = await (await start_gateway()).sign_up()
    await shop.post("/assistants", {"name": "Hai"})
    assert await shop.get("/plan") == {"name": "free", "max_assistants": None, "modules": None}

    gateway = await start_gateway(plans={"free": {"max_assistants": 2, "modules": ["chat"]}, "pro": {}})
    shop = await gateway.sign_up()
    assert (await shop.get(shop.assistant))["modules"] == ["chat"]
    await shop.post(f"{shop.assistant}/modules/sale", expect=403)
    tries = await asyncio.gather(*(shop.post("/assistants", {"name": name}) for name in "abcd"), return_exceptions=True)
    assert sum("plan_limit" in str(tried) for tried in tries) == 3

    await tenants.set_plan(gateway.db, UUID(shop.tenant_id), "pro")
    assert (await shop.post("/assistants", {"name": "e"}))["modules"] == ["chat", "sale"]
    with pytest.raises(ValidationError, match="free"):
        Settings(_env_file=None, plans={"pro": {}})


async def test_the_playground_needs_the_chat_module(start_gateway):
    shop = await (await start_gateway()).sign_up()
    question = {"messages": [{"role": "user", "content": "Xin chào"}]}
    for module in ("sale", "chat"):
        await shop.post(f"{shop.assistant}/chat", question)
        await shop.delete(f"{shop.assistant}/modules/{module}")
    assert (await shop.post(f"{shop.assistant}/chat", question, expect=403))["error"]["code"] == "chat_inactive"
