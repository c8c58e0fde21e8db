"""The operator's calls."""

from contextlib import AsyncExitStack
from uuid import UUID

import pytest

from config.errors import Refusal
from gateway.services.accounts import sessions
from tests.emulators.base import eventually
from tests.emulators.model import running_model
from tests.emulators.website import Emulator
from tests.harness import PASSWORD, Client, ask, say


async def operator_of(gateway):
    return await gateway.sign_up("Operator", invitation=await sessions.first_owner_code(gateway.db))


async def test_nobody_else_can_make_the_operators_calls(start_gateway):
    gateway = await start_gateway(role="web")
    operator, shop = await operator_of(gateway), await gateway.sign_up()
    key = Client(shop.http, shop.url, (await operator.post("/keys", {"name": "Key", "role": "admin"}))["key"])
    path = f"/operator/tenants/{shop.tenant_id}"
    for caller in (shop, key):
        await caller.get("/operator/tenants", expect=403)
        await caller.post("/operator/tenants", {"name": "New", "email": "new@example.com"}, expect=403)
        await caller.get(path, expect=404)
        await caller.patch(path, {"plan": "unlimited"}, expect=404)
        await caller.post(f"{path}/visits", {"reason": "Curious"}, expect=404)
        await caller.post(f"{path}/reset-links", {"email": shop.email}, expect=404)
    await operator.get("/operator/tenants/nonsense", expect=404)
    await operator.patch(f"/operator/tenants/{operator.tenant_id}", {"suspended": True}, expect=409)


async def test_a_new_shop_is_listed_with_its_plan_and_every_deed_is_logged(start_gateway):
    gateway = await start_gateway(role="web", plans={"free": {}, "basic": {"monthly_budget": {"tokens": 1000}}})
    operator = await operator_of(gateway)
    made = await operator.post("/operator/tenants", {"name": "Bếp Nhà", "email": "bep@example.com", "industry": "f&b"})
    assert "/reset" in made["url"]
    await operator.post("/operator/tenants", {"name": "Again", "email": "bep@example.com"}, expect=409)

    path = f"/operator/tenants/{made['id']}"
    await gateway.db.execute("INSERT INTO model_usage VALUES ($1, current_date, 'm', 1, 200, 50, 0.5)", made["id"])
    await operator.patch(path, {"plan": "basic"})
    await operator.post(f"{path}/reset-links", {"email": operator.email}, expect=404)
    await operator.post(f"{path}/reset-links", {"email": "bep@example.com"})
    (listed,) = (await operator.get("/operator/tenants?search=bếp"))["items"]
    assert (listed["plan"], listed["tokens"], listed["budget_used"]) == ("basic", 250, 0.25)
    assert [deed["action"] for deed in (await operator.get(path))["log"]] == ["reset_link", "plan", "created"]


async def test_a_visit_is_logged_stays_inside_the_shop_and_ends(start_gateway):
    gateway = await start_gateway(role="web")
    operator, shop = await operator_of(gateway), await gateway.sign_up()
    session = await operator.post(f"/operator/tenants/{shop.tenant_id}/visits", {"reason": "Sửa bảng giá"})
    visitor = Client(shop.http, shop.url, session["token"])
    await visitor.patch(shop.assistant, {"name": "Mended"})
    await visitor.get(operator.assistant, expect=404)
    await visitor.get("/operator/tenants", expect=403)
    for path, body in (("/invitations", {}), ("/keys", {"name": "Back door"}), ("/me/link-codes", {})):
        await visitor.post(path, body, expect=403)

    assert [user["email"] for user in await shop.items("/users")] == [shop.email]
    (deed,) = await shop.items("/shop/operator-log")
    assert (deed["operator"], deed["action"], deed["detail"]) == (operator.email, "entered", "Sửa bảng giá")
    await gateway.db.execute("UPDATE users SET visit_ends_at = now() WHERE status = 'visitor'")
    await visitor.get("/me", expect=401)


