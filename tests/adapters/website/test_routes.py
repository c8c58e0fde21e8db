"""The widget's calls, against the adapter alone."""

import gzip
import json
import re
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from aiohttp import ClientSession, web

from adapters.website import Website
from adapters.website.appearance import TEXTS
from adapters.website.limits import FILE_LIMIT, TEXT_LIMIT, Allowance, ConnectionLimit
from config.errors import TooFast, Unavailable
from config.throttle import network_of
from tests.adapters.support import build, open_services
from tests.emulators.base import serving
from tests.emulators.website import ORIGIN, batches, headers_of

CALLS = ["appearance", "visitors", "messages", "files", "stream"]
HELLO = {"id": "m1", "text": "xin chào"}


@pytest.fixture
async def site():
    async with open_services() as services:
        domains = {"one": ["shop.example"], "two": ["shop.example"], "closed": []}
        widgets = {name: build(Website, services, {"allowed_domains": domains[name]}, name) for name in domains}

        async def find(widget_id):
            return widgets.get(widget_id)

        app = web.Application()
        app.add_routes(Website.routes(services, SimpleNamespace(find=find)))
        async with serving(app) as url, ClientSession(url, auto_decompress=False) as http:

            async def call(name, widget="one", method="POST", headers=None, **request):
                headers = {**site.headers, **(headers or {})}
                async with http.request(method, f"/widget/{widget}/{name}", headers=headers, **request) as response:
                    assert response.headers["Access-Control-Allow-Origin"] == "*"
                    return response.status, json.loads(await response.read() or "null")

            site = SimpleNamespace(http=http, call=call, host=widgets["one"].host, headers={"Origin": ORIGIN})
            _, site.visitor = await call("visitors")
            site.headers = headers_of(site.visitor["token"])
            yield site


async def test_the_script_is_small_gzipped_and_cached(site):
    response = await site.http.get("/widget.js")
    packed = await response.read()
    assert len(packed) < 15_000
    plain = await site.http.get("/widget.js", headers={"Accept-Encoding": "identity"})
    assert gzip.decompress(packed) == await plain.read()
    assert (await site.http.get("/widget.js", headers={"If-None-Match": response.headers["ETag"]})).status == 304
    assert set(re.findall(r"\btexts\.(\w+)", await plain.text())) <= set(TEXTS)


@pytest.mark.parametrize("name", CALLS)
async def test_every_call_checks_the_site(site, name):
    assert (await site.call(name, method="OPTIONS"))[0] == 204
    for method in ("POST", "OPTIONS"):
        for origin in ("https://other.example", "null", "", "https://[", "ftp://shop.example"):
            assert (await site.call(name, method=method, headers={"Origin": origin}, json=HELLO))[0] == 403
        assert (await site.call(name, "closed", method))[0] == 403
        assert (await site.call(name, "unknown", method))[0] == 404
    assert site.host.events == []


@pytest.mark.parametrize("name", CALLS[2:])
async def test_a_token_holds_for_one_visitor_on_one_widget(site, name):
    assert (await site.call(name, "two", json=HELLO))[0] == 401
    for token in ("", "ệ.ệ", site.visitor["id"], "x" + site.visitor["token"]):
        assert (await site.call(name, headers=headers_of(token), json=HELLO))[0] == 401


async def test_a_repeated_send_has_the_same_key_but_another_visitors_does_not(site):
    _, other = await site.call("visitors")
    for token in (site.visitor["token"], site.visitor["token"], other["token"]):
        assert (await site.call("messages", headers=headers_of(token), json=HELLO))[0] == 200
    first, repeat, others = site.host.events
    assert first.key == repeat.key != others.key
    assert (first.customer.id, first.text) == (site.visitor["id"], "xin chào")


async def test_only_a_page_of_the_site_is_recorded(site):
    for url in (f"{ORIGIN}/dam-hoa", "javascript:void(0)", "https://other.example/", 7):
        await site.call("messages", json=HELLO | {"page_url": url, "page_title": "Đầm hoa"})
    page, *others = [event.referral for event in site.host.events]
    assert (page.url, page.title, others) == (f"{ORIGIN}/dam-hoa", "Đầm hoa", [None] * 3)


