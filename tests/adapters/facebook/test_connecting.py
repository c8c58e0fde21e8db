from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest
from aiohttp import web
from pydantic import ValidationError

from adapters.contract import Identity, Webhook
from adapters.errors import Failure
from adapters.facebook import Facebook
from adapters.facebook.page import PageCredentials
from adapters.meta.webhook import verify_token
from config.errors import Refusal
from config.settings import Settings
from tests.adapters.meta.support import failure_of
from tests.adapters.support import build, open_services
from tests.emulators.base import serving
from tests.emulators.facebook import User
from tests.emulators.meta import App, Refused

CALLBACK = "https://shop.example/oauth/facebook/callback"


def identify(services, page, **changes):
    return Facebook.identify(PageCredentials(**page.credentials | changes), services)


@pytest.fixture
async def hook_url(services):
    application = web.Application()
    application.add_routes(Facebook.routes(services, None))
    async with serving(application) as url:
        yield f"{url}/hooks/facebook"


async def test_a_page_is_identified_with_its_instagram_account(services, page):
    assert await identify(services, page) == Identity(page.id, page.name, page.instagram_id)


async def test_a_page_is_claimed_only_by_its_own_token_and_that_apps_secret(services, emulator, page):
    for changes in (
        {"app_secret": "made-up"},
        {"app_secret": None},  # the operator's secret, which is not this app's
        {"page_id": emulator.new_account().id},
        {"page_id": "me"},
        {"page_access_token": emulator.issue(page.app, User([page], []))},
    ):
        error = await failure_of(identify(services, page, **changes))
        assert (error.failure, error.advice) == (Failure.CREDENTIALS, "adapters.facebook.unconfirmed")


async def test_a_token_that_meta_quotes_back_is_not_repeated(services, page):
    error = await failure_of(identify(services, page, page_access_token="EAAmistyped"))
    assert error.failure is Failure.CREDENTIALS and "EAAmistyped" not in error.explain("en")


async def test_an_outage_is_not_taken_for_wrong_credentials(services, emulator, page):
    emulator.refusals["me",] = Refused(2, status=503)
    assert (await failure_of(identify(services, page))).failure is Failure.RETRY


@pytest.mark.parametrize("changes", [{"page_id": "1/../2"}, {"page_id": "1?a"}, {"app_secret": " "}, {"app_id": "."}])
def test_malformed_credentials_are_refused(page, changes):
    with pytest.raises(ValidationError):
        PageCredentials(**page.credentials | changes)


async def test_with_no_secret_anywhere_nothing_is_claimed_or_verified(emulator, page):
    async with open_services(**emulator.settings) as services:
        assert (await failure_of(identify(services, page, app_secret=None))).advice == "adapters.facebook.no_app_secret"
        adapter = build(Facebook, services, page.credentials | {"app_secret": None}, page.id)
        unsigned = App(secret="").sign(b"{}")
        assert not adapter.verify(Webhook(unsigned.body, unsigned.headers))
        with pytest.raises(Refusal, match="SCAPBOT_META_APP_ID"):
            Facebook.authorize_url(services.settings, CALLBACK, "state", "verifier")


async def sign_in(services, emulator, pages):
    back = emulator.approve(Facebook.authorize_url(services.settings, CALLBACK, "state", "verifier"), pages)
    return await Facebook.exchange(services, CALLBACK, parse_qs(urlsplit(back).query)["code"][0], "verifier")


async def test_signing_in_offers_every_page_and_never_the_operators_secret(services, emulator):
    pages = [emulator.new_account(emulator.operator_app) for _ in range(60)]
    pages[0].in_portfolio = True
    grants = await sign_in(services, emulator, pages)
    assert [grant.name for grant in grants] == [page.name for page in pages]
    assert {grant.credentials.app_secret for grant in grants} == {None}
    assert (await Facebook.identify(grants[-1].credentials, services)).external_id == pages[-1].id


async def test_a_sign_in_that_gives_nothing_says_why(services, emulator):
    assert (await failure_of(sign_in(services, emulator, []))).advice == "adapters.facebook.no_pages"
    assert (
        await failure_of(Facebook.exchange(services, CALLBACK, "used", ""))
    ).advice == "adapters.facebook.sign_in_failed"


def test_the_sign_in_page_is_facebooks_own():
    settings = Settings(_env_file=None, meta_app_id="123", meta_app_secret="the operator's")
    assert Facebook.authorize_url(settings, CALLBACK, "s", "v").startswith(
        "https://www.facebook.com/v26.0/dialog/oauth?"
    )


async def test_the_handshake_needs_the_verify_token_and_answers_in_plain_text(services, hook_url):
    query = {"hub.mode": "subscribe", "hub.challenge": "<b>1</b>", "hub.verify_token": verify_token(services)}
    async with services.http.get(hook_url, params=query) as response:
        assert (await response.text(), response.content_type) == ("<b>1</b>", "text/plain")
    async with services.http.get(hook_url, params=query | {"hub.verify_token": "sai mã"}) as response:
        assert response.status == 403


async def test_upkeep_subscribes_again_and_release_undoes_it(adapter, page):
    await adapter.upkeep()
    assert {"messages", "message_echoes", "standby", "feed"} <= set(page.subscribed)
    await adapter.release()
    assert page.subscribed == []


async def test_upkeep_sets_the_apps_callback_and_follows_a_new_public_url(connect, page, hook_url):
    adapter = connect({"app_id": page.app.id}, webhook_url=f"{hook_url}?former")
    await adapter.upkeep()
    adapter.account = replace(adapter.account, webhook_url=hook_url)
    await adapter.upkeep()
    assert page.app.subscriptions == {
        topic: {"callback_url": hook_url, "active": True} for topic in ("page", "instagram")
    }
    page.app.subscriptions["page"]["active"] = False
    await adapter.upkeep()
    assert page.app.subscriptions["page"]["active"]


async def test_another_servers_callback_is_left_and_the_owner_is_told_what_to_paste(connect, page, hook_url):
    page.app.subscriptions["page"] = theirs = {"callback_url": "https://other.example/hook", "active": True}
    error = await failure_of(connect({"app_id": page.app.id}, webhook_url=hook_url).upkeep())
    assert hook_url in error.explain("vi") and page.app.subscriptions["page"] is theirs


async def test_a_mistyped_app_id_does_not_mark_the_page_dead(connect, page):
    await connect({"app_id": "1"}).upkeep()
    assert page.subscribed


async def test_what_upkeep_warns_of(adapter, connect, emulator, page):
    assert (await failure_of(connect(webhook_url=None).upkeep())).advice == "adapters.meta.no_public_url"
    assert (await failure_of(connect(linked_id=None).upkeep())).advice == "adapters.facebook.instagram_changed"
    emulator.refusals[page.id, "subscribed_apps"] = Refused(200)
    assert (await failure_of(adapter.upkeep())).advice == "adapters.facebook.not_subscribed"
    page.revoke()
    assert (await failure_of(adapter.upkeep())).failure is Failure.CREDENTIALS
