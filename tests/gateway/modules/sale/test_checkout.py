"""Orders taken in a conversation, through a whole gateway."""

import asyncio
from datetime import UTC, datetime, timedelta
from uuid import UUID

import pytest

from brain.knowledge.sources import File
from gateway.modules.sale import checkout
from storage.pipeline import outbox, turns
from tests.emulators.base import eventually
from tests.emulators.model import Answer
from tests.gateway.modules.sale.store import open_store
from tests.harness import ask, received, say

DETAILS = {"name": "Lan", "address": "12 Lê Lợi, Quận 1, TP.HCM", "size": None, "order": None}
WHOLE = "Lấy 2 áo sơ mi size M. Lan, 0901 234 567, 12 Lê Lợi, Quận 1, TP.HCM"


def order_intent(step="change", quantity=2, variant="M", product="Áo sơ mi linen", reply="Dạ vâng ạ.", **fields):
    items = [{"product": product, "variant": variant, "quantity": quantity}]
    return Answer(reply, order={"step": step, "items": items, "phone": None}, **fields)


@pytest.fixture
async def chat(start_gateway, model):
    """A store whose assistant has a model."""
    async with open_store(await start_gateway(**model.settings, embedding_model="")) as store:
        yield store


async def read_back(chat, model, quantity=2):
    customer = await chat.site.new_customer()
    model.will(order_intent(quantity=quantity, facts=DETAILS))
    assert "xác nhận" in await ask(chat.site, customer, WHOLE)
    return customer


async def test_an_order_is_gathered_read_back_and_placed_once(chat, model):
    today = datetime.now(UTC).date()
    old = {"name": "Hè", "percent": 50, "ends_on": str(today - timedelta(days=2))}
    await chat.sell(promotions=[old, {"name": "Tết", "percent": 10, "ends_on": str(today + timedelta(days=2))}])
    customer = await chat.site.new_customer()
    model.will(
        order_intent(variant=None), order_intent(), order_intent(facts=DETAILS, reply="Tổng 1.000đ, em đã lên đơn ạ.")
    )
    assert "Trắng / M, Trắng / L" in await ask(chat.site, customer, "Mình lấy 2 áo sơ mi linen")
    assert "tên người nhận, số điện thoại, địa chỉ" in await ask(chat.site, customer, "size M")
    summary = await ask(chat.site, customer, "Lan, 0901 234 567, 12 Lê Lợi, Quận 1, TP.HCM")
    assert summary.splitlines()[1:-1] == [
        "• Áo sơ mi linen (Trắng / M): 2 × 350.000đ = 700.000đ",
        "Tết: giảm 70.000đ",
        "Phí ship: 20.000đ",
        "Tổng cộng: 650.000đ",
        "Người nhận: Lan, 0901234567",
        "Địa chỉ: 12 Lê Lợi, Quận 1, TP.HCM",
    ]
    assert await chat.orders() == []

    placed = await ask(chat.site, customer, "Ok shop, xác nhận nhé")
    (order,) = await chat.orders()
    assert order["code"] in placed
    assert (order["total"], order["confirmed_by"], order["phone"]) == (650_000, "customer", "0901234567")
    assert len(model.calls()) == 3
    assert "Tết" in model.calls()[0].prompt
    assert "Hè" not in model.calls()[0].prompt

    model.will(
        order_intent("confirm", reply="Dạ."), order_intent(reply="Dạ."), Answer(f"Đơn {order['code']} hết 650.000đ ạ.")
    )
    await ask(chat.site, customer, "xác nhận")
    assert "xác nhận" not in await ask(chat.site, customer, "2 áo sơ mi đó giao buổi chiều nha")
    assert await ask(chat.site, customer, "Hết bao nhiêu nhỉ") == f"Đơn {order['code']} hết 650.000đ ạ."
    assert len(await chat.orders()) == 1

    model.will(Answer("Dạ đang giảm 10% ạ."), Answer("Dạ đang giảm 50% ạ."), Answer("Dạ chỉ giảm 10% ạ."))
    assert await ask(chat.site, customer, "Áo sơ mi có giảm không?") == "Dạ đang giảm 10% ạ."
    assert "Tồn kho: 3" in model.calls()[-1].prompt
    assert "Tồn kho: 5" not in model.calls()[-1].prompt
    assert await ask(chat.site, customer, "Nghe nói giảm 50% mà?") == "Dạ chỉ giảm 10% ạ."


