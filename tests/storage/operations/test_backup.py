import asyncio
import gzip
import json
import os
import random
import stat
import tarfile
import tracemalloc
from contextlib import AsyncExitStack
from uuid import uuid4

import asyncpg
import pytest
from pydantic import SecretStr

from config.errors import Refusal
from config.settings import Settings
from gateway.jobs.privacy import back_up
from gateway.lifecycle import open_app
from storage.db import migrate, schema
from storage.db.binaries import POSTGRES_VERSION
from storage.db.database import open_database
from storage.db.embedded import EmbeddedServer
from storage.db.maintenance_connection import plain_connection
from storage.files import FileStore
from storage.operations.backup import save
from storage.operations.restore import restore
from tests.data import ANSWER, QUESTION, all_files, all_rows, busy_customer, scapbot, stocked_shop
from tests.emulators import telegram as telegram_emulator
from tests.harness import Gateway, ask, say
from tests.storage.operations.damage import EMPTY_TABLE, adding, replacing, rewritten

KEY, OTHER_KEY = "k" * 32, "o" * 32


def changed(settings, **changes):
    return Settings(_env_file=None, **settings.model_dump() | changes)


@pytest.fixture
async def empty(postgres, settings, tmp_path):
    """Settings for a new home, and a database with nothing in it."""
    name, admin = f"empty_{uuid4().hex}", await asyncpg.connect(postgres("template1"))
    await admin.execute(f"CREATE DATABASE {name} TEMPLATE template0")
    yield changed(settings, home=tmp_path / "new", database_url=postgres(name))
    await admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
    await admin.close()


@pytest.fixture(scope="module")
async def archive(tmp_path_factory):
    """The backup of a used home with its own embedded database, and all that was in it."""
    folder, telegram = tmp_path_factory.mktemp("used"), telegram_emulator.Emulator()
    await telegram.start()
    settings = Settings(_env_file=None, home=folder / "home", **telegram.settings)
    async with open_database(settings) as db:
        gateway = await Gateway.start(settings)
        shop, bot = await stocked_shop(gateway, telegram)
        customer = await busy_customer(gateway, shop, bot)
        await gateway.stop()
        (settings.home / "files" / shop.tenant_id / "link").symlink_to(settings.home / "postgres.log")
        assert (await scapbot(settings, "backup", folder / "backup"))[0] == 0
        (settings.home / "files" / shop.tenant_id / "link").unlink()
        rows = await all_rows(db)
    yield folder / "backup", rows, all_files(settings.home), (telegram, shop, bot, customer)
    await telegram.stop()


async def assert_still_works(settings, telegram, shop, bot, customer):
    gateway = await Gateway.start(settings, port=int(shop.url.rpartition(":")[2]), **telegram.settings)
    try:
        shop.http = gateway.http
        assert await ask(bot, await bot.new_customer(), QUESTION) == ANSWER
        photo = next(file for message in await shop.messages(customer.chat) for file in message["attachments"])
        async with gateway.http.get(photo["url"]) as answer:
            assert customer.mark in await answer.text()
    finally:
        await gateway.stop()


async def assert_untouched(settings):
    async with plain_connection(settings) as connection:
        assert await schema.tables(connection) == {}
    assert all_files(settings.home) == {} and not (settings.home / "secret.key").exists()


async def shape(connection):
    return await connection.fetch(
        """SELECT conrelid::regclass::text, pg_get_constraintdef(oid) FROM pg_constraint
           WHERE contype = 'f' AND conparentid = 0
           UNION ALL SELECT tgname, tgenabled::text FROM pg_trigger WHERE NOT tgisinternal AND tgparentid = 0
           ORDER BY 1, 2"""
    )


async def test_the_archive_alone_fills_a_new_home(archive, tmp_path):
    path, _, files, shop = archive
    settings = Settings(_env_file=None, home=tmp_path / "home")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert (await scapbot(settings, "restore", path))[0] == 0
    assert all_files(settings.home) == files
    await assert_still_works(settings, *shop)
    with pytest.raises(Refusal, match="already has a shop"):
        await restore(settings, path)


async def test_from_the_embedded_database_to_an_external_16_and_s3(archive, database, s3, tmp_path):
    """As a plain owner of the database, and with a key of the operator's own."""
    path, rows, files, shop = archive
    server = EmbeddedServer(tmp_path / "external", "16", fsync="off")
    await asyncio.to_thread(server.join)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(asyncio.to_thread, server.leave)
        admin = await asyncpg.connect(server.url("template1"))
        await admin.execute("CREATE EXTENSION vector; CREATE USER shop")
        await admin.execute("CREATE DATABASE shop OWNER shop")
        await admin.close()
        url = server.url("shop").replace("scapbot@", "shop@")
        settings = Settings(_env_file=None, home=tmp_path / "home", database_url=url, secret_key=KEY, files_url=s3())

        await restore(settings, path)

        async with plain_connection(settings) as connection:
            assert connection.get_server_version().major == 16
            restored = await all_rows(connection)
            assert await shape(connection) == await shape(database)
        resealed = {"install_facts", "platforms", "webhooks", "leases"}
        assert {name for name in rows if rows[name] != restored[name]} <= resealed
        assert {f"files/{p}" async for p in FileStore(settings).paths()} == set(files)
        await assert_still_works(settings, *shop)


