import re

import pytest
from pydantic import SecretStr

from config.errors import Refusal
from storage.operations.rotation import rotate
from storage.valkey import WAITING, Valkey
from storage.vault import SEALED, Vault
from tests.data import ANSWER, QUESTION, all_rows, scapbot, stocked_shop
from tests.emulators import website
from tests.emulators.base import eventually
from tests.harness import Gateway, ask, form, received, say
from tests.valkey_server import running_valkey

OLD, NEW = "o" * 32, "n" * 32


async def test_bots_widgets_and_sign_ins_go_on_and_the_old_key_opens_nothing(settings, telegram):
    gateway, site = await Gateway.start(settings, **telegram.settings), website.Emulator()
    await site.start()
    (shop, bot), widget = await stocked_shop(gateway, telegram), site.new_account()
    await shop.connect("website", widget)
    visitor, old = await widget.new_customer(), (settings.home / "secret.key").read_text()
    await say(widget, visitor, QUESTION)
    await gateway.settle()
    await gateway.db.execute(
        "UPDATE platforms SET cursor = jsonb_build_object('a', credentials) WHERE type = 'website'"
    )
    with pytest.raises(Refusal, match="stop it first"):
        await rotate(settings)
    await gateway.stop()

    assert (await scapbot(settings, "rotate-key", "--keep-links"))[0] == 0

    with pytest.raises(Refusal, match="secret key"):
        await Gateway.start(settings, secret_key=old)
    gateway = await Gateway.start(settings, port=int(shop.url.rpartition(":")[2]), **telegram.settings)
    try:
        shop.http, sealed = gateway.http, re.findall(SEALED, str(await all_rows(gateway.db)))
        assert len(sealed) == 8 and all(map(gateway.app.vault.opens, sealed)) and not any(map(Vault(old).opens, sealed))
        assert await ask(bot, await bot.new_customer(), QUESTION) == ANSWER
        assert await received(widget, visitor, 1) == [ANSWER]
        assert await ask(widget, visitor, QUESTION) == ANSWER
        domains = {"allowed_domains": ["shop.example", "other.example"]}
        await shop.patch(f"/platforms/{widget.platform['id']}", {"credentials": domains})
    finally:
        await site.stop()
        await gateway.stop()


async def test_by_default_nothing_that_the_old_keys_signed_is_accepted(settings, telegram):
    async def file_status(url):
        async with gateway.http.get(url) as answer:
            return answer.status

    async def file_url():
        return (await shop.messages(visitor))[-1]["attachments"][0]["url"]

    async def verify_token():
        return next(kind for kind in await shop.items("/platform-types") if kind["type"] == "facebook")["setup"]

    gateway, site = await Gateway.start(settings, **telegram.settings), website.Emulator()
    await site.start()
    (shop, bot), widget = await stocked_shop(gateway, telegram), site.new_account()
    await shop.connect("website", widget)
    await say(widget, visitor := await widget.new_customer(), QUESTION)
    await gateway.settle()
    await shop.post(f"/conversations/{(await shop.conversation(visitor))['id']}/messages", data=form(b"x", "a.txt"))
    link, token, webhook = await file_url(), await verify_token(), dict(bot.webhook)
    signed_before = bot.message(await bot.new_customer(), QUESTION)
    fingerprint_key = gateway.app.applier.fingerprint_key
    await gateway.stop()

    await rotate(settings)

    gateway = await Gateway.start(settings, port=int(shop.url.rpartition(":")[2]), **telegram.settings)
    try:
        shop.http = gateway.http
        assert (await file_status(link), await file_status(await file_url())) == (404, 200)
        assert await verify_token() != token
        assert await widget.deliver(widget.message(visitor, QUESTION)) == 401
        assert await ask(widget, await widget.new_customer(), QUESTION) == ANSWER
        await shop.patch(f"/platforms/{widget.platform['id']}", {"credentials": {"allowed_domains": ["a.example"]}})
        async with gateway.http.post(webhook["url"], data=signed_before.body, headers=signed_before.headers) as answer:
            assert answer.status == 403
        await eventually(lambda: bot.webhook != webhook)
        assert await ask(bot, await bot.new_customer(), QUESTION) == ANSWER
        assert gateway.app.applier.fingerprint_key == fingerprint_key  # or `apply` would put old credentials back
    finally:
        await site.stop()
        await gateway.stop()


async def test_the_operators_key_needs_a_successor_from_the_operator(settings):
    settings = settings.model_copy(update={"secret_key": SecretStr(OLD)})
    await (await Gateway.start(settings)).stop()
    for new, words in ((None, "SCAPBOT_NEW_SECRET_KEY"), ("short", "32 characters")):
        with pytest.raises(Refusal, match=words):
            await rotate(settings, new)
    await rotate(settings, NEW)
    with pytest.raises(Refusal, match="not the one"):
        await rotate(settings, NEW)
    await (await Gateway.start(settings, secret_key=NEW)).stop()


async def test_a_rotation_that_died_after_its_commit_is_finished_by_the_next(settings):
    await (await Gateway.start(settings)).stop()
    key = settings.home / "secret.key"
    old = key.read_text()
    await rotate(settings)
    key.rename(key.with_suffix(".next"))
    key.write_text(old)
    await rotate(settings)
    await (await Gateway.start(settings)).stop()


async def test_webhooks_that_wait_in_valkey_hold_it_back(settings):
    await (await Gateway.start(settings)).stop()
    async with running_valkey() as server:
        valkey = Valkey(server.url)
        await valkey.add(WAITING, [(b"sealed with the present key", 1000)])
        await valkey.close()
        with pytest.raises(Refusal, match="Valkey holds 1"):
            await rotate(settings.model_copy(update={"valkey_url": SecretStr(server.url)}))