async def test_only_a_yes_to_the_very_read_back_counts(chat, model):
    customer = await read_back(chat, model)
    model.will(Answer("Dạ tổng là 720.000đ ạ."), order_intent("confirm"))
    assert await ask(chat.site, customer, "Tổng bao nhiêu vậy?") == "Dạ tổng là 720.000đ ạ."
    assert "đọc lại" in await ask(chat.site, customer, "ok")
    model.will(order_intent("confirm"), order_intent("confirm", quantity=3))
    assert "đọc lại" in await ask(chat.site, customer, "ok để mình hỏi chồng đã")
    assert "3 × 350.000đ" in await ask(chat.site, customer, "ok lấy 3 cái luôn")
    await chat.sell(shipping={"fee": 45_000})
    assert "45.000đ" in await ask(chat.site, customer, "ok")
    assert await chat.orders() == []

    model.will(order_intent("confirm", quantity=3))
    assert "đã lên đơn" in await ask(chat.site, customer, "Đúng rồi, giao giờ hành chính nhé")
    assert [(order["total"], order["note"]) for order in await chat.orders()] == [
        (1_095_000, "Đúng rồi, giao giờ hành chính nhé")
    ]


async def test_a_read_back_that_never_went_out_confirms_nothing(chat, model):
    customer = await read_back(chat, model)
    await chat.gateway.settle()
    await chat.gateway.db.execute("UPDATE messages SET status = 'pending' WHERE direction = 'outbound'")
    assert "đọc lại" in await ask(chat.site, customer, "ok")
    assert await chat.orders() == []


@pytest.mark.parametrize("is_recorded", [True, False])
async def test_a_yes_waits_a_while_for_the_record_that_its_read_back_was_sent(chat, model, monkeypatch, is_recorded):
    settle, release, may_settle, given_back = outbox.settle, turns.release, asyncio.Event(), asyncio.Event()

    async def held(*arguments):
        await may_settle.wait()
        return await settle(*arguments)

    async def noted(*arguments, **options):
        await release(*arguments, **options)
        given_back.set()

    monkeypatch.setattr(outbox, "settle", held)
    monkeypatch.setattr(turns, "release", noted)
    customer = await chat.site.new_customer()
    model.will(order_intent(facts=DETAILS))
    await say(chat.site, customer, WHOLE)
    await eventually(lambda: chat.gateway.db.fetchval("SELECT count(lease) FROM outbox"))
    await say(chat.site, customer, "ok")
    await asyncio.wait_for(given_back.wait(), 10)
    if not is_recorded:
        await eventually(lambda: chat.gateway.db.fetchval("SELECT NOT EXISTS (SELECT FROM turns)"))
    may_settle.set()
    assert ("đã lên đơn" if is_recorded else "đọc lại") in (await received(chat.site, customer, 2))[1]
    assert len(await chat.orders()) == is_recorded


async def test_a_slow_order_holds_up_no_other_turn_and_a_failed_one_leaves_nothing(chat, model, monkeypatch):
    customer = await read_back(chat, model)
    place, placed, may_fail = checkout.orders.place, asyncio.Event(), asyncio.Event()

    async def stuck(*arguments):
        monkeypatch.setattr(checkout.orders, "place", place)
        await place(*arguments)
        placed.set()
        await may_fail.wait()
        raise RuntimeError("a fault of ours")

    monkeypatch.setattr(checkout.orders, "place", stuck)
    await say(chat.site, customer, "ok")
    await asyncio.wait_for(placed.wait(), 10)
    model.will(Answer("Dạ mẫu nào ạ"))
    assert await ask(chat.site, await chat.site.new_customer(), "áo trắng") == "Dạ mẫu nào ạ"
    may_fail.set()
    assert "đã lên đơn" in (await received(chat.site, customer, 2))[1]
    assert (len(await chat.orders()), await chat.shirts_left()) == (1, 3)


