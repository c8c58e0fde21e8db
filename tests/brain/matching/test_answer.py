from uuid import uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.types import Message
from config.assistant import AssistantConfig
from config.texts import translate
from storage.assistants.templates import ReplyTemplate
from tests.brain.matching.support import draft, faq, product, sent, shop

EMPTY = shop()


def template(content, *keywords, tags=(), **variables):
    return ReplyTemplate(uuid4(), "Mẫu", content, list(keywords), list(tags), variables)


@pytest.mark.parametrize(
    ("message", "phrase", "language"),
    [
        ("Chào shop ạ", "greeting", "vi"),
        ("shop oi", "greeting", "vi"),
        ("hello there", "greeting", "en"),
        ("/start", "greeting", "vi"),
        ("ok cảm ơn shop nhiều nha", "thanks", "vi"),
        ("thank you so much!", "thanks", "en"),
        ("dạ vâng", "agreed", "vi"),
        ("👍", "agreed", "vi"),
        ("tạm biệt", "bye", "vi"),
    ],
)
async def test_courtesies(message, phrase, language):
    assert await sent(EMPTY, message) == translate(f"keyless.{phrase}", language, shop="Mây")


@pytest.mark.parametrize("message", ["chào shop, có áo dài không", "ok lấy mình 2 cái", "", "???", "x" * 3000])
async def test_anything_more_is_no_courtesy(message):
    assert await sent(EMPTY, message) is None


async def test_the_shops_own_greeting():
    assert await sent(EMPTY, "alo", config=AssistantConfig(greeting_message="Mây nghe ạ {x}")) == "Mây nghe ạ {x}"


async def test_ok_to_a_question_is_for_staff():
    assert await sent(EMPTY, "ok", history=[("staff", "Em lên đơn cho chị nhé")]) is None
    assert await sent(EMPTY, "ok", history=[("assistant", "Chị lấy 2 cái phải không ạ?")]) is None
    assert await sent(EMPTY, "ok", history=[("assistant", "Phí ship 30k ạ.")])


async def test_a_sticker_alone_is_a_nod():
    assert await sent(EMPTY, Message("customer", "[Nhãn dán]", "sticker")) == translate("keyless.agreed", "vi")


async def test_a_photo_beside_a_greeting_still_calls_staff():
    assert (await draft(EMPTY, "shop ơi", Message("customer", "", "image"))).incomplete


async def test_a_template_is_sent_on_its_keyword_with_variables_filled():
    templates = [template("{name} chuyển cho {{shop_name}} vào {bank} nhé", "số tài khoản", bank="VCB 001")]
    assert await sent(EMPTY, "cho minh xin stk", templates=templates, pinned={"name": "Lan"}) == (
        "Lan chuyển cho Mây vào VCB 001 nhé"
    )


@pytest.mark.parametrize("content", ["Đơn {order_id} đang giao", "Đơn [X] đang giao", "Đơn {mã đơn}", "Đơn {notes}"])
async def test_a_template_with_a_gap_is_only_suggested(content):
    drafted = await draft(EMPTY, "tra đơn", templates=[template(content, "tra đơn")], pinned={"notes": "khó tính"})
    assert drafted.confidence < 0.8
    assert (drafted.reply, drafted.suggestions) == (None, [content])


@pytest.mark.parametrize(
    ("asked", "clear"),
    [("phí ship bao nhiêu", True), ("ship đi Mỹ được không", False), ("ship bao lâu", False), ("đừng ship nữa", False)],
)
async def test_a_keyword_within_another_question_is_only_suggested(asked, clear):
    drafted = await draft(EMPTY, asked, templates=[template("Đồng giá 30k ạ.", "ship", tags=["shipping"])])
    assert (drafted.confidence >= 0.8, drafted.suggestions) == (clear, ["Đồng giá 30k ạ."])


async def test_intent_tags_alone_suggest_but_may_replace_a_courtesy():
    templates = [template("Bảo hành 1 năm.", tags=["warranty"]), template("Mây cảm ơn!", tags=["thanks"])]
    drafted = await draft(EMPTY, "bảo hành ở đâu", templates=templates)
    assert (drafted.confidence < 0.8, drafted.suggestions) == (True, ["Bảo hành 1 năm."])
    assert await sent(EMPTY, "thanks shop", templates=templates) == "Mây cảm ơn!"


async def test_two_templates_on_one_keyword_are_left_to_staff():
    assert await sent(EMPTY, "menu", templates=[template("Trà", "menu"), template("Bánh", "menu")]) is None


MIXED = shop(faq("30k", "Phí ship bao nhiêu?"), faq("?", "?"), product("Áo thun", 180000, variant="M"), product("-", 1))
PIECES = st.sampled_from(["áo", "thun", "M", "giá", "ship", "không", "sao", "ok", "?", "\n", ",", "how", "1", "\u0301"])


@settings(max_examples=150)
@given(st.lists(st.lists(PIECES | st.text(max_size=4), max_size=8).map(" ".join), min_size=1, max_size=3))
async def test_any_burst_gives_a_sound_draft(burst):
    drafted = await draft(MIXED, *burst, history=[("customer", burst[0])], templates=[template("T", "ship", "?")])
    assert 0 <= drafted.confidence <= 1
    assert drafted.reply or drafted.confidence == 0
    assert len(set(drafted.suggestions)) == len(drafted.suggestions) <= 3


async def test_a_tap_is_a_question_and_a_location_is_left_to_staff():
    index = shop(faq("30k ạ", "Phí ship bao nhiêu?"))
    tapped = await draft(index, Message("customer", "Phí ship bao nhiêu?", "button"))
    assert (tapped.reply, tapped.incomplete) == ("30k ạ", False)
    place = Message("customer", "10.77, 106.7", "location")
    beside = await draft(index, place, "phí ship bao nhiêu")
    assert (beside.reply, beside.confidence, beside.incomplete) == ("30k ạ", 0.99, True)
    assert (await draft(index, place)).reply is None


async def test_a_taught_price_does_not_hide_that_it_is_sold_out():
    index = shop(faq("Dạ pate Ciao giá 20k ạ.", "pate ciao bn"), product("Pate Ciao", 20_000, stock=0))
    assert "hết hàng" in await sent(index, "pate ciao bn")
