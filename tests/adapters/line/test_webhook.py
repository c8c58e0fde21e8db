import json

import pytest
from hypothesis import given, settings
from multidict import CIMultiDict

from adapters.contract import Webhook
from adapters.errors import Failure
from adapters.events import Edit, Media, Unsend
from adapters.line import Line
from adapters.line.webhook import read_event
from tests.adapters.damage import assert_storable, damaged

SOURCE = {"type": "user", "userId": "Uhoa"}


def read(item):
    return read_event(item, "en", 1800000009)


def event(kind="message", **fields):
    head = {"type": kind, "webhookEventId": "E1", "timestamp": 1800000000500, "mode": "active", "replyToken": "rt"}
    return {**head, "source": SOURCE, **fields}


def said(**content):
    return event(message={"id": "7", **content})


ELSEWHERE = {"type": "external", "originalContentUrl": "https://cdn.example/v"}
CONTENTS = [
    (said(type="text", text="Còn hàng?"), "text", "Còn hàng?", []),
    (said(type="image", contentProvider={"type": "line"}), "image", "", [Media("image", "7")]),
    (said(type="video", contentProvider=ELSEWHERE), "video", "", [Media("video", "https://cdn.example/v")]),
    (said(type="audio"), "audio", "", [Media("audio", "7")]),
    (said(type="file", fileName="đơn.pdf"), "file", "", [Media("file", "7", "đơn.pdf")]),
    (said(type="location", latitude=16.05, longitude=108.2, address="Huế"), "location", "Huế\n16.05, 108.2", []),
    (said(type="sticker", packageId="1", stickerId="2", text="Cảm ơn"), "sticker", "Cảm ơn", []),
    (said(type="hologram"), "unsupported", "", []),
    (event("postback", postback={"data": "hẹn", "params": {"date": "2027-02-01"}}), "button", "hẹn\n2027-02-01", []),
]
CHANGES = [event("unsend", unsend={"messageId": "7"}), event("messageEdited", message={"id": "7", "text": "L"})]


@pytest.mark.parametrize(("item", "content_type", "text", "media"), CONTENTS)
def test_each_kind_of_content(item, content_type, text, media):
    [message] = read(item)
    assert (message.content_type, message.text, message.media) == (content_type, text, media)
    assert (message.key, message.customer.id, message.needs_answer) == ("E1", "Uhoa", True)


def test_a_redelivery_is_kept_and_its_token_lasts_from_its_arrival():
    [message] = read(said(type="text", quotedMessageId="6") | {"deliveryContext": {"isRedelivery": True}})
    assert (message.external_id, message.reply_to, message.sent_at.timestamp()) == ("7", "6", 1800000000.5)
    assert message.reply_context == {"reply_token": "rt", "arrived": 1800000009}


def test_an_album_is_answered_once():
    items = [said(type="image", imageSet={"id": "a", "index": index, "total": 3}) for index in (2, 1, 3)]
    assert [read(item)[0].needs_answer for item in items] == [False, True, False]


def test_groups_are_stored_and_not_answered():
    [member] = read(said(type="text") | {"source": {"type": "group", "groupId": "C1", "userId": "Uhoa"}})
    [unnamed] = read(said(type="text") | {"source": {"type": "room", "roomId": "R1"}})
    assert (member.customer.id, member.thread, member.needs_answer) == ("Uhoa", "group:C1", False)
    assert (unnamed.customer.id, unnamed.thread, unnamed.needs_answer) == ("R1", "room:R1", False)


def test_standby_is_stored_with_a_warning():
    message, trouble = read(said(type="text", text="alo") | {"mode": "standby"})
    assert (message.text, message.needs_answer, trouble.error.failure) == ("alo", False, Failure.THREAD_OWNED)


def test_unsends_edits_and_the_rest():
    assert [read(item) for item in CHANGES] == [[Unsend("E1", "7")], [Edit("E1", "7", "L")]]
    assert read(event("beacon")) == read(event("hologram")) == []
    notices = read(event("follow")) + read(event("unfollow"))
    assert [(notice.content_type, notice.needs_answer) for notice in notices] == [("notice", False)] * 2


async def test_every_event_of_a_batch_keeps_its_own_sender(adapter, channel):
    customers = [await channel.new_customer() for _ in range(3)]
    payload = json.loads(channel.batch(None, *(channel.text_event(each, "alo") for each in customers)).body)
    assert [adapter.parse(item)[0].customer.id for _, item in Line.split(payload)] == customers
    assert Line.split({"events": []}) == Line.split({}) == []


def test_the_signature_covers_the_raw_bytes(adapter, channel, customer):
    real, forged = channel.message(customer, "Áo"), channel.forged(customer, "Áo")
    assert adapter.verify(Webhook(real.body, CIMultiDict(real.headers)))
    for body, headers in ((real.body + b" ", real.headers), (real.body, {}), (forged.body, forged.headers)):
        assert not adapter.verify(Webhook(body, CIMultiDict(headers)))


@settings(derandomize=True, max_examples=400, deadline=None)
@given(damaged([*CHANGES, event("unfollow"), *(case[0] for case in CONTENTS)]))
def test_a_damaged_event_gives_sound_events_or_none(item):
    assert_storable(read(item))
