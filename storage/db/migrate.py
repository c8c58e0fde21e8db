"""Brings a database up to this code's schema.

`migrations/` holds the tables, each file applied once. `routines/` holds the functions, which keep no data and are
replaced whenever their text changes.
"""

import hashlib
import logging
from importlib.resources import files

import asyncpg

from config.errors import Refusal

log = logging.getLogger(__name__)
LOCK = 0x5CA9B07
LEDGER = """
CREATE TABLE IF NOT EXISTS schema_migrations (name text PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now());
CREATE TABLE IF NOT EXISTS install_facts (name text PRIMARY KEY, value text NOT NULL);
"""


def _scripts(folder: str) -> dict[str, str]:
    found = sorted(files("storage").joinpath(folder).iterdir(), key=lambda file: file.name)
    return {file.name: file.read_text(encoding="utf-8") for file in found if file.name.endswith(".sql")}


async def migrate(connection: "asyncpg.Connection[asyncpg.Record]") -> None:
    if connection.get_server_version().major < 16:
        raise Refusal("ScapBot needs PostgreSQL 16 or newer.")
    migrations, routines = _scripts("migrations"), "\n".join(_scripts("routines").values())
    digest = hashlib.sha256(routines.encode()).hexdigest()
    async with connection.transaction():
        await connection.execute("SELECT pg_advisory_xact_lock($1)", LOCK)
        await connection.execute(LEDGER)
        applied = {row["name"] for row in await connection.fetch("SELECT name FROM schema_migrations")}
        if unknown := sorted(applied - migrations.keys()):
            raise Refusal(f"The database is newer than this ScapBot (it has {unknown[-1]}); upgrade ScapBot.")
        if not applied:
            await _require_pgvector(connection)
        for name in sorted(migrations.keys() - applied):
            await connection.execute(migrations[name])
            await connection.execute("INSERT INTO schema_migrations (name) VALUES ($1)", name)
        if digest != await connection.fetchval("SELECT value FROM install_facts WHERE name = 'routines'"):
            await connection.execute(routines)
            await connection.execute(
                "INSERT INTO install_facts VALUES ('routines', $1) ON CONFLICT (name) DO UPDATE SET value = $1", digest
            )


async def _require_pgvector(connection: "asyncpg.Connection[asyncpg.Record]") -> None:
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
