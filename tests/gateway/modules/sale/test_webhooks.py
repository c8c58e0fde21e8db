import base64
import hashlib
import hmac
import json
import time

import pytest
from aiohttp import web

from config.errors import Forbidden
from gateway.infra.fetching import Fetcher
from gateway.services import webhooks
from tests.emulators.base import eventually, listen
from tests.harness import ask


class Pos:
    def __init__(self):
        self.calls, self.answers = [], []

    async def take(self, request):
        self.calls.append((request.headers, await request.read()))
        return web.Response(status=self.answers.pop(0) if self.answers else 204, headers={"Location": self.url})

    async def events(self, count):
        async def enough():
            return len(self.calls) >= count

        await eventually(enough)
        return [json.loads(body) for _, body in self.calls]


@pytest.fixture
async def pos():
    pos, app = Pos(), web.Application()
    app.router.add_route("*", "/hook", pos.take)
    runner, url = await listen(app)
    pos.url = f"{url}/hook?token=t0ken"
    yield pos
    await runner.cleanup()


async def test_orders_and_hand_overs_are_told_and_signed(store, pos):
    hook = await store.shop.post("/webhooks", {"url": pos.url})
    order = await store.order(await store.conversation())
    for _ in range(2):
        await store.move(order, "completed")
    await ask(store.site, await store.site.new_customer(), "cho mình gặp nhân viên")

    events = {event["type"]: event["data"] for event in await pos.events(3)}
    assert events["order.created"] == order
    assert events["order.completed"]["version"] == 2
    assert events["conversation.handed_over"]["reason"] == "requested"
    assert len(await store.shop.items(f"/webhooks/{hook['id']}/deliveries")) == 3
    key = base64.b64decode(hook["secret"].removeprefix("whsec_"))
    for headers, body in pos.calls:
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.{body.decode()}".encode()
        assert base64.b64decode(headers["webhook-signature"][3:]) == hmac.new(key, signed, hashlib.sha256).digest()
        assert abs(int(headers["webhook-timestamp"]) - time.time()) < 300

    kept = str([await store.shop.items("/webhooks"), await store.gateway.db.fetchval("SELECT w::text FROM webhooks w")])
    assert hook["secret"] not in kept
    assert "t0ken" not in kept
    await (await store.gateway.sign_up()).delete(f"/webhooks/{hook['id']}", expect=404)


async def test_a_delivery_is_retried_then_given_up_and_can_be_started_again(store, pos, monkeypatch):
    monkeypatch.setattr(webhooks, "WAITS", (0, 0))
    pos.answers = [500, 307, 404]
    path = f"/webhooks/{(await store.shop.post('/webhooks', {'url': pos.url, 'events': ['order.cancelled']}))['id']}"
    await store.move(await store.order(await store.conversation()), "cancelled")

    async def ended(status):
        return [one for one in await store.shop.items(f"{path}/deliveries") if one["status"] == status]

    (delivery,) = await eventually(lambda: ended("failed"))
    assert (delivery["attempts"], len(pos.calls), "404" in delivery["error_message"]) == (3, 3, True)
    await store.shop.post(f"{path}/retry")
    await eventually(lambda: ended("delivered"))
    assert {headers["webhook-id"] for headers, _ in pos.calls} == {delivery["id"]}


async def test_a_private_address_is_refused_when_added_and_when_called(start_gateway, pos):
    shop = await (await start_gateway(allow_private_hosts=False)).sign_up()
    assert (await shop.post("/webhooks", {"url": pos.url}, expect=403))["error"]["code"] == "private_address"
    fetcher = Fetcher(allow_private=False)
    with pytest.raises(Forbidden):
        await fetcher.post(pos.url, b"{}", {})
    await fetcher.close()
    assert pos.calls == []
