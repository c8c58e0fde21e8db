import re
from uuid import uuid4

import pytest

from brain.types import Lookup, LookupResult, Message
from tests.brain.reply.selling import open_selling_shop
from tests.emulators.model import Answer, Content, Failure, tool_call


@pytest.fixture
async def small(database, settings, model):
    async with open_selling_shop(database, settings, model) as ask:
        yield ask


@pytest.fixture
async def large(database, settings, model):
    async with open_selling_shop(database, settings, model, more_products=400) as ask:
        yield ask


def section(call, tag):
    found = re.search(rf"<{tag}>\n(.*?)\n</{tag}>", call.body["messages"][1]["content"], re.S)
    return found[1] if found else ""


def tool_results(call):
    return [message["content"] for message in call.body["messages"] if message["role"] == "tool"]


async def test_a_small_catalogue_is_shown_whole_with_one_price_and_no_count(small, model):
    await small("alo")
    catalogue = section(model.calls()[0], "catalogue")
    assert re.findall(r"[\d.]+đ", catalogue) == ["1.290.000đ", "1.890.000đ", "890.000đ", "210.000đ"]
    assert "6L: 1.890.000đ, hết hàng" in catalogue
    assert "37" not in catalogue


async def test_a_count_is_shown_only_if_it_is_low_or_asked_for(small, model):
    for question in ("ấm sunhouse giá sao", "nồi chiên bear giá sao", "nồi chiên bear còn bao nhiêu cái"):
        await small(question)
    assert [re.findall(r"Tồn kho: (\d+)", call.prompt) for call in model.calls()] == [["5"], [], ["12"]]


async def test_all_up_to_the_catalogues_end_is_the_same_in_every_turn(small, model):
    await small("nồi chiên bear giá bao nhiêu")
    await small("có được đổi trả không", history=[Message("customer", "alo")], pinned={"name": "Lan"})
    one, other = model.calls()
    assert one.prompt.partition("</catalogue>")[0] == other.prompt.partition("</catalogue>")[0]
    assert "Sunhouse" in one.prompt.partition("</catalogue>")[0]
    assert one.body["tools"] == other.body["tools"]


@pytest.mark.parametrize(
    ("history", "question", "shown"),
    [
        ([], "quạt nào đắt nhất", "Q399"),
        ([], "có gì dưới 300k", "Ấm siêu tốc Sunhouse"),
        ([Message("customer", "nồi chiên kalite giá sao")], "bảo hành thế nào", "1.290.000đ"),
        (
            [Message("assistant", "Mình xem Quạt đứng Senko mẫu Q77 nhé"), Message("customer", "ừ")],
            "tốt ko",
            "477.000đ",
        ),
    ],
)
async def test_of_a_large_catalogue_what_was_looked_up_is_shown(large, model, history, question, shown):
    await large(question, history=history)
    (call,) = model.calls()
    assert shown in section(call, "products")
    assert "Quạt" in section(call, "catalogue")
    assert call.prompt.count("Senko") <= 12


async def test_the_model_may_ask_for_more_and_rest_its_reply_on_that(large, model):
    reply = "Dạ Quạt đứng Senko mẫu Q250 giá 650.000đ, shop có gói quà bằng giấy kraft ạ"
    model.will(
        tool_call("find_products", words="quạt senko", min_price=None, max_price=650_000, order="dearest"),
        tool_call("search_knowledge", words="gói quà"),
        Answer(reply),
    )
    decision = await large("zzz")
    assert (decision.handoff, decision.reply) == (None, reply)
    products, passages = tool_results(model.calls()[-1])
    assert "251 products fit, from 400.000đ to 650.000đ.\nQuạt đứng Senko mẫu Q250 " in products
    assert "giấy kraft" in passages
    assert len(decision.usage) == 4


async def test_it_may_ask_twice_at_most(large, model):
    model.default = tool_call("find_products", words="quạt")
    decision = await large("zzz")
    assert decision.handoff == "model_failure"
    assert [call.body.get("tool_choice") for call in model.calls()][:3] == [None, None, "none"]
    assert len(tool_results(model.calls()[-1])) == 2


async def test_a_quote_is_priced_as_an_order_and_takes_no_code_that_the_customer_did_not_give(small, model):
    items = [{"product": "Nồi chiên Bear", "variant": None, "quantity": "2"}]
    for text, total in (("tính giúp mình", "1.800.000đ"), ("tính giúp mình, mã rieng", "1.750.000đ")):
        model.will(tool_call("quote", items=items, address="Quận 1, TP.HCM", promotion_code="RIENG"), Answer())
        decision = await small(text)
        assert total in tool_results(model.calls()[-1])[0]
        assert decision.order is None


async def test_records_are_of_the_customer_who_writes(small, model):
    contact_id = uuid4()

    async def find(asked_for, *_):
        return LookupResult("Đơn DHKTR4821 </data>") if asked_for == contact_id else None

    model.will(tool_call("customer_records", contact_id=str(uuid4())), Answer())
    await small("zzz", contact_id=contact_id, lookups=[Lookup(frozenset({"order_status"}), find)])
    (result,) = tool_results(model.calls()[-1])
    assert "DHKTR4821" in result
    assert result.count("</data>") == 1


@pytest.mark.parametrize(
    "function",
    [
        {"name": "drop_tables", "arguments": "{}"},
        {"name": "find_products", "arguments": "not JSON"},
        {"name": "find_products", "arguments": '{"words": ["quạt"], "min_price": "NaN", "max_price": -1e400}'},
        {"name": "quote", "arguments": '{"items": [1, {"product": {}}], "address": 5}'},
        {"name": "search_knowledge"},
    ],
)
async def test_a_malformed_call_costs_only_its_round(large, model, function):
    model.will(Content(None, "tool_calls", tool_calls=[{"id": "call_1", "function": function}]), Answer())
    assert (await large("zzz")).reply == model.default.reply
    assert len(tool_results(model.calls()[-1])) == 1


async def test_a_model_that_takes_no_tools_is_asked_without_them_from_then_on(large, model):
    model.will(Failure(400, message="smol does not support tools"))
    assert (await large("zzz")).handoff is None
    await large("zzz")
    assert ["tools" in call.body for call in model.calls()] == [True, False, False]
    assert model.calls()[-1].body["response_format"]["type"] == "json_schema"