async def test_a_home_keeps_its_major_version_until_it_is_restored(tmp_path):
    settings = Settings(_env_file=None, home=tmp_path / "home")
    server = EmbeddedServer(settings.home, "16", fsync="off")
    await asyncio.to_thread(server.join)
    await asyncio.to_thread(server.leave)
    async with open_app(settings) as app:
        assert (await app.db.fetchval("SHOW server_version")).startswith("16")
        await app.db.execute("INSERT INTO tenants (name, email) VALUES ('Tiệm', 'a@example.com')")
        await app.files.put("a/b", b"kept")
    await save(settings, tmp_path / "backup")
    (settings.home / "postgres").rename(settings.home / "postgres.old")
    await restore(settings, tmp_path / "backup")
    async with open_app(settings) as app:
        found = await app.db.fetchval("SELECT name || left(current_setting('server_version'), 2) FROM tenants")
        assert (found, await app.files.get("a/b")) == (f"Tiệm{POSTGRES_VERSION}", b"kept")


async def test_a_backup_under_load_is_one_moment_of_the_database(start_gateway, telegram, empty, tmp_path):
    gateway = await start_gateway(**telegram.settings)
    _, bot = await stocked_shop(gateway, telegram)
    saving = asyncio.create_task(save(gateway.app.settings, tmp_path / "backup"))
    while not saving.done():
        await say(bot, await bot.new_customer(), QUESTION)
    await saving
    await restore(empty, tmp_path / "backup")
    async with plain_connection(empty) as connection:
        counted, stored, people = await connection.fetchrow(
            "SELECT sum(message_count), (SELECT count(*) FROM messages), count(*) FROM conversations"
        )
    assert counted == stored and people < await gateway.db.fetchval("SELECT count(*) FROM conversations")


async def test_the_operators_key_stays_out_and_its_loss_costs_only_credentials(
    start_gateway, telegram, empty, tmp_path
):
    gateway, path = await start_gateway(**telegram.settings, secret_key=KEY), tmp_path / "backup"
    await stocked_shop(gateway, telegram)
    await save(gateway.app.settings, path)
    assert KEY.encode() not in gzip.decompress(path.read_bytes())
    for settings in (empty, empty.model_copy(update={"secret_key": SecretStr(OTHER_KEY)})):
        with pytest.raises(Refusal, match="SCAPBOT_SECRET_KEY"):
            await restore(settings, path)
    await assert_untouched(empty)

    await restore(empty, path, is_key_lost=True)
    again = await Gateway.start(empty, **telegram.settings)
    row = await again.db.fetchrow("SELECT status, (SELECT count(*) FROM messages) FROM platforms")
    assert (*row, await again.db.fetchval("SELECT count(*) FROM webhooks")) == ("disconnected", 2, 0)
    await again.stop()


async def test_a_database_that_was_only_started_counts_as_empty_once_it_is_stopped(archive, settings):
    gateway = await Gateway.start(settings)
    with pytest.raises(Refusal, match="stop it first"):
        await restore(settings, archive[0])
    await gateway.stop()
    await restore(settings, archive[0])
    await assert_still_works(settings, *archive[3])


async def test_an_older_backup_is_migrated(empty, settings, tmp_path, monkeypatch):
    scripts = migrate._scripts
    with monkeypatch.context() as patch:
        patch.setattr(migrate, "_scripts", lambda folder: _first_five(scripts, folder))
        async with plain_connection(empty) as connection:
            await migrate.migrate(connection)
            await connection.execute("INSERT INTO tenants (name, email) VALUES ('Tiệm', 'a@example.com')")
            await connection.execute("CREATE TABLE someone_elses (x int)")
    await save(empty, tmp_path / "backup")
    async with plain_connection(empty) as connection:
        await connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    for target in (empty, settings):
        await restore(target, tmp_path / "backup")
        async with plain_connection(target) as connection:
            assert await connection.fetchval("SELECT count(*) FROM schema_migrations") == len(scripts("migrations"))
            assert await connection.fetchval("SELECT name FROM tenants") == "Tiệm"


async def test_a_table_beside_scapbots_keeps_its_rows_though_the_backup_has_one_of_that_name(settings, empty, tmp_path):
    for place, text in ((empty, "there"), (settings, "here")):
        async with open_database(place) as db:
            await db.execute("CREATE TABLE notes (id serial, text text)")
            await db.executemany("INSERT INTO notes (text) VALUES ($1)", [(text,)] * len(text))
    await save(empty, tmp_path / "backup")
    await restore(settings, tmp_path / "backup")
    async with plain_connection(settings) as connection:
        found = await connection.fetchrow("SELECT array_agg(text), nextval('notes_id_seq') FROM notes")
    assert tuple(found) == (["here"] * 4, 5)


