"""How fast the inbox is for a shop with a long past: python -m benchmarks.console [CONVERSATIONS]"""

import asyncio
import math
import sys
import time
from collections.abc import Awaitable, Callable
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID

from config.settings import Settings
from gateway.services.inbox.lists import index_quiet_conversations
from gateway.web.routing import COOKIE
from storage.db.database import Database
from tests.adapters.website.browsing import chromium
from tests.emulators import website
from tests.gateway.console.browsing import Console
from tests.harness import Gateway, Shop, say
from tests.history import TURNS, fill

RUNS = 40
SEARCHES = {
    "a common word": "shop",
    "a rare phrase": "mau a123 gia",
    "common words, never together": "shop gia phi",
    "one letter": "a",
    "a name": "khach 4321",
    "a phone's end": "0417",
    "nothing": "gam lua",
}
# Notes when each message was drawn, by the clock that this process reads too.
WATCH = """window.drawn = {};
const newest = () => [...document.querySelectorAll(".said .written")].at(-1).textContent;
new MutationObserver(() => (drawn[newest()] ??= Date.now())).observe(log, {childList: true, subtree: true})"""


async def report(label: str, attempt: Callable[[int], Awaitable[float]]) -> None:
    await attempt(RUNS)
    taken = sorted([1000 * await attempt(run) for run in range(RUNS)])
    print(f"{label}: median {taken[RUNS // 2]:.0f} ms, p95 {taken[math.ceil(RUNS * 0.95) - 1]:.0f} ms", flush=True)


async def time_page(shop: Shop, label: str, paths: list[str]) -> None:
    async def attempt(run: int) -> float:
        began = time.perf_counter()
        async with shop.http.get(shop.url + paths[run % len(paths)], cookies={COOKIE: shop.token}) as page:
            assert page.status == 200 and not page.history and await page.read()
        return time.perf_counter() - began

    await report(label, attempt)


async def time_indexing(db: Database, conversations: int) -> None:
    async with db.acquire() as connection:
        stat = Path(f"/proc/{connection.get_server_pid()}/schedstat")
        began = int(stat.read_text().split()[0])
        await index_quiet_conversations(connection, timedelta(0))
        seconds = (int(stat.read_text().split()[0]) - began) / 1e9
    size = await db.fetchval("SELECT pg_total_relation_size('conversation_words')") // 2**20
    print(f"indexing: {seconds:.1f} s of CPU, {seconds * 1e6 / conversations / TURNS:.0f} µs a turn, {size} MB")
    await db.execute("VACUUM ANALYZE conversation_words")


async def time_arrival(shop: Shop, site: website.Account) -> None:
    await say(site, customer := await site.new_customer(), "alo")
    async with chromium() as browser:
        page = (await Console.open(browser, shop, f"/inbox/{(await shop.conversation(customer))['id']}")).page
        await page.evaluate(WATCH)

        async def attempt(run: int) -> float:
            await asyncio.sleep(1.1)  # the widget limits a visitor's rate
            began = time.time()
            await say(site, customer, text := f"tin số {run}")
            await page.get_by_role("log").get_by_text(text, exact=True).wait_for()
            return float(await page.evaluate("text => drawn[text]", text) / 1000 - began)

        await report("from a customer's send to the open thread in Chromium", attempt)


async def main(conversations: int) -> None:
    emulator = website.Emulator()
    await emulator.start()
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # under root, the database runs as another user
        # No worker: its schedules would catch up with the whole past in the midst of the timing.
        gateway = await Gateway.start(Settings(_env_file=None, home=Path(folder, "home")), role="web")
        try:
            shop, site, db = await gateway.sign_up(), emulator.new_account(), gateway.db
            platform = await shop.connect("website", site, ai_mode_enabled=False)
            await fill(db, UUID(shop.assistant_id), platform_id=UUID(platform["id"]), conversations=conversations)
            await db.execute(
                """UPDATE conversations SET handoff_at = last_message_at, handoff_reason = 'requested', priority = 2
                   WHERE status = 'open' AND hashtext(id::text) % 20 = 0"""
            )
            print(f"{conversations:,} conversations, {2 * TURNS * conversations:,} messages")
            await time_indexing(db, conversations)
            for view in ("open", "waiting", "mine", "unread", "closed"):
                await time_page(shop, f"inbox, {view}", [f"/inbox?view={view}"])
            chats = await db.fetch("SELECT id FROM conversations ORDER BY id LIMIT $1", RUNS + 1)
            await time_page(shop, "a thread with the inbox", [f"/inbox/{row['id']}" for row in chats])
            for label, text in SEARCHES.items():
                await time_page(shop, f"search, {label}", [f"/inbox?search={text}"])
            await time_arrival(shop, site)
        finally:
            await emulator.stop()
            await gateway.stop()


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 100_000))
