import asyncio

import asyncpg
import pytest

from gateway.jobs.housekeeping import make_partitions
from gateway.lifecycle import open_app
from storage.db import migrate
from storage.db.database import open_database
from storage.db.maintenance_connection import plain_connection
from tests.data import scapbot
from tests.processes import free_port

MONTHS_AHEAD = """SELECT count(to_regclass('messages_' || to_char(now() + n * interval '1 month', 'YYYY_MM')))
                  FROM generate_series(0, 12) n"""
DROP_LAST = """DO $$ BEGIN EXECUTE format('ALTER TABLE messages DETACH PARTITION %1$I; DROP TABLE %1$I',
                                          'messages_' || to_char(now() + interval '12 months', 'YYYY_MM')); END $$"""
ROUTINES = """SELECT prosrc LIKE '%planted%', value::integer FROM pg_proc, install_facts
              WHERE proname = 'retry_updates' AND name = 'routines version'"""


async def refusal_of_serve(settings, **more):
    status, output, errors = await scapbot(settings, "serve", "--port", free_port(), **more)
    assert (status, output, errors.count("\n")) == (1, "", 1)
    return errors


async def test_a_newer_database_is_refused_in_one_sentence(settings, database):
    await database.execute("INSERT INTO schema_migrations (name) VALUES ('9999_future.sql')")
    assert "upgrade ScapBot" in await refusal_of_serve(settings)


def test_changed_routines_have_a_new_version():
    versions, digest = migrate.routine_versions(), migrate.routines_digest()
    line = f"{max(versions) + 1} {digest}"
    assert versions[max(versions)] == digest, f"The routines changed: echo {line} >> storage/routines/versions.txt"
    assert list(versions) == list(range(1, len(versions) + 1))


async def plant_routine(db, version):
    """Stands for the routines of another version."""
    await db.execute("CREATE OR REPLACE FUNCTION retry_updates() RETURNS void LANGUAGE sql AS 'SELECT /* planted */'")
    await db.execute("UPDATE install_facts SET value = 'another digest' WHERE name = 'routines'")
    await db.execute("UPDATE install_facts SET value = $1 WHERE name = 'routines version'", str(version))


async def test_newer_routines_are_refused_and_older_ones_replaced(settings):
    own = max(migrate.routine_versions())
    async with plain_connection(settings) as connection:
        await plant_routine(connection, own + 1)
        assert f"version {own + 1} of the routines); upgrade ScapBot" in await refusal_of_serve(settings)
        assert tuple(await connection.fetchrow(ROUTINES)) == (True, own + 1)
        await plant_routine(connection, own - 1)
        async with open_database(settings):
            assert tuple(await connection.fetchrow(ROUTINES)) == (False, own)


async def test_nothing_is_upgraded_under_a_running_process(settings, database):
    await plant_routine(database, 1)
    assert "older ScapBot is still using" in await refusal_of_serve(settings)
    assert tuple(await database.fetchrow(ROUTINES)) == (True, 1)


async def test_processes_that_start_together_do_not_take_each_other_for_older_ones(settings):
    async with plain_connection(settings) as connection:
        await plant_routine(connection, 1)

    async def start():
        async with open_database(settings) as db:
            return tuple(await db.fetchrow(ROUTINES))

    assert await asyncio.gather(start(), start(), start()) == [(False, max(migrate.routine_versions()))] * 3


async def test_a_wrong_key_is_refused_in_one_sentence(settings):
    async with open_app(settings):
        pass
    refusal = await refusal_of_serve(settings, secret_key="wrong" * 8)
    assert "SCAPBOT_SECRET_KEY" in refusal and "wrongwrong" not in refusal


async def test_partitions_are_made_a_year_ahead_at_start_and_daily(settings, database):
    await database.execute(DROP_LAST)
    assert await database.fetchval(MONTHS_AHEAD) == 12
    async with open_app(settings) as app:
        assert await database.fetchval(MONTHS_AHEAD) == 13
        await database.execute(DROP_LAST)
        await make_partitions(app)
    assert await database.fetchval(MONTHS_AHEAD) == 13


async def test_simultaneous_migrations_apply_each_file_once(settings):
    async with plain_connection(settings) as connection:
        await connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")

    async def applied():
        async with open_database(settings) as db:
            return await db.fetchval("SELECT count(*) FROM schema_migrations")

    assert await asyncio.gather(applied(), applied(), applied()) == [len(migrate._scripts("migrations"))] * 3


async def test_a_migration_that_fails_changes_nothing(settings, monkeypatch):
    scripts, broken = migrate._scripts, {"9998.sql": "CREATE TABLE half (x int)", "9999.sql": "SELECT 1 / 0"}
    monkeypatch.setattr(
        migrate, "_scripts", lambda folder: scripts(folder) | (broken if folder == "migrations" else {})
    )
    async with plain_connection(settings) as connection:
        with pytest.raises(asyncpg.DivisionByZeroError):
            await migrate.migrate(connection)
        assert await connection.fetchval("SELECT to_regclass('half')") is None
