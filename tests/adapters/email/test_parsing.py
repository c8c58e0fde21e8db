from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.email import Email
from adapters.email.markup import html_text
from adapters.email.parsing import FetchedMail, MailParser
from adapters.email.quotes import own_words
from adapters.email.threads import own_message_id
from tests.adapters.damage import assert_storable
from tests.adapters.support import build
from tests.emulators.email import letter

SHOP, LAN = "shop@shop.example", "lan@mail.example"
CREDENTIALS = {"imap_host": "shop.test", "smtp_host": "shop.test", "username": SHOP, "password": "p"}
QUESTION = "Áo này còn size M không shop?"


def events(mail, *, age=timedelta(0), is_sent=False, **options):
    account = build(Email, None, CREDENTIALS, "", options=options).account
    return MailParser(account).parse(FetchedMail(bytes(mail), datetime.now(UTC) - age, is_sent))


def read(text=QUESTION, subject="", sender=LAN, options=None, **headers):
    [message] = events(letter(sender, SHOP, text, subject, **headers), **options or {})
    return message


@pytest.mark.parametrize(
    "tail",
    [
        "Vào Th 3, 5 thg 1, 2027 lúc 08:02 Tiệm Mây <shop@shop.example> đã viết:\n\n> Dạ chào chị\n>",
        "Vào 08:02, Th 3, 5 thg 1, 2027 Tiệm Mây <\nshop@shop.example> đã\nviết:\n> Dạ",
        "Được gửi từ iPhone của tôi\n\n> Vào ngày 5 thg 1, 2027, lúc 08:02, Mây <shop@shop.example> đã viết:\n>\n> Dạ",
        "On Tue, Jan 5, 2027 at 8:02 AM May <shop@shop.example>\nwrote:\n\n> Hello",
        "On 5 Jan 2027, May <shop@shop.example> wrote:\nHello, unmarked",
        "________________________________\nTừ: Tiệm Mây\nĐã gửi: 05 Tháng Một 2027 8:02\nĐến: Lan\nChủ đề: Áo\n\nDạ",
        "From: May <shop@shop.example>\nDate: Tuesday\nTo: Lan\nSubject: Re: Áo\n\nHello",
        "-----Thư gốc-----\nDạ",
        "-- \nNgọc Lan\n0901 234 567",
        "Trân trọng,\n\nNgọc Lan\nPhòng Mua hàng",
        "Sent from my iPhone",
    ],
)
def test_quotes_and_signatures_go(tail):
    message = read(f"{QUESTION}\n\n{tail}")
    assert message.text == QUESTION
    assert tail.split("\n")[-1] in message.raw["text"]


@pytest.mark.parametrize(
    "text",
    [
        "Phí ship bao nhiêu?\nTừ: Hà Nội\nĐến: Đà Nẵng\nNgày: 5/1/2027",
        "Mình đặt:\n- 2 áo\n--\n- 1 quần",
        "Mua\n> 10 cái có giảm không?",
        "Vào 9 giờ hôm qua shop đã viết:\ncòn hàng, sao giờ lại hết?",
        "Mình lấy 2 cái.\nTrân trọng,\nLan\nP/S: có gói quà được chứ",
        "Mình lấy 2 cái.\nGửi từ Hà Nội",
        "> only a quote",
    ],
)
def test_real_words_stay(text):
    assert read(text).text == text


def test_answers_between_quoted_lines_stay():
    text = "On 5 Jan 2027, shop@shop.example wrote:\n> Size?\nM\n> Màu?\nĐỏ"
    assert read(text).text == "M\nĐỏ"


@pytest.mark.parametrize(
    ("subject", "body", "headers", "text"),
    [
        ("Áo dài đỏ", "Giá bao nhiêu?", {}, "Áo dài đỏ\n\nGiá bao nhiêu?"),
        (QUESTION, "", {}, QUESTION),
        (QUESTION, "Sent from my iPhone", {}, QUESTION),
        ("Áo này", QUESTION, {}, QUESTION),
        ("Re: Áo dài đỏ", "Ok", {"In_Reply_To": "<a@x>"}, "Ok"),
        ("Đổi hàng", "Được chứ?", {"In_Reply_To": "<a@x>"}, "Đổi hàng\n\nĐược chứ?"),
        ("Fwd: Đơn", "Xem\n-----Original Message-----\n12", {}, "Fwd: Đơn\n\nXem\n-----Original Message-----\n12"),
    ],
)
def test_the_subject_is_part_of_the_question(subject, body, headers, text):
    assert read(body, subject, **headers).text == text