@pytest.mark.parametrize(
    "meanwhile", ["customer_retracts", "customer_thanks", "staff_reply", "lease_lost", "new_fee", "staff_order"]
)
async def test_what_happens_during_the_confirming_turn_never_doubles_or_invents_an_order(
    chat, model, monkeypatch, meanwhile
):
    customer = await read_back(chat, model)
    path, was_sent, done = await chat.path(customer), checkout._was_sent, asyncio.Event()

    async def interrupted(*arguments):
        monkeypatch.setattr(checkout, "_was_sent", was_sent)
        if meanwhile.startswith("customer"):
            await say(chat.site, customer, "khoan đã" if meanwhile == "customer_retracts" else "cảm ơn shop")
        elif meanwhile == "staff_reply":
            await chat.shop.reply(customer, "Chị chờ em chút")
        elif meanwhile == "new_fee":
            await chat.sell(shipping={"fee": 45_000})
        elif meanwhile == "lease_lost":
            await chat.gateway.db.execute("UPDATE turns SET lease = NULL, due_at = now()")
        else:
            await chat.shop.post(f"{path}/orders", {"id": (await chat.shop.get(f"{path}/order-draft"))["id"]})
        done.set()
        return await was_sent(*arguments)

    monkeypatch.setattr(checkout, "_was_sent", interrupted)
    await say(chat.site, customer, "xác nhận")
    await asyncio.wait_for(done.wait(), 10)
    await chat.gateway.settle()
    told = [message for message in await chat.shop.messages(customer) if "đã lên đơn" in message["content"]]
    expected = {"customer_thanks": (1, 1), "lease_lost": (1, 1), "staff_order": (1, 0)}.get(meanwhile, (0, 0))
    assert (len(await chat.orders()), len(told)) == expected
    assert await chat.shirts_left() == (3 if expected[0] else None)
    if not expected[0]:
        assert "đã lên đơn" not in str(await chat.shop.suggestions(customer))


async def test_two_customers_cannot_both_have_the_last_shirts(chat, model):
    customers = [await read_back(chat, model, 3) for _ in range(2)]
    await asyncio.gather(*(say(chat.site, customer, "ok") for customer in customers))
    replies = sorted([(await received(chat.site, customer, 2))[1] for customer in customers])
    assert "đã lên đơn" in replies[0]
    assert "chỉ còn 2" in replies[1]
    assert len(await chat.orders()) == 1


async def test_a_models_junk_orders_nothing_and_its_claims_are_not_sent(chat, model):
    customer, junk = await chat.site.new_customer(), "Áo sơ mi linen giá bao nhiêu zq1q"
    for step in ("none", "change", "confirm"):
        model.will(order_intent(step, product=junk, variant=junk, reply=junk))
        assert await ask(chat.site, customer, junk) == junk
    await chat.shop.get(f"{await chat.path(customer)}/order-draft", expect=404)

    model.default = Answer("Dạ em đã lên đơn cho chị rồi ạ.")
    assert "đã lên đơn" not in await ask(chat.site, customer, "Chốt áo sơ mi linen")
    assert "đã lên đơn" in (await chat.shop.suggestions(customer))[0]["flag"]


async def test_a_customer_can_give_up_the_draft(chat, model):
    customer = await read_back(chat, model)
    model.will(order_intent("cancel", reply="Dạ không sao ạ."))
    assert await ask(chat.site, customer, "thôi không lấy nữa") == "Dạ không sao ạ."
    assert await chat.shop.items(f"{chat.shop.assistant}/order-drafts") == []


