"""One price through a whole gateway: what texts say, what customers are told, and what the owner is shown."""

from datetime import UTC, datetime, timedelta
from uuid import UUID

import pytest

from brain.knowledge.sources import File
from brain.types import Message, TurnInput
from tests.emulators.model import Answer
from tests.gateway.modules.sale.store import open_store
from tests.gateway.modules.sale.test_checkout import DETAILS, WHOLE, order_intent
from tests.harness import ask

COAT = "áo khoác dù giá bao nhiêu"


@pytest.fixture
async def store(start_gateway):
    async with open_store(await start_gateway()) as store:
        yield store


@pytest.fixture
async def chat(start_gateway, model):
    async with open_store(await start_gateway(**model.settings, embedding_model="")) as store:
        yield store


async def add(store, name, text):
    shop = store.shop
    await store.gateway.app.library.ingest.add_now(
        UUID(shop.tenant_id), UUID(shop.assistant_id), File(name, text.encode())
    )


async def list_coat(store, price):
    await add(store, "coats.csv", f"Tên sản phẩm,Giá\nÁo khoác dù,{price}\n")
    return next(one for one in await store.shop.items(f"{store.shop.assistant}/products") if "khoác" in one["name"])


async def told(store, question):
    return await ask(store.site, await store.site.new_customer(), question)


async def teach(store, question, answer):
    return await store.shop.post(f"{store.shop.assistant}/answers", {"question": question, "answer": answer})


async def conflicts(store):
    return await store.shop.items(f"{store.shop.assistant}/price-conflicts")


async def test_a_taught_price_follows_each_new_list_and_edit(store):
    taught = await teach(store, COAT, "Dạ áo khoác dù 420.000đ ạ.")
    assert taught["price_warning"] is None
    assert await told(store, COAT) == "Dạ áo khoác dù 420.000đ ạ."
    coat = await list_coat(store, "490.000đ")
    assert await told(store, COAT) == "Dạ áo khoác dù 490.000đ ạ."
    await store.shop.patch(f"/chunks/{coat['id']}", {"price": 510_000})
    assert await told(store, COAT) == "Dạ áo khoác dù 510.000đ ạ."
    assert (await store.shop.get(f"/chunks/{taught['id']}"))["answer"] == "Dạ áo khoác dù 420.000đ ạ."
    (one,) = await conflicts(store)
    assert (one["status"], one["stated"], one["products"][0]["price"]) == ("follows_catalogue", 420_000, 510_000)

    await store.shop.delete(f"/chunks/{coat['id']}")
    assert "000" not in await told(store, COAT)
    (one,) = await conflicts(store)
    assert (one["status"], one["reason"], one["told"], one["source"]["id"]) == (
        "held_back",
        "withdrawn",
        None,
        taught["id"],
    )


async def test_the_catalogue_answers_for_what_is_held_back(store):
    question = "áo sơ mi linen giá bao nhiêu"
    warning = (await teach(store, question, "Dạ 330k ạ"))["price_warning"]
    assert warning["told"] is None
    assert "Áo sơ mi linen (Trắng / L): 370.000đ" in warning["message"]["en"]
    reply = await told(store, question)
    assert ("350.000đ" in reply, "370.000đ" in reply, "330" in reply) == (True, True, False)


async def test_the_catalogue_outranks_an_answer_whose_price_was_not_recognised(store):
    await teach(store, "nón cói giá bao nhiêu", "Dạ nón cói đan tay 80k ạ")
    assert await conflicts(store) == []
    reply = await told(store, "nón cói giá bao nhiêu")
    assert ("90.000đ" in reply, "80k" in reply) == (True, False)