async def test_suspension_stops_sign_ins_replies_and_the_model_but_loses_no_message(start_gateway):
    async with running_model() as model, AsyncExitStack() as stack:
        gateway = await start_gateway(llm_base_url=model.url, llm_api_key=model.key, embedding_model="")
        operator, shop = await operator_of(gateway), await gateway.sign_up()
        await shop.patch("/shop", {"settings": {"monthly_budget": {"tokens": 900_000}}})
        key = Client(shop.http, shop.url, (await shop.post("/keys", {"name": "Key"}))["key"])
        await (website := Emulator()).start()
        stack.push_async_callback(website.stop)
        await shop.connect("website", account := website.new_account())
        customer, path = await account.new_customer(), f"/operator/tenants/{shop.tenant_id}"
        await ask(account, customer, "Áo này còn không?")
        calls = len(model.calls())
        assert calls > 0

        await operator.patch(path, {"suspended": True})
        for caller in (shop, key):
            await caller.get("/me", expect=401)
        refusal = await gateway.post("/login", {"email": shop.email, "password": PASSWORD}, expect=401)
        assert refusal["error"]["code"] == "suspended"
        await eventually(lambda: gateway.app.usage_tracker.is_spent(UUID(shop.tenant_id)))
        await say(account, customer, "Shop ơi, còn ai không?")
        await gateway.settle()
        assert len(model.calls()) == calls

        await operator.patch(path, {"suspended": False})
        assert [message["direction"] for message in await shop.messages(customer)] == ["inbound", "outbound", "inbound"]
        assert (await shop.get("/shop"))["settings"]["monthly_budget"]["tokens"] == 900_000
        assert (await shop.conversation(customer))["ai_mode_active"]


async def test_a_new_shop_does_not_go_to_whoever_signed_up_with_its_owners_email(start_gateway):
    gateway = await start_gateway(role="web")
    operator, host, email = await operator_of(gateway), await gateway.sign_up(), "bep@example.com"
    invitation = (await host.post("/invitations", {}))["invitation"]
    form = {"name": "Not the cook", "email": email, "password": PASSWORD, "invitation": invitation}
    stranger = Client(host.http, host.url, (await gateway.post("/signup", form))["token"])
    made = await operator.post("/operator/tenants", {"name": "Bếp Nhà", "email": email})
    shop = {"tenant_id": made["id"]}

    await stranger.post("/session/shop", shop, expect=404)
    await stranger.post("/me/password", {"current": PASSWORD, "new": "another password"})
    await gateway.post("/login", {"email": email, "password": "another password", **shop}, expect=401)
    assert [deed["action"] for deed in await host.items("/shop/operator-log")] == ["reset_link"]

    reset = {"token": made["url"].rpartition("=")[2], "password": "the cook's own"}
    assert (await gateway.post("/password-reset", reset))["tenant_id"] == made["id"]
    await gateway.post("/login", {"email": email, "password": "another password"}, expect=401)


async def test_another_owner_cannot_delete_the_operator_along_with_the_shop(start_gateway):
    operator = await operator_of(await start_gateway(role="web"))
    await (await operator.invite("owner")).call("DELETE", "/shop", {"confirm": operator.email}, expect=403)
    await operator.get("/operator/tenants")


async def test_one_shop_may_have_its_own_limit_on_assistants(start_gateway):
    gateway = await start_gateway(role="web", plans={"free": {"max_assistants": 1}})
    operator, shop = await operator_of(gateway), await gateway.sign_up()
    path = f"/operator/tenants/{shop.tenant_id}"
    await operator.patch(path, {"max_assistants": 2})
    assert (await operator.patch(path, {"plan": "free"}))["max_assistants"] == 2
    await shop.post("/assistants", {"name": "Hai"})
    await shop.post("/assistants", {"name": "Ba"}, expect=403)
    report = await operator.patch(path, {"max_assistants": None})
    assert [deed["detail"] for deed in report["log"]] == ["", "2"]
    assert (await shop.get("/plan"))["max_assistants"] == 1


async def test_a_plan_that_is_no_longer_defined_has_the_budget_of_free(start_gateway):
    gateway = await start_gateway(role="web", plans={"free": {"monthly_budget": {"tokens": 100}}})
    shop = await gateway.sign_up()
    await gateway.db.execute("UPDATE tenants SET plan = 'retired'")
    await gateway.db.execute("INSERT INTO model_usage VALUES ($1, current_date, 'm', 1, 100, 0, 0)", shop.tenant_id)
    assert await gateway.app.usage_tracker.is_spent(UUID(shop.tenant_id))


async def test_a_budget_in_dollars_that_could_never_be_spent_is_refused(start_gateway):
    budget = {"monthly_budget": {"dollars": 2}}
    async with running_model() as model:
        with pytest.raises(Refusal, match="SCAPBOT_LLM_PRICES"):
            await start_gateway(role="web", **model.settings, plans={"free": budget})
        for prices, status in (({}, 400), ({"*": (1, 4)}, 200)):
            shop = await (await start_gateway(role="web", **model.settings, llm_prices=prices)).sign_up()
            await shop.patch("/shop", {"settings": budget}, expect=status)
