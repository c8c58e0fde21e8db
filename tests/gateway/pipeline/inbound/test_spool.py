"""Webhooks while PostgreSQL, Valkey or both are away."""

import asyncio
import json

import pytest

from gateway.pipeline.inbound import replay, spool, webhooks
from storage.valkey import ASIDE, WAITING, Away
from tests.emulators.base import eventually
from tests.harness import FAQ, ask, received, say

SHIPPING = next(iter(FAQ))


class Stage:
    async def stored(self, count):
        """What customers wrote, once there is that much and nothing is queued."""

        async def done():
            if await self.valkey.length(WAITING):
                return None
            rows = await self.gateway.db.fetch("SELECT content FROM messages WHERE direction = 'inbound' ORDER BY seq")
            return len(rows) >= count and [row["content"] for row in rows]

        return await eventually(done)

    async def ready(self):
        async with self.gateway.http.get(f"{self.gateway.url}/readyz") as answer:
            return answer.status


@pytest.fixture
async def stage(platforms, valkey, start_gateway, monkeypatch):
    monkeypatch.setattr(webhooks, "SPOOL_AFTER_SECONDS", 0.3)
    monkeypatch.setattr(replay, "ASIDE_EVERY_SECONDS", 0.3)
    stage = Stage()
    stage.facebook, stage.telegram, settings = platforms
    stage.settings = {**settings, "valkey_url": valkey.url, "valkey_queue_mb": 1}
    stage.gateway = await start_gateway(**stage.settings)
    stage.valkey, stage.shop = stage.gateway.app.valkey, await stage.gateway.sign_up()
    await stage.shop.teach()
    await stage.shop.connect("facebook", page := stage.facebook.new_account())
    stage.page, stage.customer = page, await page.new_customer()
    return stage


@pytest.mark.parametrize("fault", ["refusing", "locked", "frozen"])
async def test_webhooks_are_accepted_and_later_answered_in_order(stage, faults, start_gateway, fault):
    other = await start_gateway(role="web", **stage.settings)
    texts = [*(f"tin {number}" for number in range(8)), SHIPPING]
    async with getattr(faults, fault)():
        for number, text in enumerate(texts[:-1]):
            stage.page.gateway_url = (stage.gateway, other)[number % 2].url
            repeated = await say(stage.page, stage.customer, text)
        assert await stage.page.deliver(repeated) == 200
        assert await stage.valkey.length(WAITING) == 9
        assert await stage.ready() == 200
    await say(stage.page, stage.customer, texts[-1])  # the database is back, yet it must not overtake
    assert await stage.stored(9) == texts
    await received(stage.page, stage.customer, 1)
    assert await stage.valkey.size(WAITING) == 0


async def test_the_queue_outlives_valkey_and_the_gateway_and_is_sealed(stage, faults, valkey, start_gateway):
    async with faults.refusing():
        await say(stage.page, stage.customer, "shipping fee?")
        assert b"shipping" not in (await stage.valkey.read(WAITING))[0].content
        await stage.gateway.stop()
        await valkey.kill()
    await valkey.start()
    stage.gateway = await start_gateway(**stage.settings)
    stage.valkey = stage.gateway.app.valkey
    assert await stage.stored(1) == ["shipping fee?"]


async def test_new_webhooks_wait_for_a_valkey_that_left_with_earlier_ones(stage, faults, valkey, monkeypatch):
    monkeypatch.setattr(spool, "RESTART_SECONDS", 0)
    async with faults.refusing():
        await say(stage.page, stage.customer, "first")
        await stage.valkey.probe()
        await valkey.kill()
    second = asyncio.create_task(say(stage.page, stage.customer, "second"))
    assert not (await asyncio.wait([second], timeout=1))[0]
    await valkey.start()
    await second
    assert await stage.stored(2) == ["first", "second"]


async def test_a_valkey_that_comes_and_goes_is_asked_again(stage, faults, monkeypatch):
    async with faults.refusing():
        add, absences = stage.valkey.add, [Away("Valkey is away.")] * 3

        async def add_at_last(*arguments):
            if absences:
                raise absences.pop()
            return await add(*arguments)

        monkeypatch.setattr(stage.valkey, "add", add_at_last)
        await say(stage.page, stage.customer, "kept")
    assert await stage.stored(1) == ["kept"]


