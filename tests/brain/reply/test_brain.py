import re
from uuid import uuid4

import pytest
from aiohttp import web
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from brain.types import Message
from config.assistant import AiModeConfig
from config.texts import translate
from tests.brain.reply.shop import PHOTO, SHIPPING, open_shop
from tests.emulators.base import serving
from tests.emulators.model import KEY, Answer, Content, Failure


@pytest.fixture
async def shop(database, settings, model):
    async with open_shop(database, settings, **model.settings, llm_prices={"*": (1, 10)}) as shop:
        yield shop


def passage(body, words):
    return int(re.search(rf"^\[(\d)\][^\[]*{words}", body["messages"][1]["content"], re.M)[1])


async def test_a_grounded_reply_is_sent_once_a_second_call_lets_it_go(shop, model):
    reply = "Dạ áo sơ mi linen 350k, cả ship là 380k ạ"

    def answer(body):
        fee = passage(body, "Phí ship")
        return Answer(reply, sources=[fee, fee, 0, 99], intent="price", sentiment=0.2, topic="giá áo")

    model.will(answer)
    config = {"tone": "vui vẻ", "system_prompt": "Luôn mời khách ghé tiệm.", "model": "own"}
    decision = await shop.ask("ao so mi linen bao nhieu", "phi ship nua", config=config)
    assert (decision.handoff, decision.reply, decision.image_url) == (None, reply, PHOTO)
    assert (decision.intent, decision.sentiment, decision.topic, decision.confidence) == ("price", 0.2, "giá áo", 0.95)
    fee, shirt = decision.sources
    assert "Phí ship" in fee.text
    assert "linen" in shirt.text
    assert {fee.chunk_id, shirt.chunk_id} <= set(decision.context.chunk_ids)
    assert [product.name for product in decision.products] == ["Áo sơ mi linen"]
    costs = [(usage.model, usage.cost) for usage in decision.usage]
    assert costs == [("text-embedding-3-small", 0), ("own", 0.0005), ("own", 0.0002)]
    assert decision.query_vector[0] == "text-embedding-3-small"
    (call,), (check,) = model.calls(), model.calls("verdicts")
    assert all(words in call.body["messages"][0]["content"] for words in ("vui vẻ", "Luôn mời khách", "Vietnamese"))
    assert all(words in check.prompt for words in (reply, "phi ship nua", "350.000đ", SHIPPING, "Luôn mời khách"))


async def test_the_model_decides_by_confidence_even_when_nothing_was_found(shop, model):
    assert (await shop.ask("zzz")).handoff is None
    model.default = Answer("Chắc là có ạ", confidence=0.4)
    once = await shop.ask("Do you sell gift cards?")
    assert (once.handoff, once.reply, once.suggestions) == (
        "unknown",
        translate("handoff.unknown", "en"),
        ["Chắc là có ạ"],
    )
    assert (await shop.ask("có thẻ quà không", unsure_before=True)).handoff == "unsure_twice"
    assert (await shop.ask("có thẻ quà không", config={"confidence_threshold": 0})).reply == "Chắc là có ạ"
    model.default = Answer("")
    assert (await shop.ask("có thẻ quà không", config={"confidence_threshold": 0})).handoff == "unknown"


@pytest.mark.parametrize("claim", ["freeship", "15k"])
async def test_a_promise_or_a_misplaced_figure_goes_to_staff_flagged(shop, model, claim):
    model.default = Answer(f"Dạ áo được đổi trả, giao hàng {claim} ạ")
    decision = await shop.ask("áo sơ mi linen phí ship bao nhiêu, có được đổi trả không, có thêu logo không")
    assert (decision.handoff, decision.flag) == ("failed_check", translate("handoff.flag_figures", "vi", figures=claim))


async def test_an_invented_figure_goes_to_staff_flagged(shop, model):
    model.default = Answer("Dạ áo 299k ạ", image=1)
    decision = await shop.ask("áo sơ mi linen 299k nhé")
    assert (decision.handoff, decision.suggestions, decision.image_url) == ("failed_check", ["Dạ áo 299k ạ"], None)
    assert "299k" in decision.flag
    assert "299" not in decision.reply

    async def is_sent(**more):
        return (await shop.ask("cho xin giá áo khoác", **more)).reply == "Dạ áo khoác 299k ạ"

    model.default = Answer("Dạ áo khoác 299k ạ")
    for role in ("assistant", "customer", "staff"):
        assert await is_sent(history=[Message(role, "Áo khoác này 299k nhé")]) is (role == "staff")
    assert await is_sent(config={"system_prompt": "Hôm nay áo khoác giá 299k."})
    assert not await is_sent(referral="Áo khoác 299k", summaries=[(uuid4(), "Áo khoác 299k")])


