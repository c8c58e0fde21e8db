"""Every `scapbot` command and every chat command: `python -m benchmarks.wide.commands`.

Each runs on a home of 3 shops, one of them with 1,000 products and 10,000 messages, and on one with ten times as much.
A `scapbot` command is a process of its own with no gateway running, so its time includes the start and the stop of the
embedded database. A chat command's time runs from its delivery until its answer has reached the platform's emulator.
"""

import asyncio
import re
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import uvloop
from aiohttp import ClientError, ClientSession

from benchmarks.reading import SENTENCE, table
from benchmarks.wide.chatting import Chat, connected, emulated
from benchmarks.wide.files import chats
from benchmarks.wide.report import GROWTH, Timing, report
from config.settings import Settings
from gateway.commands.dispatch import _HANDLERS
from storage.db.database import open_database
from tests import chat_exports
from tests.history import fill
from tests.processes import Serve, Shop, free_port, start_scapbot

SHOP, PLATFORM = "shop0@example.com", "viber"
# What these have to touch does not grow with the home.
FLAT = ("scapbot --help", "scapbot serve", "scapbot demo", "scapbot password", "scapbot retention", "/")
GROWING = ("/teach", "/stats")
SHOP_FILE = """
[[shops]]
name = "Tiệm {0}"
email = "shop{0}@example.com"

[[shops.assistants]]
name = "Trợ lý {0}"
config = {{ auto_reply_delay_ms = 0, max_auto_replies_per_hour = 0 }}

[[shops.assistants.platforms]]
type = "website"
credentials = {{ allowed_domains = ["shop{0}.example"] }}
"""


