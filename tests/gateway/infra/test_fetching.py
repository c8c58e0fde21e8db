import socket

import pytest
from aiohttp import web
from yarl import URL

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
    app.router.add_route("*", "/{path:.*}", answer)
    async with serving(app) as url:
        yield url, asked


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """The addresses of each name. No other name is looked up, so even a broken guard reaches only these servers."""
    known, look_up = {"localhost": ["127.0.0.1"]}, socket.getaddrinfo

    def answer(host, port, *_, **__):
        addresses = known.get(host, [host])
        options = {"type": socket.SOCK_STREAM, "flags": socket.AI_NUMERICHOST}
        return [found for address in addresses for found in look_up(address, port, **options)]

    monkeypatch.setattr(socket, "getaddrinfo", answer)
    return known


@pytest.fixture
def inside(site, monkeypatch):
    """A listener on the site's port at 127.0.0.2, which stays private while the site counts as public."""
    monkeypatch.setattr("gateway.infra.fetching.is_public", lambda address: address == "127.0.0.1")
    with socket.create_server(("127.0.0.2", URL(site[0]).port)) as listener:
        listener.setblocking(False)
        yield listener


def was_reached(listener):
    try:
        listener.accept()[0].close()
    except BlockingIOError:
        return False
    return True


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
    "host",
    [
        *("127.1", "2130706433", "0177.0.0.1", "0x7f.0.0.1", "0x7f000001", "127.0.0.1.", "１２７。０。０。１"),
        *("[::ffff:127.0.0.1]", "[::ffff:7f00:1]", "shop.test@127.0.0.1", "LOCALHOST"),
    ],
)
async def test_no_spelling_of_the_sites_address_gets_through(site, fetchers, host):
    url, asked = site[0].replace("127.0.0.1", host), site[1]
    for attempt in (lambda: fetchers[0].fetch(url), lambda: fetchers[0].post(url, b"", {})):
        with pytest.raises(Refusal, match=r"is private|not a valid URL"):
            await attempt()
    assert not asked


async def test_a_redirect_to_a_literal_address_opens_no_connection(site, fetchers, inside):
    url, asked = site
    with pytest.raises(Forbidden):
        await fetchers[0].fetch(f"{url}/hop?to={url.replace('127.0.0.1', '127.0.0.2')}/")
    assert asked == ["/hop"] and not was_reached(inside)


async def test_a_name_that_changes_its_answer_is_judged_by_the_last(site, fetchers, inside, names):
    names["shop.test"] = ["127.0.0.1"]
    assert await fetchers[0].resolve("shop.test") == "127.0.0.1"
    names["shop.test"] = ["127.0.0.2"]
    with pytest.raises(Forbidden):
        await fetchers[0].fetch(site[0].replace("127.0.0.1", "shop.test"))
    assert not was_reached(inside)


async def test_of_a_names_addresses_only_the_public_are_tried(site, fetchers, inside, names):
    names |= {"mixed.test": ["127.0.0.2", "127.0.0.1"], "private.test": ["127.0.0.2", "::ffff:127.0.0.2"]}
    assert (await fetchers[0].fetch(site[0].replace("127.0.0.1", "mixed.test"))).content.decode() == "xin chào"
    with pytest.raises(Forbidden) as refused:
        await fetchers[0].post(site[0].replace("127.0.0.1", "private.test"), b"", {})
    assert refused.value.code == "private_address" and not was_reached(inside)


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
