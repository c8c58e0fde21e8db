"""How long the metrics take over a year of history: python -m benchmarks.dashboard [CONVERSATIONS]"""

import asyncio
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID

from config.settings import Settings
from gateway.app import App
from gateway.lifecycle import open_app
from gateway.services.analytics import report
from gateway.services.analytics.figures import Period
from gateway.services.assistants.assistants import named
from gateway.services.learning.gaps.review import GapQuery
from tests.history import TURNS, fill

RUNS = 9


async def measure(app: App, assistant_id: UUID) -> None:
    user, _ = await named(app.db, str(assistant_id))
    started = time.perf_counter()
    await report.catch_up(app.db, assistant_id)
    print(f"counting the whole history, once: {time.perf_counter() - started:.1f} s")
    for days in (30, 366):
        taken = []
        for _ in range(RUNS):
            started = time.perf_counter()
            found = await report.metrics(app.db, user, assistant_id, Period(days=days))
            found.model_dump_json()
            taken.append(1000 * (time.perf_counter() - started))
        messages = sum(found.messages.model_dump().values())
        print(
            f"{days} days, {messages:,} messages: median {statistics.median(taken):.0f} ms, worst {max(taken):.0f} ms"
        )
    for label in ("grouping and listing gaps, once", "listing gaps"):
        started = time.perf_counter()
        await app.gaps.ranked(user, assistant_id, GapQuery())
        print(f"{label}: {1000 * (time.perf_counter() - started):.0f} ms")


async def main(conversations: int) -> None:
    with TemporaryDirectory() as home:
        async with open_app(Settings.model_construct(home=Path(home))) as app:
            assistant_id = await app.db.fetchval(
                """WITH shop AS (INSERT INTO tenants (name, email) VALUES ('Shop', 'a@example.com') RETURNING id)
                   INSERT INTO ai_assistants (tenant_id, name, slug) SELECT id, 'Shop', 'shop' FROM shop RETURNING id"""
            )
            await fill(app.db, assistant_id, conversations=conversations)
            print(f"{conversations:,} conversations, {2 * TURNS * conversations:,} messages")
            await measure(app, assistant_id)


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 100_000))
