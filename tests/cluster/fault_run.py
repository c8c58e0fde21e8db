"""Customers write while processes, databases and the network fail; then each message is accounted for."""

import asyncio
import random
import signal
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import count, pairwise

from storage.db.leases import LEASE
from storage.valkey import ASIDE, WAITING, Valkey
from tests.cluster.town import MARKER, Attempt, Customer, Town, running_town
from tests.processes import Serve

FAILURES = (
    "lost",
    "stored_out_of_order",
    "replied_out_of_order",
    "misrouted",
    "stuck",
    "unexplained_doubles",
    "refused_in_outage",
    "unasked_deaths",
)
PLANTED = (
    """CREATE FUNCTION drop_some() RETURNS trigger LANGUAGE plpgsql AS
       'BEGIN RETURN CASE WHEN NEW.seq % 3 > 0 THEN NEW END; END'""",
    "CREATE TRIGGER planted BEFORE INSERT ON outbox FOR EACH ROW EXECUTE FUNCTION drop_some()",
)
# A message is with staff if its turn ended in a hand-over or a suggestion, or its reply was withdrawn into one.
STORED = """
    SELECT k.external_id, m.content, (
               SELECT bool_or(NOT s.auto_sent) FROM ai_suggestions s WHERE s.conversation_id = m.conversation_id
               AND (s.trigger_message_id = (
                        SELECT t.id FROM ai_suggestions d JOIN messages t ON t.id = d.trigger_message_id
                        WHERE d.conversation_id = m.conversation_id AND t.conversation_id = m.conversation_id
                          AND t.seq >= m.seq AND d.model_used IS NOT NULL ORDER BY t.seq LIMIT 1)
                    AND s.model_used IS NOT NULL
                    OR strpos(s.suggestions::text, substring(m.content FROM 'zq[b-m]+q')) > 0)) IS TRUE,
           k.platform_id::text
    FROM messages m JOIN conversations c ON c.id = m.conversation_id JOIN contacts k ON k.id = c.contact_id
    WHERE m.direction = 'inbound' ORDER BY m.conversation_id, m.seq"""
GIVEN_UP = """SELECT error_code, count(*) FROM messages
              WHERE status = 'failed' AND error_code <> 'withdrawn' GROUP BY error_code"""
IN_FLIGHT = "SELECT m.content FROM outbox o JOIN messages m ON m.id = o.message_id WHERE o.lease IS NOT NULL"


@dataclass(frozen=True)
class Plan:
    messages: int = 50_000  # at least: customers also write on until each kind of fault has struck
    tenants: int = 50
    rate: float = 150
    outage: float = 30
    calm: float = 3  # seconds between faults, on average
    seed: int = 1
    plant: bool = False
    sabotage: bool = True
    await_jobs: bool = True  # those of a killed process are taken up only after 15 s


@dataclass
class Chat:
    """One customer's markers: as acknowledged, as stored, and as repeated in the replies that reached them."""

    acknowledged: list[str]
    stored: list[str]
    replied: list[str]


def judge(chats: list[Chat], with_staff: set[str], in_flight: set[str]) -> Counter[str]:
    found = Counter(dict.fromkeys((*FAILURES, "doubles", "left_to_staff"), 0))
    for chat in chats:
        places, replies = {marker: place for place, marker in enumerate(chat.acknowledged)}, Counter(chat.replied)
        for step, seen in (("stored", chat.stored), ("replied", list(replies))):
            own = [places[marker] for marker in seen if marker in places]
            found["misrouted"] += len(seen) - len(own)
            found[f"{step}_out_of_order"] += sum(later < earlier for earlier, later in pairwise(own))
        found["unexplained_doubles"] += len(chat.stored) - len(set(chat.stored))
        for marker in chat.acknowledged:
            found["never_stored"] += marker not in chat.stored
            found["lost"] += marker not in chat.stored or not (replies[marker] or marker in with_staff)
            found["left_to_staff"] += not replies[marker] and marker in with_staff
            found["doubles"] += replies[marker] > 1
            found["unexplained_doubles"] += replies[marker] > 1 and marker not in in_flight
    return found


