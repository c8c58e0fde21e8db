from dataclasses import replace

import pytest
from aiohttp import web
from hypothesis import example, given, settings
from hypothesis import strategies as st

from adapters.common import transport
from adapters.common.text import split_text
from adapters.contract import Webhook
from adapters.errors import Failure
from adapters.events import Media, Person
from adapters.line import Line
from adapters.line.bubbles import RULES, bubbles_of
from adapters.outgoing import Chat, utf16_units
from config.errors import Forbidden
from tests.adapters.replies import attachment, failure_of, outgoing
from tests.emulators.base import serving

LINK = "https://shop.example/files/a.jpg"


def chat_after(adapter, event):
    message = adapter.parse(event)[0]
    return Chat(message.customer.id, message.thread, message.reply_context or {})


@pytest.fixture
def chat(adapter, channel, customer):
    return chat_after(adapter, channel.text_event(customer, "alo"))


def ways(channel):
    return [way for way, _, _ in channel.sent]


async def test_identifies_the_channel(adapter, channel):
    identity = await Line.identify(adapter.account.credentials, adapter.services)
    assert (identity.external_id, identity.name) == (channel.id, "Tiệm Mây")
    wrong = Line.identify(Line.credentials_type(**channel.wrong_credentials), adapter.services)
    assert (await failure_of(wrong)).failure is Failure.CREDENTIALS


async def test_the_free_token_goes_first_and_the_retry_key_stays_off_other_calls(adapter, channel, chat):
    assert await adapter.send(outgoing(chat, "một"))
    assert await adapter.send(outgoing(chat, "hai"))
    await adapter.show_typing(chat)
    await adapter.send(outgoing(chat_after(adapter, channel.text_event(chat.customer_id, "?")), "ba"))
    assert ways(channel) == ["reply", "push", "reply"]
    assert await channel.received(chat.customer_id) == ["một", "hai", "ba"]
    assert channel.typing == [chat.customer_id]


async def test_a_slow_answer_goes_straight_to_push(adapter, channel, chat):
    chat.context["arrived"] -= 55
    await adapter.send(outgoing(chat))
    assert [name for name, _ in channel.calls] == ["push"]


@pytest.mark.parametrize("status", [None, 500])
async def test_a_push_in_doubt_is_repeated_without_a_double_even_if_a_new_token_came(adapter, channel, chat, status):
    message = outgoing(chat.customer_id)
    channel.lose_answer(status)
    assert (await failure_of(adapter.send(message))).failure is Failure.UNKNOWN_OUTCOME
    assert await adapter.send(replace(message, chat=chat, maybe_sent=True))
    assert ways(channel) == ["push"]


async def test_a_reply_in_doubt_is_followed_by_one_push_at_most(adapter, channel, chat):
    message = outgoing(chat)
    channel.lose_answer()
    assert (await failure_of(adapter.send(message))).failure is Failure.UNKNOWN_OUTCOME
    for _ in range(3):
        assert await adapter.send(replace(message, maybe_sent=True))
    assert ways(channel) == ["reply", "push"]


@pytest.mark.parametrize(
    ("mishap", "failure"),
    [("limit_rate", Failure.RATE_LIMITED), ("break_down", Failure.RETRY), ("revoke", Failure.CREDENTIALS)],
)
async def test_a_reply_that_may_work_later_spends_no_push(adapter, channel, chat, mishap, failure):
    getattr(channel, mishap)()
    assert (await failure_of(adapter.send(outgoing(chat)))).failure is failure
    assert channel.sent == []


async def test_a_spent_quota_stops_pushes_but_not_replies(adapter, channel, chat):
    channel.quota = 0
    await adapter.send(outgoing(chat))
    assert (await failure_of(adapter.send(outgoing(chat)))).failure is Failure.QUOTA


async def test_nothing_is_sent_after_a_block_or_in_standby(adapter, channel, customer):
    for event, failure in (
        (channel.event(customer, "unfollow"), Failure.RECIPIENT_GONE),
        (channel.text_event(customer, "alo", mode="standby"), Failure.THREAD_OWNED),
    ):
        await adapter.show_typing(chat := chat_after(adapter, event))
        assert (await failure_of(adapter.send(outgoing(chat)))).failure is failure
    assert channel.calls == []
    late = channel.event(customer, "unfollow", deliveryContext={"isRedelivery": True})
    assert adapter.parse(late)[0].reply_context is None


