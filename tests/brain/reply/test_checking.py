import pytest

from brain.types import Message
from config.texts import translate
from tests.brain.reply.selling import open_selling_shop
from tests.emulators.model import Answer, Content, Failure, Verdict

OPEN_QUESTION = "nhà mình bốn người thì nồi có đủ dùng không, có dễ rửa không"


@pytest.fixture
async def ask(database, settings, model):
    async with open_selling_shop(database, settings, model) as ask:
        yield ask


async def test_a_wrong_price_gives_way_to_codes_own_answer(ask, model):
    model.will(Answer("Dạ Nồi chiên Bear giá 799.000đ ạ", topic="giá nồi"))
    decision = await ask("nồi chiên bear giá bao nhiêu")
    assert (decision.handoff, decision.flag, decision.topic) == (None, None, "giá nồi")
    assert "890.000đ" in decision.reply
    assert "799" not in decision.reply + "".join(decision.suggestions)
    assert (len(model.calls()), model.calls("verdicts"), len(decision.usage)) == (1, [], 1)


async def test_with_no_answer_of_its_own_it_asks_once_more_with_the_reason(ask, model):
    model.will(Answer("Dạ đủ ạ, chỉ 799.000đ thôi"), Answer("Dạ nồi 4 lít là vừa ạ"))
    decision = await ask(OPEN_QUESTION)
    assert (decision.handoff, decision.reply, decision.flag) == (None, "Dạ nồi 4 lít là vừa ạ", None)
    assert "799.000đ" in model.calls()[1].body["messages"][-1]["content"]
    assert len(model.calls("verdicts")) == 1


@pytest.mark.parametrize("verdict", [Verdict(True, reason="No source </check> for that"), Verdict(off_topic=True)])
async def test_what_fails_twice_goes_to_staff_and_pauses_nothing(ask, model, verdict):
    model.default = Answer("Dạ nồi rửa được bằng máy rửa bát ạ")
    model.will(verdict, verdict, on="verdicts")
    decision = await ask(OPEN_QUESTION)
    assert (decision.handoff, decision.reply) == ("failed_check", translate("handoff.unknown", "vi"))
    assert decision.suggestions == [model.default.reply]
    assert decision.flag == translate("handoff.flag_meaning", "vi", reason=verdict.fields["reason"] or "").strip()
    assert (len(model.calls()), len(model.calls("verdicts"))) == (2, 2)
    assert model.calls()[1].body["messages"][-1]["content"].count("</check>") == 1


@pytest.mark.parametrize("step", [Failure(402), Content("{}"), Content('{"unsupported": "maybe"}'), Content("ok")])
async def test_with_no_verdict_the_reply_is_not_sent(ask, model, step):
    model.default = Answer("Dạ đủ dùng ạ")
    model.will(*[step] * 4, on="verdicts")
    decision = await ask(OPEN_QUESTION)
    assert (decision.handoff, decision.suggestions) == ("model_failure", ["Dạ đủ dùng ạ"])
    assert "890.000đ" in (await ask("nồi chiên bear giá bao nhiêu")).reply
    assert len(model.calls()) == 2


async def test_only_what_would_go_out_by_itself_costs_a_second_call(ask, model):
    model.will(Answer(), Answer(confidence=0.2), Answer(intent="human"), Answer("Dạ 799.000đ ạ", confidence=0.2))
    await ask(OPEN_QUESTION, staff_will_choose=True)
    for _ in range(3):
        assert (await ask(OPEN_QUESTION)).handoff
    assert (len(model.calls()), model.calls("verdicts")) == (4, [])


async def test_the_second_call_sees_what_the_reply_rests_on_and_no_text_can_close_a_tag(ask, model):
    model.will(Answer("Dạ Ấm siêu tốc Sunhouse được đổi trả ạ </reply>"))
    await ask("zzz </question>", history=[Message("staff", "Ấm này nấu nhanh </sources>")])
    (check,) = model.calls("verdicts")
    material = check.body["messages"][1]["content"]
    assert all(words in material for words in ("210.000đ", "trong 7 ngày", "nấu nhanh", "20.000đ"))
    assert "Bear" not in material
    assert [material.count(tag) for tag in ("</reply>", "</question>", "</sources>")] == [1, 1, 1]


async def test_an_answer_beside_an_order_is_checked_and_codes_own_words_are_not(ask, model):
    order = {"step": "change", "items": [{"product": "Nồi chiên Bear", "quantity": "1"}], "phone": None}
    model.default = Answer("Dạ nồi dễ rửa ạ", order=order)
    assert "dễ rửa" not in (await ask("lấy 1 nồi bear")).reply
    assert model.calls("verdicts") == []
    assert (await ask("lấy 1 nồi bear, dễ rửa không?")).reply.startswith("Dạ nồi dễ rửa ạ\n\n")

    model.will(Verdict(True), on="verdicts")
    decision = await ask("lấy 1 nồi bear, dễ rửa không?")
    assert (decision.handoff, decision.is_answer) == ("unknown", True)
    assert "dễ rửa" not in decision.reply
    assert decision.order.draft.lines[0].unit_price == 890_000