class Home:
    def __init__(self, folder: Path, scale: int) -> None:
        self.folder, self.path, self.scale = folder, folder / "home", scale
        self.seconds: dict[str, float] = {}

    async def start(self, *arguments: str, home: Path | None = None) -> asyncio.subprocess.Process:
        settings = {"home": home or self.path}
        return await start_scapbot(*arguments, settings=settings, cwd=self.folder, stdout=asyncio.subprocess.PIPE)

    async def run(self, *arguments: str, case: str = "", says: str = "", home: Path | None = None) -> str:
        began = time.perf_counter()
        process = await self.start(*arguments, home=home)
        output = (await process.communicate())[0].decode()
        self.seconds[f"scapbot {arguments[0]} {case}".strip()] = time.perf_counter() - began
        if process.returncode or says not in output:
            raise RuntimeError(f"scapbot {arguments[0]} ended with status {process.returncode}, and said:\n{output}")
        return output

    async def run_until_ready(self, command: str) -> None:
        began, port = time.perf_counter(), free_port()
        process = await self.start(command, "--port", str(port))
        try:
            async with ClientSession(raise_for_status=True) as http:
                while process.returncode is None:
                    try:
                        async with http.get(f"http://127.0.0.1:{port}/readyz"):
                            self.seconds[f"scapbot {command}"] = time.perf_counter() - began
                            return
                    except ClientError:
                        await asyncio.sleep(0.01)
            raise RuntimeError(f"scapbot {command} ended with status {process.returncode}")
        finally:
            if process.returncode is None:
                process.terminate()
            await process.communicate()

    def write(self, name: str, content: bytes | str) -> str:
        (file := self.folder / name).parent.mkdir(exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    async def set_up(self) -> None:
        shops = self.write("shops.toml", "".join(map(SHOP_FILE.format, range(3 * self.scale))))
        await self.run("apply", shops, case="to a new home", says="Applied")
        await self.run("apply", shops, case="again", says="Applied")
        await self.run("ingest", SHOP, self.write("prices.csv", table("csv", 1000 * self.scale)), says="ready")
        for number in range(5 * self.scale):
            self.write(f"policies/{number}.txt", SENTENCE.format(number))
        await self.run("ingest", SHOP, "policies", case="of a folder", says="ready")
        export = self.write("result.json", chat_exports.telegram(chats(1000 * self.scale)))
        await self.run("import", SHOP, export, says=f"Added {1000 * self.scale:,} messages")
        async with open_database(Settings.model_construct(home=self.path)) as db:
            assistant_id, platform_id = await db.fetchrow(
                """SELECT assistant_id, p.id FROM platforms p JOIN tenants t ON t.id = tenant_id
                   WHERE t.email = $1 AND p.status = 'active' AND p.type = 'website'""",
                SHOP,
            )
            await fill(db, assistant_id, platform_id=platform_id, conversations=900 * self.scale, days=60)

    async def look(self) -> None:
        await self.run("assistants", says=SHOP)
        await self.run("ask", SHOP, "SP000007 gia bao nhieu", says="107.000")
        cases = "".join(f"SP{n:06} gia bao nhieu,{100 + n}.000đ\n" for n in range(50 * self.scale))
        await self.run("eval", SHOP, self.write("test.csv", f"question,answer\n{cases}"), says="Answered right")
        await self.run("doctor")
        await self.run("retention", SHOP, "365", says="365")
        await self.run_until_ready("serve")
        await self.run_until_ready("demo")

    async def chat(self) -> None:
        password = (await self.run("password", SHOP)).strip()
        async with emulated(PLATFORM) as emulator, ClientSession() as http:
            serve = Serve(self.path, **emulator.settings)
            await serve.start()
            try:
                shop = Shop(http, serve.url)
                shop.token = (await shop.call("POST", "/login", json={"email": SHOP, "password": password}))["token"]
                shop.assistant = f"/assistants/{(await shop.call('GET', '/assistants'))['items'][0]['id']}"
                await self.give_commands(shop, await connected(shop, PLATFORM, emulator))
            finally:
                await serve.stop()

    async def give_commands(self, shop: Shop, account: Any) -> None:
        owner, customer = await Chat.open(account), await Chat.open(account)
        await customer.ask("SP000007 gia bao nhieu", "107.000")
        code = (await shop.call("POST", "/me/link-codes"))["code"]
        self.seconds["/link"] = await owner.ask(f"/link {code}", "/help")
        commands = {  # what is typed, and words of its answer
            "/help": ("/help", "/teach"),
            "/stats": ("/stats", "Hôm nay"),
            "/ai status": ("/ai status all", "BẬT"),
            "/ai off": ("/ai off all 30m", "TẮT"),
            "/ai on": ("/ai on all", "BẬT"),
            "/pause": (f"/pause {customer.customer}", "đã dừng"),
            "/reply, to list who waits": ("/reply", "Lan"),
            "/reply": (f"/reply {customer.customer} Dạ còn ạ", "Đang gửi"),
            "/resume": (f"/resume {customer.customer}", "tin mới"),
            "/teach": ("/teach Có chi nhánh số {} không? | Dạ có ạ.", "Đã học"),
        }
        for name, (text, words) in commands.items():
            self.seconds[name] = median([await owner.ask(text.format(number), words) for number in range(5)])

    async def mend(self) -> None:
        async with open_database(Settings.model_construct(home=self.path)) as db:
            sends = await db.fetch(
                """UPDATE messages SET status = 'failed', error_code = 'rejected' WHERE id IN (
                       SELECT id FROM messages WHERE sender_type = 'ai' AND content LIKE 'Dạ shop gửi%'
                       ORDER BY created_at DESC LIMIT $1) RETURNING id::text""",
                10 * self.scale,
            )
        await self.run("failures", says="rejected")
        await self.run("retry", "jobs", *(send["id"] for send in sends), says="is queued again")

    async def carry_and_delete(self) -> None:
        await self.run("export", SHOP, "shop.zip", says="Wrote")
        await self.run("backup", "backup.tar.gz", says="Wrote")
        await self.run("restore", "backup.tar.gz", says="Restored", home=self.folder / "restored")
        await self.run("rotate-key", says="sealed")
        await self.run("erase", SHOP, "past-7", "--yes", says="Erased")
        await self.run("delete-shop", SHOP, "--yes", says="Deleted")


async def measure(scale: int) -> dict[str, float]:
    with TemporaryDirectory(prefix="scapbot-bench-") as folder:
        Path(folder).chmod(0o755)  # as root, the embedded database runs as another user
        home = Home(Path(folder), scale)
        listed = re.findall(r"^  (\S+)", (await home.run("--help")).partition("Commands:")[2], re.MULTILINE)
        for part in (home.set_up, home.look, home.chat, home.mend, home.carry_and_delete):
            await part()
    for command in (*(f"scapbot {name}" for name in listed), *(f"/{name}" for name in ("link", *_HANDLERS))):
        if not any(f"{timed} ".startswith(f"{command} ") for timed in home.seconds):
            sys.exit(f"{command} has no timing.")
    return home.seconds


async def main() -> int:
    small, large = await measure(1), await measure(GROWTH)
    growth = {name: 1 if name.startswith(FLAT) and name not in GROWING else GROWTH for name in small}
    return report([Timing(name, small[name], large[name], growth[name]) for name in small], "Command")


if __name__ == "__main__":
    sys.exit(uvloop.run(main()))
