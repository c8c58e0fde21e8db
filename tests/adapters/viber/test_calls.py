from datetime import UTC, datetime, timedelta

import pytest
from aiohttp import web

from adapters.common.text import split_text
from adapters.contract import Webhook
from adapters.errors import Failure
from adapters.outgoing import Chat
from adapters.viber import Viber
from tests.adapters.replies import attachment, failure_of, outgoing
from tests.adapters.support import build, open_services
from tests.emulators.base import serving

LINK = "https://shop.example/files/a.jpg"


@pytest.fixture
async def adapter(bot):
    """Registered, with a webhook that only verifies."""

    async def hook(request):
        return web.Response(status=200 if viber.verify(Webhook(await request.read(), request.headers)) else 403)

    app = web.Application()
    app.router.add_post("/hook", hook)
    async with serving(app) as url, open_services(**bot.emulator.settings) as services:
        name = "Tiệm thời trang Mây Sài Gòn chi nhánh hai"
        viber = build(Viber, services, bot.credentials, bot.id, webhook_url=f"{url}/hook", name=name)
        await viber.upkeep()
        yield viber


async def test_identifies_the_bot(adapter, bot):
    identity = await Viber.identify(adapter.account.credentials, adapter.services)
    assert (identity.external_id, identity.name) == (bot.id, "Tiệm Mây")
    wrong = Viber.identify(Viber.credentials_type(**bot.wrong_credentials), adapter.services)
    assert (await failure_of(wrong)).failure is Failure.CREDENTIALS


async def test_only_vibers_signature_verifies(adapter, bot, customer):
    real = bot.message(customer, "Áo")
    unsigned, altered = type(real)(real.body), type(real)(real.body + b" ", real.headers)
    statuses = [await bot.deliver(each) for each in (real, bot.forged(customer, "Áo"), unsigned, altered)]
    assert statuses == [200, 403, 403, 403]


async def test_a_failed_registration_says_what_to_mend(adapter, bot):
    await adapter.release()
    assert not bot.webhook_url
    adapter.account.webhook_url += "/elsewhere"
    assert "did not reach" in (await failure_of(adapter.upkeep())).explain("en")
    adapter.account.webhook_url = None
    assert "Set SCAPBOT_PUBLIC_URL" in (await failure_of(adapter.upkeep())).explain("en")


async def test_a_webhook_that_was_removed_is_set_again_on_sending(adapter, bot, customer):
    bot.webhook_url = None
    assert (await failure_of(adapter.send(outgoing(customer)))).failure is Failure.RETRY
    assert await adapter.send(outgoing(customer))


async def test_sends_text_with_a_keyboard(adapter, bot, customer):
    token = await adapter.send(outgoing(customer, choices=["Giá <b>200k"]))
    [sent] = bot.sent
    assert (token, sent["sender"]) == (str(sent["message_token"]), {"name": "Tiệm thời trang Mây Sài Gòn"})
    assert sent["keyboard"]["Buttons"] == [
        {"ActionType": "reply", "ActionBody": "Giá <b>200k", "Text": "Giá &lt;b>200k"}
    ]


@pytest.mark.parametrize("letter", ["a", "ệ", "😀", '"', "\x01", "<"])
async def test_the_largest_message_that_the_rules_allow_fits_a_request(adapter, bot, customer, letter):
    rules, text = adapter.rules(""), letter * 7500
    choices = [split_text(text, rules.choice_limit)[0]] * rules.choices
    for part in split_text(text, rules.text_limit, rules.measure):
        await adapter.send(outgoing(customer, part, choices=choices))
    assert "".join(await bot.received(customer)) == text
    assert len(bot.sent) <= 3


@pytest.mark.parametrize(
    ("file", "kind"),
    [
        (attachment("image", url=LINK), "picture"),
        (attachment("image", url=LINK, size=3 * 10**6), "file"),
        (attachment("file", url=LINK, filename="a" * 300 + ".pdf"), "file"),
        (attachment("file", url=LINK, filename="a.exe"), "text"),
        (attachment("file", url=LINK, size=60 * 10**6), "text"),
    ],
)
async def test_a_file_goes_in_the_best_form_that_viber_takes(adapter, bot, customer, file, kind):
    await adapter.send(outgoing(customer, "", attachment=file))
    assert [(sent["type"], sent.get("media") or sent["text"]) for sent in bot.sent] == [(kind, LINK)]


@pytest.mark.parametrize(
    ("status", "failure"),
    [
        (2, Failure.CREDENTIALS),
        (3, Failure.REJECTED),
        (5, Failure.RECIPIENT_GONE),
        (9, Failure.ACCOUNT),
        (12, Failure.RATE_LIMITED),
        (24, Failure.QUOTA),
    ],
)
async def test_an_error_inside_http_200_is_typed_by_its_number(adapter, bot, customer, status, failure):
    bot.refuse(status, "ok")
    assert (await failure_of(adapter.send(outgoing(customer)))).failure is failure


async def test_a_server_error_may_pass_but_an_unlisted_status_is_final(adapter, bot, customer):
    bot.break_down()
    assert (await failure_of(adapter.send(outgoing(customer)))).failure is Failure.RETRY
    error = await failure_of(adapter.send(outgoing("84901234567")))
    assert (error.failure, error.detail) == (Failure.REJECTED, "999 Bad receiver ID")


@pytest.mark.parametrize(("seconds", "failure"), [(0, Failure.RETRY), (60, Failure.RECIPIENT_GONE)])
async def test_not_subscribed_is_tried_again_only_just_after_a_message(adapter, bot, seconds, failure):
    chat = Chat(await bot.new_customer(), customer_wrote_at=datetime.now(UTC) - timedelta(seconds=seconds))
    assert (await failure_of(adapter.send(outgoing(chat)))).failure is failure
