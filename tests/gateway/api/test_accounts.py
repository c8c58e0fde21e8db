import asyncio
import json
from datetime import timedelta

import pytest

from gateway.services.accounts import passwords, sessions
from storage.accounts import tokens, users
from tests.harness import FAQ, PASSWORD, Client

SHIPPING, *_ = FAQ


@pytest.fixture
async def gateway(start_gateway):
    return await start_gateway()


def signing_up(email="chu@example.com", **fields):
    return {"name": "Tiệm", "email": email, "password": PASSWORD, **fields}


async def test_sign_up_makes_a_whole_shop_and_stores_no_secret(gateway):
    shop = await gateway.sign_up(industry="fashion")
    assistant = await shop.get(shop.assistant)
    assert (assistant["is_default"], assistant["industry_id"], "chat" in assistant["modules"]) == (
        True,
        "fashion",
        True,
    )
    assert (await shop.get("/me"))["role"] == "owner"
    stored = await gateway.db.fetchval("SELECT concat(u, t) FROM users u, tokens t")
    assert "$argon2id$" in stored and PASSWORD not in stored and shop.token not in stored


async def test_a_failed_sign_up_leaves_nothing(gateway):
    refusal = await gateway.post("/signup", signing_up(industry="mining"), expect=400)
    assert "fashion" in refusal["error"]["message"]
    assert await gateway.db.fetchval("SELECT count(*) FROM tenants") == 0


async def test_one_sign_in_for_each_email_whatever_its_case(gateway):
    await gateway.post("/signup", signing_up("Chu@Example.com "))
    await gateway.post("/signup", signing_up(), expect=409)
    await gateway.post("/signup", signing_up(password="another password"), expect=409)
    assert (await gateway.post("/login", {"email": "CHU@example.com", "password": PASSWORD}))["token"]


async def test_closed_sign_up_takes_one_link_once_and_makes_the_operator(start_gateway):
    gateway = await start_gateway(open_signup=False)
    await gateway.post("/signup", signing_up(), expect=403)
    codes = [await sessions.first_owner_code(gateway.db) for _ in range(2)]
    tries = [gateway.sign_up(invitation=code) for code in codes * 2]
    (operator,) = [shop for shop in await asyncio.gather(*tries, return_exceptions=True) if isinstance(shop, Client)]
    assert (await operator.get("/me"))["is_operator"]
    assert await sessions.first_owner_code(gateway.db) is None


async def test_an_open_sign_up_is_never_the_operator(gateway):
    shop = await gateway.sign_up()
    assert not (await shop.get("/me"))["is_operator"]
    await shop.post("/invitations", {"new_shop": True}, expect=403)


async def test_a_person_can_work_in_two_shops(gateway):
    own, other = await gateway.sign_up(), await gateway.sign_up()
    invitation = (await other.post("/invitations", {"role": "agent"}))["invitation"]
    await gateway.post("/signup", signing_up(own.email, invitation=invitation, password="a guess!!"), expect=409)
    await gateway.post("/signup", signing_up(own.email, invitation=invitation))
    session = await gateway.post("/login", {"email": own.email, "password": PASSWORD, "tenant_id": other.tenant_id})
    agent = Client(gateway.http, gateway.url, session["token"])
    await agent.get(own.assistant, expect=404)
    await agent.patch(other.assistant, {"name": "x"}, expect=403)


async def test_guessing_a_password_is_cut_off(gateway):
    shop = await gateway.sign_up()
    for _ in range(10):
        await gateway.post("/login", {"email": shop.email, "password": "wrong"}, expect=401)
    await gateway.post("/login", {"email": shop.email, "password": PASSWORD}, expect=429)


async def test_more_processes_or_a_restart_give_no_more_guesses_and_a_new_password_lets_in(gateway, start_gateway):
    shop, second = await gateway.sign_up(), await start_gateway(role="web")
    wrong = {"email": shop.email, "password": "wrong"}
    tries = [one.post("/login", wrong, expect=401) for one in (gateway, second) * 8]
    assert sum(isinstance(tried, dict) for tried in await asyncio.gather(*tries, return_exceptions=True)) == 10
    await (await start_gateway(role="web")).post("/login", wrong, expect=429)

    await gateway.db.execute("UPDATE attempts SET drained_at = drained_at - interval '1 minute'")
    await second.post("/login", wrong, expect=401)
    await gateway.post("/login", wrong, expect=429)
    await passwords.set_password(gateway.db, shop.email, "another password")
    for _ in range(11):
        await second.post("/login", {"email": shop.email, "password": "another password"})


