"""The adapter against real IMAP and SMTP servers."""

import asyncio
import logging
import ssl
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from uuid import uuid4

import pytest
import trustme
from pydantic import ValidationError

from adapters.email import Email, imap, network, watching
from adapters.email.account import EmailCredentials
from adapters.errors import Failure, PlatformError
from adapters.outgoing import Chat, Outgoing, OutgoingFile
from config.errors import Unavailable
from tests.adapters.support import build, open_services
from tests.emulators.base import eventually
from tests.emulators.email import Emulator, body_of, letter

LAN = "lan@mail.example"


async def connect(services, credentials, **options):
    identity = await Email.identify(EmailCredentials(**credentials), services)
    return build(Email, services, identity.credentials.model_dump(mode="json"), identity.external_id, options=options)


@asynccontextmanager
async def listening(email):
    task = asyncio.create_task(email.listen())
    try:
        yield task
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


async def texts(email, count):
    await eventually(lambda: len(email.host.events) >= count, 10)
    return [event.text for event in email.host.events]


async def write(mailbox, text, **where):
    await mailbox.put(letter(LAN, mailbox.address, text), **where)


async def failure_of(awaitable):
    with pytest.raises(PlatformError) as refusal:
        await asyncio.wait_for(awaitable, 10)
    return refusal.value


def reply(text="Dạ còn ạ.", to=LAN, context=None, thread="ab12", **fields):
    return Outgoing(uuid4(), Chat(to, thread, context or {}), text, **fields)


@pytest.fixture
async def email(services, mailbox):
    return await connect(services, mailbox.credentials)


async def test_old_mail_is_left_and_mail_right_after_connecting_is_not(services, mailbox, monkeypatch):
    monkeypatch.setattr(watching, "SHORTEST_WAIT", 60)  # so that only the server's notice can wake it
    await write(mailbox, "old")
    email = await connect(services, mailbox.credentials)
    await write(mailbox, "before listening")
    async with listening(email):
        await texts(email, 1)
        await asyncio.sleep(0.3)
        await write(mailbox, "pushed")
        assert await texts(email, 2) == ["before listening", "pushed"]
    assert email.account.external_id == f"127.0.0.1/{mailbox.address}"
    assert all(event.needs_answer for event in email.host.events)
    assert not any(mail.permanent_flags for mail in (await mailbox.folder())._messages.values())


async def test_renewing_idle_brings_nothing_back(email, mailbox, monkeypatch):
    monkeypatch.setattr(watching, "SHORTEST_WAIT", 0.01)
    await write(mailbox, "once")
    async with listening(email) as listener:
        await texts(email, 1)
        await asyncio.sleep(0.2)
        assert (await texts(email, 1), listener.done()) == (["once"], False)


async def test_mail_that_arrives_during_a_fetch_is_noticed(email, mailbox):
    submit = email.host.submit

    async def submit_and_receive(events, cursor):
        await submit(events, cursor)
        if len(email.host.events) < 5:
            await write(mailbox, "next")

    email.host.submit = submit_and_receive
    await write(mailbox, "first")
    async with listening(email):
        assert len(await texts(email, 5)) == 5


@pytest.mark.parametrize("moment", [None, b" IDLE", b"BODY.PEEK", b" SELECT"])
async def test_a_dropped_connection_ends_the_listener_and_loses_nothing(email, mailbox, emulator, moment):
    emulator.drop_on = moment
    await write(mailbox, "before")
    async with listening(email) as listener:
        if not moment:
            await texts(email, 1)
            await emulator.drop_connections()
        assert (await failure_of(listener)).failure == Failure.RETRY
    await write(mailbox, "after")
    async with listening(email):
        assert await texts(email, 2) == ["before", "after"]


async def test_the_cursor_stays_when_storing_fails(email, mailbox, monkeypatch):
    async def fail(events, cursor):
        raise Unavailable("down")

    await write(mailbox, "kept")
    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(email.host, "submit", fail)
        await email.listen()
    async with listening(email):
        assert await texts(email, 1) == ["kept"]


async def test_a_renumbered_inbox_is_recovered_under_the_same_keys(services, mailbox):
    await write(mailbox, "old", at=datetime.now(UTC) - timedelta(hours=1))
    email = await connect(services, mailbox.credentials)
    await write(mailbox, "seen")
    async with listening(email):
        await texts(email, 1)
    await write(mailbox, "missed")
    await mailbox.renumber()
    async with listening(email):
        assert await texts(email, 3) == ["seen", "seen", "missed"]
        await eventually(lambda: email.host.saved_cursor["inbox"][1] == 3)
        await write(mailbox, "new")
        assert (await texts(email, 4))[3:] == ["new"]
    assert email.host.events[0].key == email.host.events[1].key


