import pytest
from hypothesis import given, settings

from adapters.events import Media, Person, Referral
from adapters.viber.callbacks import read_callback
from tests.adapters.damage import assert_storable, damaged

TOKEN = 6200000000000000007
HOA = {"id": "a/b+c==", "name": "Hoa", "avatar": "https://cdn.example/hoa", "language": "vi"}
URL = "https://cdn.example/1"


def read(item):
    return read_callback(item, "en")


def callback(event, **fields):
    return {"event": event, "timestamp": 1800000000500, "message_token": TOKEN, **fields}


def said(**content):
    return callback("message", sender=HOA, message=content)


CONTENTS = [
    (said(type="text", text="Ship mấy ngày?", tracking_data="x"), "text", "Ship mấy ngày?", []),
    (said(type="picture", media=URL, text="giá?"), "image", "giá?", [Media("image", URL)]),
    (said(type="video", media=URL), "video", "", [Media("video", URL)]),
    (said(type="file", media=URL, file_name="đơn.pdf"), "file", "", [Media("file", URL, "đơn.pdf")]),
    (said(type="sticker", sticker_id=40100), "sticker", "", []),
    (said(type="url", media=URL), "link", URL, []),
    (said(type="contact", contact={"name": "Mẹ", "phone_number": "0901"}), "contact", "Mẹ\n0901", []),
    (said(type="location", location={"lat": 21.03, "lon": 105.85}), "location", "21.03, 105.85", []),
    (said(type="hologram"), "unsupported", "", []),
]
RECEIPTS = [callback(event, user_id=HOA["id"], desc="old app") for event in ("delivered", "seen", "failed")]
OPENED = callback("conversation_started", user=HOA, context="tet27")


@pytest.mark.parametrize(("item", "content_type", "text", "media"), CONTENTS)
def test_each_kind_of_content(item, content_type, text, media):
    [message] = read(item)
    assert (message.content_type, message.text, message.media) == (content_type, text, media)
    assert message.customer == Person("a/b+c==", "Hoa", "https://cdn.example/hoa", language="vi")
    assert (message.external_id, message.needs_answer) == ("6200000000000000007", True)


def test_receipts_share_a_token_and_not_a_key():
    receipts = [read(item)[0] for item in RECEIPTS]
    assert [(each.status, each.target) for each in receipts] == [
        (s, str(TOKEN)) for s in ("delivered", "read", "failed")
    ]
    assert receipts[2].error.detail == "old app"
    assert len({event.key for event in receipts + read(said(type="text"))}) == 4


def test_opening_the_chat_counts_only_with_a_link():
    [notice] = read(OPENED)
    assert (notice.referral, notice.needs_answer) == (Referral("link", "tet27"), False)
    assert read(callback("conversation_started", user=HOA)) == []


def test_events_without_a_token_keep_apart():
    notices = [read({"event": "unsubscribed", "user_id": user, "timestamp": 5})[0] for user in ("a=", "b=")]
    assert [(notice.customer.id, notice.content_type) for notice in notices] == [("a=", "notice"), ("b=", "notice")]
    assert notices[0].key != notices[1].key


@pytest.mark.parametrize("event", ["webhook", "client_status", "hologram"])
def test_other_callbacks_are_no_event(event):
    assert read(callback(event, user=HOA)) == []


@settings(derandomize=True, max_examples=400, deadline=None)
@given(damaged([OPENED, *RECEIPTS, *(case[0] for case in CONTENTS)]))
def test_a_damaged_callback_gives_sound_events_or_none(item):
    assert_storable(read(item))
