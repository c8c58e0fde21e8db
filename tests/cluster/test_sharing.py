"""Send rates across processes, and shops beside a busy one."""

import asyncio
from uuid import UUID, uuid4

import pytest

from gateway.jobs import housekeeping, runner, slots
from gateway.pipeline.outbound import outbox
from gateway.pipeline.outbound.pacing import Pace
from storage import jobs
from storage import jobs as stored_jobs
from storage.valkey import Valkey
from tests.emulators.base import eventually
from tests.harness import FAQ, ask, say

SHIPPING = next(iter(FAQ))


@pytest.fixture(autouse=True)
def quick_stop(monkeypatch):
    monkeypatch.setattr(outbox, "DRAIN_SECONDS", 0.1)


async def test_places_are_shared_and_one_conversation_holds_only_one(valkey):
    one, other = Valkey(valkey.url), Valkey(valkey.url)
    account, chats, rate = uuid4(), [uuid4() for _ in range(4)], 0.01
    waits = await one.reserve_sends([(account, chat, rate) for chat in chats[:2]])
    waits += await other.reserve_sends([*((account, chat, rate) for chat in chats[1:3]), (uuid4(), uuid4(), rate)])
    await one.hold_back_sends(account, 1000)
    waits += await other.reserve_sends([(account, chats[3], rate)])
    assert [wait if wait is None else round(wait, -2) for wait in waits] == [0, 100, None, 200, 0, 1000]
    await one.close()
    await other.close()


async def test_two_processes_keep_one_accounts_rate(platforms, valkey, start_gateway):
    facebook, _, settings = platforms
    gateways = [await start_gateway(**settings, valkey_url=valkey.url) for _ in range(2)]
    shop, page = await gateways[0].sign_up(), facebook.new_account()
    await shop.teach()
    await shop.connect("facebook", page, send_rate=0.01)
    for gateway in gateways:
        page.gateway_url = gateway.url
        await say(page, await page.new_customer(), SHIPPING)
    query = "SELECT count(*) = 2 FROM messages WHERE direction = 'outbound'"
    await eventually(lambda: gateways[0].db.fetchval(query))
    await eventually(lambda: page.sent)
    await asyncio.sleep(0.8)  # each has looked for due messages
    assert len(page.sent) == 1


@pytest.mark.parametrize(("chats", "is_held"), [([1], False), ([1, 1], False), ([1, 2], True)])
async def test_a_wait_asked_of_two_chats_holds_the_account(chats, is_held):
    pace = Pace(uuid4(), None)
    for chat in chats:
        await pace.note_limited(UUID(int=chat), 60)
    assert pace.is_held_back == is_held


async def test_an_account_told_to_wait_sends_nothing_while_another_goes_on(platforms, start_gateway):
    _, telegram, settings = platforms
    gateway, limited, free = await start_gateway(**settings), telegram.new_account(), telegram.new_account()
    await (shop := await gateway.sign_up()).teach()
    for bot in (limited, free):
        await shop.connect("telegram", bot)
    for count in (1, 2):
        limited.refuse(429, "Too Many Requests", retry_after=600)
        await say(limited, await limited.new_customer(), SHIPPING)
        query = f"SELECT count(*) = {count} FROM outbox WHERE due_at > now() + interval '1 minute'"
        await eventually(lambda query=query: gateway.db.fetchval(query))
    await say(limited, await limited.new_customer(), SHIPPING)
    await eventually(lambda: gateway.db.fetchval("SELECT count(*) = 3 FROM outbox"))
    assert await ask(free, await free.new_customer(), SHIPPING) == FAQ[SHIPPING]
    assert [method for method, _ in limited.calls].count("sendMessage") == 2


async def test_a_shop_whose_model_calls_and_sends_hang_holds_up_no_other(platforms, model, start_gateway):
    _, telegram, settings = platforms
    gateway, busy, quiet = await start_gateway(**settings, **model.settings), *(telegram.new_account() for _ in "ab")
    for bot in (busy, quiet):
        await (await gateway.sign_up()).connect("telegram", bot, send_rate=0)
    busy.hold_sends()
    answer, gate = model.default, asyncio.Event()

    async def hang_on_some(body):
        if body["messages"][-1]["content"].endswith("chậm"):
            await gate.wait()
        return answer(body)

    model.default = hang_on_some
    await asyncio.gather(*[say(busy, await busy.new_customer(), text) for text in ("nhanh", "chậm") * 40])
    await eventually(lambda: busy.sends_waiting == 40 and len(model.calls()) == 80)
    assert await ask(quiet, await quiet.new_customer(), "xin chào") == "Re: xin chào"
    gate.set()
    busy.release_sends()
    await eventually(lambda: len(busy.sent) == 80)


async def test_one_shops_hanging_jobs_leave_slots_and_lose_no_attempt(start_gateway, monkeypatch):
    gate, started = asyncio.Event(), []

    async def job(_, job):
        started.append((job.arguments["shop"], job.attempts))
        if job.arguments["shop"] == "busy":
            await gate.wait()

    monkeypatch.setitem(housekeeping.jobs.handlers, "probe", job)
    monkeypatch.setattr(runner, "AT_ONCE", 16)
    monkeypatch.setattr(slots, "PATIENCE_SECONDS", 0.2)
    db, busy = (await start_gateway()).db, uuid4()
    for _ in range(30):
        await jobs.enqueue(db, "probe", busy, {"shop": "busy"})
    await eventually(lambda: db.fetchval("SELECT true FROM pgqueuer_log WHERE traceback IS NOT NULL"))
    await jobs.enqueue(db, "probe", uuid4(), {"shop": "quiet"})
    await eventually(lambda: ("quiet", 0) in started)
    assert len(started) == slots.PER_TENANT + 1

    gate.set()
    await eventually(lambda: db.fetchval("SELECT NOT EXISTS (SELECT FROM pgqueuer)"))
    assert started.count(("busy", 0)) == 30
    await stored_jobs.forget_finished(db)
    assert await db.fetchval("SELECT count(*) FROM pgqueuer_log") == 0
