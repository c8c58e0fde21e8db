"""API keys, roles, passwords, invitations and the model check."""

import asyncio
import json

import pytest

from gateway.services.accounts import passwords
from storage.accounts import users
from tests.emulators.model import Failure, running_model
from tests.harness import PASSWORD, Client


async def key_of(shop, role):
    issued = await shop.post("/keys", {"name": "Kho hàng", "role": role})
    return Client(shop.http, shop.url, issued["key"]), issued["id"]


async def test_a_key_is_shown_once_does_what_its_role_may_and_ends_when_revoked(start_gateway):
    gateway = await start_gateway(role="web")
    shop, other = await gateway.sign_up(), await gateway.sign_up()
    script, key_id = await key_of(shop, "agent")
    assert (await shop.items("/keys"))[0]["last_used_at"] is None
    assert await script.items(f"{shop.assistant}/conversations") == []
    await script.patch(shop.assistant, {"name": "Mine"}, expect=403)

    (listed,) = await shop.items("/keys")
    assert listed["last_used_at"] and listed["ending"] == script.token[-4:]
    assert script.token not in f"{listed} {await gateway.db.fetchval('SELECT k::text FROM api_keys k')}"
    await other.delete(f"/keys/{key_id}", expect=404)
    await shop.delete(f"/keys/{key_id}")
    await script.get("/me", expect=401)


async def test_a_key_never_outgrows_or_outlives_its_maker(start_gateway):
    shop = await (await start_gateway(role="web")).sign_up()
    admin = await shop.invite("admin")
    script, _ = await key_of(admin, "admin")
    await script.patch(shop.assistant, {"name": "Mây"})
    await script.post("/keys", {"name": "Another"}, expect=403)
    await script.post("/me/link-codes", expect=403)
    await script.post("/me/password", {"current": PASSWORD, "new": "another password"}, expect=403)

    await shop.patch(f"/users/{admin.user_id}", {"role": "agent"})
    await script.patch(shop.assistant, {"name": "Mine"}, expect=403)
    await shop.delete(f"/users/{admin.user_id}")
    await script.get("/me", expect=401)


async def test_roles_change_only_within_ones_own_rank(start_gateway):
    shop = await (await start_gateway(role="web")).sign_up()
    admin, agent = await shop.invite("admin"), await shop.invite("agent")
    for user, role in ((admin, "agent"), (shop, "agent"), (agent, "owner")):
        await admin.patch(f"/users/{user.user_id}", {"role": role}, expect=403)
    assert (await admin.patch(f"/users/{agent.user_id}", {"role": "manager"}))["role"] == "manager"
    await agent.get("/usage")

    await admin.post("/invitations", {"role": "admin"})
    await shop.patch(f"/users/{admin.user_id}", {"role": "manager"})
    assert await shop.items("/invitations") == []


async def test_a_withdrawn_invitation_cannot_be_used(start_gateway):
    gateway = await start_gateway(role="web")
    shop, other = await gateway.sign_up(), await gateway.sign_up()
    code = (await shop.post("/invitations", {"role": "manager"}))["invitation"]
    (invitation,) = await shop.items("/invitations")
    assert invitation["role"] == "manager" and code not in str(invitation)
    assert await other.items("/invitations") == []
    await other.delete(f"/invitations/{invitation['id']}", expect=404)

    await shop.delete(f"/invitations/{invitation['id']}")
    form = {"name": "Lan", "email": "lan@example.com", "password": PASSWORD, "invitation": code}
    await gateway.post("/signup", form, expect=403)


async def test_a_new_password_needs_the_old_one_and_ends_other_sign_ins(start_gateway):
    gateway = await start_gateway(role="web")
    shop = await gateway.sign_up()
    await shop.post("/me/password", {"current": "not this one", "new": "another password"}, expect=403)
    session = await shop.post("/me/password", {"current": PASSWORD, "new": "another password"})
    await shop.get("/me", expect=401)
    await Client(shop.http, shop.url, session["token"]).get("/me")
    await gateway.post("/login", {"email": shop.email, "password": PASSWORD}, expect=401)
    await gateway.post("/login", {"email": shop.email, "password": "another password"})


async def test_only_those_who_manage_platforms_read_back_their_open_credentials(start_gateway):
    shop = await (await start_gateway(role="web")).sign_up()
    body = {"type": "website", "credentials": {"allowed_domains": "Shop.vn, *.may.vn"}}
    assert (await shop.post(f"{shop.assistant}/platforms", body))["details"] == {
        "allowed_domains": ["shop.vn", "*.may.vn"]
    }
    assert (await (await shop.invite("manager")).items("/platforms"))[0]["details"] == {}


