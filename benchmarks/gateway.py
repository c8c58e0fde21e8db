"""Answers a second, latency, CPU and memory on the rig, beside a bare bot: `python -m benchmarks.gateway [CASE...]`.

ScapBot runs with its defaults and a 100-chunk knowledge base; only the quiet time and the caps on replies and sends are
off. One JSON line is printed for each run.
"""

import asyncio
import json
import random
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import asyncpg
import uvloop
from aiohttp import ClientSession

from benchmarks.rig import Rig, tree_usage
from storage.db.embedded import USER
from tests.processes import Serve, Shop, free_port, own_memory, serving, start_scapbot

TOPICS = "delivery refund opening warranty payment sizing discount pickup invoice membership".split()  # noqa: SIM905
WORDS = """order shop customer days policy store item price free within receipt online card cash return exchange hours
weekend courier address tracking package stock colour fabric member points voucher gift support open take
long""".split()  # noqa: SIM905


def knowledge(chunks: int = 100) -> str:
    chooser = random.Random(7)
    return "\n\n".join(
        f"## {TOPICS[number % 10].title()} {number}\n\n"
        + " ".join(" ".join(chooser.choices(WORDS + TOPICS, k=12)).capitalize() + "." for _ in range(5))
        for number in range(chunks)
    )


@asynccontextmanager
async def started_rig(llm_delay: float) -> AsyncIterator[Rig]:
    rig = Rig(llm_delay=llm_delay)
    await rig.start()
    try:
        yield rig
    finally:
        await rig.stop()


@asynccontextmanager
async def scapbot(llm_delay: float = 0, **settings: Any) -> AsyncIterator[tuple[Rig, Serve]]:
    async with started_rig(llm_delay) as rig, ClientSession() as http:
        url = f"http://127.0.0.1:{rig.port}"
        async with serving(telegram_api_url=url, llm_base_url=f"{url}/v1", llm_model="rig", **settings) as serve:
            shop = await Shop.sign_up(http, serve.url)
            await shop.add_document(json={"title": "Policies", "text": knowledge()})
            await shop.connect("telegram", {"bot_token": "1:rig"})
            await rig.connected()
            await rig.run(300, 20, linger=0)
            yield rig, serve


def postgres_usage(serve: Serve) -> tuple[float, float]:
    """CPU seconds, and MiB with shared memory counted once."""
    memory = 0
    children = Path(f"/proc/{serve.postgres_pid}/task/{serve.postgres_pid}/children").read_text().split()
    for pid in (serve.postgres_pid, *children):
        with suppress(OSError):
            memory += int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return tree_usage(serve.postgres_pid)[0], memory / 1024


async def jobs_waiting(serve: Serve) -> int:
    connection = await asyncpg.connect(host=str(serve.home / "postgres"), user=USER, database="postgres")
    try:
        return int(await connection.fetchval("SELECT count(*) FROM pgqueuer WHERE execute_after <= now()"))
    finally:
        await connection.close()


async def measure(rig: Rig, serve: Serve, messages: int, customers: int, **options: Any) -> dict[str, Any]:
    idle, before = own_memory(serve), postgres_usage(serve)[0]
    figures = await rig.run(messages, customers, pid=serve.process.pid, **options)  # PostgreSQL is its child
    cpu, memory = postgres_usage(serve)
    return figures | {
        "postgres_cpu_ms": round((cpu - before) * 1000 / figures["sent"], 2),
        "idle_mib": idle,
        "rss_mib": own_memory(serve),
        "postgres_mib": round(memory),
        "jobs_waiting": await jobs_waiting(serve),
    }


def load(messages: int, customers: int, llm_delay: float = 0, rate: float = 0, **settings: Any) -> Any:
    async def case() -> dict[str, Any]:
        async with scapbot(llm_delay, **settings) as (rig, serve):
            return await measure(rig, serve, messages, customers, rate=rate)

    return case


def floor(messages: int, customers: int, llm_delay: float = 0) -> Any:
    async def case() -> dict[str, Any]:
        async with started_rig(llm_delay) as rig:
            script = Path(__file__).with_name("floor.py")
            bot = await asyncio.create_subprocess_exec(sys.executable, "-P", script, str(rig.port), str(free_port()))
            try:
                await rig.connected()
                await rig.run(300, 20, linger=0)
                return await rig.run(messages, customers, pid=bot.pid)
            finally:
                bot.kill()
                await bot.wait()

    return case


async def long_conversations() -> dict[str, Any]:
    """The part of a run in which each conversation grows from 100 messages to 150, and is summarised once."""
    async with scapbot() as (rig, serve):
        figures = await measure(rig, serve, 15_000, 200)
        times = sorted(sent.answered_at for sent in rig.sent.values())[10_000:]
        return figures | {"answered_per_s_past_100": round(len(times) / (times[-1] - times[0]), 1)}


async def killed() -> dict[str, Any]:
    """kill -9 under load with a 1 s model, and a restart at once."""
    async with scapbot(llm_delay=1) as (rig, serve):
        run = asyncio.create_task(rig.run(1500, 200, patience=40))
        await asyncio.sleep(3.3)
        await serve.kill()
        in_flight, restarted = [sent for sent in rig.sent.values() if not sent.replies], time.perf_counter()
        await serve.start()
        figures = await run
        last = max(sent.answered_at for sent in in_flight)
        return figures | {"in_flight": len(in_flight), "answered_within_s": round(last - restarted, 1)}


async def start_up() -> dict[str, Any]:
    async with serving() as serve:
        await serve.stop()
        seconds = await serve.start()
        await asyncio.sleep(2)
        began = time.perf_counter()
        await (await start_scapbot("--help", settings={}, stdout=asyncio.subprocess.DEVNULL)).wait()
        return {
            "ready_s": round(seconds, 2),
            "help_s": round(time.perf_counter() - began, 2),
            "idle_mib": own_memory(serve),
        }


CASES = {
    "short-floor": floor(2000, 200),
    "short": load(2000, 200),  # the rig's own default: ten messages from each customer
    "floor": floor(8000, 200),
    "webhook": load(8000, 200),
    "polling": load(8000, 200, webhooks=False),
    "long-conversations": long_conversations,
    "slow-floor": floor(10_000, 1000, llm_delay=1),
    "slow-model": load(10_000, 1000, llm_delay=1),
    "one-floor": floor(300, 1),
    "one-customer": load(300, 1),
    "steady": load(4500, 200, rate=300),
    "killed": killed,
    "start": start_up,
}


async def main(names: list[str]) -> None:
    if unknown := set(names) - CASES.keys():
        sys.exit(f"There is no case {', '.join(unknown)}; choose from {', '.join(CASES)}.")
    for name in names or CASES:
        print(json.dumps({"case": name, **await CASES[name]()}), flush=True)


if __name__ == "__main__":
    uvloop.run(main(sys.argv[1:]))