async def test_config_is_merged_key_by_key_and_checked(gateway):
    shop = await gateway.sign_up()
    await shop.configure(tone="vui vẻ", confidence_threshold=0.5)
    config = (await shop.configure(confidence_threshold=None))["config"]
    assert (config["tone"], config["confidence_threshold"], config["auto_reply_delay_ms"]) == ("vui vẻ", 0.8, 0)
    for wrong in ({"confidence_threshold": 2}, {"tonne": "x"}, {"working_hours": {"timezone": "../x"}}):
        refusal = await shop.patch(shop.assistant, {"config": wrong}, expect=400)
        assert next(iter(wrong)) in refusal["error"]["message"]


async def test_bad_input_gets_a_clear_refusal(gateway):
    shop = await gateway.sign_up()
    for body, status in [(b"{", 400), (b"[]", 400), (b"\xff", 400), (b"[" * 10**5, 400), (b" " * 2**21, 413)]:
        assert (await shop.call("PATCH", shop.assistant, data=body, expect=status))["error"]["message"]
    named = await shop.call("PATCH", shop.assistant, data=rb'{"name": "a\u0000b\ud800"}')
    assert named["name"] == "ab\ufffd"
    for query in ("limit=0", "limit=201", "cursor=đ", "cursor=e30"):
        await shop.get(f"{shop.assistant}/conversations?{query}", expect=400)
    await shop.get("/assistants/nonsense", expect=404)
    assert (await shop.get("/nowhere", expect=404))["error"]["code"] == "not_found"


async def test_chat_is_stateless_and_may_stream(gateway):
    shop = await gateway.sign_up()
    await shop.teach()
    body = {"messages": [{"role": "user", "content": "phi ship bao nhieu"}]}
    answer = await shop.post(f"{shop.assistant}/chat", body)
    assert (answer["action"], answer["reply"], len(answer["sources"])) == ("reply", FAQ[SHIPPING], 1)
    stream = await shop.post(f"{shop.assistant}/chat", {**body, "stream": True})
    *pieces, done = [json.loads(line[6:]) for line in stream.splitlines() if line.startswith("data: ")]
    assert "".join(piece["text"] for piece in pieces) == done["reply"] == FAQ[SHIPPING]
    await shop.post(f"{shop.assistant}/chat", {"messages": [{"role": "assistant", "content": "x"}]}, expect=400)
    assert await shop.conversations() == []


async def test_lists_page_through_everything(desk):
    for _ in range(5):
        await desk.bot.deliver(desk.bot.message(await desk.bot.new_customer(), SHIPPING))
    await desk.gateway.settle()
    seen, cursor = [], ""
    while cursor is not None:
        page = await desk.shop.get(f"{desk.shop.assistant}/conversations?limit=2&cursor={cursor}")
        seen, cursor = seen + [item["id"] for item in page["items"]], page["next"]
    assert len(seen) == len(set(seen)) == 5


async def test_openapi_describes_the_calls_and_has_no_loose_reference(gateway):
    described = await gateway.get("/openapi.json")
    assert "post" in described["paths"]["/api/v1/assistants/{assistant_id}/chat"]
    references = [text.rpartition("/")[2] for text in json.dumps(described).split('"') if text.startswith("#/")]
    assert references and set(references) <= set(described["components"]["schemas"])


@pytest.mark.parametrize("path", ["/login", "/session/shop", "/signup"])
async def test_a_call_under_way_during_a_reset_gains_no_sign_in(start_gateway, monkeypatch, path):
    gateway = await start_gateway(role="web")
    shop, other = await gateway.sign_up(), await gateway.sign_up()
    old = {"email": shop.email, "password": PASSWORD}
    joining = {**old, "name": "Lan", "invitation": (await other.post("/invitations", {}))["invitation"]}
    body = {"/login": old, "/session/shop": {"tenant_id": shop.tenant_id}, "/signup": joining}[path]
    sign_ins = users.sign_ins

    async def read_then_reset(db, email):
        monkeypatch.undo()
        rows = await sign_ins(db, email)
        await gateway.post("/password-reset", {"token": code, "password": "another password"})
        return rows

    code = await tokens.issue(gateway.db, "reset", timedelta(hours=1), user_id=shop.user_id)
    monkeypatch.setattr(users, "sign_ins", read_then_reset)
    await shop.post(path, body, expect=409 if path == "/signup" else 401)
