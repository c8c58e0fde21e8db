import hashlib
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.contract import Webhook
from adapters.events import Media, MessageEvent, Receipt, Unsend, Withdrawal
from adapters.zalo import Zalo
from adapters.zalo.parsing import parse_event
from tests.adapters.support import build


def read(zalo, delivery):
    webhook = Webhook(delivery.body, delivery.headers)
    [(oa_id, item)] = Zalo.split(webhook.payload)
    assert oa_id == zalo.account.external_id
    assert zalo.verify(webhook)
    return zalo.parse(item)


def test_the_signature_is_a_plain_hash_with_or_without_its_prefix(zalo, oa):
    body = b'{ "timestamp" : "17", "app_id": "5"}'
    for app_id in (oa.app["app_id"], "5"):
        digest = hashlib.sha256(app_id.encode() + body + b"17" + oa.app["oa_secret_key"].encode()).hexdigest()
        assert zalo.verify(Webhook(body, {"X-ZEvent-Signature": digest}))
        assert zalo.verify(Webhook(body, {"X-ZEvent-Signature": f"mac={digest}"}))
        assert not zalo.verify(Webhook(body + b" ", {"X-ZEvent-Signature": digest}))
    assert not zalo.verify(Webhook(body, {}))


def test_only_the_accounts_own_key_signs_for_it(zalo, oa, emulator, services):
    body = oa.message("7", "chào").body
    for key in (oa.app["app_secret"], emulator.operator_app["oa_secret_key"]):
        assert not zalo.verify(Webhook(body, oa.sign(body, key).headers))
    signed_in = emulator.new_account(emulator.operator_app)
    tokens = {"oa_id": signed_in.oa_id, "access_token": "a", "refresh_token": "r"}
    assert read(build(Zalo, services, tokens, signed_in.oa_id), signed_in.message("7", "chào"))


def test_a_reply(zalo, oa):
    body = {"msg_id": "b2", "text": "Màu này còn không?", "quote_msg_id": "a1"}
    [message] = read(zalo, oa.from_customer("user_send_text", "7", message=body, user_id_by_app="55", timestamp="1500"))
    assert (message.customer.id, message.customer.metadata) == ("7", {"user_id_by_app": "55"})
    assert (message.text, message.external_id, message.reply_to) == ("Màu này còn không?", "b2", "a1")
    assert message.sent_at == datetime.fromtimestamp(1.5, UTC)


@pytest.mark.parametrize(
    ("kind", "payload", "content_type", "text", "media"),
    [
        ("image", {"url": "u", "thumbnail": "t"}, "image", "", [Media("image", "u")]),
        ("gif", {"thumbnail": "t"}, "image", "", [Media("image", "t")]),
        ("audio", {"url": "u"}, "audio", "", [Media("audio", "u")]),
        ("video", {"url": "u"}, "video", "", [Media("video", "u")]),
        ("file", {"url": "u", "name": "đơn.pdf"}, "file", "", [Media("file", "u", "đơn.pdf")]),
        ("sticker", {"id": "1"}, "sticker", "", []),
        ("location", {"coordinates": {"latitude": "21.03", "longitude": 105.85}}, "location", "21.03, 105.85", []),
        ("link", {"url": "https://shop.example/ao"}, "link", "https://shop.example/ao", []),
        ("business_card", {"description": '{"phone": "0901234567"}'}, "contact", "0901234567", []),
        ("hologram", {}, "unsupported", "", []),
    ],
)
def test_attachments(zalo, oa, kind, payload, content_type, text, media):
    [message] = read(zalo, oa.attachment("7", kind, **payload))
    assert (message.content_type, message.text, message.media) == (content_type, text, media)


def test_a_link_keeps_its_words_and_is_not_repeated(zalo, oa):
    link = {"type": "link", "payload": {"url": "https://shop.example/ao"}}
    body = {"msg_id": "1", "text": "Còn https://shop.example/ao không?", "attachments": [link]}
    assert read(zalo, oa.from_customer("user_send_link", "7", message=body))[0].text == body["text"]


