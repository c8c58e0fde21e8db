"""Brings a database up to this code's schema.

`migrations/` holds the tables, each file applied once. `routines/` holds the functions, which keep no data and are
replaced by those of newer code; `routines/versions.txt` gives their order.
"""

import asyncio
import hashlib
import logging
from importlib.resources import files
from typing import TypeAlias

import asyncpg

from config.errors import Conflict, Refusal

PlainConnection: TypeAlias = "asyncpg.Connection[asyncpg.Record]"

log = logging.getLogger(__name__)
LOCK = 0x5CA9B07
RUNNING, STARTING = "scapbot", "scapbot starting"  # the application_name of a session
_LEDGER = """
CREATE TABLE IF NOT EXISTS schema_migrations (name text PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now());
CREATE TABLE IF NOT EXISTS install_facts (name text PRIMARY KEY, value text NOT NULL);
"""


def _scripts(folder: str) -> dict[str, str]:
    found = sorted(files("storage").joinpath(folder).iterdir(), key=lambda file: file.name)
    return {file.name: file.read_text(encoding="utf-8") for file in found if file.name.endswith(".sql")}


def routines_digest() -> str:
    return hashlib.sha256("\n".join(_scripts("routines").values()).encode()).hexdigest()


def routine_versions() -> dict[int, str]:
    """The digest of each version of the routines. The highest is this code's."""
    lines = files("storage").joinpath("routines/versions.txt").read_text(encoding="utf-8").splitlines()
    return {int(version): digest for version, digest in map(str.split, lines)}


def known_migrations() -> set[str]:
    return set(_scripts("migrations"))


async def migrate(connection: PlainConnection) -> None:
    if connection.get_server_version().major < 16:
        raise Refusal("ScapBot needs PostgreSQL 16 or newer.")
    facts = {"routines": routines_digest(), "routines version": str(max(routine_versions()))}
    async with connection.transaction():
        await connection.execute("SELECT pg_advisory_xact_lock($1)", LOCK)
        applied = await applied_migrations(connection)
        stored = await connection.fetch("SELECT name, value FROM install_facts WHERE name = ANY ($1)", list(facts))
        missing = known_migrations() - applied
        if not missing and {row["name"]: row["value"] for row in stored} == facts:
            return
        if not applied:
            await _require_pgvector(connection)
        elif await is_in_use(connection):
            # It would go on calling routines and tables that have changed under it.
            raise Conflict("An older ScapBot is still using this database; stop all its processes, then start again.")
        await apply_migrations(connection, missing)
        await connection.execute("\n".join(_scripts("routines").values()))
        await connection.executemany(
            "INSERT INTO install_facts VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2", facts.items()
        )


async def applied_migrations(connection: PlainConnection) -> set[str]:
    """Reads the ledger, which it makes if there is none. Refuses a database that newer code has upgraded."""
    await connection.execute(_LEDGER)
    applied = {row["name"] for row in await connection.fetch("SELECT name FROM schema_migrations")}
    version = await connection.fetchval("SELECT value::integer FROM install_facts WHERE name = 'routines version'")
    newer = sorted(applied - known_migrations())
    if not newer and (version or 0) > max(routine_versions()):
        newer = [f"version {version} of the routines"]
    if newer:
        raise Refusal(f"The database is newer than this ScapBot (it has {newer[-1]}); upgrade ScapBot.")
    return applied


async def apply_migrations(connection: PlainConnection, names: set[str]) -> None:
    """Runs those of `names` that the ledger lacks, in order."""
    scripts = _scripts("migrations")
    for name in sorted(names - await applied_migrations(connection)):
        await connection.execute(scripts[name])
        await connection.execute("INSERT INTO schema_migrations (name) VALUES ($1)", name)


async def is_in_use(connection: PlainConnection) -> bool:
    """Whether any process that is past its start has a connection to this database."""
    for _ in range(10):  # the connections of a process that has just ended take a moment to go
        await connection.execute("SELECT pg_stat_clear_snapshot()")
        if not await connection.fetchval(
            """SELECT EXISTS (SELECT FROM pg_stat_activity
                              WHERE datname = current_database() AND application_name = $1)""",
            RUNNING,
        ):
            return False
        await asyncio.sleep(0.05)
    return True


async def _require_pgvector(connection: PlainConnection) -> None:
    try:
        await connection.execute("CREATE EXTENSION IF NOT EXISTS vector; SELECT NULL::halfvec")
    except asyncpg.PostgresError as error:
        raise Refusal(f"The database needs pgvector 0.7 or newer: have its owner add it ({error.args[0]}).") from None


async def make_partitions_ahead(db: "asyncpg.Pool[asyncpg.Record] | asyncpg.Connection[asyncpg.Record]") -> None:
    """`messages` has one for each month, and no default one."""
    try:
        await db.execute("SELECT make_message_partitions(now(), now() + interval '12 months')")
    except asyncpg.LockNotAvailableError:
        log.warning("The messages table was busy; its new partitions will be made at the next daily try.")
