import json
from dataclasses import replace
from datetime import UTC, datetime
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, given, settings

from adapters.contract import Webhook
from adapters.errors import Failure
from adapters.events import Edit, Media, Receipt, Referral, Trouble, Unsend
from adapters.meta.webhook import mark
from tests.adapters.damage import assert_storable, damaged
from tests.adapters.meta.support import read, read_payload

URL, AT = "https://cdn.example/a", 1799000000000
AD = {"source": "ADS", "ad_id": 31, "ads_context_data": {"ad_title": "Váy hè", "photo_url": URL}}


def attached(*attachments, **more):
    listed = [{"type": kind, "payload": payload} for kind, payload in attachments]
    return {"message": {"mid": "m_1", "attachments": listed, **more}}


CONTENTS = [
    ({"message": {"mid": "m_1", "text": "Còn váy đỏ?"}}, "text", "Còn váy đỏ?", []),
    ({"message": {"mid": "m_1", "text": "Đỏ", "quick_reply": {"payload": "RED"}}}, "button", "Đỏ", []),
    ({"postback": {"mid": "m_1", "title": "Xem mẫu", "payload": "GO", "referral": AD}}, "button", "Xem mẫu", []),
    (attached(("image", {"url": URL}), ("audio", {"url": URL + "b"}), text="này"), "image", "này", ["image", "audio"]),
    (attached(("sticker", {"url": URL}), ("image", {"url": URL, "sticker_id": 5})), "sticker", "", ["sticker"]),
    (attached(("sticker", {"url": URL, "sticker_id": 369239263222822})), "sticker", "👍", []),
    (attached(("location", {"coordinates": {"lat": 21.03, "long": 105.85}})), "location", "21.03, 105.85", []),
    (attached(("reel", {"url": URL, "title": "Mẫu mới"})), "link", f"Mẫu mới\n{URL}", []),
    (attached(("fallback", {"url": URL}), text=f"xem {URL}"), "link", f"xem {URL}", []),
    (attached(("story_mention", {"url": URL})), "link", URL, []),
    (
        attached(("template", {"product": {"elements": [{"title": "Váy", "subtitle": "350k"}]}})),
        "text",
        "Váy\n350k",
        [],
    ),
    (attached(("hologram", None)), "unsupported", "", []),
    ({"message": {"mid": "m_1", "is_unsupported": True}}, "unsupported", "", []),
]
CHANGES = [
    ({"message_edit": {"mid": "m_1", "text": "size L", "num_edit": 2}}, Edit("m_1:edit:2", "m_1", "size L")),
    ({"message": {"mid": "m_1", "is_deleted": True}}, Unsend("m_1:deleted", "m_1")),
    ({"read": {"mid": "m_9"}}, Receipt("m_9:read", "read", "7", "m_9")),
    (
        {"delivery": {"watermark": AT}},
        Receipt(f"delivered:7:{AT}", "delivered", "7", until=datetime.fromtimestamp(AT / 1000, UTC)),
    ),
]


def payload(*contents, section="messaging"):
    events = [{"sender": {"id": 7}, "recipient": {"id": "1"}, "timestamp": AT, **content} for content in contents]
    return {"object": "page", "entry": [{"id": 1, section: events}]}


@pytest.mark.parametrize(("content", "kind", "text", "media"), CONTENTS)
def test_each_kind_of_content(adapter, content, kind, text, media):
    [message] = read_payload(adapter, payload(content))
    assert (message.key, message.external_id, message.customer.id, message.author) == ("m_1", "m_1", "7", "customer")
    assert (message.content_type, message.text, [file.kind for file in message.media]) == (kind, text, media)


@pytest.mark.parametrize(("content", "event"), CHANGES)
def test_edits_unsends_and_receipts(adapter, content, event):
    assert read_payload(adapter, payload(content)) == [event]