async def test_a_dated_sale_is_followed_with_no_change_to_what_is_stored(store):
    header = "Tên sản phẩm,Giá,Giá khuyến mãi,Ngày bắt đầu,Ngày kết thúc"
    await add(store, "coats.csv", f"{header}\nÁo khoác dù,490.000đ,390.000đ,2099-03-01,2099-03-02\n")
    await teach(store, COAT, "Dạ 490k ạ")
    app = store.gateway.app
    assistant = await app.profiles.current(UUID(store.shop.assistant_id))
    days = [datetime(2099, 2, 28, 5, tzinfo=UTC) + timedelta(days) for days in (0, 1, 3)]
    replies = [
        (await app.brain.decide(TurnInput(assistant, [Message("customer", COAT)], [], day))).reply for day in days
    ]
    assert replies == ["Dạ 490k ạ", "Dạ 390.000đ ạ", "Dạ 490k ạ"]


async def test_approving_a_gap_warns_at_once(store):
    await told(store, COAT)
    await store.gateway.settle()
    (gap,) = await store.shop.items(f"{store.shop.assistant}/gaps")
    await list_coat(store, "490.000đ")
    approved = await store.shop.post(f"/gaps/{gap['id']}/approve", {"answer": "Dạ 420.000đ ạ"})
    assert approved["price_warning"]["told"] == "Dạ 490.000đ ạ" == await told(store, COAT)


async def test_the_chat_command_warns_at_once(start_gateway, telegram):
    async with open_store(await start_gateway(**telegram.settings)) as store:
        await store.shop.connect("telegram", bot := telegram.new_account())
        reply = await ask(bot, await store.shop.link(bot), "/teach nón cói giá bao nhiêu | Dạ 80k ạ")
    assert "Nón cói: 90.000đ.\nKhách sẽ nhận: “Dạ 90.000đ ạ”" in reply


async def test_templates_follow_for_the_assistant_and_for_staff(store):
    path = f"{store.shop.assistant}/templates"
    hat = {"name": "Nón", "content": "Nón cói giá {price} nha.", "keywords": ["hàng hè"], "variables": {"price": "80k"}}
    await store.shop.post(path, hat)
    await store.shop.post(path, {"name": "Ship", "content": "Phí ship toàn quốc 25k ạ.", "keywords": ["cước"]})
    assert await told(store, "hàng hè") == "Nón cói giá 90.000đ nha."
    offered = await store.shop.items(f"{await store.conversation()}/templates")
    assert [one["text"] for one in offered] == ["Nón cói giá 90.000đ nha."]
    assert [(one["status"], one["source"]["title"]) for one in await conflicts(store)] == [
        ("held_back", "Ship"),
        ("follows_catalogue", "Nón"),
    ]


async def test_no_old_price_reaches_the_model_or_passes_the_check(chat, model):
    shop = chat.shop
    await teach(chat, COAT, "Dạ 420.000đ ạ.")
    await teach(chat, "áo khoác dù 420k còn không", "Dạ còn ạ.")
    await add(chat, "about.md", "# Hàng mới\n\nÁo khoác dù giá 420k. Hai áo khoác dù là 840k. Áo chống nước tốt.")
    await shop.configure(system_prompt="Luôn nhắc áo khoác dù giá 420k.")
    example = {"example_responses": ["Áo khoác dù chỉ 420k nha"], "is_pinned": True}
    await shop.patch(f"{shop.assistant}/patterns/offer_to_take_order", example)
    await list_coat(chat, "490.000đ")
    model.will(Answer("Dạ 490.000đ ạ."), Answer("Dạ 420.000đ ạ."), Answer("Dạ 840.000đ ạ."))
    assert await told(chat, COAT) == "Dạ 490.000đ ạ."
    prompt = model.calls()[0].prompt
    assert ("420" in prompt, "840" in prompt) == (False, False)
    assert all(text in prompt for text in ("Dạ 490.000đ ạ.", "Áo chống nước tốt.", "Áo khoác dù chỉ 490.000đ nha"))
    assert "420" not in await told(chat, COAT)
    assert "840" not in await told(chat, COAT)