async def test_what_came_in_unverified_counts_only_if_it_is_authentic(stage, faults):
    page, stranger, connections = stage.page, stage.facebook.new_account(), stage.gateway.app.connections
    stranger.gateway_url = page.gateway_url
    async with faults.refusing():
        assert await page.deliver(page.forged(stage.customer, "forged, of a known Page")) == 200
        connections._forget(connections.loaded()[0].id)  # as if it had been connected through another process
        assert await page.deliver(page.forged(stage.customer, "forged, of an unknown Page")) == 200
        await say(stranger, await stranger.new_customer(), "not connected")
        await say(page, stage.customer, "authentic")
        assert await page.deliver(page.sign(b"[")) == 400
    assert await stage.stored(1) == ["authentic"]
    assert await stage.valkey.length(ASIDE) == 0
    assert await page.deliver(page.forged(stage.customer, "forged")) == 403


async def test_bad_entries_are_set_aside_and_tried_again(stage, faults, monkeypatch):
    await stage.gateway.db.execute("ALTER TABLE messages ADD CONSTRAINT poison CHECK (content <> 'poison')")
    async with faults.refusing():
        await stage.valkey.add(WAITING, [(b"\xff no entry of ours", 1000)])
        for text in ("before", "poison", "after"):
            await say(stage.page, stage.customer, text)
    assert await stage.stored(2) == ["before", "after"]
    assert await stage.valkey.length(ASIDE) == 2

    await stage.gateway.db.execute("ALTER TABLE messages DROP CONSTRAINT poison")
    monkeypatch.setattr(replay, "ASIDE_FOR_SECONDS", 0)
    assert await stage.stored(3) == ["before", "after", "poison"]

    async def is_given_up():
        return not await stage.valkey.length(ASIDE)

    await eventually(is_given_up)


async def test_the_queue_is_bounded_and_strangers_get_a_tenth(stage, faults):
    page, padding = stage.page, "x" * 20_000

    async def fill(make):
        accepted = 0
        while (status := await page.deliver(make(stage.customer, padding))) == 200:
            accepted += 1
        assert status == 503
        return accepted

    async with faults.refusing():
        assert 0 < await fill(page.forged) <= 3
        authentic = await fill(page.message)
        assert authentic > 20
        assert await stage.valkey.size(WAITING) <= 2**20
    assert len(await stage.stored(authentic)) == authentic


@pytest.mark.parametrize("how", ["killed", "frozen"])
async def test_without_valkey_it_goes_on_and_without_both_it_refuses(stage, faults, valkey, how):
    valkey.freeze() if how == "frozen" else await valkey.kill()
    assert await ask(stage.page, stage.customer, SHIPPING) == FAQ[SHIPPING]
    assert await stage.ready() == 200
    async with faults.refusing():
        assert await stage.page.deliver(stage.page.message(stage.customer, "refused")) == 503
        assert await stage.ready() == 503
        await valkey.kill()
        await valkey.start()
        await eventually(lambda: not stage.valkey.is_away)
        await say(stage.page, stage.customer, "accepted")
    assert await stage.stored(2) == [SHIPPING, "accepted"]


@pytest.mark.parametrize("fault", ["refusing", "frozen"])
async def test_with_no_valkey_an_outage_is_a_503(platforms, start_gateway, faults, monkeypatch, fault):
    monkeypatch.setattr(webhooks, "STORE_SECONDS", 0.3)
    facebook, _, settings = platforms
    shop, page = await (await start_gateway(role="web", **settings)).sign_up(), facebook.new_account()
    await shop.connect("facebook", page)
    unknown = page.sign(json.dumps({"object": "page", "entry": [{"id": "1", "messaging": [{}]}]}).encode())
    async with getattr(faults, fault)():
        assert await page.deliver(page.message(await page.new_customer(), "hello")) == 503
        assert await page.deliver(unknown) == 503


async def test_overload_is_refused_and_then_forgotten(platforms, start_gateway, faults, monkeypatch):
    monkeypatch.setattr(webhooks, "MAX_HELD_BYTES", 1)
    facebook, _, settings = platforms
    gateway, page = await start_gateway(role="web", **settings), facebook.new_account()
    await (await gateway.sign_up()).connect("facebook", page)
    customer = await page.new_customer()
    async with faults.locked():
        held = gateway.app.unfinished.start(say(page, customer, "first"))
        await eventually(lambda: gateway.db.fetchval("SELECT true FROM pg_locks WHERE NOT granted"))
        assert await page.deliver(page.message(customer, "second")) == 503
    await held
    await say(page, customer, "third")
    assert await gateway.db.fetchval("SELECT array_agg(content ORDER BY seq) FROM messages") == ["first", "third"]