def test_an_arrival_from_an_ad_opens_the_window_and_may_be_timed_in_seconds(adapter):
    [arrival] = read_payload(adapter, payload({"referral": AD, "timestamp": AT // 1000}))
    assert arrival.referral == Referral("ad", "31", "Váy hè", url=URL)
    assert (arrival.opens_window, arrival.needs_answer, arrival.sent_at.timestamp()) == (True, False, AT / 1000)


def test_a_reaction_is_not_mistaken_for_its_target_and_can_be_taken_back(adapter):
    love = {"mid": "m_0", "action": "react", "emoji": "❤"}
    reaction, undone = read_payload(adapter, payload({"reaction": love}, {"reaction": love | {"action": "unreact"}}))
    assert (reaction.text, reaction.reply_to, reaction.needs_answer) == ("❤", "m_0", False)
    assert undone.target == reaction.external_id != "m_0"
    assert len({"m_0", reaction.key, undone.key}) == 3


def test_a_batch_is_read_whole_and_in_order_of_time(adapter):
    late = {"message": {"mid": "m_2", "text": "b", "reply_to": {"mid": "m_1"}}, "timestamp": AT + 1}
    first, second = read_payload(adapter, payload(late, {"hologram": {}}, attached(("video", {"url": URL}))))
    assert (first.media, second.reply_to) == ([Media("video", URL)], "m_1")


def test_a_policy_block_has_no_sender_and_warns_the_owner(adapter):
    block = {"sender": None, "policy-enforcement": {"action": "block", "reason": "Spam"}}
    [trouble] = read_payload(adapter, payload(block))
    assert (trouble.error.failure, trouble.error.detail) == (Failure.ACCOUNT, "block: Spam")


def test_standby_is_stored_without_an_answer_and_warns(adapter, page, customer):
    message, trouble = read(adapter, page.message(customer, "Còn không?", section="standby"))
    assert (message.text, message.needs_answer) == ("Còn không?", False)
    assert isinstance(trouble, Trouble) and trouble.error.failure is Failure.THREAD_OWNED


def test_who_wrote_an_echo(connect, page, customer):
    adapter = connect({"app_id": "55"}, options={"staff_app_ids": [66], "automatic_replies": ["cảm ơn bạn đã nhắn"]})
    outbox_id = uuid4()

    def author(text="Dạ", **marks):
        [echo] = read(adapter, page.echo(customer, {"mid": "m_1", "text": text}, **marks))
        assert (echo.customer.id, echo.needs_answer, echo.opens_window) == (customer, False, False)
        return echo.author, echo.outbox_id

    assert author(app_id=99, metadata=mark(outbox_id)) == ("ours", outbox_id)
    assert author(app_id=55) == ("ours", None)
    assert author() == author(app_id=263902037430900) == author(app_id=26390203743090) == ("staff", None)
    assert author(app_id=66) == ("staff", None)
    assert author(app_id=99, metadata="scapbot:nonsense") == ("automation", None)
    assert author("Chào Hà, Cảm ơn bạn đã nhắn!", app_id=263902037430900) == ("automation", None)


async def test_an_instagram_echo_is_in_its_customers_thread(adapter, page):
    customer = await page.new_customer(instagram=True)
    asked, answered = page.message(customer, "Giá?"), page.staff_reply(customer, "350k")
    assert [owner for owner, _ in adapter.split(json.loads(asked.body))] == [page.instagram_id]
    events = read(adapter, asked) + read(adapter, answered)
    assert [(event.customer.id, event.thread) for event in events] == [(customer, "instagram")] * 2


def test_the_signature_covers_the_bytes_as_sent(adapter, page, customer):
    delivery = page.message(customer, "Váy đỏ 1/2 giá?")
    assert read(adapter, delivery)[0].text == "Váy đỏ 1/2 giá?"
    rewritten = replace(delivery, body=json.dumps(json.loads(delivery.body), ensure_ascii=False).encode())
    for wrong in (rewritten, page.forged(customer, "Giá?"), replace(delivery, headers={})):
        assert not adapter.verify(Webhook(wrong.body, wrong.headers))


COMMENT = {"item": "comment", "verb": "add", "comment_id": "2_3", "post_id": "1_2", "from": {"id": "7", "name": "Hà"}}
COMMENT |= {"message": "giá 0912345678", "message_tags": [{"name": "Lan"}], "photo": URL, "created_time": AT // 1000}
SAMPLES = [payload(case[0], section=section) for case in CONTENTS + CHANGES for section in ("messaging", "standby")]
SAMPLES += [
    payload({"field": "feed", "value": COMMENT | {"verb": v}}, section="changes") for v in ("add", "edited")
] * 4


@settings(derandomize=True, max_examples=400, deadline=None, suppress_health_check=list(HealthCheck))
@given(broken=damaged(SAMPLES))
def test_no_damage_to_a_payload_stops_it_being_read(connect, broken):
    assert_storable(read_payload(connect(options={"hide_phone_comments": True}), broken))
