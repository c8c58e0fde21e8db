import asyncio
import json
import subprocess
import sys
import time
from contextlib import asynccontextmanager, suppress

import pytest
from multidict import CIMultiDict
from telegram import Bot, InlineKeyboardButton, InlineKeyboardMarkup
from telegram.error import BadRequest, Forbidden, InvalidToken

from adapters.contract import Webhook
from adapters.errors import Failure, PlatformError
from adapters.outgoing import Chat, Outgoing
from adapters.telegram import Telegram
from config.errors import Unavailable
from tests.adapters.support import build
from tests.emulators.base import eventually

HOOK = "https://shop.example/hooks/telegram/1"


@asynccontextmanager
async def listening(adapter):
    task = asyncio.create_task(adapter.listen())
    yield task
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task


def texts(adapter):
    return [event.text for event in adapter.host.events]


async def screened(adapter, *deliveries):
    return await adapter.screen([event for each in deliveries for event in adapter.parse(json.loads(each.body))])


def test_aiogram_is_not_loaded_until_a_bot_is_used():
    code = "import sys, adapters.telegram; sys.exit('aiogram' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_event_loop_runs_while_aiogram_loads():
    code = """if True:
        import asyncio, sys, adapters.telegram.loading as loading

        async def main():
            loaded, turns_meanwhile = asyncio.create_task(loading.load_client()), 0
            while not loaded.done():
                turns_meanwhile += "aiogram" in sys.modules and not hasattr(sys.modules["aiogram"], "Bot")
                await asyncio.sleep(0.001)
            assert turns_meanwhile and loaded.result().__name__ == "Client"

        asyncio.run(main())"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_only_the_registered_secret_verifies(adapter):
    def verifies(**headers):
        return adapter.verify(Webhook(b"{}", CIMultiDict({k.replace("_", "-"): v for k, v in headers.items()})))

    assert verifies(x_telegram_bot_api_secret_token="hook-secret")
    assert not verifies(x_telegram_bot_api_secret_token="hook-secrét")
    assert not verifies()


async def test_upkeep_registers_every_time_and_release_undoes_it(adapter, bot):
    adapter.account.webhook_url = HOOK
    assert not adapter.listens
    await adapter.upkeep()
    bot.webhook = {}
    await adapter.upkeep()
    assert bot.webhook.items() >= {"url": HOOK, "secret_token": "hook-secret", "max_connections": 100}.items()
    assert {"message", "callback_query", "business_message"} <= set(bot.webhook["allowed_updates"])
    await adapter.release()
    assert not bot.webhook
    assert not any("drop_pending_updates" in arguments for _, arguments in bot.calls)


async def test_upkeep_warns_while_telegram_cannot_deliver(adapter, bot):
    adapter.account.webhook_url = HOOK
    await adapter.upkeep()
    bot.webhook_error = {"pending_update_count": 3, "last_error_message": "SSL error"}
    bot.webhook_error["last_error_date"] = int(time.time()) - 60
    await adapter.upkeep()  # that failure dates from before the start
    bot.webhook_error["last_error_date"] = int(time.time())
    with pytest.raises(PlatformError) as raised:
        await adapter.upkeep()
    assert "SCAPBOT_PUBLIC_URL" in raised.value.explain("vi")
    assert "SSL error" in raised.value.explain("en")


async def test_polling_replaces_an_old_webhook_and_takes_a_backlog_in_order(adapter, bot, customer):
    for number in range(250):
        await bot.deliver(bot.message(customer, str(number)))
    bot.webhook = {"url": HOOK}
    assert adapter.listens
    async with listening(adapter):
        await eventually(lambda: not bot.pending)
    assert texts(adapter) == [str(number) for number in range(250)]


async def test_nothing_is_confirmed_before_it_is_stored(adapter, bot, customer, monkeypatch):
    async def refuse(events):
        raise Unavailable("The database is down.")

    await bot.deliver(bot.message(customer, "alo"))
    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(adapter.host, "submit", refuse)
        await adapter.listen()
    async with listening(adapter):
        await eventually(lambda: not bot.pending)
    assert texts(adapter) == ["alo"]


async def test_ids_may_start_again_lower_after_a_quiet_spell(adapter, emulator, bot, customer):
    emulator.longest_poll = 0.02
    async with listening(adapter):
        await bot.deliver(bot.message(customer, "before"))
        await eventually(lambda: not bot.pending)
        polls = len(bot.calls)
        await eventually(lambda: len(bot.calls) > polls)
        bot.last_update_id = 5
        await bot.deliver(bot.message(customer, "after"))
        await eventually(lambda: not bot.pending)
    assert texts(adapter) == ["before", "after"]


async def test_an_update_that_cannot_be_read_does_not_come_back(adapter, bot, customer, monkeypatch):
    parse = adapter.parse
    monkeypatch.setattr(adapter, "parse", lambda update: update["message"] and parse(update))
    await bot.deliver(bot.unknown_event())
    await bot.deliver(bot.message(customer, "alo"))
    async with listening(adapter):
        await eventually(lambda: not bot.pending)
    assert texts(adapter) == ["alo"]


async def test_a_second_poller_is_named_as_the_cause(adapter, services, bot):
    first = asyncio.create_task(adapter.listen())
    await eventually(lambda: len(bot.calls) == 2)
    async with listening(build(Telegram, services, bot.credentials, str(bot.id))):
        with pytest.raises(PlatformError) as raised:
            await first
    assert raised.value.explain("en").startswith("Another program")


async def test_plain_messages_are_screened_without_a_call(adapter, bot, customer):
    assert len(await screened(adapter, bot.message(customer, "alo"))) == 1
    assert bot.calls == []


async def test_an_album_is_answered_once_even_if_its_first_item_comes_again(adapter, bot, customer):
    items = [bot.message(customer, photo=[bot.new_file(b"x")], media_group_id="9") for _ in range(3)]
    assert [event.needs_answer for event in await screened(adapter, items[0], *items)] == [True, True, False, False]
    captioned = bot.message(customer, photo=[bot.new_file(b"x")], media_group_id="9", caption="giá?")
    assert (await screened(adapter, captioned))[0].needs_answer


async def test_only_approved_business_owners_are_served(services, bot, customer):
    listed, linked, stranger = [await bot.new_customer() for _ in range(3)]
    adapter = build(Telegram, services, bot.credentials, str(bot.id), options={"business_owners": [listed]})
    adapter.host.staff |= {linked, customer}
    connections = {owner: bot.connect_business(owner) for owner in (listed, linked, stranger)}
    messages = [bot.business_message(connection, customer, owner) for owner, connection in connections.items()]
    unknown = bot.business_message("gone", customer, "x")
    assert [event.text for event in await screened(adapter, *messages, unknown)] == [listed, linked]
    adapter.host.staff.remove(linked)
    assert [event.text for event in await screened(adapter, *messages)] == [listed]
    assert len(bot.calls) == 4


async def test_a_business_message_comes_again_if_its_owner_cannot_be_asked(adapter, bot, customer):
    adapter.host.staff.add(owner := await bot.new_customer())
    message = bot.business_message(bot.connect_business(owner), customer, "alo")
    bot.refuse(502, "Bad Gateway", method="getBusinessConnection")
    with pytest.raises(PlatformError):
        await screened(adapter, message)
    assert len(await screened(adapter, message)) == 1


async def test_a_business_reply_needs_the_right_and_a_recent_message(adapter, bot, customer):
    owner, silent = await bot.new_customer(), await bot.new_customer()
    connection = bot.connect_business(owner)
    [event] = adapter.parse(json.loads(bot.business_message(connection, customer, "alo").body))
    assert adapter.rules(event.thread).window.days == 1
    await adapter.send(Outgoing(None, Chat(customer, event.thread), "Dạ"))
    assert bot.sent[0]["business_connection_id"] == connection
    for can_reply, failure in ((True, Failure.WINDOW_CLOSED), (False, Failure.ACCOUNT)):
        bot.connections[connection]["rights"]["can_reply"] = can_reply
        with pytest.raises(PlatformError) as raised:
            await adapter.send(Outgoing(None, Chat(silent, event.thread), "Dạ"))
        assert raised.value.failure is failure
    assert "Telegram Business" in raised.value.explain("en")


async def test_python_telegram_bot_takes_the_emulator_for_telegram(emulator, bot, customer):
    urls = {"base_url": f"{emulator.url}/bot", "base_file_url": f"{emulator.url}/file/bot"}
    async with Bot(bot.token, **urls) as other:
        assert other.id == bot.id
        keyboard = InlineKeyboardMarkup([[InlineKeyboardButton("Mua", callback_data="buy")]])
        assert (await other.send_message(customer, "Dạ", reply_markup=keyboard)).reply_markup == keyboard
        await bot.deliver(bot.message(customer, document=bot.new_file(b"bill")))
        await bot.deliver(bot.tap(customer, "Mua"))
        file, tap = await other.get_updates()
        assert await (await file.message.document.get_file()).download_as_bytearray() == b"bill"
        assert await tap.callback_query.answer()
        assert await other.get_updates(offset=tap.update_id + 1) == ()
        await other.set_webhook(HOOK, secret_token="s", max_connections=100)
        assert (await other.get_webhook_info()).url == HOOK
        with pytest.raises(BadRequest, match="parse entities"):
            await other.send_message(customer, "size_M", parse_mode="Markdown")
        bot.block(customer)
        with pytest.raises(Forbidden):
            await other.send_message(customer, "Dạ")
        bot.revoke()
        with pytest.raises(InvalidToken):
            await other.get_me()
