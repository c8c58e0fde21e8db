"""Many platforms, and a long run.

`python -m benchmarks.scale start [PLATFORMS]` times a start with 1,000 connected webhook platforms; the aim is 5 s.
`python -m benchmarks.scale soak [MINUTES]` prints memory and the size of the queues' tables under a steady load.
"""

import asyncio
import sys
import time
from itertools import count, cycle

import uvloop

from benchmarks.rig import tree_usage
from tests.cluster.town import Customer, Town, running_town
from tests.emulators.base import eventually

START_SECONDS = 5
SOAK_RATE = 20
VOCABULARY = 3000  # a new word in every message would measure the caches of words filling up to their bounds
MOST_GROWTH = 1.1  # of memory, and of the tables beyond a megabyte, from the run's second quarter to its last
LITTER = ["turns", "outbox", "message_updates", "leases", "pgqueuer", "pgqueuer_log", "pgqueuer_statistics"]


async def start(platforms: int) -> bool:
    async with running_town(1, valkey=False) as town:
        shops = [town.open_shop(("facebook", "line")[number % 2], platforms // 10) for number in range(10)]
        last = (await asyncio.gather(*shops))[-1][1][-1]
        customer, (process,) = Customer(last, await last.new_customer()), town.processes
        await process.stop()
        began = time.perf_counter()
        ready = await process.start()
        cpu, memory = tree_usage(process.process.pid)
        await town.write(customer)
        await eventually(lambda: last.received(customer.id))
        print(
            f"{platforms} platforms: ready in {ready:.2f} s ({cpu:.2f} s of CPU, {memory:.0f} MiB), "
            f"first reply {time.perf_counter() - began:.2f} s after the start"
        )
        return ready <= START_SECONDS


async def soak(minutes: int) -> bool:
    async with running_town(1, error_rate=0.02, valkey=True) as town:
        accounts = [(await town.open_shop(name, pause_minutes=0.01))[1][0] for name in ("facebook", "line") * 10]
        town.numbers = cycle(range(VOCABULARY))
        samples, customers, began = [], [], time.monotonic()
        for written in count(1):
            if written % 10 == 1:  # customers come and go
                account = town.random.choice(accounts)
                customers = [*customers[-200:], Customer(account, await account.new_customer())]
            await town.write(town.random.choice(customers))
            await asyncio.sleep(began + written / SOAK_RATE - time.monotonic())
            if written % (60 * SOAK_RATE) == 0:
                samples.append(await _sample(town, written))
                if len(samples) == minutes:
                    break
        quarter = max(1, minutes // 4)
        early, late = (
            [max(column) for column in zip(*part, strict=True)]
            for part in (samples[quarter : 2 * quarter], samples[-quarter:])
        )
        print(f"memory {early[0]:.0f} -> {late[0]:.0f} MiB, queue tables {early[1]:.1f} -> {late[1]:.1f} MiB")
        return late[0] <= early[0] * MOST_GROWTH and late[1] <= early[1] * MOST_GROWTH + 1


async def _sample(town: Town, written: int) -> tuple[float, float]:
    query = " UNION ALL ".join(
        f"SELECT '{name}', count(*), pg_total_relation_size('{name}') FROM {name}" for name in LITTER
    )
    tables, memory = await town.postgres.fetch(query), tree_usage(town.processes[0].process.pid)[1]
    sizes = ", ".join(f"{name} {rows} rows {size // 1024} KiB" for name, rows, size in tables)
    print(f"{written} messages: {memory:.1f} MiB; {sizes}", flush=True)
    return memory, sum(size for *_, size in tables) / 2**20


def main() -> None:
    measure, usual = {"start": (start, 1000), "soak": (soak, 20)}[sys.argv[1] if len(sys.argv) > 1 else "start"]
    sys.exit(not uvloop.run(measure(int(sys.argv[2]) if len(sys.argv) > 2 else usual)))


if __name__ == "__main__":
    main()
