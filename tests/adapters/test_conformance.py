"""What every adapter must do, through a real gateway and its platform's emulator."""

import asyncio
import json
from importlib import import_module

import pytest

from adapters.registry import ADAPTERS, adapter_type
from tests.emulators.base import Delivery, eventually
from tests.harness import FAQ, ask, received, say

SHIPPING, HOURS, _ = FAQ


def where(ability=None):
    """The platforms whose emulated account has this ability; all of them for None."""
    names = [
        name for name in ADAPTERS if not ability or getattr(import_module(f"tests.emulators.{name}").Account, ability)
    ]
    return pytest.mark.parametrize("stage", names, indirect=True)


class Stage:
    async def status_of_last(self, status):
        async def reached():
            last = (await self.shop.messages(self.customer))[-1]
            return last["status"] in status and last

        return await eventually(reached)

    async def stored(self):
        return await self.gateway.db.fetchval("SELECT count(*) FROM messages")


@pytest.fixture
async def stage(request, start_gateway):
    stage = Stage()
    stage.type, stage.emulator = request.param, import_module(f"tests.emulators.{request.param}").Emulator()
    await stage.emulator.start()
    stage.gateway = await start_gateway(**stage.emulator.settings)
    stage.shop = await stage.gateway.sign_up()
    await stage.shop.teach()
    stage.account = stage.emulator.new_account()
    stage.platform = await stage.shop.connect(stage.type, stage.account)
    stage.customer = await stage.account.new_customer()
    yield stage
    await stage.gateway.stop()
    await stage.emulator.stop()


@where()
async def test_question_answer_repeat_takeover_and_ai_off(stage):
    shop, account, customer = stage.shop, stage.account, stage.customer
    assert (stage.platform["status"], stage.platform["error_message"]) == ("active", None)

    question = await say(account, customer, "phi ship bao nhieu")
    assert FAQ[SHIPPING] in (await received(account, customer, 1))[0]

    assert await account.deliver(question) // 100 == 2
    if account.staff_reply:
        assert await account.deliver(account.staff_reply(customer, "Chị chờ em chút nhé")) == 200
    else:
        await shop.reply(customer, "Chị chờ em chút nhé")
    await shop.messages(customer, 3)
    await say(account, customer, HOURS)
    offered = await eventually(lambda: shop.suggestions(customer))
    await stage.gateway.settle()
    assert offered[0]["suggestions"][0] == FAQ[HOURS]
    assert [m["sender_type"] for m in await shop.messages(customer)] == ["contact", "ai", "agent", "contact"]
    assert len(await account.received(customer)) == (1 if account.staff_reply else 2)
    assert not (await shop.conversation(customer))["ai_mode_active"]

    owner = await account.new_customer()
    await ask(account, owner, f"/link {(await shop.post('/me/link-codes'))['code']}")
    await say(account, owner, "/ai off")
    await shop.messages(owner, 3)
    await stage.gateway.settle()
    is_on = (await shop.get(f"/platforms/{stage.platform['id']}"))["ai_mode_enabled"]
    assert is_on == (stage.type == "email")


@where()
async def test_a_long_reply_arrives_whole_and_in_order(stage):
    await ask(stage.account, stage.customer, SHIPPING)
    sentences = [f"Câu số {number} có chữ Việt và 👗." for number in range(400)]
    await stage.shop.reply(stage.customer, " ".join(sentences))
    await stage.gateway.settle()

    async def whole():
        return sentences[-1] in " ".join(texts := (await stage.account.received(stage.customer))[1:]) and texts

    parts = await eventually(whole)
    assert " ".join(sentences) in " ".join(" ".join(parts).split())
    assert len(parts) == 1 or all(part.endswith("👗.") for part in parts)


@where()
async def test_secrets_are_neither_shown_nor_stored_in_the_clear(stage):
    shown = json.dumps(await stage.shop.get(f"/platforms/{stage.platform['id']}"))
    stored = await stage.gateway.db.fetchval("SELECT p::text FROM platforms p")
    assert stage.platform["external_id"] in stored
    for name, value in stage.account.credentials.items():
        if any(word in name for word in ("token", "secret", "password")):
            assert value not in shown + stored


@where()
async def test_wrong_credentials_are_refused_on_connecting(stage):
    body = {"type": stage.type, "name": "other", "credentials": stage.emulator.new_account().wrong_credentials}
    refusal = await stage.shop.post(f"{stage.shop.assistant}/platforms", body, expect=400)
    assert refusal["error"]["code"] == "invalid_credentials"


@where("revoke")
async def test_another_shop_cannot_take_the_account(stage):
    rival = await stage.gateway.sign_up()
    body = {"type": stage.type, "name": "mine", "credentials": stage.account.credentials, "move": True}
    refusal = await rival.post(f"{rival.assistant}/platforms", body, expect=409)
    assert set(refusal["error"]) == {"code", "message"}