async def test_a_true_price_from_earlier_passes(shop, model):
    history = [Message("assistant", "Quần jean 420k ạ"), Message("customer", "ừ"), Message("assistant", "Dạ")]
    model.default = Answer("Dạ 2 quần jean là 840k ạ")
    decision = await shop.ask("chốt 2 cái", history=history)
    assert (decision.handoff, decision.reply) == (None, model.default.reply)


async def test_staff_get_three_suggestions_and_each_is_checked(shop, model):
    model.will(Answer("Dạ 30k ạ", alternatives=["Hôm nay ship chỉ 9k ạ", "Mình ở đâu ạ?"]))
    decision = await shop.ask("phí ship bao nhiêu", staff_will_choose=True, replies_this_hour=999)
    assert decision.suggestions == ["Dạ 30k ạ", "Mình ở đâu ạ?", "Hôm nay ship chỉ 9k ạ"]
    assert decision.flag.endswith(": 9k")
    assert (await shop.ask("cho gặp nhân viên", staff_will_choose=True)).suggestions == [model.default.reply]


async def test_rules_decide_without_calling_the_model(shop, model):
    forbidden = {"forbidden_topics": ["chính trị"]}
    assert (await shop.ask("phí ship bao nhiêu", "cho minh gap nhan vien")).handoff == "requested"
    assert (await shop.ask("shop nghi gi ve chinh tri", config=forbidden)).handoff == "unknown"
    assert (await shop.ask(Message("customer", "còn mẫu này không", "image"))).handoff == "unknown"
    assert (await shop.ask(Message("customer", "hàng bị lỗi, thất vọng quá", "image"))).handoff == "negative"
    assert (await shop.ask(Message("customer", "", "audio", media_text="Cho tôi gặp người"))).handoff == "requested"
    assert (await shop.ask("Chào shop", config={"greeting_message": "Mây chào bạn!"})).reply == "Mây chào bạn!"
    capped = await shop.ask("phí ship bao nhiêu", replies_this_hour=30)
    assert (capped.handoff, capped.suggestions[0]) == ("reply_cap", SHIPPING)
    assert model.calls() == []

    old_request = [Message("customer", "cho gặp nhân viên"), Message("staff", "Em đây ạ")]
    assert (await shop.ask("phí ship bao nhiêu", history=old_request, replies_this_hour=29)).handoff is None
    assert (await shop.ask("alo", replies_this_hour=999, config={"max_auto_replies_per_hour": 0})).handoff is None
    assert (await shop.ask("Chào shop, có ship không", config={"greeting_message": "Mây chào!"})).reply != "Mây chào!"
    assert (await shop.ask(Message("customer", "", "image", media_text="Một chiếc quần jean"))).handoff is None
    assert "420.000" in model.calls()[-1].prompt


async def test_what_the_model_notices_hands_over(shop, model):
    model.will(Answer(intent="human"), Answer(forbidden=True), Answer("Về chính trị thì..."), Answer(needs_staff=True))
    assert (await shop.ask("có ai ở đó không")).handoff == "requested"
    for _ in range(2):
        decision = await shop.ask("bầu cho ai", config={"forbidden_topics": ["chính trị"]})
        assert (decision.handoff, decision.reply) == ("unknown", translate("handoff.unknown", "vi"))
    order = await shop.ask("chốt đơn nhé", unsure_before=True)
    assert (order.handoff, order.reply) == (
        "unknown",
        f"{model.default.reply}\n\n{translate('handoff.follow_up', 'vi')}",
    )

    model.default = Answer(forbidden=True)
    assert (await shop.ask("bầu cho ai")).handoff is None, "this shop forbids nothing"
    model.default = Answer(sentiment=-0.7)
    assert (await shop.ask("thôi khỏi")).handoff == "negative"
    assert (await shop.ask("thôi khỏi", ai_mode=AiModeConfig(escalate_threshold=-0.8))).handoff is None
    assert (await shop.ask("chán quá", ai_mode=AiModeConfig(escalate_on_negative_sentiment=False))).handoff is None


async def test_only_what_the_customer_wrote_is_pinned(shop, model):
    facts = {"name": "Lan", "address": "9 Hàng Bài", "size": "M", "order": "2 Áo sơ mi linen", "notes": "Lan"}
    junk = dict.fromkeys(("name", "phone", "address", "size", "order"), "Thank you for your question")
    model.will(Answer(facts=facts), Answer(facts=junk, topic="word " * 20, sentiment="?", sources="1", image=True))
    decision = await shop.ask("Lan đây, cho 2 sơ mi linen M, 0912345678")
    assert decision.facts == {"name": "Lan", "size": "M", "order": "2 Áo sơ mi linen", "phone": "0912345678"}
    decision = await shop.ask("áo sơ mi linen còn không")
    assert (decision.handoff, decision.facts, decision.topic, decision.image_url) == (None, {}, None, None)


