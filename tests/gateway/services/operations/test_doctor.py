import os
from contextlib import AsyncExitStack
from importlib import import_module
from uuid import UUID

import pytest

from adapters.registry import ADAPTERS
from gateway.services.operations.doctor import Doctor
from storage.jobs import enqueue
from tests.data import QUESTION, scapbot
from tests.harness import say
from tests.processes import free_port


async def examine(app):
    return await Doctor(app.db, app.settings, app.files, app.connections, app.brain).examine()


async def failures(app):
    return [line for is_well, line in await examine(app) if not is_well]


@pytest.fixture
async def emulators():
    async with AsyncExitStack() as stack:

        async def start(name):
            emulator = import_module(f"tests.emulators.{name}").Emulator()
            await emulator.start()
            stack.push_async_callback(emulator.stop)
            return emulator

        yield start


@pytest.mark.parametrize("name", ADAPTERS)
async def test_each_platform_is_really_asked(name, emulators, start_gateway):
    emulator = await emulators(name)
    gateway = await start_gateway(**emulator.settings, role="web")
    account = emulator.new_account()
    await (await gateway.sign_up()).connect(name, account)
    before = await gateway.db.fetchrow("SELECT * FROM platforms")
    assert (True, f"{name} “{name}”: it accepts the credentials.") in await examine(gateway.app)
    assert await failures(gateway.app) == []
    if account.revoke:
        account.revoke()
        [line] = await failures(gateway.app)
        assert line.startswith(name) and "accepts" not in line
    assert await gateway.db.fetchrow("SELECT * FROM platforms") == before


async def test_no_single_use_token_is_spent(emulators, start_gateway):
    zalo = await emulators("zalo")
    gateway, oa = await start_gateway(**zalo.settings, role="web"), zalo.new_account()
    await (await gateway.sign_up()).connect("zalo", oa)
    oa.expire_access_token()
    await gateway.db.execute("UPDATE platforms SET last_sync = now() - interval '2 days'")
    [line] = await failures(gateway.app)
    assert "start `scapbot serve`" in line and oa.refreshes == 0


async def test_backlog_failed_jobs_files_and_backups(telegram, start_gateway, tmp_path):
    (tmp_path / "scapbot-2020-01-01.tar.gz").touch()
    os.utime(tmp_path / "scapbot-2020-01-01.tar.gz", (0, 0))
    store = f"s3://key:secret@bucket?endpoint=http://127.0.0.1:{free_port()}"
    gateway = await start_gateway(**telegram.settings, role="web", files_url=store, backup_folder=tmp_path)
    shop, bot = await gateway.sign_up(), telegram.new_account()
    await shop.connect("telegram", bot)
    await say(bot, await bot.new_customer(), QUESTION)
    await enqueue(gateway.db, "delete_file", UUID(shop.tenant_id), {})
    await gateway.db.execute(
        "UPDATE turns SET due_at = now() - interval '5 min'; UPDATE pgqueuer SET status = 'failed'"
    )
    webhook = dict(bot.webhook)

    status, output, _ = await scapbot(gateway.app.settings, "doctor", public_url="")

    remedies = ("SCAPBOT_FILES_URL", "add a worker", "scapbot retry", "scapbot backup", "SCAPBOT_PUBLIC_URL")
    failed = [line for line in output.splitlines() if line.startswith("FAIL")]
    assert [remedy in line for remedy, line in zip(remedies, failed, strict=True)] == [True] * 5
    assert (status, bot.webhook) == (1, webhook)


async def test_a_database_that_is_away_and_a_wrong_key(start_gateway):
    settings = (await start_gateway(role="web")).app.settings
    away = f"postgresql://shop:hunter2@127.0.0.1:{free_port()}/shop"
    for name, value in (("database_url", away), ("secret_key", "hunter2" * 5)):
        status, output, errors = await scapbot(settings, "doctor", **{name: value})
        assert status == 1 and output.startswith("FAIL") and f"SCAPBOT_{name.upper()}" in output
        assert "hunter2" not in output + errors


async def test_a_backup_folder_that_cannot_be_made(start_gateway, tmp_path):
    (tmp_path / "file").touch()
    [line] = await failures((await start_gateway(role="web", backup_folder=tmp_path / "file" / "backups")).app)
    assert "SCAPBOT_BACKUP_FOLDER" in line
