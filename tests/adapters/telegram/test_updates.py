from datetime import UTC, datetime

import pytest
from hypothesis import given, settings

from adapters.events import Edit, Media, Person, Referral, Unsend
from adapters.telegram.updates import Reader
from tests.adapters.damage import assert_storable, damaged

read = Reader("900", "en").read
HOA = {"id": 2**51, "first_name": "Hoa", "last_name": "Trần", "username": "hoa", "language_code": "vi"}
OWNER = {"id": 55, "first_name": "Chủ"}
CHAT = {"id": HOA["id"], "type": "private", "first_name": "Hoa"}
GROUP = {"id": -100777, "type": "supergroup", "title": "Khách quen"}
FILE = {"file_id": "f"}
POINT = {"latitude": 10.77, "longitude": 106.7}


def update(kind="message", update_id=1, **fields):
    return {"update_id": update_id, kind: {"message_id": 3, "date": 1800000000, "chat": CHAT, "from": HOA, **fields}}


def business(kind="business_message", **fields):
    return update(kind, business_connection_id="c/1", **fields)


CONTENTS = [
    ({"text": "xem đây", "entities": [{"url": "https://a.example"}, {}]}, "text", "xem đây\nhttps://a.example", None),
    (
        {"photo": [{"file_id": "f", "width": 900}, {"file_id": "small", "width": 90}], "caption": "giá?"},
        *("image", "giá?", Media("image", "f", None, "image/jpeg")),
    ),
    ({"document": FILE | {"file_name": "a.pdf", "mime_type": "x/y"}}, "file", "", Media("file", "f", "a.pdf", "x/y")),
    ({"voice": FILE}, "audio", "", Media("audio", "f", None, "audio/ogg")),
    ({"audio": FILE}, "audio", "", Media("audio", "f")),
    ({"video": FILE}, "video", "", Media("video", "f", None, "video/mp4")),
    ({"video_note": FILE}, "video", "", Media("video", "f", None, "video/mp4")),
    ({"document": FILE, "animation": FILE}, "video", "", Media("video", "f", None, "video/mp4")),
    ({"sticker": FILE | {"emoji": "👍"}}, "sticker", "👍", Media("sticker", "f")),
    ({"dice": {"emoji": "🎲"}}, "sticker", "🎲", None),
    ({"contact": {"first_name": "Mẹ", "phone_number": "0901"}}, "contact", "Mẹ\n0901", None),
    ({"location": POINT}, "location", "10.77, 106.7", None),
    ({"venue": {"location": POINT, "title": "Chợ", "address": "Q1"}}, "location", "Chợ\nQ1\n10.77, 106.7", None),
    ({"poll": {"question": "Màu?", "options": [{"text": "Đỏ"}]}}, "unsupported", "Màu?\nĐỏ", None),
    ({"hologram": {}}, "unsupported", "", None),
]
BUTTONS = {"inline_keyboard": [[{"text": "Gặp nhân viên", "callback_data": "human"}]]}
UNDER = {"message_id": 3, "chat": CHAT, "reply_markup": BUTTONS}
TAP = {"update_id": 2, "callback_query": {"id": "q", "from": HOA, "data": "human", "message": UNDER}}
BLOCK = update("my_chat_member", old_chat_member={"status": "member"}, new_chat_member={"status": "kicked"})
REACTION = update("message_reaction", user=HOA, new_reaction=[{"type": "emoji", "emoji": "❤"}])
DELETION = business("deleted_business_messages", message_ids=[3, 4])


def test_a_text_message():
    [event] = read(update(text="Còn hàng không?", reply_to_message={"message_id": 2}))
    assert event.customer == Person(str(2**51), "Hoa Trần", language="vi", metadata={"username": "hoa"})
    assert (event.text, event.thread, event.author, event.needs_answer) == ("Còn hàng không?", "", "customer", True)
    assert (event.external_id, event.reply_to) == (f"{2**51}:3", f"{2**51}:2")
    assert event.sent_at == datetime(2027, 1, 15, 8, tzinfo=UTC)