async def test_the_model_check_gives_its_reasons_to_the_operator_alone(start_gateway):
    keyless = await (await start_gateway(role="web")).sign_up()
    assert (await keyless.post("/model/check"))["result"] == "keyless"
    async with running_model() as model:
        gateway = await start_gateway(
            role="web", llm_base_url=model.url, llm_api_key=model.key, llm_model="secret-model"
        )
        shop, operator = await gateway.sign_up(), await gateway.sign_up()
        await gateway.db.execute("UPDATE users SET is_operator = true WHERE email = $1", operator.email)
        assert (await shop.post("/model/check"))["result"] == "working"

        model.will(Failure(401), Failure(401))
        told = await shop.post("/model/check")
        assert (told["result"], told["problem"]) == ("failing", None)
        assert "SCAPBOT_LLM_API_KEY" in (await operator.post("/model/check"))["problem"]
        for _ in range(3):
            await shop.post("/model/check")
        await shop.post("/model/check", expect=429)


async def test_a_key_cannot_invite_its_holder_or_see_its_makers_other_shops(start_gateway):
    gateway = await start_gateway(role="web")
    shop, other = await gateway.sign_up(), await gateway.sign_up("Tiệm Kia")
    invitation = (await other.post("/invitations", {}))["invitation"]
    await gateway.post("/signup", {"name": "Lan", "email": shop.email, "password": PASSWORD, "invitation": invitation})
    script, _ = await key_of(shop, "admin")
    assert len((await shop.get("/me"))["shops"]) == 2
    assert [one["tenant_id"] for one in (await script.get("/me"))["shops"]] == [shop.tenant_id]
    async with gateway.http.get(f"{gateway.url}/inbox", headers={"Authorization": f"Bearer {script.token}"}) as page:
        assert page.status == 200 and "Tiệm Kia" not in await page.text()
    await script.post("/invitations", {"role": "admin"}, expect=403)


@pytest.mark.parametrize("way", ["reset", "change", "change_and_keep", "removal"])
async def test_keys_and_linked_chats_end_with_the_password_or_the_membership(desk, way):
    admin = await desk.shop.invite("admin")
    (script, _), (owners_script, _) = await key_of(admin, "admin"), await key_of(desk.shop, "agent")
    chat, is_kept = await admin.link(desk.bot), way == "change_and_keep"
    if way == "reset":
        await passwords.set_password(desk.gateway.db, admin.email, "another password")
    elif way == "removal":
        await desk.shop.delete(f"/users/{admin.user_id}")
    else:
        choice = {"keep_keys_and_links": True} if is_kept else {}
        await admin.post("/me/password", {"current": PASSWORD, "new": "another password", **choice})

    await script.get("/me", expect=200 if is_kept else 401)
    await desk.bot.deliver(desk.bot.message(chat, "/ai off"))
    await desk.gateway.settle()
    assert (await owners_script.get(desk.platform))["ai_mode_enabled"] is not is_kept


@pytest.mark.parametrize("meanwhile", ["reset", "demotion"])
@pytest.mark.parametrize(("path", "body"), [("/keys", {"name": "Late"}), ("/invitations", {"role": "admin"})])
async def test_a_slow_call_gains_nothing_after_a_reset_or_demotion(start_gateway, monkeypatch, meanwhile, path, body):
    gateway = await start_gateway(role="web")
    shop = await gateway.sign_up()
    admin, is_let_in, by_token = await shop.invite("admin"), asyncio.Event(), users.by_token

    async def let_in(db, token):
        user = await by_token(db, token)
        is_let_in.set()
        return user

    async def slow_body():
        yield b" "
        await is_let_in.wait()
        if meanwhile == "reset":
            await passwords.set_password(gateway.db, admin.email, "another password")
        else:
            await shop.patch(f"/users/{admin.user_id}", {"role": "agent"})
        yield json.dumps(body).encode()

    monkeypatch.setattr(users, "by_token", let_in)
    await admin.post(path, data=slow_body(), expect=401 if meanwhile == "reset" else 403)
    assert await shop.items(path) == []


async def test_an_agent_may_be_granted_some_of_a_managers_rights_until_their_role_changes(start_gateway):
    shop = await (await start_gateway(role="web")).sign_up()
    agent = await shop.invite("agent")
    path = f"/users/{agent.user_id}"
    await agent.patch(path, {"permissions": ["stats"]}, expect=403)
    await shop.patch(path, {"permissions": ["team"]}, expect=400)
    await shop.patch(path, {"permissions": ["stats"]})
    assert (await shop.patch(path, {"role": "agent"}))["permissions"] == ["stats"]
    await agent.get("/usage")
    await agent.post(f"{shop.assistant}/answers", {"question": "Giá?", "answer": "1đ"}, expect=403)
    for role in ("manager", "agent"):
        await shop.patch(path, {"role": role})
    await agent.get("/usage", expect=403)