async def test_a_backlog_comes_in_order_past_bad_and_huge_mail(email, mailbox, monkeypatch):
    monkeypatch.setattr(watching, "MAX_MAIL_BYTES", 5000)
    await mailbox.put(b"From: a@\r\nMessage-ID: <>\r\nContent-Type: text/plain; charset=tcvn\r\n\r\nodd")
    await mailbox.put(letter(LAN, mailbox.address, "x " * 5000, "Ảnh"))
    for number in range(150):
        await mailbox.put(b"From: %s\r\n\r\n%d" % (LAN.encode(), number))
    async with listening(email):
        odd, huge, *rest = await texts(email, 152)
    assert (odd, rest) == ("odd", [str(number) for number in range(150)])
    assert huge.startswith("Ảnh\n\n[Thư này quá lớn")


async def test_staff_replies_come_from_the_sent_folder_and_ours_do_not(email, mailbox):
    mailbox.copies_to_sent = True
    await mailbox.deliver(mailbox.message(LAN, "Còn không?"))
    async with listening(email):
        await texts(email, 1)
        question = email.host.events[0]
        await email.send(reply(context=question.reply_context, thread=question.thread, by_staff=True))
        await mailbox.put(letter(mailbox.address, "supplier@mail.example", "private"), "Sent")
        await mailbox.deliver(mailbox.staff_reply(LAN, "Shop gọi lại nhé"))
        assert await texts(email, 2) == ["Còn không?", "Shop gọi lại nhé"]
    answer = email.host.events[1]
    assert (answer.author, answer.customer.id, answer.thread) == ("staff", LAN, question.thread)


async def test_a_server_without_idle_is_polled(services, monkeypatch):
    monkeypatch.setattr(imap, "POLL_SECONDS", 0.02)
    provider = Emulator(idle=False)
    await provider.start()
    provider.drop_on, mailbox = b" IDLE", provider.new_account()
    email = await connect(services, mailbox.credentials)
    async with listening(email):
        for count in (1, 2):
            await write(mailbox, "polled")
            assert await texts(email, count) == ["polled"] * count
    await provider.stop()


def test_the_sent_folder_is_known_by_flag_or_name():
    named, flagged = b'(\\HasNoChildren) "." INBOX.Sent', b'(\\HasNoChildren \\Sent) "/" "[Gmail]/Th&AbA- x"'
    assert imap.find_sent_folder([named, flagged]) == '"[Gmail]/Th&AbA- x"'
    assert imap.find_sent_folder([named]) == "INBOX.Sent"
    assert imap.find_sent_folder([b'() "/" "Sent to printer"']) is None


async def test_a_reply_reads_like_a_letter_and_keeps_its_thread(email, mailbox):
    parent = f"<{'A' * 120}@outlook.example>"
    context = {"subject": "RE: Re: Áo dài", "name": "Ngọc Lan", "parent": parent, "ancestors": ["<root@x>"]}
    message_id = await email.send(reply(context=context))
    [mail] = mailbox.mails_to(LAN)
    assert body_of(mail) == "Chào Ngọc Lan,\n\nDạ còn ạ.\n\nTrân trọng,\nShop"
    assert (mail["Subject"], mail["Message-ID"], mail["Auto-Submitted"]) == ("Re: Áo dài", message_id, "auto-replied")
    assert f"In-Reply-To: {parent}\r\nReferences: <root@x> {parent}\r\n".encode() in mail.wire
    assert mail.wire.isascii()


@pytest.mark.parametrize(
    ("text", "options", "letter"),
    [
        ("Yes, the áo dài is 350.000đ.", {}, "Hello there,\n\nYes, the áo dài is 350.000đ.\n\nBest regards,\nShop"),
        ("Dạ chào chị, còn ạ.", {"signature": ""}, "Dạ chào chị, còn ạ."),
        ("Còn ạ.", {"greeting": "Gửi {name} {x}", "signature": "Mây"}, "Gửi anh/chị {x}\n\nCòn ạ.\n\nMây"),
    ],
)
async def test_the_frame_follows_the_reply_and_the_options(services, mailbox, text, options, letter):
    email = await connect(services, mailbox.credentials, **options)
    await email.send(reply(text, context={"name": "see spam.example"}))
    assert body_of(mailbox.mails_to(LAN)[0]) == letter


async def test_a_subject_stays_text(email, mailbox):
    await email.send(reply(context={"subject": "=?utf-8?q?a=0D=0ABcc:_x@mail.example?="}))
    [mail] = mailbox.mails_to(LAN)
    assert "Bcc" not in mail
    assert "Bcc" in mail["Subject"]


async def test_staff_send_a_file_to_an_accented_address(email, mailbox):
    async def read():
        return b"%PDF"

    file = OutgoingFile("file", "báo giá.pdf", "application/pdf", 4, None, read)
    await email.send(reply(to="lân@mail.example", attachment=file, by_staff=True))
    [mail] = mailbox.mails_to("lân@mail.example")
    assert [(part.get_filename(), part.get_content()) for part in mail.iter_attachments()] == [("báo giá.pdf", b"%PDF")]
    assert "Auto-Submitted" not in mail


