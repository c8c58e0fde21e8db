"""The embedded database, under real `scapbot serve` processes."""

import asyncio
import os
import pwd
import signal
import stat
import sys
import tempfile
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import pytest
from aiohttp import ClientSession

from storage.db.binaries import postgres_programs
from tests.data import ANSWER, QUESTION, environment, scapbot
from tests.emulators.base import eventually
from tests.emulators.model import Answer, running_model
from tests.harness import Client, received, say
from tests.processes import Serve


@pytest.fixture
async def http():
    async with ClientSession() as session:
        yield session


@pytest.fixture
async def new_serve():
    async with AsyncExitStack() as stack:

        def new(home, **settings):
            serve = Serve(home, **settings)
            stack.push_async_callback(lambda: serve.stop() if hasattr(serve, "process") else asyncio.sleep(0))
            return serve

        yield new


def is_running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    return False


async def open_shop(http, serve, telegram):
    shop, bot = await Client(http, serve.url).sign_up(), telegram.new_account()
    await shop.teach()
    await shop.connect("telegram", bot)
    return shop, bot, await bot.new_customer()


async def test_it_survives_kill_9_of_either_process_or_both(new_serve, http, telegram, tmp_path):
    serve = new_serve(tmp_path / "home", **telegram.settings)
    await serve.start()
    shop, bot, customer = await open_shop(http, serve, telegram)

    async def is_served():
        async with http.get(f"{serve.url}/readyz") as answer:
            return answer.status == 200

    first = serve.postgres_pid
    await serve.kill()
    await serve.start()
    assert serve.postgres_pid == first
    await shop.patch("/shop", {"name": "Before the crash"})

    os.kill(first, signal.SIGKILL)
    await eventually(lambda: (serve.home / "postgres/postmaster.pid").exists() and serve.postgres_pid != first)
    await eventually(is_served)
    assert (await shop.get("/shop"))["name"] == "Before the crash"

    await shop.configure(auto_reply_delay_ms=1000)
    await say(bot, customer, QUESTION)
    await serve.kill()
    os.kill(serve.postgres_pid, signal.SIGKILL)
    await serve.start()
    assert await received(bot, customer, 1) == [ANSWER]


async def test_simultaneous_first_starts_share_one_database_and_the_last_out_stops_it(new_serve, http, tmp_path):
    """In a home whose path is too long for a socket, under a folder that nobody else may enter."""
    (private := tmp_path / "riêng tư").mkdir(mode=0o700)
    home = private / ("dài " * 30) / "home"
    one, other = new_serve(home), new_serve(home)
    await asyncio.gather(one.start(), other.start())
    pid, shop = one.postgres_pid, await Client(http, one.url).sign_up()
    assert stat.S_IMODE(private.stat().st_mode) == 0o700 and stat.S_IMODE((home / "secret.key").stat().st_mode) == 0o600

    await one.stop()
    assert (await scapbot(None, "assistants", home=home))[1].count(shop.email) == 1
    assert is_running(pid) and (await Client(http, other.url, shop.token).get("/shop"))["email"] == shop.email

    await other.stop()
    assert (one.process.returncode, other.process.returncode) == (0, 0)
    await eventually(lambda: not is_running(pid), 5)
    assert not (home / "postgres/postmaster.pid").exists()


async def test_sigterm_finishes_the_reply_under_way_and_does_not_wait_for_a_stuck_one(
    new_serve, http, telegram, tmp_path
):
    async with running_model() as model:
        serve = new_serve(tmp_path / "home", **telegram.settings, **model.settings, embedding_model="")
        await serve.start()
        _, bot, customer = await open_shop(http, serve, telegram)
        stuck = await bot.new_customer()
        model.will(Answer(delay=60), Answer("Dạ shop đây ạ.", delay=1))
        for count, chat in enumerate((stuck, customer), 1):
            await say(bot, chat, "Shop tư vấn giúp mình với")
            await eventually(lambda count=count: len(model.calls()) == count)
        pid = serve.postgres_pid

        await asyncio.wait_for(serve.stop(), 10)

        assert (serve.process.returncode, await bot.received(customer)) == (0, ["Dạ shop đây ạ."])
        await eventually(lambda: not is_running(pid), 5)


# The interpreter may live where that user cannot read, so all is imported before the rights are given up.
AS_USER = """
import asyncio, os, sys
from config.settings import Settings
from storage.db.database import open_database

async def main(home):
    async with open_database(Settings(_env_file=None, home=home)) as db:
        print(await db.fetchval("SELECT lower('ÁO ĐẸP')"), os.stat(home + "/postgres").st_uid)

import concurrent.futures.thread, encodings.idna, importlib.readers, platformdirs.unix, sysconfig
Settings(_env_file=None)
os.setgroups([]); os.setgid(int(sys.argv[2])); os.setuid(int(sys.argv[1]))
asyncio.run(main(sys.argv[3]))
"""


@pytest.mark.skipif(os.geteuid() != 0, reason="The other tests already run as an ordinary user.")
async def test_as_an_ordinary_user():
    user, cache = pwd.getpwnam("nobody"), postgres_programs().parent.parent.parent
    with tempfile.TemporaryDirectory() as folder:
        os.chown(folder, user.pw_uid, user.pw_gid)
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-c", AS_USER, str(user.pw_uid), str(user.pw_gid), f"{folder}/home"),
            env=environment() | {"XDG_CACHE_HOME": str(cache)},
            cwd=folder,
            stdout=asyncio.subprocess.PIPE,
        )
        assert (await child.communicate())[0].decode() == f"áo đẹp {user.pw_uid}\n"
        assert not Path(folder, "home/postgres/postmaster.pid").exists()