class Saboteur:
    def __init__(self, town: Town, plan: Plan) -> None:
        self._town, self._plan, self._random = town, plan, random.Random(plan.seed)
        self.counts: Counter[str] = Counter()
        self.in_flight: set[str] = set()  # markers of the sends that held a lease as a fault struck
        self.has_done_all = False
        self._frozen: Serve | None = None
        self._thawed_at = 0.0
        self._thawing: asyncio.Task[None] | None = None
        self._outage_from = float("inf")
        town.on_attempt = self._note_attempt

    async def work(self, has_enough: Callable[[], bool]) -> None:
        usual = [self._freeze, self._kill, self._restart_valkey, self._restart_postgres, self._kill]
        await self._strike([*usual, self._outage, self._cut_off])
        self.has_done_all = True
        while not has_enough():
            await self._strike(self._random.sample(usual, len(usual)), has_enough)
        if self._thawing:
            await self._thawing

    async def _strike(
        self, faults: list[Callable[[], Awaitable[None]]], has_enough: Callable[[], bool] = lambda: False
    ) -> None:
        for fault in faults:
            await asyncio.sleep(self._plan.calm * self._random.uniform(0.5, 1.5))
            await self._revive_dead()
            if not has_enough():
                await fault()

    async def _revive_dead(self) -> None:
        for process in self._town.processes:
            if process.process.returncode is not None:
                print(f"A process ended unasked, with status {process.process.returncode}.", file=sys.stderr)
                await self._note("unasked_deaths")
                await process.start()

    async def _kill(self) -> None:
        victim = self._random.choice([process for process in self._town.processes if process is not self._frozen])
        await victim.kill()
        await self._note("kills")
        await victim.start()

    async def _freeze(self) -> None:
        async def thaw(victim: Serve) -> None:
            await asyncio.sleep(LEASE.total_seconds() + 3)
            if victim.process.returncode is None:
                victim.process.send_signal(signal.SIGCONT)
            self._frozen, self._thawed_at = None, time.monotonic()

        if not self._frozen:
            self._frozen = self._random.choice(self._town.processes)
            self._frozen.process.send_signal(signal.SIGSTOP)
            self._thawing = asyncio.create_task(thaw(self._frozen))
            await self._note("freezes")

    async def _restart_valkey(self) -> None:
        await self._town.valkey.kill()
        await self._town.valkey.start()
        self.counts["valkey_restarts"] += 1

    async def _restart_postgres(self) -> None:
        await self._town.postgres.stop(crash=self.counts["postgres_restarts"] % 2 == 0)
        await self._town.postgres.start()
        await self._note("postgres_restarts")

    async def _outage(self) -> None:
        self._outage_from = time.monotonic()
        await self._town.postgres.stop(crash=False)
        await asyncio.sleep(self._plan.outage)
        while not self.counts["accepted_in_outage"] + self.counts["refused_in_outage"]:  # noqa: ASYNC110
            await asyncio.sleep(0.1)  # in a short run, every customer may be waiting on a frozen process
        self._outage_from = float("inf")
        await self._town.valkey.kill()  # with its queue full, and for longer than a restart takes
        await self._town.postgres.start()
        await self._note("outages")
        await asyncio.sleep(self._plan.outage / 6)
        await self._town.valkey.start()

    async def _cut_off(self) -> None:
        self._town.is_cut_off = True
        await asyncio.sleep(self._plan.outage / 2)
        self._town.is_cut_off = False
        self.counts["network_cuts"] += 1

    async def _note(self, fault: str) -> None:
        self.counts[fault] += 1
        for (content,) in await self._town.postgres.fetch(IN_FLIGHT):
            self.in_flight.update(MARKER.findall(content))

    def _note_attempt(self, attempt: Attempt) -> None:
        was_frozen = attempt.process is self._frozen or attempt.began < self._thawed_at
        if attempt.began > self._outage_from and (attempt.status or not was_frozen):
            self.counts["accepted_in_outage" if attempt.status == 200 else "refused_in_outage"] += 1


async def run(plan: Plan) -> dict[str, int]:
    async with running_town(3, seed=plan.seed, error_rate=0.1, valkey=True) as town:
        customers = []
        for number in range(plan.tenants):
            # A hand-over pauses the assistant. Kept short, it leaves most messages to be answered.
            config = {"auto_reply_delay_ms": 200 * (number % 3 == 0), "pause_minutes": 0.01}
            _, (account,) = await town.open_shop(("facebook", "line")[number % 2], **config)
            for _ in range(max(2, plan.messages // plan.tenants // 15)):
                customers.append(Customer(account, await account.new_customer()))
        for statement in PLANTED if plan.plant else ():
            await town.postgres.fetch(statement)

        saboteur, written, began = Saboteur(town, plan), 0, time.monotonic()
        async with asyncio.TaskGroup() as tasks:
            if plan.sabotage:
                tasks.create_task(saboteur.work(lambda: written >= plan.messages))
            choices, room = random.Random(plan.seed), asyncio.Semaphore(1000)
            customer = customers[0]
            for written in count():
                if written >= plan.messages and (saboteur.has_done_all or not plan.sabotage):
                    break
                if choices.random() > 0.3:  # else a burst
                    customer = choices.choice(customers)
                await room.acquire()
                tasks.create_task(town.write(customer)).add_done_callback(lambda _: room.release())
                if (ahead := began + written / plan.rate - time.monotonic()) > 0.02:
                    await asyncio.sleep(ahead)
        stuck = await _settle(town, plan)
        found = await _examine(town, customers, saboteur.in_flight | town.unconfirmed)
        found.update(saboteur.counts, stuck=stuck, acknowledged=written, injected_errors=town.injected_errors)
        return {**found, "seconds": round(time.monotonic() - began)}


async def _settle(town: Town, plan: Plan) -> int:
    """Gives what still waits once nothing has moved for longer than any lease or back-off."""
    valkey, fewest, moved_at = Valkey(town.valkey.url), sys.maxsize, time.monotonic()
    while True:
        waiting = await valkey.length(WAITING) + await valkey.length(ASIDE) + await town.waiting_conversations()
        if plan.await_jobs:
            waiting += len(await town.postgres.fetch("SELECT FROM pgqueuer"))
        if waiting < fewest:
            fewest, moved_at = waiting, time.monotonic()
        if not waiting or time.monotonic() - moved_at > 120:
            await valkey.close()
            return waiting
        await asyncio.sleep(0.5)


async def _examine(town: Town, customers: list[Customer], in_flight: set[str]) -> Counter[str]:
    stored, with_staff = defaultdict(list), set()
    for customer_id, content, is_with_staff, platform_id in await town.postgres.fetch(STORED):
        stored[platform_id, customer_id] += (markers := MARKER.findall(content))
        with_staff.update(markers if is_with_staff else ())
    chats = [
        Chat(
            customer.acknowledged,
            stored.pop((customer.account.platform["id"], customer.id), []),
            MARKER.findall(" ".join(await customer.account.received(customer.id))),
        )
        for customer in customers
    ]
    found = judge([*chats, *(Chat([], strays, []) for strays in stored.values())], with_staff, in_flight)
    found.update({f"given_up_as_{code}": count for code, count in await town.postgres.fetch(GIVEN_UP)})
    return found
