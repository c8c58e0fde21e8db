import json

import pytest
from hypothesis import HealthCheck, given, settings

from adapters.errors import Failure
from adapters.events import Edit, Media, Person, Referral, Renumbered, Unsend
from tests.adapters.damage import assert_storable, damaged
from tests.adapters.meta.support import read, read_payload

ITEM = {"product_retailer_id": "VAY2", "quantity": 3, "item_price": 12.5, "currency": "USD"}
CONTENTS = [
    ("text", {"body": "Váy đỏ còn không?"}, "text", "Váy đỏ còn không?"),
    ("image", {"id": "5", "caption": "cái này"}, "image", "cái này"),
    ("document", {"id": "5", "filename": "a.pdf"}, "file", ""),
    ("sticker", {"id": "5"}, "sticker", ""),
    ("location", {"latitude": 21.03, "longitude": 105.85, "name": "Nhà"}, "location", "Nhà\n21.03, 105.85"),
    ("contacts", [{"name": {"formatted_name": "Hà"}, "phones": [{"phone": "+849"}]}], "contact", "Hà, +849"),
    ("interactive", {"type": "list_reply", "list_reply": {"id": "1", "title": "Đỏ"}}, "button", "Đỏ"),
    ("button", {"text": "Nhận hàng", "payload": "OK"}, "button", "Nhận hàng"),
    ("order", {"product_items": [ITEM]}, "text", "Order from the catalogue:\n3 × VAY2 (12.5 USD)"),
    ("hologram", {"id": "5"}, "unsupported", ""),
]
CHANGES = [
    ("edit", {"original_message_id": "w0", "message": {"type": "text", "text": {"body": "L"}}}, Edit("w1", "w0", "L")),
    ("revoke", {"original_message_id": "w0"}, Unsend("w1", "w0")),
    (
        "system",
        {"type": "user_changed_user_id", "user_id": "VN.2", "previous_user_id": "VN.1"},
        Renumbered("w1", "VN.1", "VN.2"),
    ),
]


def payload(value, field="messages"):
    change = {"field": field, "value": {"metadata": {"phone_number_id": "4"}, **value}}
    return {"object": "whatsapp_business_account", "entry": [{"id": "9", "changes": [change]}]}


def inbound(kind, body, **more):
    message = {"id": "w1", "from": "849", "timestamp": "1799000000", "type": kind, kind: body, **more}
    return payload({"contacts": [{"wa_id": "849", "profile": {"name": "Hà"}}], "messages": [message]})


def status(name, **more):
    return payload({"statuses": [{"id": "w1", "status": name, "recipient_id": "849", **more}]})


@pytest.mark.parametrize(("kind", "body", "content_type", "text"), CONTENTS)
def test_each_kind_of_content(adapter, kind, body, content_type, text):
    [message] = read_payload(adapter, inbound(kind, body))
    assert (message.content_type, message.text, message.sent_at.timestamp()) == (content_type, text, 1799000000)
    assert message.customer == Person("849", "Hà", phone="+849")


@pytest.mark.parametrize(("kind", "body", "event"), CHANGES)
def test_edits_unsends_and_new_numbers(adapter, kind, body, event):
    assert read_payload(adapter, inbound(kind, body)) == [event]


def test_media_is_kept_by_its_id_and_never_by_the_url_in_the_webhook(adapter):
    voice = {"id": "5", "mime_type": "audio/ogg; codecs=opus", "url": "https://other.example/a"}
    [message] = read_payload(adapter, inbound("audio", voice, context={"forwarded": True}))
    assert (message.media, message.reply_to) == ([Media("audio", "5", None, "audio/ogg")], None)


async def test_a_customer_is_the_same_with_and_without_a_phone_number(adapter, number):
    customer = await number.new_customer()
    [first] = read(adapter, number.message(customer, "Một"))
    phone, number.phones[customer] = number.phones[customer], None
    [second] = read(adapter, number.message(customer, "Hai"))
    assert (first.customer, second.customer) == (
        Person(customer, "Thu Hà", phone=f"+{phone}"),
        Person(customer, "Thu Hà"),
    )


def test_an_ad_lead_that_meta_could_not_pass_on_is_still_seen(adapter):
    ad = {"source_type": "ad", "source_id": "31", "headline": "Váy hè"}
    [message] = read_payload(adapter, inbound("unsupported", None, errors=[{"code": 131060}], referral=ad))
    assert (message.content_type, message.referral) == ("unsupported", Referral("ad", "31", "Váy hè"))


def test_a_reaction_needs_no_answer_and_can_be_taken_back(adapter):
    [reaction] = read_payload(adapter, inbound("reaction", {"message_id": "w0", "emoji": "👍"}))
    [undone] = read_payload(adapter, inbound("reaction", {"message_id": "w0"}))
    assert (reaction.text, reaction.reply_to, reaction.needs_answer) == ("👍", "w0", False)
    assert undone.target == reaction.external_id != "w0"


def test_every_entry_change_and_status_is_read_for_its_own_number(adapter):
    batch = status("sent")
    change = batch["entry"][0]["changes"][0]
    change["value"]["statuses"].append({"id": "w1", "status": "played"})
    batch["entry"][0]["changes"].append({**change, "value": change["value"] | {"metadata": {"phone_number_id": "5"}}})
    batch["entry"] *= 2
    assert [number for number, _ in adapter.split(batch)] == list("44554455")
    assert [(event.key, event.status) for event in read_payload(adapter, batch)[:2]] == [
        ("w1:sent", "sent"),
        ("w1:played", "read"),
    ]


def test_a_failed_status_says_why_and_tells_the_owner_what_is_theirs_to_mend(adapter):
    [closed] = read_payload(adapter, status("failed", errors=[{"code": 131047}]))
    [withheld] = read_payload(adapter, status("failed", errors=[{"code": 131049}]))
    unpaid, trouble = read_payload(adapter, status("failed", errors=[{"code": 131042}]))
    assert closed.error.failure is Failure.WINDOW_CLOSED and "marketing" in withheld.error.explain("en")
    assert unpaid.error.failure is trouble.error.failure is Failure.QUOTA


def test_a_reply_from_the_phone_app_is_staffs_unless_it_is_the_away_message(adapter, number, customer):
    typed, away = (read(adapter, number.staff_reply(customer, text))[0] for text in ("Dạ còn", "Shop đang vắng mặt"))
    assert (typed.customer.id, typed.author, typed.opens_window, away.author) == (
        customer,
        "staff",
        False,
        "automation",
    )


def test_standby_is_stored_without_an_answer_and_warns(adapter, number, customer):
    flat = json.loads(number.inbound(customer, "text", {"body": "Alo"}, field="standby").body)
    nested = payload({"standby": flat["entry"][0]["changes"][0]["value"]}, "standby")
    for message, trouble in (read_payload(adapter, flat), read_payload(adapter, nested)):
        assert (message.text, message.needs_answer, trouble.error.failure) == ("Alo", False, Failure.THREAD_OWNED)


SAMPLES = [inbound(case[0], case[1], referral={"source_id": "1"}) for case in CONTENTS + CHANGES]
SAMPLES += [status("failed", errors=[{"code": 1, "error_data": {"details": "x"}}]), payload({"errors": [{"code": 1}]})]


@settings(derandomize=True, max_examples=400, deadline=None, suppress_health_check=list(HealthCheck))
@given(broken=damaged(SAMPLES))
def test_no_damage_to_a_payload_stops_it_being_read(adapter, broken):
    assert_storable(read_payload(adapter, broken))