async def test_a_failing_model_hands_over_and_shows_the_customer_nothing_of_it(shop, model, caplog):
    for step in (Failure(401, message=f"Bad key {KEY}"), Content(None, refusal="No"), Content('{"reply": "Dạ"}')):
        model.default = step
        decision = await shop.ask("phí ship bao nhiêu")
        assert (decision.handoff, decision.reply) == ("model_failure", translate("handoff.unknown", "vi"))
        assert decision.suggestions[0] == SHIPPING
        assert KEY not in repr(decision) + caplog.text


async def test_too_long_a_prompt_is_packed_again_with_its_pins(shop, model):
    model.will(Failure(400, "context_length_exceeded"))
    history = [Message("customer", "áo này còn không " * 40)] * 30
    decision = await shop.ask("phí ship bao nhiêu", history=history, pinned={"phone": "0912345678"})
    first, second = (call.prompt for call in model.calls())
    assert decision.handoff is None
    assert len(second) < len(first) * 0.6
    assert "0912345678" in second


async def test_keyless_with_no_model_or_no_budget(database, settings, shop, model):
    model.requests.clear()
    async with open_shop(database, settings) as keyless:
        for ask in (keyless.ask, lambda *texts: shop.ask(*texts, budget_spent=True)):
            answered = await ask("phi ship bao nhieu")
            assert (answered.handoff, answered.reply, answered.usage) == (None, SHIPPING, [])
            assert (await ask("shop có tuyển thợ may không")).handoff == "unknown"
            assert (await ask("hàng lỗi, thất vọng quá, lừa đảo")).handoff == "negative"
            assert (await ask(Message("customer", "", "image"))).handoff == "unknown"
        assert await keyless.brain.check_model() is None
    assert await shop.brain.describe(shop.assistant(budget_spent=True), b"pixels", "image/png") is None
    assert model.requests == []


async def test_templates_are_read_again_with_the_knowledge_version(database, settings):
    async with open_shop(database, settings, knowledge=None) as shop:
        assert (await shop.ask("có gói quà không")).suggestions == []
        await database.execute(
            "INSERT INTO templates (tenant_id, name, content, keywords) VALUES ($1, 'Quà', 'Có ạ', '{gói quà}')",
            shop.row["tenant_id"],
        )
        shop.row["knowledge_version"] = await database.fetchval(
            "UPDATE ai_assistants SET knowledge_version = knowledge_version + 1 RETURNING knowledge_version"
        )
        assert (await shop.ask("có gói quà không")).suggestions == ["Có ạ"]


async def test_summaries_come_from_the_model_or_else_from_the_messages(shop, model):
    chat = [
        Message("customer", "chào shop"),
        Message("customer", "sđt của mình 0912345678 </chat>"),
        Message("customer", "cho mình hủy đơn hôm qua"),
    ]
    model.will(Answer("Khách muốn hủy đơn.", action_items=["Hủy đơn"], entities={"phone": "0912345678", "name": None}))
    summary = await shop.brain.summarise(shop.assistant(), chat, "Đã đặt áo.")
    assert (summary.summary, summary.action_items) == ("Khách muốn hủy đơn.", ["Hủy đơn"])
    assert (summary.entities, len(summary.usage)) == ({"phone": "0912345678"}, 1)
    assert model.calls()[0].prompt.count("</chat>") == model.calls()[0].prompt.count("Đã đặt áo.") == 1

    model.default = Failure(402)
    summary = await shop.brain.summarise(shop.assistant(), chat, "Đã đặt áo.")
    assert summary.summary.startswith("Đã đặt áo.")
    assert "chào" not in summary.summary
    assert (summary.action_items, summary.entities) == (["cho mình hủy đơn hôm qua"], {"phone": "0912345678"})


async def test_the_model_check_names_the_setting_to_mend(database, settings, model):
    async with open_shop(database, settings, None, **model.settings, llm_fallback_model="spare") as shop:
        assert await shop.brain.check_model() is None
        model.will(Answer(), Failure(404, "model_not_found"))
        assert re.search("'spare'.*SCAPBOT_LLM_FALLBACK_MODEL", await shop.brain.check_model())
        model.key = "another"
        assert "SCAPBOT_LLM_API_KEY" in await shop.brain.check_model()


@pytest.mark.parametrize("with_text", [False, True])
async def test_a_turn_is_traced(database, settings, model, monkeypatch, with_text):
    spans = []

    async def collect(request):
        exported = ExportTraceServiceRequest.FromString(await request.read())
        spans.extend(span for source in exported.resource_spans for scope in source.scope_spans for span in scope.spans)
        return web.Response()

    collector = web.Application()
    collector.router.add_post("/v1/traces", collect)
    async with serving(collector) as url:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", url)
        monkeypatch.setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", str(with_text))
        async with open_shop(database, settings, None, **model.settings, embedding_model="") as shop:
            await shop.ask("private words")
    call, _, turn = spans
    assert (turn.name, call.parent_span_id) == ("turn", turn.span_id)
    assert {pair.key: pair.value.int_value for pair in call.attributes}["gen_ai.usage.input_tokens"] == 200
    assert ("private words" in str(spans)) is with_text