async def test_bad_input_is_refused(site):
    changes = [{"id": None}, {"id": "a:b"}, {"id": "a" * 65}, {"text": " \n"}, {"text": ["hi"]}]
    for body in (b"", b"{", b"[]", b"\xff", b"[" * 60_000, *(json.dumps(HELLO | change) for change in changes)):
        assert (await site.call("messages", data=body))[0] == 400
    assert (await site.call("stream", json={"after": "yesterday"}))[0] == 400
    assert (await site.call("files", data=b"", headers={"X-Message-Id": "f"}))[0] == 400
    assert site.host.events == []


async def test_the_text_limit_counts_characters(site):
    assert (await site.call("messages", json=HELLO | {"text": "👗" * TEXT_LIMIT}))[0] == 200
    status, body = await site.call("messages", json=HELLO | {"text": "a" * (TEXT_LIMIT + 1)})
    assert (status, body["error"]["message"]) == (413, "A message holds at most 4000 characters.")


@pytest.mark.parametrize(("mime_type", "kind"), [("image/png", "image"), ("image/svg+xml", "file")])
async def test_a_file_comes_with_its_message(site, mime_type, kind):
    headers = {"X-Message-Id": "f", "X-File-Name": quote("ảnh áo.png"), "Content-Type": mime_type}
    assert (await site.call("files", data=b"picture", headers=headers))[0] == 200
    [media] = site.host.events[0].media
    assert (media.kind, media.filename, media.mime_type, media.content) == (kind, "ảnh áo.png", mime_type, b"picture")


async def test_a_large_file_is_refused_though_it_states_no_length(site):
    async def chunks():
        yield bytes(FILE_LIMIT)
        yield b"!"

    assert (await site.call("files", data=chunks(), headers={"X-Message-Id": "f"}))[0] == 413


async def test_a_flood_stops_its_sender_and_not_their_neighbour(site):
    answers = [await site.call("messages", json=HELLO) for _ in range(60)]
    assert [status for status, _ in answers[:40]] == [200] * 40
    assert any(status == 429 and body["error"]["retry_after"] for status, body in answers)
    _, neighbour = await site.call("visitors")
    assert (await site.call("messages", headers=headers_of(neighbour["token"]), json=HELLO))[0] == 200


async def test_a_message_that_was_not_stored_is_not_acknowledged(site):
    async def submit(events):
        raise Unavailable("The database is away.")

    site.host.submit = submit
    assert (await site.call("messages", json=HELLO))[0] == 503


async def test_a_stream_ends_cleanly_on_a_fault_and_when_its_time_is_up(site, monkeypatch):
    async def follow(customer_id, after):
        yield []
        yield []
        raise RuntimeError("the database is away")

    async def read():
        response = await site.http.post("/widget/one/stream", headers=site.headers)
        return [messages async for messages in batches(response)]

    site.host.follow = follow
    assert await read() == [[], []]
    monkeypatch.setattr("adapters.website.routes.STREAM_SECONDS", 0)
    assert await read() == [[]]


def test_new_tokens_do_not_lift_an_addresss_limit():
    allowance = Allowance(visitor=2, address=3, seconds=60)
    for visitor in "abc":
        allowance.take(visitor, network_of(f"2001:db8::{visitor}"))
    with pytest.raises(TooFast):
        allowance.take("d", network_of("2001:db8::d"))
    allowance.take("e", network_of("2001:db8:0:1::e"))
    assert network_of("::ffff:192.0.2.1") == network_of("192.0.2.1") == "192.0.2.1"


def test_a_seat_is_free_again_however_its_holder_left():
    seats = ConnectionLimit(1)
    for _ in range(2):
        with seats.hold("a"), seats.hold("b"), pytest.raises(TooFast), seats.hold("a"):
            pass


async def test_the_page_chooses_the_language_and_the_tag_overrides_options(site):
    _, plain = await site.call("appearance")
    assert (plain["title"], plain["texts"]["send"]) == ("Shop", "Gửi")
    _, look = await site.call("appearance", json={"page_language": "en-GB", "title": "Mây", "questions": "a | b|"})
    assert (look["title"], look["texts"]["send"], look["questions"]) == ("Mây", "Send", ["a", "b"])
    status, body = await site.call("appearance", json={"color": "red; display: none"})
    assert (status, body["error"]["message"].split(":")[0]) == (400, "data-color")
