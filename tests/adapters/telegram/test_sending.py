import json
import traceback
from uuid import uuid4

import pytest
from aiohttp import web
from pydantic import ValidationError

from adapters.common.text import split_text
from adapters.errors import Failure
from adapters.events import Media
from adapters.outgoing import Chat
from adapters.telegram import Telegram
from tests.adapters.replies import attachment, failure_of, outgoing
from tests.adapters.support import build, open_services
from tests.emulators.base import serving

JPEG = b"\xff\xd8 a picture"


async def test_identifies_the_bot_with_one_call(bot, services):
    identity = await Telegram.identify(Telegram.credentials_type(**bot.credentials), services)
    assert (identity.external_id, identity.name) == (str(bot.id), "Tiệm Mây")
    assert bot.calls == [("getMe", {})]


async def test_a_wrong_or_unknown_token_is_refused(bot, services):
    bot.refuse(404, "Not Found", method="getMe")
    for given in (bot.wrong_credentials, bot.credentials):
        error = await failure_of(Telegram.identify(Telegram.credentials_type(**given), services))
        assert error.failure is Failure.CREDENTIALS


@pytest.mark.parametrize("token", ["", "secret", "1:a/../b", "1:a?b", "1:a#b", "1:a b", "1:é", "1:a%2F", "١:a"])
def test_a_token_cannot_alter_the_path(token):
    with pytest.raises(ValidationError, match="BotFather"):
        Telegram.credentials_type(bot_token=token)


def test_a_pasted_token_is_trimmed():
    assert Telegram.credentials_type(bot_token=" 1:rig\n").bot_token == "1:rig"


async def test_text_goes_as_typed_with_no_markup(adapter, bot, customer):
    sent_id = await adapter.send(outgoing(customer, "size_M giá 2*3 <b"))
    assert bot.calls == [("sendMessage", {"chat_id": int(customer), "text": "size_M giá 2*3 <b"})]
    assert sent_id == f"{customer}:{bot.sent[0]['message_id']}"


async def test_the_declared_limit_fits_a_long_reply_of_emoji(adapter, bot, customer):
    text, rules = "a" + "😀" * 5000, adapter.rules("")
    assert (await failure_of(adapter.send(outgoing(customer, text)))).failure is Failure.REJECTED
    for part in split_text(text, rules.text_limit, rules.measure):
        await adapter.send(outgoing(customer, part))
    assert "".join(await bot.received(customer)) == text


async def test_a_tap_gives_the_whole_label_and_stops_the_spinner(adapter, bot, customer):
    labels = ["Gặp nhân viên", *(f"{'Đổi trả ở cửa hàng gần nhất để được hỗ trợ sớm nhất nhé'} {n}" for n in "AB")]
    await adapter.send(outgoing(customer, choices=labels))
    for label in labels:
        [tap] = adapter.parse(json.loads(bot.tap(customer, label).body))
        assert (tap.content_type, tap.text) == ("button", label)
        await adapter.follow_up(tap.follow_up)
        await adapter.follow_up(tap.follow_up)
    assert len(bot.settled_taps) == 3


async def test_typing(adapter, bot, customer):
    await adapter.show_typing(Chat(customer))
    assert bot.typing == [customer]


async def test_a_photo_is_uploaded_with_its_caption_and_buttons(adapter, bot, customer):
    await adapter.send(outgoing(customer, "Mẫu mới", attachment=attachment("image", JPEG), choices=["Mua"]))
    [sent] = bot.sent
    assert (sent["photo"], sent["caption"]) == ({"filename": "mẫu áo.jpg", "content": JPEG}, "Mẫu mới")
    assert sent["reply_markup"] == {"inline_keyboard": [[{"text": "Mua", "callback_data": "Mua"}]]}


async def test_an_image_refused_as_a_photo_goes_as_a_file(adapter, bot, customer):
    await adapter.send(outgoing(customer, "", attachment=attachment("image", b"odd", 'a"\r\nb.jpg')))
    assert [sent["document"] for sent in bot.sent] == [{"filename": "a___b.jpg", "content": b"odd"}]


async def test_a_file_too_large_goes_as_a_link(adapter, bot, customer):
    large = attachment("file", b"", size=60 * 2**20, url="https://shop.example/f")
    await adapter.send(outgoing(customer, "Đây ạ", attachment=large))
    assert await bot.received(customer) == ["Đây ạ\nhttps://shop.example/f"]


async def test_a_reply_follows_a_group_that_moved(adapter, bot, customer):
    old, new = bot.new_group()["id"], bot.new_group()["id"]
    bot.moved[old] = new
    sent_id = await adapter.send(outgoing(Chat(customer, f"group:{old}:12")))
    assert (bot.sent[0]["chat_id"], bot.sent[0]["message_thread_id"]) == (new, 12)
    assert sent_id.startswith(f"{new}:")


@pytest.mark.parametrize(
    ("mishap", "failure", "wait"),
    [
        (lambda bot, _: bot.limit_rate(), Failure.RATE_LIMITED, 1),
        (lambda bot, _: bot.break_down(), Failure.RETRY, None),
        (lambda bot, _: bot.revoke(), Failure.CREDENTIALS, None),
        (lambda bot, _: bot.lose_answer(), Failure.UNKNOWN_OUTCOME, None),
        (lambda bot, _: bot.chats.clear(), Failure.RECIPIENT_GONE, None),
        (lambda bot, _: bot.refuse(404, "Not Found"), Failure.REJECTED, None),
        (lambda bot, customer: bot.block(customer), Failure.RECIPIENT_GONE, None),
    ],
)
async def test_failures_are_typed(adapter, bot, customer, mishap, failure, wait):
    mishap(bot, customer)
    error = await failure_of(adapter.send(outgoing(customer)))
    assert (error.failure, error.retry_after) == (failure, wait)


async def test_downloads_a_file(adapter, bot):
    file = bot.new_file(b"%PDF", "documents/báo giá #1.pdf")
    got = await adapter.download(Media("file", file["file_id"]))
    assert (got.content, got.mime_type) == (b"%PDF", "application/pdf")
    assert (await failure_of(adapter.download(Media("file", "gone")))).failure is Failure.REJECTED


@pytest.mark.parametrize("behaviour", ["quotes", "page", "redirects", "hangs up", "loses file"])
async def test_no_error_holds_the_token(behaviour, caplog):
    async def answer(request):
        if behaviour == "loses file" and request.method == "POST":
            return web.json_response({"ok": True, "result": {"file_path": "a.jpg"}})
        if behaviour == "quotes":
            return web.json_response({"ok": False, "description": f"no route to {request.path}"}, status=400)
        if behaviour == "redirects":
            raise web.HTTPTemporaryRedirect(request.path)
        if behaviour != "page":
            request.transport.abort()
        return web.Response(text=request.path, status=403)

    app, secret = web.Application(), uuid4().hex
    app.router.add_route("*", "/{rest:.*}", answer)
    caplog.set_level("DEBUG")
    async with serving(app) as url, open_services(telegram_api_url=url) as services:
        adapter = build(Telegram, services, {"bot_token": f"7:{secret}"}, "7")
        error = await failure_of(adapter.download(Media("image", "id")))
    assert secret not in "".join(traceback.format_exception(error)) + error.explain("en") + caplog.text
    assert error.failure is not Failure.CREDENTIALS