@pytest.mark.parametrize(
    ("fields", "author"),
    [
        ({"admin": "3"}, "staff"),
        ({"admin": "3", "app_id": "9"}, "staff"),
        ({}, "ours"),
        ({"app_id": "9"}, "automation"),
    ],
)
def test_whose_echo(zalo, oa, fields, author):
    [echo] = read(zalo, oa.to_customer("oa_send_text", "7", message={"msg_id": "1", "text": "Dạ"}, **fields))
    assert (echo.author, echo.customer.id, echo.opens_window) == (author, "7", False)


def test_receipts(zalo, oa):
    delivered = read(zalo, oa.to_customer("user_received_message", "7", message={"msg_id": "a"}))
    seen = read(zalo, oa.to_customer("user_seen_message", "7", message={"msg_ids": ["a", "b"]}))
    assert delivered + seen == [
        Receipt("delivered:a", "delivered", "7", "a"),
        Receipt("read:a", "read", "7", "a"),
        Receipt("read:b", "read", "7", "b"),
    ]


def test_withdrawing_a_reaction_leaves_the_message_it_was_on(zalo, oa):
    [added], [removed] = (
        read(zalo, oa.from_customer("user_reacted_message", "7", message={"msg_id": "a", "react_icon": icon}))
        for icon in ("/-heart", "/-remove")
    )
    assert (added.text, added.reply_to, added.needs_answer, added.opens_window) == ("❤️", "a", False, False)
    assert isinstance(removed, Unsend)
    assert removed.target == added.external_id != "a"


def test_shared_details(zalo, oa):
    details = {"name": "Lan", "phone": 84901234567, "address": "5 Hàng Gai", "city": "Hà Nội"}
    [message] = read(zalo, oa.from_customer("user_submit_info", "7", info=details))
    assert (message.customer.phone, message.text) == ("+84901234567", "Lan\n+84901234567\n5 Hàng Gai, Hà Nội")


def test_an_erasure_request_names_its_customer_either_way(zalo, oa):
    [by_id] = read(zalo, oa.event("user_withdraw", oa_id=oa.oa_id, user_id="7"))
    assert (type(by_id), by_id.customer_id, by_id.metadata) == (Withdrawal, "7", {})
    [by_app] = read(zalo, oa.event("user_withdraw", oa_id=oa.oa_id, user_id="", user_id_by_app="55"))
    assert (by_app.customer_id, by_app.metadata) == ("", {"user_id_by_app": "55"})


@pytest.mark.parametrize("name", ["follow", "user_send_group_text", "oa_send_group_text", "user_waved"])
def test_events_of_no_use(zalo, oa, name):
    parties = {"sender": {"id": "7"}, "recipient": {"id": "8"}}
    assert read(zalo, oa.event(name, oa_id=oa.oa_id, message={"msg_id": "1", "text": "x"}, **parties)) == []


def test_a_zalo_bot_update_names_no_account():
    assert not Zalo.split({"event_name": "message.text.received", "message": {"from": {"id": "6e"}, "text": "hi"}})


FIELDS = "id msg_id msg_ids text attachments type payload url name phone coordinates react_icon description"
scalars = st.none() | st.booleans() | st.integers() | st.sampled_from(["", "7", "image", "location", "business_card"])
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(FIELDS.split()), inner), max_leaves=6
)
NAMES = "user_send_text user_send_image oa_send_list user_seen_message user_reacted_message user_submit_info"


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.sampled_from(NAMES.split()), values, values)
def test_any_shape_gives_well_typed_events(name, body, timestamp):
    parties = {"sender": {"id": 7}, "recipient": {"id": 7}}
    event = {"event_name": name, "message": body, "info": body, "timestamp": timestamp, **parties}
    events = parse_event(event, "1")
    assert [each.key for each in events] == [each.key for each in parse_event(json.loads(json.dumps(event)), "1")]
    assert events or not name.startswith("user_send")
    for message in (each for each in events if isinstance(each, MessageEvent)):
        assert message.customer.id == "7"
        assert all(isinstance(text, str) for text in (message.text, *(media.source for media in message.media)))