@where("forged")
async def test_a_wrong_signature_stores_nothing(stage):
    forged = stage.account.forged(stage.customer, SHIPPING)
    statuses = {await stage.account.deliver(forged)}
    if url := stage.platform["webhook_url"]:
        async with stage.gateway.http.post(url, data=forged.body) as unsigned:
            statuses.add(unsigned.status)
    assert statuses == {200} if stage.type == "zalo" else statuses <= {401, 403}
    assert await stage.stored() == 0


@where("sign")
async def test_broken_and_oversized_bodies_are_refused_and_harm_nothing(stage):
    good = stage.account.message(stage.customer, SHIPPING)
    for body in (b"", b"{broken", b"[]", b"\xff\xfe\x00", b"[" * 100_000):
        assert await stage.account.deliver(Delivery(body, good.headers)) // 100 == 4 or stage.type == "zalo"
    assert await stage.account.deliver(Delivery(b" " * 9 * 2**20, good.headers)) == 413
    assert await stage.account.deliver(good) == 200
    assert FAQ[SHIPPING] in (await received(stage.account, stage.customer, 1))[0]


@where("sign")
async def test_nul_and_lone_surrogates_are_stored_as_text(stage):
    body = stage.account.message(stage.customer, "MARK").body.replace(b"MARK", rb"a\u0000b\ud83dc")
    assert await stage.account.deliver(stage.account.sign(body)) == 200
    assert (await stage.shop.messages(stage.customer, 1))[0]["content"] == "ab\ufffdc"


@where("unknown_event")
async def test_an_unknown_event_is_acknowledged(stage):
    assert await stage.account.deliver(stage.account.unknown_event()) == 200
    assert await stage.stored() == 0


@where("sign")
async def test_concurrent_repeats_are_stored_once(stage):
    delivery = stage.account.message(stage.customer, SHIPPING)
    assert set(await asyncio.gather(*(stage.account.deliver(delivery) for _ in range(8)))) == {200}
    await received(stage.account, stage.customer, 1)
    await stage.gateway.settle()
    assert await stage.stored() == 2


@where("echo_first")
async def test_our_own_echo_is_no_staff_reply_even_when_it_beats_the_answer(stage):
    stage.account.echo_first()
    assert FAQ[SHIPPING] in await ask(stage.account, stage.customer, SHIPPING)
    assert FAQ[HOURS] in await ask(stage.account, stage.customer, HOURS)
    await stage.gateway.settle()
    assert [m["sender_type"] for m in await stage.shop.messages(stage.customer)] == ["contact", "ai"] * 2


@where("limit_rate")
async def test_a_rate_limit_delays_the_reply(stage):
    stage.account.limit_rate()
    await ask(stage.account, stage.customer, SHIPPING)
    await stage.status_of_last(("sent", "delivered", "read"))
    assert len(await stage.account.received(stage.customer)) == 1


@where("break_down")
async def test_a_server_error_is_retried(stage):
    stage.account.break_down()
    await ask(stage.account, stage.customer, SHIPPING)
    await stage.status_of_last(("sent", "delivered", "read"))
    assert len(await stage.account.received(stage.customer)) == 1


@where("revoke")
async def test_a_dead_token_marks_the_platform_and_keeps_the_reply_for_the_reconnect(stage):
    path = f"/platforms/{stage.platform['id']}"
    await ask(stage.account, stage.customer, SHIPPING)
    working = stage.account.revoke()
    await stage.shop.reply(stage.customer, "Dạ em gửi hàng hôm nay ạ")
    failed = await stage.status_of_last(("failed",))
    assert "kết nối lại" in failed["error_message"].lower()
    assert (await stage.shop.get(path))["status"] == "error"

    assert (await stage.shop.patch(path, {"credentials": working}))["status"] == "active"
    assert "Dạ em gửi hàng hôm nay ạ" in (await received(stage.account, stage.customer, 2))[1]
    await stage.status_of_last(("sent", "delivered", "read"))


@where("sign")
async def test_after_disconnecting_events_are_acknowledged_and_history_stays(stage):
    await ask(stage.account, stage.customer, SHIPPING)
    late = stage.account.message(stage.customer, HOURS)
    gone = await stage.shop.delete(f"/platforms/{stage.platform['id']}")
    async with stage.gateway.http.post(stage.platform["webhook_url"], data=late.body, headers=late.headers) as answer:
        assert (gone["status"], answer.status) == ("disconnected", 200)
    assert len(await stage.shop.messages(stage.customer)) == 2
    assert await stage.gateway.db.fetchval("SELECT credentials FROM platforms") is None


@pytest.mark.parametrize("name", ADAPTERS)
def test_credentials_never_print(name):
    kind = adapter_type(name).credentials_type
    credentials = kind.model_construct(**dict.fromkeys(kind.model_fields, "hunter2"))
    assert "hunter2" not in f"{credentials!r} {credentials}"