async def test_what_staff_quoted_before_a_new_list_is_no_source(chat, model):
    app, coat = chat.gateway.app, await list_coat(chat, "420.000đ")
    history = [Message("customer", COAT), Message("staff", "Dạ 420k ạ, riêng chị ship 15k thôi")]

    async def is_sent(reply):
        model.default = Answer(reply)
        assistant = await app.profiles.current(UUID(chat.shop.assistant_id))
        decision = await app.brain.decide(TurnInput(assistant, [Message("customer", COAT)], history, datetime.now(UTC)))
        return decision.reply == reply

    assert await is_sent("Dạ 420k ạ")
    await chat.shop.patch(f"/chunks/{coat['id']}", {"price": 490_000})
    assert not await is_sent("Dạ 420k ạ")
    assert await is_sent("Dạ 490k, ship 15k ạ")


async def test_the_rules_answer_for_a_fee_until_the_owner_makes_it_the_rule(store):
    question = "Gửi về Đà Lạt thì sao shop"
    taught = await teach(store, question, "Dạ phí ship toàn quốc 25k ạ.")
    await teach(store, "Phí ship bao nhiêu?", "Dạ phí ship toàn quốc 25k ạ.")
    assert "Phí ship nơi khác: 30.000đ" in taught["price_warning"]["message"]["vi"]
    assert "25" not in await told(store, question)
    assert "30.000đ" in await told(store, "Phí ship bao nhiêu?")
    (one,) = await conflicts(store)
    assert (one["subject"], one["reason"]) == ("shipping_fee", "other_rule")
    await store.sell(**one["proposed_rules"])
    assert await conflicts(store) == []
    assert await told(store, question) == "Dạ phí ship toàn quốc 25k ạ."
    order = await store.order(await store.conversation(), address="1 Trần Phú, Đà Lạt")
    assert order["shipping_fee"] == 25_000


async def test_an_ended_offer_and_another_fee_reach_neither_prompt_nor_reply(chat, model):
    policy = "Giao trong 2 ngày. Phí ship toàn quốc 25k. Nhập mã NOEL giảm 15% đến hết 25/12/2020."
    await add(chat, "policy.md", f"# Giao hàng và ưu đãi\n\n{policy}")
    model.will(Answer("Dạ phí ship 25k ạ."), Answer("Dạ đang giảm 15% ạ."))
    assert "25k" not in await told(chat, "Giao hàng và ưu đãi thế nào?")
    assert "15%" not in await told(chat, "Giao hàng và ưu đãi thế nào?")
    prompt = model.calls()[0].prompt
    assert ("Giao trong 2 ngày." in prompt, "25k" in prompt, "NOEL" in prompt) == (True, False, False)
    assert [one["reason"] for one in await conflicts(chat)] == ["other_rule", "ended"]


async def test_an_order_owns_up_to_what_only_a_document_offers(chat, model):
    await chat.sell(shipping=None)
    policy = "Phí ship toàn quốc 30k. Đơn từ 500k được giảm 10%. Nhập mã BIMAT giảm 200k. Đơn từ 2 triệu được freeship."
    await add(chat, "policy.md", policy)
    customer = await chat.site.new_customer()
    model.will(order_intent(facts=DETAILS))
    read_back = await ask(chat.site, customer, WHOLE)
    assert "Tổng cộng: 700.000đ (chưa tính phí ship" in read_back
    assert "Tổng này chưa tính ưu đãi: giảm 10%. " in read_back
    await ask(chat.site, customer, "xác nhận")
    (order,) = await chat.orders()
    assert order["note"].count("giảm 10%") == 1

    found = await conflicts(chat)
    assert [one["status"] for one in found] == ["no_rule"] * 4
    await chat.sell(**found[0]["proposed_rules"], **found[1]["proposed_rules"])
    model.will(order_intent(facts=DETAILS))
    read_back = await ask(chat.site, await chat.site.new_customer(), WHOLE)
    assert ("Tổng cộng: 660.000đ" in read_back, "chưa tính" in read_back) == (True, False)