@pytest.mark.parametrize(
    "quote",
    [
        '<div class="gmail_quote x">old<blockquote>older</blockquote></div>',
        '<div>On 5 Jan 2027, May wrote:</div><blockquote type="cite">old</blockquote>',
        '<hr><div id="divRplyFwdMsg">From: May</div><p>old</p>',
    ],
)
def test_html_only_mail(quote):
    mail = letter(LAN, SHOP, " ")
    mail.add_alternative(
        '<html><head><meta charset="latin1"><style>p{}</style></head><body><p style="display: none">unseen</p>'
        '<div>Còn&nbsp;<b>mẫu</b>\n <a href="https://shop.example/1">này</a>?</div><script>x()</script>'
        f"<ul><li>M</li><li>L</li></ul><table><tr><td>SL</td><td>2</td></tr></table>{quote}</body></html>",
        subtype="html",
    )
    assert events(mail)[0].text == "Còn mẫu này (https://shop.example/1)?\n- M\n- L\nSL 2"


def test_deep_markup_keeps_its_text():
    assert html_text("<div>" * 900 + "đáy", keep_quotes=False) == "đáy"


@pytest.mark.parametrize(
    ("charset", "body"),
    [
        ("", "Còn hàng không ạ".encode()),
        ("us-ascii", "Còn hàng không ạ".encode()),
        ("unknown-8bit", "Còn hàng không ạ".encode()),
        ("punycode", "Còn hàng không ạ".encode()),
        ("windows-1258", "Co\u0300n hàng không a\u0323".encode("cp1258")),
    ],
)
def test_character_sets_and_raw_utf8_names(charset, body):
    head = f"From: Ngọc Lan <Lan@Mail.example>\r\nContent-Type: text/plain; charset={charset}\r\n\r\n"
    [message] = events(head.encode() + body)
    assert (message.text, message.customer.name, message.customer.id) == ("Còn hàng không ạ", "Ngọc Lan", LAN)


def test_attachments():
    mail = letter("Lân <lan@mail.example>", SHOP, "")
    mail.add_attachment(b"\x89PNG", maintype="image", subtype="png", filename="mẫu áo.png")
    mail.add_attachment("2 áo", filename="đơn.txt")
    mail.add_attachment(letter(SHOP, LAN, "enclosed"))
    [message] = events(mail)
    assert (message.content_type, message.text, message.customer.name) == ("image", "", "Lân")
    image, order, enclosed = message.media
    assert (image.kind, image.filename, image.content) == ("image", "mẫu áo.png", b"\x89PNG")
    assert (order.kind, order.filename, order.content.strip()) == ("file", "đơn.txt", "2 áo".encode())
    assert b"enclosed" in enclosed.content


def test_threads_follow_ids_and_never_subjects():
    first = read(subject="Áo", Message_ID="<first@x>")
    ours = own_message_id(uuid4(), first.thread, SHOP)
    for headers in ({"In_Reply_To": "<first@x>"}, {"In_Reply_To": ours}, {"References": "<first@x> <other@x>"}):
        assert read(**headers).thread == first.thread
    assert read(subject="Re: Áo").thread != first.thread


def test_keys():
    assert read(Message_ID="<a@x>").key == read("again", Message_ID="<a@x>").key
    assert read(Message_ID="<a@x>").key != read(sender="eve@mail.example", Message_ID="<a@x>").key
    assert read(Message_ID=None).key == read(Message_ID=None).key != read("other", Message_ID=None).key


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({}, None),
        ({"Auto_Submitted": "No (a person)"}, None),
        ({"sender": "bouncer.lan@mail.example"}, None),
        ({"subject": "Không gửi được đơn hàng"}, None),
        ({"Auto_Submitted": "Auto-Replied; owner=x"}, "auto_reply"),
        ({"X_Autoreply": "yes"}, "auto_reply"),
        ({"subject": "Trả lời tự động: nghỉ Tết"}, "auto_reply"),
        ({"subject": "Out of Office"}, "auto_reply"),
        ({"Auto_Submitted": "auto-generated"}, "automatic"),
        ({"X_Auto_Response_Suppress": "DR, OOF"}, "automatic"),
        ({"Precedence": "Bulk"}, "list"),
        ({"List_Unsubscribe": "<mailto:x@y>"}, "list"),
        ({"Return_Path": "<>"}, "bounce"),
        ({"X_Failed_Recipients": LAN}, "bounce"),
        ({"sender": "MAILER-DAEMON@mail.example"}, "no_reply_address"),
        ({"sender": "orders-no-reply@mail.example"}, "no_reply_address"),
        ({"sender": "news-request@mail.example"}, "no_reply_address"),
        ({"sender": None}, "no_sender"),
        ({"sender": SHOP.upper()}, "own_mail"),
        ({"sender": "hi@shop.example", "options": {"aliases": ["Hi@shop.example"]}}, "own_mail"),
        ({"Message_ID": own_message_id(uuid4(), "ab", SHOP)}, "own_mail"),
        ({"Authentication_Results": "mx.example; dmarc=fail header.from=mail.example"}, "forged_sender"),
        ({"List_Id": "<hi.shop.example>", "options": {"group_addresses": [SHOP]}}, None),
        ({"options": {"age": timedelta(hours=1)}}, "old"),
    ],
)
def test_what_is_stored_and_never_answered(fields, reason):
    message = read(**fields)
    assert (message.needs_answer, message.metadata.get("not_answered")) == (reason is None, reason)