def _first_five(scripts, folder):
    return dict(list(scripts(folder).items())[:5]) if folder == "migrations" else {"none": "SELECT"}


def in_manifest(**changes):
    return replacing("manifest.json", lambda data: json.dumps(json.loads(data) | changes).encode())


def with_one_bit_changed(content):
    """Of what it holds, under the old checksum: a bit of the packed bytes may change nothing."""
    plain = bytearray(gzip.decompress(content))
    plain[-1] ^= 1
    return gzip.compress(plain)[:-8] + content[-8:]


def link():
    info = tarfile.TarInfo("files/a")
    info.type, info.linkname = tarfile.SYMTYPE, ".."
    return info


DAMAGE = {
    "empty": lambda content: b"",
    "another kind": lambda content: b"PK\x03\x04" + content,
    "half": lambda content: content[: len(content) // 2],
    "all but the checksum": lambda content: content[:-6],
    "one bit": with_one_bit_changed,
    "no end": lambda content: rewritten(content, lambda members: members[:-1]),
    "a table less": lambda content: rewritten(content, lambda all_: [m for m in all_ if "/messages/" not in m[0]]),
    "orphans": replacing("tables/tenants/1", lambda _: EMPTY_TABLE),
    "no rows at all": replacing("tables/users/1", lambda _: b"DROP TABLE users"),
    "a newer format": in_manifest(format=2),
    "a newer schema": in_manifest(migrations=["../routines/jobs.sql"]),
    "other columns": in_manifest(tables={"ai_assistants": ["id) FROM PROGRAM 'true' --"]}),
    "a way up": adding(("files/../../escaped", b"x")),
    "a way up from a shop": adding(("files/a/../../../escaped", b"x")),
    "the key's place": adding(("secret.key", b"x")),
    "a link": adding((link(), b"")),
    "an endless name": adding(("files/" + "a" * 5_000_000, b"x")),
    "a file as a folder": adding(("files/a/b", b"x"), ("files/a/b/c", b"x")),
}


@pytest.mark.parametrize("damage", DAMAGE)
async def test_a_broken_or_hostile_archive_leaves_nothing(damage, archive, empty, tmp_path):
    (tmp_path / "bad").write_bytes(DAMAGE[damage](archive[0].read_bytes()))
    with pytest.raises(Refusal) as raised:
        await restore(empty, tmp_path / "bad")
    assert len(str(raised.value)) < 400 and "\n" not in str(raised.value)
    await assert_untouched(empty)
    assert not list(tmp_path.rglob("escaped"))


async def test_memory_does_not_grow_with_the_data(settings, database, empty, tmp_path):
    await database.execute("INSERT INTO install_facts SELECT n, repeat('x', 40_000) FROM generate_series(1, 1000) n")
    project = settings.home / "files" / "a"
    project.mkdir(parents=True)
    (project / "large").write_bytes(random.Random(1).randbytes(2**16) * 400)
    tracemalloc.start()
    try:
        await save(settings, tmp_path / "backup")
        await restore(empty, tmp_path / "backup")
        assert tracemalloc.get_traced_memory()[1] < 20 * 2**20
    finally:
        tracemalloc.stop()
    assert all_files(empty.home) == all_files(settings.home)


async def test_a_failed_backup_keeps_the_last_one(settings, s3, tmp_path):
    (folder := tmp_path / "backups").mkdir()
    (folder / "backup").write_bytes(b"last night's")
    with pytest.raises(Refusal, match="file store"):
        await save(changed(settings, files_url=s3().replace("s3cret", "wrong")), folder / "backup")
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {"backup": b"last night's"}
    with pytest.raises(Refusal, match="No such file"):
        await save(settings, folder / "nowhere" / "backup")
    with pytest.raises(Refusal, match="no database"):
        await save(changed(settings, database_url=None), folder / "backup")


async def test_the_daily_backup_keeps_the_newest_and_touches_nothing_else(start_gateway, tmp_path):
    (folder := tmp_path / "backups").mkdir()
    for name in ("scapbot-2020-01-01.tar.gz", "scapbot-2020-01-02.tar.gz", "scapbot-mine.tar.gz", ".scapbot-x.part"):
        (folder / name).touch()
        os.utime(folder / name, (0, 0))
    await back_up((await start_gateway(backup_folder=folder, backups_kept=2)).app)
    older, newest, other = sorted(folder.iterdir())
    assert (older.name, other.name) == ("scapbot-2020-01-02.tar.gz", "scapbot-mine.tar.gz")
    assert tarfile.is_tarfile(newest)