@pytest.mark.parametrize(("fields", "content_type", "text", "media"), CONTENTS)
def test_each_kind_of_content(fields, content_type, text, media):
    [event] = read(update(**fields))
    assert (event.content_type, event.text, event.media) == (content_type, text, [media] if media else [])


def test_a_repeat_has_the_same_key_but_a_reused_update_id_does_not():
    first, repeat, later = (read(update(text="a", message_id=number))[0].key for number in (3, 3, 4))
    assert first == repeat != later


def test_only_their_own_card_gives_the_customer_a_phone():
    cards = [{"phone_number": "0901", "user_id": user_id} for user_id in (HOA["id"], 8)]
    assert [read(update(contact=card))[0].customer.phone for card in cards] == ["0901", None]


def test_a_deep_link_is_a_referral():
    [event] = read(update(text="/start tet27"))
    assert (event.text, event.referral) == ("/start", Referral("link", "tet27"))


def test_a_group_is_a_thread_of_its_own_and_is_not_answered():
    [event] = read(update(text="a", chat=GROUP, is_topic_message=True, message_thread_id=6))
    assert (event.customer.id, event.thread, event.needs_answer) == (str(HOA["id"]), "group:-100777:6", False)
    [anonymous] = read(update(text="a", chat=GROUP, sender_chat=GROUP))
    assert anonymous.customer == Person("-100777", "Khách quen")


@pytest.mark.parametrize(
    "ignored",
    [
        update("hologram_call"),
        update(pinned_message={}),
        update(chat=GROUP, new_chat_members=[HOA]),
        update("my_chat_member", chat=GROUP, new_chat_member={"status": "kicked"}),
        update("message_reaction", new_reaction=[]),
        update("business_connection"),
    ],
)
def test_what_nobody_said_is_no_event(ignored):
    assert read(ignored) == []


def test_an_edit_changes_the_text_and_asks_no_second_answer():
    [original], [edit] = read(update(text="M")), read(update("edited_message", 2, text="L"))
    assert edit == Edit(edit.key, original.external_id, "L")
    assert edit.key != original.key


def test_a_tap_shows_its_label_or_else_its_data():
    [event] = read(TAP)
    assert (event.text, event.follow_up, event.needs_answer) == ("Gặp nhân viên", {"callback_query_id": "q"}, True)
    [bare] = read({"update_id": 2, "callback_query": {"id": "q", "from": HOA, "data": "human"}})
    assert (bare.text, bare.customer.id, bare.thread) == ("human", str(HOA["id"]), "")


def test_blocks_and_reactions_are_shown_but_not_answered():
    shown = [(event.content_type, event.text, event.needs_answer) for event in read(BLOCK) + read(REACTION)]
    assert shown == [("notice", "The customer blocked the bot.", False), ("reaction", "❤", False)]


@pytest.mark.parametrize(
    ("fields", "author"),
    [
        ({}, "customer"),
        ({"is_from_offline": True}, "customer"),
        ({"from": OWNER}, "staff"),
        ({"from": OWNER, "is_from_offline": True}, "automation"),
        ({"from": OWNER, "sender_business_bot": {"id": 900}}, "ours"),
        ({"from": OWNER, "sender_business_bot": {"id": 901}}, "automation"),
    ],
)
def test_who_wrote_a_business_message(fields, author):
    [event] = read(business(text="a", **fields))
    assert (event.author, event.customer.id) == (author, str(HOA["id"]))


def test_a_business_chat_is_apart_from_the_same_persons_chat_with_the_bot():
    [direct], [event] = read(update(text="a")), read(business(text="a"))
    assert direct.thread != event.thread and direct.external_id != event.external_id
    assert read(business("edited_business_message", text="b"))[0].target == event.external_id
    first, second = read(DELETION)
    assert first == Unsend(first.key, event.external_id)
    assert first.key != second.key


@settings(derandomize=True, max_examples=500, deadline=None)
@given(damaged([TAP, BLOCK, REACTION, DELETION, business(text="a"), *(update(**case[0]) for case in CONTENTS)]))
def test_a_damaged_update_gives_sound_events_or_none(payload):
    assert_storable(read(payload))
