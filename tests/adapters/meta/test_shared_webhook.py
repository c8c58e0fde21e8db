"""Many shops behind Meta's one URL, through a whole gateway."""

import json

import pytest

from tests.adapters.meta.support import open_shop, running
from tests.emulators import facebook, whatsapp
from tests.emulators.meta import App


@pytest.fixture(params=[facebook, whatsapp], ids=["facebook", "whatsapp"])
async def emulator(request):
    async with running(request.param.Emulator()) as emulator:
        yield emulator


async def inbox(shop):
    return sorted(conversation["last_message_preview"] for conversation in await shop.conversations())


async def test_each_shop_gets_only_its_own_events_signed_with_its_own_secret(emulator, start_gateway):
    gateway, app = await start_gateway(**emulator.settings), App()
    first, second, stranger, rival = (emulator.new_account(its_app) for its_app in (app, app, app, App()))
    shops = [await open_shop(gateway, account, ai_mode_enabled=False) for account in (first, second, rival)]

    def batch(signer, *said):
        return signer.app.delivery(signer.topic, [account.entry(f"VN.{text}", text) for account, text in said])

    assert await first.deliver(batch(first, (first, "a"), (stranger, "b"), (second, "c"), (first, "d"))) == 200
    assert await rival.deliver(batch(rival, (first, "forged"))) == 403
    assert await rival.deliver(batch(rival, (second, "smuggled"), (rival, "e"))) == 200
    assert [await inbox(shop) for shop in shops] == [["a", "d"], ["c"], ["e"]]


async def test_a_claim_that_meta_does_not_confirm_leaves_the_account_to_its_owner(emulator, start_gateway):
    gateway = await start_gateway(**emulator.settings)
    owner, rival, shop = emulator.new_account(), emulator.new_account(), await gateway.sign_up()
    id_name = next(name for name, value in owner.credentials.items() if value == owner.id)
    for credentials in (rival.credentials | {id_name: owner.id}, owner.credentials | {"app_secret": "made-up"}):
        body = {"type": owner.hook, "credentials": credentials}
        refusal = await shop.post(f"{shop.assistant}/platforms", body, expect=400)
        assert "did not confirm" in refusal["error"]["message"] and owner.token not in json.dumps(refusal)
    await open_shop(gateway, owner)
    assert (owner.platform["status"], owner.platform["error_message"]) == ("active", None)


async def test_the_shown_verify_token_passes_the_handshake_before_anything_is_connected(emulator, start_gateway):
    gateway = await start_gateway(**emulator.settings)
    types = await (await gateway.sign_up()).items("/platform-types")
    shown = next(kind for kind in types if kind["type"] == emulator.new_account().hook)
    query = {"hub.mode": "subscribe", "hub.challenge": "77", "hub.verify_token": shown["setup"]["verify_token"]}
    async with gateway.http.get(shown["webhook_url"], params=query) as response:
        assert await response.text() == "77"