async def test_a_group_is_answered_in_the_group(adapter, channel, customer):
    chat = chat_after(adapter, channel.text_event(customer, "alo", group="C12"))
    for text in ("một", "hai"):
        await adapter.show_typing(chat)
        await adapter.send(outgoing(chat, text))
    assert (await channel.received("C12"), channel.typing) == (["một", "hai"], [])


async def test_a_long_answer_and_its_choices_take_one_request(adapter, channel, chat):
    await adapter.send(outgoing(chat, "Áo đẹp lắm ạ. " * 1000, choices=["Mua", "Gặp nhân viên"]))
    [(way, _, messages)] = channel.sent
    assert (way, ["quickReply" in message for message in messages]) == ("reply", [False, False, True])
    assert all(message["text"].endswith("ạ.") for message in messages)
    assert [item["action"]["text"] for item in messages[-1]["quickReply"]["items"]] == ["Mua", "Gặp nhân viên"]


_RUNS = st.tuples(st.sampled_from(["a", "😀", "e\u0301", "\u0301", "a ", " "]), st.integers(1, 5200))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(_RUNS, st.sampled_from([" ", ". ", "\n\n", "。"])), min_size=1, max_size=10))
@example([(("a", 1), " "), (("a", 5000), " ")] * 2 + [(("a", 1), " "), (("a", 4990), " ")])
@example([(("a", 1300), ". "), (("a ", 1900), ". ")] * 3)
def test_any_text_within_the_rules_fits_five_messages(pieces):
    whole = "".join(run * times + end for (run, times), end in pieces)
    for text in split_text(whole, RULES.text_limit, RULES.measure):
        parts = [bubble["text"] for bubble in bubbles_of(outgoing("U1", text))]
        assert len(parts) <= 5
        assert all(0 < utf16_units(part) <= 5000 for part in parts)
        assert "".join("".join(parts).split()) == "".join(text.split())


async def test_an_image_goes_with_its_caption_or_else_as_a_link(adapter, channel, chat):
    for unlike in ({}, {"size": 2 * 10**6}, {"mime_type": "image/webp"}):
        await adapter.send(outgoing(chat, "Mẫu mới", attachment=attachment("image", url=LINK, **unlike)))
    assert channel.sent[0][2][0] == {"type": "image", "originalContentUrl": LINK, "previewImageUrl": LINK}
    assert await channel.received(chat.customer_id) == ["Mẫu mới", f"Mẫu mới\n{LINK}", f"Mẫu mới\n{LINK}"]


async def test_profiles(adapter, channel, customer):
    for thread in ("", "group:C12"):
        assert await adapter.profile(customer, thread) == Person(customer, "Lan", language="vi")
    channel.blocked.add(customer)
    assert await adapter.profile(customer, "") is None
    assert (await failure_of(adapter.profile("..", ""))).detail == "not a LINE id"


async def test_downloads(adapter, channel, monkeypatch):
    got = await adapter.download(Media("image", channel.new_file(b"png", "image/png")))
    assert (got.content, got.mime_type) == (b"png", "image/png")
    monkeypatch.setattr(transport, "MAX_BYTES", 10)
    sources = channel.new_file(None), channel.new_file(b"x" * 11), "1", "../info"
    failures = [(await failure_of(adapter.download(Media("video", source)))).failure for source in sources]
    assert failures == [Failure.RETRY, *[Failure.REJECTED] * 3]


async def test_outside_media_cannot_name_a_private_address(adapter, channel):
    with pytest.raises(Forbidden):
        await adapter.download(Media("image", f"{channel.emulator.url}/v2/bot/info"))


async def test_upkeep_registers_and_names_each_fault_of_the_set_up(adapter, channel):
    async def hook(request):
        return web.Response(status=200 if adapter.verify(Webhook(await request.read(), request.headers)) else 403)

    async def advice():
        return (await failure_of(adapter.upkeep())).explain("en")

    assert "Set SCAPBOT_PUBLIC_URL" in await advice()
    app = web.Application()
    app.router.add_post("/hook", hook)
    async with serving(app) as url:
        adapter.account.webhook_url = f"{url}/elsewhere"
        assert "cannot deliver" in await advice()
        adapter.account.webhook_url = f"{url}/hook"
        secret, channel.secret = channel.secret, "reissued"
        assert "wrong channel secret" in await advice()
        channel.secret, channel.webhook_active = secret, False
        assert "Use webhook" in await advice()
    channel.webhook_active = True
    await adapter.upkeep()
    assert channel.webhook_url == f"{url}/hook"
