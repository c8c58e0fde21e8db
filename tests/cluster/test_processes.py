"""Several gateways on one database."""

import asyncio
import socket
from datetime import timedelta
from uuid import uuid4

import pytest

from config.settings import Settings
from gateway.pipeline.inbound.listeners import Listeners
from gateway.pipeline.outbound import outbox
from storage.db import leases
from storage.db.database import OUTAGES, SILENCE_SECONDS, dedicated, open_database
from storage.db.embedded import USER, EmbeddedServer
from tests.emulators import website
from tests.emulators.base import eventually
from tests.harness import FAQ, Client, ask, received, say
from tests.processes import free_port

SHIPPING = next(iter(FAQ))


async def test_web_stores_and_a_worker_answers_under_the_newest_settings(platforms, model, start_gateway):
    facebook, _, settings = platforms
    web = await start_gateway(role="web", **settings, **model.settings)
    shop, page = await web.sign_up(), facebook.new_account()
    platform = await shop.connect("facebook", page)
    customer = await page.new_customer()
    await say(page, customer, "xin chào")
    assert await web.db.fetchval("SELECT attempts FROM turns") == 0

    worker = await start_gateway(role="worker", **settings, **model.settings, public_url=web.url)
    assert await received(page, customer, 1) == ["Re: xin chào"]
    await Client(web.http, worker.url, shop.token).get(shop.assistant, expect=404)

    await shop.configure(tone="cheerful as a lark")
    await shop.patch(f"/platforms/{platform['id']}", {"credentials": page.revoke()})
    assert await ask(page, customer, "còn đó không") == "Re: còn đó không"
    assert "cheerful as a lark" in model.calls()[-1].prompt

    await shop.delete(f"/platforms/{platform['id']}")
    await eventually(lambda: not worker.app.connections.loaded())


async def test_a_visitor_on_one_process_sees_the_reply_of_another(start_gateway):
    web, _ = await start_gateway(role="web"), await start_gateway(role="worker")
    await (emulator := website.Emulator()).start()
    try:
        shop, widget = await web.sign_up(), emulator.new_account()
        await shop.teach()
        await shop.connect("website", widget)
        visitor = await widget.new_customer()
        assert await widget.received(visitor) == []
        await say(widget, visitor, SHIPPING)
        # Sooner than the stream would look by itself.
        assert await asyncio.wait_for(received(widget, visitor, 1), 10) == [FAQ[SHIPPING]]
    finally:
        await emulator.stop()


async def test_a_process_that_missed_a_change_of_owner_stores_for_the_new_one(platforms, start_gateway):
    facebook, _, settings = platforms
    gateway, page = await start_gateway(role="web", **settings), facebook.new_account()
    former, heir, connections = await gateway.sign_up(), await gateway.sign_up(), gateway.app.connections
    platform = await former.connect("facebook", page)
    (outdated,) = connections.loaded()
    await former.delete(f"/platforms/{platform['id']}")
    await heir.connect("facebook", page)
    await gateway.app.signals.flush()
    await asyncio.sleep(0.1)
    connections._forget(connections.loaded()[0].id)
    connections._by_id[outdated.id] = connections._by_account["facebook", page.id] = outdated

    await say(page, customer := await page.new_customer(), "xin chào")
    assert [row["contact"]["external_id"] for row in await heir.conversations()] == [customer]
    assert await former.conversations() == []


async def test_a_poller_has_one_owner_and_another_takes_over(platforms, start_gateway, monkeypatch):
    _, telegram, settings = platforms
    first = await start_gateway(**settings, public_url=None)
    shop, bot = await first.sign_up(), telegram.new_account()
    await shop.teach()
    await shop.connect("telegram", bot)
    assert await ask(bot, await bot.new_customer(), SHIPPING) == FAQ[SHIPPING]
    owner = await first.db.fetchval("SELECT token FROM leases")
    second = await start_gateway(**settings, public_url=None)
    assert await ask(bot, await bot.new_customer(), SHIPPING) == FAQ[SHIPPING]
    assert [method for method, _ in bot.calls].count("deleteWebhook") == 1  # each owner begins with it

    monkeypatch.setattr(leases, "release", lambda *_: asyncio.sleep(0))  # as when it is killed
    await first.stop()
    left = await second.db.fetchval("SELECT expires_at - now() FROM leases WHERE token = $1", owner)
    assert left + timedelta(seconds=leases.RENEW_SECONDS) < timedelta(seconds=15)
    await second.db.execute("UPDATE leases SET expires_at = now()")
    assert await ask(bot, await bot.new_customer(), SHIPPING) == FAQ[SHIPPING]


async def test_a_poller_that_cannot_renew_its_lease_stops(platforms, start_gateway, faults):
    _, telegram, settings = platforms
    gateway, bot = await start_gateway(role="web", **settings, public_url=None), telegram.new_account()
    await (await gateway.sign_up()).connect("telegram", bot)
    listeners = Listeners(gateway.db, gateway.app.connections)
    await listeners.adjust()
    ((_, polling),) = listeners._running.values()
    async with faults.refusing():
        await listeners.adjust()
    assert polling.cancelled()


async def test_a_process_frozen_while_reading_a_result_loses_its_locks(start_gateway, monkeypatch):
    monkeypatch.setattr(leases, "LEASE", timedelta(seconds=0.5))
    db = (await start_gateway()).db
    await leases.hold(db, ["work"], uuid4())
    async with dedicated(db) as frozen:
        frozen._con._transport.pause_reading()
        write = "UPDATE leases SET name = name RETURNING repeat(name, 4000000)"
        reading = asyncio.create_task(frozen.execute(write))
        await eventually(lambda: db.fetchval("SELECT true FROM pg_stat_activity WHERE wait_event = 'ClientWrite'"))
        assert await db.execute("DELETE FROM leases WHERE name = 'work'", timeout=15) == "DELETE 1"
        frozen._con._transport.resume_reading()
        with pytest.raises(OUTAGES):
            await reading


async def test_a_claim_that_has_outlived_its_lease_is_not_sent(platforms, start_gateway, monkeypatch):
    facebook, _, settings = platforms
    gateway, page = await start_gateway(**settings), facebook.new_account()
    await (shop := await gateway.sign_up()).teach()
    await shop.connect("facebook", page)
    with monkeypatch.context() as frozen:
        frozen.setattr(outbox, "STALE_SECONDS", 0)
        await say(page, customer := await page.new_customer(), SHIPPING)
        await eventually(lambda: gateway.db.fetchval("SELECT attempts FROM outbox"))
        await asyncio.sleep(0.2)
        assert page.sent == []
    await gateway.db.execute("UPDATE outbox SET due_at = now(), lease = $1", uuid4())
    assert await received(page, customer, 1) == [FAQ[SHIPPING]]


async def test_connections_over_tcp_give_up_on_a_silent_server(tmp_path):
    server = EmbeddedServer(tmp_path, fsync="off", listen_addresses="127.0.0.1", port=str(port := free_port()))
    server._listens = lambda: (tmp_path / "postgres" / f".s.PGSQL.{port}").exists()
    await asyncio.to_thread(server.join)
    settings = Settings(_env_file=None, home=tmp_path, database_url=f"postgresql://{USER}@127.0.0.1:{port}/postgres")
    try:
        async with open_database(settings) as db, db.acquire() as connection:
            link = connection._con._transport.get_extra_info("socket")
            assert link.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
            assert link.getsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT) == SILENCE_SECONDS * 1000
    finally:
        await asyncio.to_thread(server.leave)
