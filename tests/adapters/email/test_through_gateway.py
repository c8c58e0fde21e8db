import pytest

from tests.emulators.base import eventually
from tests.emulators.email import letter
from tests.harness import FAQ, ask, received, say

LAN = "lan@mail.example"
QUESTIONS, ANSWERS = list(FAQ), list(FAQ.values())


@pytest.fixture
async def gateway(start_gateway, emulator):
    return await start_gateway(**emulator.settings)


@pytest.fixture
async def shop(gateway, mailbox):
    shop = await gateway.sign_up()
    await shop.teach()
    await shop.connect("email", mailbox, send_rate=0)
    return shop


async def test_a_thread_is_one_conversation_across_a_dropped_connection(shop, mailbox, emulator):
    await mailbox.put(letter(LAN, mailbox.address, "", QUESTIONS[0]))
    await received(mailbox, LAN, 1)
    await emulator.drop_connections()
    ours = mailbox.mails_to(LAN)[0]
    quoted = f"{QUESTIONS[1]}\n\nVào 08:02, 5 thg 1, 2027 <{mailbox.address}> đã viết:\n> {ANSWERS[0]}"
    await mailbox.put(letter(LAN, mailbox.address, quoted, str(ours["Subject"]), In_Reply_To=ours["Message-ID"]))
    assert await received(mailbox, LAN, 2) == ANSWERS[:2]
    assert len(await shop.conversations()) == 1
    await mailbox.put(letter(LAN, mailbox.address, "", QUESTIONS[2]))
    await received(mailbox, LAN, 3)
    assert len(await shop.conversations()) == 2


async def test_its_own_reply_and_an_auto_reply_start_no_loop(gateway, shop, mailbox):
    await ask(mailbox, LAN, QUESTIONS[0])
    [ours] = mailbox.mails_to(LAN)
    await mailbox.put(ours.wire)
    await mailbox.put(letter(LAN, mailbox.address, QUESTIONS[1], "Out of office", In_Reply_To=ours["Message-ID"]))
    await shop.messages(LAN, 3)
    await gateway.settle()
    assert len(mailbox.outbox) == 1


async def test_a_bounce_marks_the_reply_as_failed(gateway, shop, mailbox):
    await ask(mailbox, LAN, QUESTIONS[0])
    await gateway.settle()
    report = b"From: mailer-daemon@mail.example\r\nReturn-Path: <>\r\n\r\nAction: failed\r\nStatus: 5.1.1\r\n\r\n"
    await mailbox.put(report + mailbox.mails_to(LAN)[0].wire)

    async def failed():
        return [message["error_code"] for message in await shop.messages(LAN) if message["status"] == "failed"]

    assert await eventually(failed) == ["recipient_gone"]


async def test_a_question_that_staff_answered_during_downtime_is_left(gateway, shop, mailbox, start_gateway, emulator):
    await gateway.stop()
    await say(mailbox, LAN, QUESTIONS[0])
    await mailbox.deliver(mailbox.staff_reply(LAN, "Miễn phí ạ"))
    again = await start_gateway(**emulator.settings)
    shop.http, shop.url = again.http, again.url
    assert [message["sender_type"] for message in await shop.messages(LAN, 2)] == ["contact", "agent"]
    await again.settle()
    assert not mailbox.outbox


async def test_an_attachment_is_stored(shop, mailbox):
    mail = letter(LAN, mailbox.address, "Đơn của mình")
    mail.add_attachment(b"%PDF", maintype="application", subtype="pdf", filename="đơn.pdf")
    await mailbox.put(mail)
    [file] = (await shop.messages(LAN))[0]["attachments"]
    async with shop.http.get(file["url"]) as download:
        assert (file["filename"], await download.read()) == ("đơn.pdf", b"%PDF")


async def test_a_rotated_oauth_token_is_stored(gateway, mailbox):
    shop = await gateway.sign_up()
    await shop.teach()
    await shop.connect("email", mailbox, credentials=mailbox.oauth_credentials("microsoft"), send_rate=0)
    for question, answer in list(FAQ.items())[:2]:
        mailbox.access_token = "ended"
        assert await ask(mailbox, LAN, question) == answer
