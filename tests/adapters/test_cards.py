"""Products as cards, on every platform, through a real gateway and its emulator."""

import asyncio
from contextlib import AsyncExitStack
from importlib import import_module
from uuid import UUID

import pytest
from aiohttp import web

from adapters.registry import ADAPTERS
from brain.knowledge.sources import File
from gateway.pipeline.outbound import sending
from tests.emulators.base import eventually, serving
from tests.emulators.model import Answer
from tests.harness import say

LONG_NAME = "Túi đeo chéo da bò thật khâu tay <mẫu mới> kèm dây vải thổ cẩm Tây Bắc và khóa đồng nguyên khối chống gỉ"
CATALOGUE = f"""\
Tên sản phẩm,Phân loại,Giá,Tồn kho,Hình ảnh
Nón cói,,90.000đ,5,{{links}}/hat.png
Túi vải,,120.000đ,5,{{links}}/bag.png
{LONG_NAME},,950.000đ,5,
Khăn lụa,,200.000đ,0,
Áo sơ mi,M,350.000đ,5,
Áo sơ mi,L,370.000đ,5,
Dép mây,,150.000đ,5,{{plain}}/sandals.png
Ví cói,,60.000đ,5,{{plain}}/hangs.png
"""
RECIPIENT = "Nguyễn Thị Lan 0901 234 567, 12 Lê Lợi, Quận 1, TP.HCM"
WITH_CARDS = [name for name in ADAPTERS if import_module(f"tests.emulators.{name}").Account.taps]


def on(*names):
    return pytest.mark.parametrize("stage", names, indirect=True)


class Stage:
    async def open(self, gateway):
        self.gateway, self.shop = gateway, await gateway.sign_up()
        file = File("products.csv", CATALOGUE.format(links=self.links, plain=self.plain).encode())
        await gateway.app.library.ingest.add_now(UUID(self.shop.tenant_id), UUID(self.shop.assistant_id), file)
        self.account = self.emulator.new_account()
        await self.shop.connect(self.type, self.account)
        self.customer = await self.account.new_customer()

    async def answer(self, delivery):
        """The text of the reply, once all of it has gone and the customer has it."""
        if isinstance(delivery, str):
            delivery = self.account.message(self.customer, delivery)
        before = await self.gateway.db.fetchval("SELECT count(*) FROM messages")
        assert await self.account.deliver(delivery) // 100 == 2
        await self.shop.messages(self.customer, before + 2)
        await self.gateway.settle()
        text = (await self.shop.messages(self.customer))[before + 1]["content"]
        await eventually(lambda: self.copies_of(text))
        return text

    async def copies_of(self, text):
        return sum(text in got for got in await self.account.received(self.customer))

    def taps(self):
        return self.account.taps(self.customer)

    async def assert_no_failure(self):
        assert await self.gateway.db.fetchval("SELECT count(*) FROM alerts") == 0
        assert await self.shop.items("/failed-sends") == []
        assert await self.shop.suggestions(self.customer) == []


async def picture(request):
    if request.match_info["name"] == "hangs.png":
        await asyncio.Event().wait()
    return web.Response(body=b"\x89PNG picture", content_type="image/png")


@pytest.fixture
async def stage(request, start_gateway):
    stage, pictures = Stage(), web.Application()
    pictures.router.add_get("/{name}", picture)
    stage.type, stage.emulator = request.param, import_module(f"tests.emulators.{request.param}").Emulator()
    async with AsyncExitStack() as stack:
        stage.plain = await stack.enter_async_context(serving(pictures))
        stage.links = stage.plain.replace("http:", "https:")  # only passed on: fetching one fails
        await stage.emulator.start()
        stack.push_async_callback(stage.emulator.stop)
        model = request.getfixturevalue("model").settings if "model" in request.fixturenames else {}
        await stage.open(await start_gateway(**stage.emulator.settings, **model))
        stack.push_async_callback(stage.gateway.stop)
        yield stage


@on(*WITH_CARDS)
async def test_a_product_is_shown_once_and_ordered_by_taps(stage):
    text = await stage.answer("nón cói giá bao nhiêu")
    assert "90.000đ" in text and await stage.copies_of(text) == 1
    assert "Nón cói" in await stage.answer("nón cói còn không")
    if stage.account.pictures:
        assert stage.account.pictures(stage.customer) == [f"{stage.links}/hat.png"]
    [take] = stage.taps()
    assert "Nón cói: 1 × 90.000đ" in await stage.answer(take)
    assert "đọc lại đơn" in await stage.answer(RECIPIENT)
    _, yes = stage.taps()
    assert "đã lên đơn" in await stage.answer(yes)
    [order] = await stage.shop.items(f"{stage.shop.assistant}/orders")
    assert (order["total"], len(stage.taps())) == (90_000, 2)
    said = [one["content"] for one in await stage.shop.messages(stage.customer) if one["sender_type"] == "contact"]
    assert said[2:] == ["Lấy Nón cói", RECIPIENT, "Xác nhận"]
    await stage.assert_no_failure()


@on(*WITH_CARDS)
async def test_several_products_fit_the_platforms_limits_and_a_long_name_comes_back_whole(stage):
    text = await stage.answer("shop có túi nào")
    assert (await stage.shop.conversation(stage.customer))["last_message_preview"] == text[:160]
    _, long = stage.taps()
    assert f"{LONG_NAME}: 1 × 950.000đ" in await stage.answer(long)