def test_reply_to_counts_only_for_the_shops_own_forms():
    form = {"sender": "noreply@site.example", "Reply_To": f"Lan <{LAN}>", "Auto_Submitted": "auto-generated"}
    assert read(**form).customer.id == "noreply@site.example"
    message = read(**form, options={"contact_forms": ["noreply@site.example"]})
    assert (message.customer.id, message.needs_answer) == (LAN, True)


@pytest.mark.parametrize(("action", "fails"), [("failed", True), ("delayed", False)])
def test_a_bounce_fails_the_reply_that_it_names(action, fails):
    outbox_id = uuid4()
    bounce = (
        "From: mailer-daemon@mail.example\nContent-Type: multipart/report; boundary=b\n\n--b\n\nNot delivered\n"
        f"--b\nContent-Type: message/delivery-status\n\nAction: {action}\nStatus: 5.1.1\n"
        f"--b\nContent-Type: text/rfc822-headers\n\nX-ScapBot-Message: {outbox_id.hex}\n--b--\n"
    )
    message, *receipts = events(bounce.replace("\n", "\r\n").encode())
    assert not message.needs_answer
    assert [(each.status, each.outbox_id) for each in receipts] == [("failed", outbox_id)] * fails


def test_in_the_sent_folder_a_forward_is_left_and_a_holiday_reply_pauses_nothing():
    assert events(letter(SHOP, "boss@mail.example", "xem", "Fwd: Áo", References="<a@x>"), is_sent=True) == []
    away = letter(SHOP, LAN, "Nghỉ Tết", References="<a@x>", Auto_Submitted="auto-replied")
    assert events(away, is_sent=True)[0].author == "automation"


@pytest.mark.parametrize(
    "rest",
    [
        "".join(f"Content-Type: multipart/mixed; boundary=b{level}\n\n--b{level}\n" for level in range(1200)),
        "Content-Type: multipart/mixed; boundary=b\n\n" + "--b\n\nx\n" * 3000,
        "Content-Type: text/html\n\n" + "<div>" * 2000,
    ],
    ids=["nested parts", "many parts", "nested markup"],
)
def test_mail_past_the_limits_is_shown_as_unreadable(rest):
    [message] = events(f"From: {LAN}\n{rest}".encode())
    assert (message.content_type, message.customer.id) == ("unsupported", LAN)


NAMES = ["From", "Subject", "Message-ID", "References", "Content-Type", "Content-Transfer-Encoding"]
PIECES = b"""a@ @b < > " ( ; \xff \xc3 \x00 =?x?q?=ff?= =?utf-8?b?4Q?= text/html multipart/mixed message/rfc822 base64
boundary=b --b charset=utf-16 name*=x''%ff <p> \\ :""".split()
noise = st.lists(st.sampled_from([*PIECES, b" "]), max_size=6).map(b"".join)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.dictionaries(st.sampled_from(NAMES), noise), noise)
def test_any_mail_is_stored(headers, body):
    found = events(b"".join(b"%s: %s\r\n" % (name.encode(), value) for name, value in headers.items()) + b"\r\n" + body)
    assert len(found) == 1
    assert_storable(found)


LINES = ["", "mua 2 áo", "> cũ", "-- ", "Vào 5/1 a@b đã viết:", "Từ: a@b", "Đến: c", "Chủ đề: d", "Trân trọng,"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(LINES), max_size=12))
def test_stripping_keeps_the_opening_and_invents_nothing(lines):
    first, *kept = own_words("\n".join([QUESTION, *lines])).split("\n")
    remaining = iter(line.rstrip() for line in lines)
    assert first == QUESTION
    assert all(line in remaining for line in kept)