@pytest.mark.parametrize(
    ("answer", "failure"),
    [
        ("451 4.3.0 Later", Failure.RETRY),
        ("550 5.4.5 Daily limit", Failure.QUOTA),
        ("550 5.7.30 No passwords", Failure.CREDENTIALS),
        ("554 Spam", Failure.REJECTED),
        ("drop", Failure.UNKNOWN_OUTCOME),
    ],
)
async def test_smtp_failures_and_a_retry_under_the_same_id(email, mailbox, answer, failure):
    mailbox.next_data.append(answer)
    message = reply()
    assert (await failure_of(email.send(message))).failure == failure
    message_id = await email.send(message)
    assert {mail["Message-ID"] for mail in mailbox.mails_to(LAN)} == {message_id}


async def test_a_gone_recipient_and_a_changed_password(email, mailbox):
    assert (await failure_of(email.send(reply(to="gone@mail.example")))).failure == Failure.RECIPIENT_GONE
    mailbox.revoke()
    assert (await failure_of(email.send(reply()))).failure == Failure.CREDENTIALS
    assert (await failure_of(email.listen())).failure == Failure.CREDENTIALS
    assert "smtp_host" in (await failure_of(email.upkeep())).explain("en")


@pytest.mark.parametrize("provider", ["google", "microsoft"])
async def test_xoauth2_renews_a_refused_token_and_logs_none(services, mailbox, provider, caplog):
    caplog.set_level(logging.DEBUG)
    email = await connect(services, mailbox.oauth_credentials(provider))
    await write(mailbox, "hello")
    mailbox.access_token = "ended"
    async with listening(email):
        assert await texts(email, 1) == ["hello"]
    mailbox.access_token = "ended"
    await email.send(reply())
    assert (email.host.rotated.refresh_token, len(mailbox.outbox)) == (mailbox.refresh_token, 1)
    assert not [record for record in caplog.records if record.name.startswith("aioimaplib")]
    mailbox.access_token = mailbox.refresh_token = "revoked"
    assert (await failure_of(email.send(reply()))).failure == Failure.CREDENTIALS


@pytest.mark.parametrize("starttls", [True, False])
async def test_tls_is_checked_against_the_name_at_the_resolved_address(services, monkeypatch, starttls):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("mail.shop.test").configure_cert(context)
    provider = Emulator(context, starttls)
    await provider.start()
    mailbox = provider.new_account()

    async def resolve(host):
        return "127.0.0.1"

    async def refusals(host):
        credentials = {**mailbox.credentials, "imap_host": host, "smtp_host": host, "smtp_starttls": starttls}
        email = build(Email, services, credentials, "")
        outcomes = await asyncio.gather(connect(services, credentials), email.send(reply()), return_exceptions=True)
        return [outcome.advice for outcome in outcomes if isinstance(outcome, Exception)]

    monkeypatch.setattr(services, "resolve", resolve)
    network.tls_context.cache_clear()
    assert await refusals("mail.shop.test") == ["adapters.email.certificate"] * 2
    authority.configure_trust(network.tls_context())
    assert await refusals("other.shop.test") == ["adapters.email.certificate"] * 2
    assert (await refusals("mail.shop.test"), len(mailbox.outbox)) == ([], 1)
    network.tls_context.cache_clear()
    await provider.stop()


async def test_no_password_goes_to_a_server_that_offers_no_tls(services, mailbox):
    email = build(Email, services, {**mailbox.credentials, "security": "tls"}, "")
    assert (await failure_of(email.send(reply()))).advice == "adapters.email.unreachable"
    assert not mailbox.outbox


async def test_private_hosts_are_refused_by_default(mailbox):
    async with open_services(allow_private_hosts=False) as services:
        assert (await failure_of(connect(services, mailbox.credentials))).advice == "adapters.email.private_host"


async def test_a_public_host_needs_tls():
    async def resolve(host):
        return "93.184.216.34"  # only judged; nothing connects

    refusal = await failure_of(network.checked_address(SimpleNamespace(resolve=resolve), "mail.shop.test", "none"))
    assert refusal.advice == "adapters.email.needs_tls"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"password": None}, "either password"),
        ({"refresh_token": "r"}, "either password"),
        ({"imap_host": "imap.shop.test:993"}, "no scheme or port"),
        ({"username": "shop", "security": "tls"}, "give address"),
        ({"username": "a\r\nb"}, "username"),
        ({"tenant": "../x"}, "tenant"),
    ],
)
def test_unusable_credentials_name_their_fault(mailbox, change, words):
    with pytest.raises(ValidationError, match=words):
        EmailCredentials(**{**mailbox.credentials, **change})


@pytest.mark.parametrize("cut", range(1, 14))
async def test_news_of_mail_is_noticed_once_wherever_a_read_ends(cut):
    protocol, news = imap._Protocol(changed := asyncio.Event()), b"* 12 EXISTS\r\n"
    protocol.data_received(news[:cut])
    protocol.data_received(news[cut:])
    assert changed.is_set()
    changed.clear()
    protocol.data_received(b"* 1 RECENT\r\n")
    assert not changed.is_set()