@on(*WITH_CARDS)
async def test_what_is_sold_out_and_has_no_picture_costs_no_message(stage):
    await stage.answer("khăn lụa còn không")
    assert stage.taps() == [] and len(await stage.shop.messages(stage.customer)) == 2


@on(*(name for name in WITH_CARDS if name != "website"))
async def test_refused_cards_and_buttons_cost_the_text_nothing_and_alert_nobody(stage):
    stage.account.takes_cards = False
    assert await stage.copies_of(await stage.answer("nón cói giá bao nhiêu")) == 1
    await stage.answer("lấy 1 nón cói")
    assert await stage.copies_of(await stage.answer(RECIPIENT)) == 1
    assert "đã lên đơn" in await stage.answer("xác nhận")
    messages = await stage.shop.messages(stage.customer)
    assert not any("cards" in one["metadata"] for one in messages if one["status"] != "failed")
    await stage.assert_no_failure()


@on("email")
async def test_email_gets_the_text_alone(stage):
    await stage.answer("áo sơ mi giá bao nhiêu")
    assert [one["metadata"].get("cards") for one in await stage.shop.messages(stage.customer)] == [None, None]


@on("website")
async def test_a_tap_leaves_the_choice_of_size_to_the_customer_in_english_too(stage):
    await stage.answer("Hello, how much is the áo sơ mi please?")
    [take] = stage.taps()
    assert "M, L" in await stage.answer(take)
    assert (await stage.shop.messages(stage.customer))[2]["content"] == "I'll take Áo sơ mi"


@on("website")
async def test_with_no_sale_module_a_card_has_no_button(stage):
    await stage.shop.delete(f"{stage.shop.assistant}/modules/sale")
    await stage.answer("nón cói giá bao nhiêu")
    assert (stage.taps(), stage.account.pictures(stage.customer)) == ([], [f"{stage.links}/hat.png"])


@on("line")
async def test_line_gets_the_text_and_its_cards_in_one_free_reply(stage):
    await stage.answer("shop có túi nào")
    [(way, _, messages)] = stage.account.sent
    assert (way, [message["type"] for message in messages]) == ("reply", ["text", "flex"])


@on("whatsapp")
async def test_whatsapp_gets_one_message_with_the_picture_or_without_one_that_hangs(stage):
    await stage.answer("dép mây giá bao nhiêu")
    await stage.answer("ví cói giá bao nhiêu")
    assert ["header" in sent["interactive"] for sent in stage.account.sent] == [True, False]


@on("telegram")
async def test_telegram_gets_several_pictures_as_one_album(stage):
    await stage.answer("nón cói với túi vải giá sao")
    assert stage.account.pictures(stage.customer) == [f"{stage.links}/hat.png", f"{stage.links}/bag.png"]
    sends = [method for method, _ in stage.account.calls if method.startswith("send") and method != "sendChatAction"]
    assert sends == ["sendMessage", "sendMediaGroup"]


@on("telegram")
async def test_cards_that_hang_or_fail_for_now_are_not_tried_again(stage, monkeypatch):
    stage.account.refuse(502, "Bad Gateway", method="sendPhoto")
    await stage.answer("nón cói giá bao nhiêu")
    monkeypatch.setattr(sending, "CARDS_SECONDS", 0.05)
    stage.account.api_send_photo = lambda **_: asyncio.Event().wait()
    await stage.answer("túi vải giá bao nhiêu")
    cards = [one for one in await stage.shop.messages(stage.customer) if one["content_type"] == "cards"]
    assert [one["error_code"] for one in cards] == ["retry", "unknown_outcome"]
    await stage.assert_no_failure()


@on("viber")
async def test_cards_that_fail_after_they_were_accepted_alert_nobody(stage):
    await stage.answer("nón cói giá bao nhiêu")
    await stage.account.deliver(stage.account.receipt("failed", stage.account.sent[-1], desc="old client"))
    assert (await stage.shop.messages(stage.customer))[-1]["status"] == "failed"
    await stage.assert_no_failure()


@on("facebook")
async def test_an_early_echo_of_cards_on_instagram_is_no_staff_reply(stage):
    stage.account = stage.emulator.new_account(instagram=True)
    await stage.shop.connect("facebook", stage.account)
    stage.customer = await stage.account.new_customer(instagram=True)
    stage.account.echo_first()
    await stage.answer("shop có túi nào")
    assert [one["sender_type"] for one in await stage.shop.messages(stage.customer)] == ["contact", "ai", "ai"]
    assert "90.000đ" in await stage.answer("nón cói giá bao nhiêu")


@on("facebook")
async def test_a_models_history_has_the_text_and_not_the_cards(model, stage):
    model.will(Answer("Dạ Nón cói giá 90.000đ ạ."))
    await stage.answer("nón cói giá bao nhiêu")
    assert (await stage.shop.messages(stage.customer))[-1]["content"] == "Nón cói\n90.000đ"
    asked = len(model.calls())
    await say(stage.account, stage.customer, "đội đi biển hợp không")
    await stage.gateway.settle()
    prompt = model.calls()[asked].prompt
    assert "Dạ Nón cói giá 90.000đ ạ." in prompt and "Nón cói\n90.000đ" not in prompt
