import pytest
from aiohttp import web

from config.errors import Forbidden, NotFound, Refusal, TooLarge, Unavailable
from gateway.infra.fetching import Fetcher, is_public
from tests.emulators.base import serving

PRIVATE = """127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255
:: ::1 fe80::1 fc00::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1
2002:a00:1:: 2001::1 2130706433 nonsense"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_private_addresses(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["8.8.8.8", "2606:4700::1111", "::ffff:8.8.8.8"])
def test_public_addresses(address):
    assert is_public(address)


@pytest.fixture
async def site():
    """Its URL, and the paths that were asked for."""
    asked = []

    async def answer(request):
        asked.append(request.path)
        if request.path == "/endless":
            response = web.StreamResponse()
            await response.prepare(request)
            for _ in range(100):
                await response.write(b"x" * 2**16)
            return response
        if request.path in ("/loop", "/hop"):
            raise web.HTTPFound(request.query.get("to", "/loop"))
        return web.Response(text="xin chào", status=int(request.query.get("status", 200)))

    app = web.Application()
    app.router.add_get("/{path:.*}", answer)
    async with serving(app) as url:
        yield url, asked


@pytest.fixture
async def fetchers():
    guarded, open_one = Fetcher(allow_private=False), Fetcher(allow_private=True)
    yield guarded, open_one
    await guarded.close()
    await open_one.close()


async def test_loopback_is_refused_by_address_and_by_name_unless_allowed(site, fetchers):
    (url, asked), (guarded, open_one) = site, fetchers
    for address in (url, url.replace("127.0.0.1", "localhost")):
        with pytest.raises(Forbidden):
            await guarded.fetch(address)
    with pytest.raises(Forbidden):
        await guarded.resolve("localhost")
    assert not asked
    assert (await open_one.fetch(url)).content.decode() == "xin chào"


async def test_a_redirect_is_checked_too(site, fetchers, monkeypatch):
    (url, asked), answers = site, iter([True])
    monkeypatch.setattr(
        "gateway.infra.fetching.is_public", lambda _: next(answers, False)
    )  # only the first hop is public
    with pytest.raises(Forbidden):
        await fetchers[0].fetch(f"{url}/hop?to={url.replace('127.0.0.1', 'localhost')}/inside")
    assert asked == ["/hop"]


@pytest.mark.parametrize(
    ("path", "refusal"),
    [("/endless", TooLarge), ("/loop", Unavailable), ("/?status=404", NotFound), ("/?status=503", Unavailable)],
)
async def test_limits_and_failures(site, fetchers, path, refusal):
    with pytest.raises(refusal):
        await fetchers[1].fetch(site[0] + path, limit=2**20)


@pytest.mark.parametrize("url", ["file:///nothing", "ftp://nowhere.invalid", "http://", "http://[bad"])
async def test_only_web_urls(fetchers, url):
    with pytest.raises(Refusal):
        await fetchers[1].fetch(url)
