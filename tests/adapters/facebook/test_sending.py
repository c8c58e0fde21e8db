from datetime import UTC, datetime, timedelta

import pytest

from adapters.common.text import split_text
from adapters.errors import Failure
from adapters.events import Person
from adapters.outgoing import Chat
from tests.adapters.meta.support import attachment, failure_of, outgoing, read
from tests.emulators.meta import Refused


async def test_a_reply_carries_no_tag_and_its_echo_is_known(adapter, page, customer):
    message = outgoing(customer, choices=["Đỏ", "Xanh"])
    mid = await adapter.send(message)
    [sent], [echo] = page.sent, read(adapter, page.last_echo)
    assert "tag" not in sent
    assert [reply["title"] for reply in sent["message"]["quick_replies"]] == ["Đỏ", "Xanh"]
    assert (echo.author, echo.outbox_id, echo.external_id) == ("ours", message.id, mid)


@pytest.mark.parametrize(
    ("hours", "by_staff", "tags"),
    [(1, True, [None]), (25, True, ["HUMAN_AGENT"]), (25, False, []), (7 * 24 + 1, True, [])],
)
async def test_only_staff_use_the_human_agent_tag_and_only_after_a_day(adapter, page, hours, by_staff, tags):
    customer = await page.new_customer()
    page.record(customer, "Alo", ago=hours * 3600)
    attempt = adapter.send(outgoing(customer, by_staff=by_staff, wrote_at=datetime.now(UTC) - timedelta(hours=hours)))
    assert await attempt if tags else (await failure_of(attempt)).failure is Failure.WINDOW_CLOSED
    assert [sent.get("tag") for sent in page.sent] == tags


async def test_an_app_without_human_agent_says_where_to_reply(adapter, page, customer):
    page.has_human_agent = False
    late = outgoing(customer, by_staff=True, wrote_at=datetime.now(UTC) - timedelta(days=2))
    assert "Business Suite" in (await failure_of(adapter.send(late))).explain("en")


@pytest.mark.parametrize("thread", ["", "instagram"])
async def test_a_long_answer_split_by_the_rules_is_accepted(adapter, page, thread):
    customer, rules = await page.new_customer(instagram=bool(thread)), adapter.rules(thread)
    page.record(customer, "Alo")
    text = ("Dạ mẫu này đẹp lắm ạ 😍 " * 200).strip()
    for piece in split_text(text, rules.text_limit, rules.measure):
        await adapter.send(outgoing(customer, piece, thread=thread))
    assert " ".join(await page.received(customer)) == text


@pytest.mark.parametrize(
    ("thread", "file", "as_link"),
    [
        ("", attachment("image/webp"), False),
        ("", attachment("application/zip", 26 * 10**6), True),
        ("instagram", attachment("application/pdf"), False),
        ("instagram", attachment("image/webp"), True),
        ("instagram", attachment("image/png", 9 * 10**6), True),
    ],
)
async def test_a_file_that_the_thread_cannot_take_goes_as_a_link(adapter, page, customer, thread, file, as_link):
    await adapter.send(outgoing(customer, "", thread=thread, attachment=file))
    content = page.sent[0]["message"]
    assert (content["text"] if as_link else content["attachment"]["payload"]["url"]) == file.url


async def test_a_file_that_meta_refuses_goes_as_a_link(adapter, page, customer):
    page.refuse_next(100, 2018047)
    await adapter.send(outgoing(customer, "", attachment=attachment("image/heic")))
    assert await page.received(customer) == ["https://shop.example/files/1"]


@pytest.mark.parametrize(
    ("code", "subcode", "status", "failure"),
    [
        (10, 2018278, 400, Failure.WINDOW_CLOSED),
        (10, 2018108, 400, Failure.RECIPIENT_GONE),
        (10, 2018300, 400, Failure.THREAD_OWNED),
        (10, 1893063, 400, Failure.ACCOUNT),
        (551, 1545041, 400, Failure.RECIPIENT_GONE),
        (190, 460, 400, Failure.CREDENTIALS),
        (613, None, 400, Failure.RATE_LIMITED),
        (987, None, 429, Failure.RATE_LIMITED),
        (987, None, 502, Failure.RETRY),
        (100, 2018008, 400, Failure.RETRY),
        (100, None, 400, Failure.REJECTED),
    ],
)
async def test_errors_are_judged_by_their_codes(adapter, page, customer, code, subcode, status, failure):
    page.refuse_next(code, subcode, status)
    assert (await failure_of(adapter.send(outgoing(customer)))).failure is failure


async def test_typing_shows_in_chats_and_not_under_posts(adapter, page, customer):
    await adapter.show_typing(Chat(customer))
    await adapter.show_typing(Chat(customer, "post:1_2"))
    assert page.typing == [customer]


async def test_profiles(adapter, emulator, page, customer):
    assert await adapter.profile(customer, "") == Person(customer, "Đỗ Thu Hà")
    assert (await adapter.profile(await page.new_customer(instagram=True), "instagram")).name == "ha.do"
    emulator.refusals[customer,] = Refused(100, 2018247)
    assert await adapter.profile(customer, "") is None


@pytest.mark.parametrize("customer_id", ["../me", "me/accounts", "..", "1?fields=access_token", ""])
async def test_an_id_from_a_webhook_cannot_alter_the_path(adapter, emulator, customer_id):
    assert (await failure_of(adapter.profile(customer_id, ""))).failure is Failure.REJECTED
    assert emulator.calls == []
