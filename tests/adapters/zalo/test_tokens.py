import time
from uuid import uuid4

import pytest
from aiohttp import web
from pydantic import ValidationError

from adapters.errors import Failure, PlatformError
from adapters.outgoing import Chat, Outgoing
from adapters.zalo import Zalo
from adapters.zalo.account import ZaloCredentials
from config.errors import Refusal
from tests.adapters.support import build, open_services

HOUR = 3600


def with_hours_left(oa, services, hours):
    credentials = ZaloCredentials(**oa.credentials).expiring_at(int(time.time() + hours * HOUR))
    return build(Zalo, services, credentials.model_dump(mode="json"), oa.oa_id)


async def reply(zalo, oa):
    oa.message("7", "chào")
    return await zalo.send(Outgoing(uuid4(), Chat("7"), "Dạ"))


async def test_a_working_pasted_token_is_kept_at_first_and_refreshed_later(oa, services, monkeypatch):
    identity = await Zalo.identify(ZaloCredentials(**oa.credentials), services)
    assert (identity.external_id, identity.name, len(oa.calls)) == (oa.oa_id, "Tiệm Mây", 1)
    zalo = build(Zalo, services, identity.credentials.model_dump(), oa.oa_id)
    await zalo.upkeep()
    assert oa.refreshes == 0
    later = time.time() + 2 * HOUR
    monkeypatch.setattr(time, "time", lambda: later)
    await zalo.upkeep()
    await zalo.upkeep()
    assert (oa.refreshes, zalo.host.rotated.refresh_token) == (1, oa.refresh_token)


async def test_an_expired_pasted_token_is_refreshed_on_connecting(oa, services):
    oa.expire_access_token()
    identity = await Zalo.identify(ZaloCredentials(**oa.credentials), services)
    assert identity.credentials.refresh_token == oa.refresh_token != oa.credentials["refresh_token"]


async def test_tokens_pasted_over_stored_ones_do_not_inherit_their_expiry(oa, services):
    stored = with_hours_left(oa, services, -1).account.credentials.model_dump()
    identity = await Zalo.identify(ZaloCredentials(**stored | oa.revoke()), services)
    await build(Zalo, services, identity.credentials.model_dump(), oa.oa_id).upkeep()
    assert oa.refreshes == 0


async def test_checking_stored_credentials_never_spends_the_refresh_token(oa, services):
    oa.expire_access_token()
    with pytest.raises(PlatformError, match="-216"):
        await Zalo.identify(with_hours_left(oa, services, 1).account.credentials, services)
    assert oa.refreshes == 0


@pytest.mark.parametrize(("field", "words"), [("oa_id", "another Official Account"), ("app_secret", "Settings page")])
async def test_a_wrong_field_is_named(oa, services, field, words):
    with pytest.raises(PlatformError) as refusal:
        await Zalo.identify(ZaloCredentials(**{**oa.credentials, field: "123"}), services)
    assert words in refusal.value.explain("en")


@pytest.mark.parametrize("missing", ["app_id", "app_secret", "oa_secret_key"])
def test_a_pasted_app_never_borrows_the_operators_secrets(oa, missing):
    with pytest.raises(ValidationError, match="go together"):
        ZaloCredentials(**{**oa.credentials, missing: None})


async def test_without_an_operators_app_the_settings_are_named():
    async with open_services() as services:
        with pytest.raises(Refusal, match="SCAPBOT_ZALO_APP_ID"):
            Zalo.authorize_url(services.settings, "https://shop.example/back", "state", "v" * 43)
        with pytest.raises(PlatformError) as refusal:
            await Zalo.identify(ZaloCredentials(oa_id="1", access_token="a", refresh_token="r"), services)
        assert "oa_secret_key" in refusal.value.explain("vi")


@pytest.mark.parametrize(("hours", "refreshes"), [(20, 0), (7, 1)])
async def test_refreshes_hours_early(oa, services, hours, refreshes):
    await with_hours_left(oa, services, hours).upkeep()
    assert oa.refreshes == refreshes


@pytest.mark.parametrize("code", [-216, -220, -124])
async def test_a_refused_token_is_refreshed_and_the_send_repeated(zalo, oa, code):
    oa.refuse_next_send(code)
    await reply(zalo, oa)
    assert (oa.refreshes, await oa.received("7")) == (1, ["Dạ"])


async def test_it_is_refreshed_only_once(zalo, oa):
    oa.refuse_next_send(-216)
    oa.refuse_next_send(-216)
    with pytest.raises(PlatformError) as refusal:
        await reply(zalo, oa)
    assert (refusal.value.failure, oa.refreshes) == (Failure.CREDENTIALS, 1)


@pytest.mark.parametrize("has_expired", [False, True])
async def test_tokens_stored_by_another_worker_are_tried_first(zalo, oa, has_expired):
    zalo.host.rotated = ZaloCredentials(**oa.revoke())
    if has_expired:
        oa.expire_access_token()
    await reply(zalo, oa)
    assert (oa.refreshes, await oa.received("7")) == (has_expired, ["Dạ"])


@pytest.mark.parametrize(
    ("status", "body", "failure"),
    [
        (200, '{"error_name": "No"}', Failure.ACCOUNT),
        (200, "", Failure.ACCOUNT),
        (200, '{"access_token": "only one", "refresh_token": ""}', Failure.ACCOUNT),
        (503, "", Failure.RETRY),
    ],
)
async def test_a_failed_early_refresh_warns_and_keeps_the_good_tokens(oa, services, status, body, failure):
    zalo, oa.token_answer = with_hours_left(oa, services, 3), lambda: web.Response(status=status, text=body)
    with pytest.raises(PlatformError) as warning:
        await zalo.upkeep()
    assert (warning.value.failure, zalo.host.rotated) == (failure, None)
    assert await reply(zalo, oa)


async def test_a_code_needs_its_own_verifier_and_the_grant_holds_no_app_secret(emulator, services):
    oa = emulator.signed_in = emulator.new_account(emulator.operator_app)

    async def exchange(verifier):
        url = Zalo.authorize_url(services.settings, f"{emulator.url}/back", "state", "v" * 43)
        async with emulator.http.get(url) as response:
            return await Zalo.exchange(services, "", response.url.query["code"], verifier)

    with pytest.raises(PlatformError):
        await exchange("w" * 43)
    [grant] = await exchange("v" * 43)
    stored = grant.credentials.model_dump(exclude_none=True)
    assert stored.keys() == {"oa_id", "access_token", "refresh_token", "expiry"}
    oa.expire_access_token()
    assert await reply(build(Zalo, services, stored, oa.oa_id), oa)
