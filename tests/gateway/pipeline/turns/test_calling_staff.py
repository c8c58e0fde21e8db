import pytest

from config.texts import translate
from tests.emulators.model import Answer, Failure
from tests.harness import FAQ

SHIPPING, HOURS, _ = FAQ
WASHER, FRIDGE, OVEN = "Bên mình có bán máy giặt không?", "Thế còn tủ lạnh?", "Có lò nướng không?"
NOTICE, REMINDER, PERSON, SORRY = (
    translate(f"handoff.{name}", "vi") for name in ("unknown", "reminder", "person", "negative")
)


async def talk(desk, *texts):
    """Each in a turn of its own. Gives all that the customer has received."""
    for text in texts:
        await desk.say(text)
        await desk.gateway.settle()
    return await desk.all_received()


def calls(desk):
    return desk.gateway.db.fetchval("SELECT count(*) FROM alerts WHERE kind = 'handoff'")


async def standing(desk):
    chat = await desk.conversation()
    return chat["handoff_reason"], chat["paused"]


async def waiting(desk):
    return (await desk.shop.get(f"/conversations/{(await desk.conversation())['id']}/desk"))["questions"]


async def test_staff_are_called_once_and_the_assistant_goes_on(desk):
    assert await talk(desk, WASHER) == [NOTICE]
    assert await standing(desk) == ("unknown", False)
    assert await talk(desk, FRIDGE, OVEN, SHIPPING) == [NOTICE, REMINDER, FAQ[SHIPPING]]
    assert (await standing(desk), await calls(desk)) == (("unsure_twice", False), 1)
    (chat,) = await desk.shop.items(f"{desk.shop.assistant}/inbox?view=waiting")
    assert chat["ai_mode_active"]
    assert [one["question"] for one in await waiting(desk)] == [OVEN, FRIDGE, WASHER]


async def test_silence_lasts_only_minutes_and_never_follows_an_answer(desk):
    await talk(desk, WASHER, FRIDGE)
    await desk.gateway.db.execute("UPDATE conversations SET reminded_at = now() - interval '6 minutes'")
    received = await talk(desk, OVEN, WASHER, HOURS, FRIDGE)
    assert (received, await calls(desk)) == ([NOTICE, REMINDER, REMINDER, FAQ[HOURS], REMINDER], 1)


@pytest.mark.parametrize("ended_by", ["handing back", "a day"])
async def test_a_call_that_is_over_is_made_anew(desk, ended_by):
    await talk(desk, WASHER, FRIDGE, OVEN)
    if ended_by == "a day":
        await desk.gateway.db.execute(
            "UPDATE conversations SET called_at = now() - interval '1 day', handoff_at = now() - interval '1 day'"
        )
    else:
        await desk.shop.patch(f"/conversations/{(await desk.conversation())['id']}", {"paused": False})
        assert await desk.shop.items(f"{desk.shop.assistant}/inbox?view=waiting") == []
    assert (await talk(desk, WASHER), await calls(desk)) == ([NOTICE, REMINDER, NOTICE], 2)


async def test_a_request_for_a_person_calls_again_pauses_and_stays_the_reason(desk):
    assert await talk(desk, WASHER, "cho gặp nhân viên", SHIPPING) == [NOTICE, PERSON]
    assert (await standing(desk), await calls(desk)) == (("requested", True), 2)
    await desk.gateway.db.execute("UPDATE conversations SET paused_until = now()")
    assert await talk(desk, FRIDGE) == [NOTICE, PERSON, REMINDER]
    assert (await standing(desk), await calls(desk)) == (("requested", False), 2)


async def test_a_failed_check_does_not_pause(model_desk):
    model_desk.model.will(*[Answer("Dạ ship chỉ 5.000đ ạ")] * 2)
    assert await talk(model_desk, FRIDGE, "áo trắng") == [NOTICE, "Re: áo trắng"]
    assert await standing(model_desk) == ("failed_check", False)
    ((question, suggestions),) = [(one["question"], one["suggestions"]) for one in await waiting(model_desk)]
    assert (question, suggestions) == (FRIDGE, ["Dạ ship chỉ 5.000đ ạ"])


async def test_while_the_model_is_down_the_shops_own_answers_still_go(model_desk):
    model_desk.model.default = Failure(401)
    assert await talk(model_desk, WASHER, SHIPPING, FRIDGE) == [NOTICE, FAQ[SHIPPING], REMINDER]
    assert (await standing(model_desk), await calls(model_desk)) == (("model_failure", False), 1)


async def test_what_is_left_to_staff_is_announced_once(model_desk):
    model_desk.model.default = Answer("Dạ vâng ạ", needs_staff=True)
    follow_up = translate("handoff.follow_up", "vi")
    assert await talk(model_desk, "gói quà nhé", "thêm thiệp") == [f"Dạ vâng ạ\n\n{follow_up}", "Dạ vâng ạ"]


async def test_each_question_waits_until_staff_settle_it(model_desk):
    shop = model_desk.shop
    model_desk.model.will(*(Answer(f"Chắc có {name} ạ", confidence=0.3) for name in ("máy", "tủ", "lò")))
    await talk(model_desk, WASHER, FRIDGE, OVEN, "áo trắng")
    oven, fridge, _ = await waiting(model_desk)
    await shop.post(f"/suggestions/{oven['id']}/feedback", {"action": "rejected"})
    await shop.post(f"/suggestions/{fridge['id']}/feedback", {"action": "accepted"})
    left = [(one["question"], one["suggestions"]) for one in await waiting(model_desk)]
    assert left == [(OVEN, []), (WASHER, ["Chắc có máy ạ"])]
    await shop.reply(model_desk.customer, "Dạ bên em không bán ạ")
    assert await waiting(model_desk) == []


@pytest.mark.parametrize(
    ("text", "told", "reason", "intent"),
    [
        ("dùng xong bị nổi mẩn, thất vọng quá", SORRY, "negative", "complaint"),
        ("cho mình nói chuyện với người thật", PERSON, "requested", "human"),
    ],
)
async def test_the_model_does_not_overrule_the_rules(model_desk, text, told, reason, intent):
    model_desk.model.will(Answer("Dạ mời mình xem mẫu mới ạ", intent="promotion", sentiment=0.5))
    assert await talk(model_desk, text) == [told]
    assert (await standing(model_desk), (await model_desk.conversation())["intent"]) == ((reason, True), intent)


async def test_an_angry_request_for_a_person_counts_where_anger_alone_does_not(desk):
    await desk.shop.patch(desk.platform, {"ai_mode_config": {"escalate_on_negative_sentiment": False}})
    assert await talk(desk, "bực quá, cho nói chuyện với người thật") == [PERSON]


async def test_chat_spelling_calls_nobody_and_an_address_is_no_complaint(desk):
    assert set(await talk(desk, "camon shop nhiuu", "tks e nhaa")) == {
        translate("keyless.thanks", "vi", shop="Tiệm Thử")
    }
    assert await calls(desk) == 0
    await talk(desk, "dia chi 10 Vo Van Tan")
    assert not (await desk.conversation())["paused"]
