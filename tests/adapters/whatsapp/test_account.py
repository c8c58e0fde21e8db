import pytest
from aiohttp import web

from adapters.contract import Download, Identity
from adapters.errors import Failure
from adapters.events import Media
from adapters.whatsapp.adapter import NumberCredentials, is_meta_host
from tests.adapters.meta.support import failure_of
from tests.emulators.base import serving
from tests.emulators.meta import Refused


async def test_a_number_is_claimed_only_with_its_token_and_that_apps_secret(adapter, number):
    def identify(**changes):
        return adapter.identify(NumberCredentials(**number.credentials | changes), adapter.services)

    assert await identify() == Identity(number.id, "Tiệm Mây")
    for changes in ({"app_secret": "made-up"}, {"phone_number_id": number.emulator.new_account().id}):
        error = await failure_of(identify(**changes))
        assert (error.failure, error.advice) == (Failure.CREDENTIALS, "adapters.whatsapp.unconfirmed")


@pytest.mark.parametrize(("code", "is_confirmed"), [(131009, True), (100, False), (190, False)])
async def test_behind_a_proxy_for_messages_alone_the_send_call_confirms_a_number(adapter, number, code, is_confirmed):
    number.emulator.refusals[(number.id,)] = web.HTTPNotFound()
    number.emulator.refusals[number.id, "messages"] = Refused(code)
    identifying = adapter.identify(NumberCredentials(**number.credentials), adapter.services)
    if is_confirmed:
        assert await identifying == Identity(number.id, number.id)
    else:
        assert (await failure_of(identifying)).advice == "adapters.whatsapp.unconfirmed"


async def test_connecting_and_leaving_change_nothing_that_other_tools_depend_on(adapter, number):
    await adapter.upkeep()
    await adapter.release()
    changes = [(call.method, call.path, call.body) for call in number.emulator.calls if call.method != "GET"]
    assert changes == [("POST", (number.waba_id, "subscribed_apps"), {})] and number.subscribed


async def test_what_upkeep_warns_of(adapter, number):
    ours = adapter.account.webhook_url
    number.details["webhook_configuration"] = {"application": ours, "phone_number": "https://other.example/hook"}
    assert ours in (await failure_of(adapter.upkeep())).explain("en")
    number.details["webhook_configuration"] = {"application": ours}
    await adapter.upkeep()
    blocked = {"can_send_message": "BLOCKED"}
    number.details["health_status"] = blocked | {"entities": [blocked | {"errors": [{"error_description": "Locked"}]}]}
    assert (await failure_of(adapter.upkeep())).detail == "Locked"
    number.emulator.refusals[number.waba_id, "subscribed_apps"] = Refused(200)
    assert (await failure_of(adapter.upkeep())).advice == "adapters.whatsapp.not_subscribed"
    number.revoke()
    assert (await failure_of(adapter.upkeep())).failure is Failure.CREDENTIALS


async def test_media_is_downloaded_with_the_token(adapter, number):
    media = Media("image", number.add_media(b"picture", "image/png"))
    assert await adapter.download(media) == Download(b"picture", "image/png")


async def test_the_token_goes_to_no_other_host(adapter, number):
    visits, application = [], web.Application()

    async def visited(request):
        visits.append(request)
        return web.Response()

    application.router.add_get("/", visited)
    async with serving(application) as number.media["5"]:
        assert (await failure_of(adapter.download(Media("image", "5")))).failure is Failure.REJECTED
    assert visits == []


@pytest.mark.parametrize(
    ("url", "is_metas"),
    [
        ("https://lookaside.fbsbx.com/a?b=1", True),
        ("https://proxy.example/a", True),
        ("https://proxy.example:8443/a", False),
        ("http://lookaside.fbsbx.com/a", False),
        ("https://notfbsbx.com/a", False),
        ("https://lookaside.fbsbx.com.other.example/a", False),
        ("https://lookaside.fbsbx.com@other.example/a", False),
        ("", False),
    ],
)
def test_which_hosts_are_metas(url, is_metas):
    assert is_meta_host(url, "https://proxy.example/v26.0") is is_metas
