import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.documents.document import clean
from brain.learning.importing import chats, read_export
from brain.learning.importing.chats import Hints
from config.errors import Refusal, TooLarge
from tests import chat_exports as exports
from tests.chat_exports import CHATS, SHOP, THEN

HINTS = Hints("Asia/Ho_Chi_Minh")
EXPECTED = {
    customer: [(sender == SHOP, text, at) for sender, text, at in exports.lines(customer, texts)]
    for customer, texts in CHATS.items()
}


def read(content, **hints):
    export = read_export(content, Hints(HINTS.timezone, **hints))
    return {chat.customer: [(one.by_shop, one.text, one.at) for one in chat.lines] for chat in export.chats.values()}


@pytest.mark.parametrize(
    "content",
    [
        exports.facebook_zip(),
        exports.telegram(),
        exports.zipped({"Export/result.json": exports.telegram(), "__MACOSX/._result.json": b"\0"}),
        exports.csv(),
        exports.csv(header="Mã hội thoại;Người gửi;Thời gian;Nội dung", time="%d/%m/%Y %H:%M", encoding="utf-16"),
        exports.csv(header="Lịch sử chat\r\n\r\nthreadId,From,Sent at,Text", time="%m/%d/%y %I:%M %p"),
        exports.csv(time="%H:%M %d-%m-%Y", encoding="utf-8-sig"),
        exports.csv(time="%d tháng %m %Y lúc %I:%M SA"),
        exports.csv(time="%d %b %Y %H:%M GMT+7"),
    ],
    ids=range(9),
)
def test_every_form_gives_the_same_chats(content):
    assert read(content) == EXPECTED


def test_a_folder_is_read_like_its_zip(tmp_path):
    for number, chat in enumerate(CHATS.items()):
        (tmp_path / str(number)).mkdir()
        (tmp_path / str(number) / "message_1.json").write_bytes(exports.facebook(*chat))
    assert read(tmp_path) == EXPECTED


@given(st.text(min_size=1).filter(clean))
def test_facebooks_encoding_is_undone(text):
    assert read(exports.facebook("An", [text])) == {"An": [(False, clean(text), THEN)]}


def test_the_shop_is_never_guessed_from_one_chat():
    content = exports.csv({"Lan": ["Còn hàng không?", "Dạ còn ạ"]})
    with pytest.raises(Refusal, match=f"not clear who the shop is.*Lan, {SHOP}"):
        read(content)
    with pytest.raises(Refusal, match="Nobody called 'Mưa'"):
        read(content, shop=("Mưa",))
    assert [by_shop for by_shop, *_ in read(content, shop=("tiem may",))["Lan"]] == [False, True]


def test_a_second_member_of_staff_is_not_taken_for_the_customer():
    content = b"chat,from,text\n1,An,a?\n1,Mai,b\n2,Binh,c?\n2,Mai,d\n3,Chi,e?\n3,Tu,f\n"
    with pytest.raises(Refusal, match="not clear who the shop is in the chat '3'"):
        read(content)
    assert list(read(content, shop=("Mai", "Tu"))) == ["An", "Binh", "Chi"]


def test_dates_that_read_both_ways_need_their_order():
    content = f"customer,role,time,text\nLan,customer,03/04/{THEN.year - 1} 10:00,Alo\n".encode()
    with pytest.raises(Refusal, match=r"Row 2: 03/04/.*dmy or mdy"):
        read(content)
    assert [read(content, date_order=order)["Lan"][0][2].month for order in ("dmy", "mdy")] == [4, 3]


def test_what_is_left_out_is_counted():
    thread = json.loads(exports.facebook("An", ["một", "hai", "ba"]))
    thread["messages"][0]["timestamp_ms"] = 1_300_000_000_000
    del thread["messages"][1]["content"]
    group = exports.facebook("Nhóm", ["x"], participants=[{"name": name} for name in "ABC"])
    export = read_export(exports.zipped({"a/message_1.json": json.dumps(thread), "b/message_1.json": group}), HINTS)
    assert export.skipped == {"too_old": 1, "no_text": 1, "group_chat": 1}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "No private chats"),
        (b"<html><body>Messages</body></html>", "export in JSON"),
        (exports.telegram()[:-40], "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (exports.facebook_zip()[:200], "broken"),
        (exports.zipped({"[Content_Types].xml": ""}), "Save the chats as CSV"),
        (b"question,answer\nA?,B\n", "No header row"),
        (b"chat,role,time,text\n1,shop,yesterday,Hi\n", "Row 2: 'yesterday'"),
        (b"chat,role,text\n1,shop,Hi, you\n", "Row 2 has more cells"),
    ],
    ids=range(9),
)
def test_a_refusal_names_the_cause(content, cause):
    with pytest.raises(Refusal, match=cause):
        read(content)


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_TOTAL_BYTES", "MAX_FILES", "MAX_MESSAGES"])
def test_limits_hold_inside_a_zip(monkeypatch, limit):
    monkeypatch.setattr(chats, limit, 1)
    with pytest.raises(TooLarge):
        read(exports.facebook_zip())


FIELDS = st.sampled_from(["content", "text", "sender_name", "from", "from_id", "timestamp_ms", "date_unixtime", "date"])
VALUES = st.recursive(st.none() | st.floats() | st.integers() | st.text(max_size=5), st.lists, max_leaves=3)


@given(st.lists(st.dictionaries(FIELDS, VALUES), max_size=3), VALUES, st.booleans())
def test_fields_of_any_type_are_read_or_refused(messages, other, is_facebook):
    kind = {"participants": other, "title": other} if is_facebook else {"type": "personal_chat", "id": other}
    messages = [{"type": "message", "timestamp": THEN.timestamp() * 1000, **message} for message in messages]
    with suppress(Refusal):
        found = read(json.dumps({"messages": messages, **kind}).encode())
        assert all(text and by_shop is not None for lines in found.values() for by_shop, text, _ in lines)