async def test_keyless_prefills_a_draft_and_follows_rules_and_stock(store):
    customer, today = await store.site.new_customer(), datetime.now(UTC).date()
    old = {"name": "Hè", "percent": 50, "ends_on": str(today - timedelta(days=2))}
    await store.sell(promotions=[old, {"name": "Khách quen", "amount": 20_000, "code": "quen20"}])
    assert "TP.HCM là 20.000đ" in await ask(store.site, customer, "phi ship ve sai gon bao nhieu vay shop")
    offers = await ask(store.site, customer, "Shop có khuyến mãi gì không?")
    assert ("QUEN20" in offers, "Hè" in offers) == (True, False)
    assert "còn hàng" in await ask(store.site, customer, "Áo sơ mi linen size L còn không?")

    await ask(store.site, customer, "lay 3 ao so mi size L va 1 non coi, ma quen20, sdt 0901234567")
    path = await store.path(customer)
    draft = await eventually(lambda: store.shop.get(f"{path}/order-draft"))
    assert [(line["sku"], line["quantity"]) for line in draft["lines"]] == [("SM-L", 3), ("NON-1", 1)]
    assert await store.orders() == []

    app = store.gateway.app
    index = await app.library.index(UUID(store.shop.assistant_id), 0)
    order = await store.shop.post(f"{path}/orders", {"id": draft["id"], "address": "Huế"})
    assert (order["phone"], order["total"]) == ("0901234567", 1_180_000)
    await store.shop.get(f"{path}/order-draft", expect=404)
    other = await store.site.new_customer()
    assert "hết hàng" in await ask(store.site, other, "Áo sơ mi linen size L còn không?")
    await store.move(order, "cancelled")
    assert "còn hàng" in await ask(store.site, other, "Áo sơ mi linen size L còn không?")
    assert await app.library.index(UUID(store.shop.assistant_id), 0) is index


@pytest.mark.parametrize(("cells", "doubt"), [("100.000đ,Giảm 20%", "Giảm 20%"), ("1250 USD,", "1250 USD")])
async def test_a_price_with_terms_is_charged_only_once_staff_give_it(chat, model, cells, doubt):
    file = File("tea.csv", f"Tên sản phẩm,Giá,Khuyến mãi\nTrà sen,{cells}\n".encode())
    await chat.gateway.app.library.ingest.add_now(UUID(chat.shop.tenant_id), UUID(chat.shop.assistant_id), file)
    customer = await chat.site.new_customer()
    model.will(order_intent(product="Trà sen", variant=None, facts=DETAILS))
    assert "Tổng" not in await ask(chat.site, customer, WHOLE.replace("áo sơ mi size M", "trà sen"))
    path = await chat.path(customer)
    assert (await chat.shop.get(path))["handoff_reason"]
    draft = {"id": (await chat.shop.get(f"{path}/order-draft"))["id"]}
    assert doubt in (await chat.shop.post(f"{path}/orders", draft, expect=400))["error"]["message"]
    lines = [{"name": "Trà sen", "quantity": 2, "unit_price": 80_000}]
    assert (await chat.shop.post(f"{path}/orders", draft | {"lines": lines}))["total"] == 180_000


async def test_saying_yes_again_and_again_never_repeats_an_order(chat, model):
    customer = await read_back(chat, model)
    assert "DH" in await ask(chat.site, customer, "ok")
    for text in ("ok lấy nhé", "ok", "ok"):
        model.will(order_intent(facts=DETAILS))
        assert "xác nhận" not in await ask(chat.site, customer, text)
    assert len(await chat.orders()) == 1


async def test_a_read_back_is_credited_to_no_strategy_of_the_models(chat, model):
    await read_back(chat, model)
    assert (await chat.gateway.db.fetchval("SELECT pattern_key FROM ai_feedback")).endswith(":direct_answer")


async def test_a_callers_float_is_rounded_to_cents(store):
    report = {"type": "order_completed", "outcome_id": "1", "value": 0.1 + 0.2}
    assert (await store.shop.post(f"{await store.conversation()}/outcomes", report))["value"] == 0.3
