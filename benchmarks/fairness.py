"""One shop's reply time while another has a backlog. The aim: with 10,000 waiting, a p95 within 250 ms of its usual.

Run with `python -m benchmarks.fairness [MESSAGES] [MODEL_SECONDS]`. Each message of the backlog is from a customer
of its own, so none are merged. The emulators share the process with the timing, so their delay counts too.
"""

import asyncio
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import uvloop

from tests.cluster.town import Customer, Town, running_town

MARGIN_SECONDS = 0.25
PER_DELIVERY = 100


async def reply_times(town: Town, account: Any, is_done: Callable[[int], bool]) -> list[float]:
    async def ask(customer: Customer) -> float:
        began = time.perf_counter()
        await town.write(customer)
        while not await account.received(customer.id):  # noqa: ASYNC110
            await asyncio.sleep(0.005)
        return time.perf_counter() - began

    asked: list[asyncio.Task[float]] = []
    while not is_done(len(asked)):
        asked.append(asyncio.create_task(ask(Customer(account, await account.new_customer()))))
        await asyncio.sleep(0.1)
    return await asyncio.gather(*asked)


async def measure(backlog: int, model_seconds: float) -> bool:
    async with running_town(1, valkey=False) as town:
        town.model_delay = model_seconds
        (_, (busy,)), (_, (quiet,)) = await town.open_shop("facebook"), await town.open_shop("line")
        usual = (await reply_times(town, quiet, lambda asked: asked == 70))[10:]

        async def flood() -> None:
            for _ in range(backlog // PER_DELIVERY):
                pairs = [(await busy.new_customer(), "Mẫu này còn không shop?") for _ in range(PER_DELIVERY)]
                if await busy.deliver(busy.batch(pairs)) != 200:
                    raise RuntimeError("A delivery of the backlog was refused.")

        busy.gateway_url, began = town.processes[0].url, time.perf_counter()
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(flood())
            crowded = await reply_times(town, quiet, lambda _: len(busy.texts) >= backlog - backlog % PER_DELIVERY)
        seconds = time.perf_counter() - began
    before, during = (statistics.quantiles(times, n=20) for times in (usual, crowded))
    print(
        f"usual p50 {before[9] * 1000:.0f} ms, p95 {before[18] * 1000:.0f} ms; beside a backlog of {backlog}, "
        f"p50 {during[9] * 1000:.0f} ms, p95 {during[18] * 1000:.0f} ms over {len(crowded)} replies; "
        f"the backlog took {seconds:.0f} s"
    )
    return during[18] - before[18] <= MARGIN_SECONDS


def main() -> None:
    backlog, model_seconds = [*sys.argv[1:], *("10000", "0.05")[len(sys.argv) - 1 :]]
    sys.exit(not uvloop.run(measure(int(backlog), float(model_seconds))))


if __name__ == "__main__":
    main()
