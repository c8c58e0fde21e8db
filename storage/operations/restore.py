"""Filling an empty database and home from a backup, wholly or not at all.

The archive gives only rows and files. The tables come from this code's own migrations, so no SQL in an archive is
ever run, and any supported PostgreSQL can take any other's backup.
"""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, suppress
from importlib.resources import files
from itertools import groupby
from pathlib import Path

import asyncpg

from config.errors import Conflict, Refusal
from config.settings import Settings
from storage.db import schema
from storage.db.database import LOST_CONNECTIONS, Connection
from storage.db.maintenance_connection import plain_connection, require_alone
from storage.db.migrate import LEDGER, migrate
from storage.files import FileStore
from storage.home import KEY_FILE, existing_key, make_home, save_key
from storage.operations import archive, rotation
from storage.operations.archive import ArchiveEntry, Manifest
from storage.vault import Vault

_NO_KEY = (
    "This backup does not hold its secret key: set SCAPBOT_SECRET_KEY to the key of that time, "
    "or add --key-lost to restore everything but the platforms' credentials."
)


async def restore(settings: Settings, path: Path, *, is_key_lost: bool = False) -> Manifest:
    manifest = await asyncio.to_thread(archive.verify, path)
    own_key, sealed = existing_key(settings), manifest.sealed_signing_key
    its_key = next((key for key in (own_key, manifest.secret_key) if key and sealed and Vault(key).opens(sealed)), None)
    if sealed and not its_key and not is_key_lost:
        raise Refusal(_NO_KEY)
    make_home(settings.home)
    try:
        async with AsyncExitStack() as undo, plain_connection(settings) as connection, connection.transaction():
            await _make_tables(connection, manifest)
            await _load(connection, path, Placer(settings, undo))
            await migrate(connection)
            if not its_key:
                await rotation.forget_sealed(connection)
            elif not own_key:
                undo.callback((settings.home / KEY_FILE).unlink, missing_ok=True)
                save_key(settings.home / KEY_FILE, its_key)
            elif own_key != its_key:
                await rotation.seal_anew(connection, Vault(its_key), Vault(own_key))
            await connection.execute("ANALYZE")
            undo.pop_all()  # a commit whose answer is lost may have happened
    except LOST_CONNECTIONS:
        raise
    except asyncpg.PostgresError as error:
        raise Refusal(f"Nothing was restored, since the database refused the backup ({error.args[0]}).") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "a name that cannot be stored"
        raise Refusal(f"Nothing was restored, since a file could not be written ({cause}).") from None
    return manifest


async def _make_tables(connection: Connection, manifest: Manifest) -> None:
    """As they were when the backup was made. Later migrations run once the rows are in."""
    await _require_empty(connection)  # first too, so that nobody stops a gateway in vain
    await require_alone(connection)
    await _require_empty(connection)
    await connection.execute(LEDGER)
    applied = {row[0] for row in await connection.fetch("SELECT name FROM schema_migrations")}
    scripts = {script.name: script for script in files("storage").joinpath("migrations").iterdir()}
    if set(manifest.migrations) - scripts.keys():
        raise Refusal("This backup was made by a newer ScapBot; upgrade ScapBot first.")
    if applied - set(manifest.migrations):
        raise Conflict("This backup is older than the tables here; restore it where ScapBot has never been started.")
    await connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
    for name in sorted(set(manifest.migrations) - applied):
        await connection.execute(scripts[name].read_text(encoding="utf-8"))
    await connection.execute(files("storage").joinpath("routines/partitions.sql").read_text(encoding="utf-8"))
    await connection.execute("SELECT make_message_partitions(m, m) FROM unnest($1::timestamptz[]) m", manifest.months)


async def _require_empty(connection: Connection) -> None:
    present = await schema.tables(connection)
    if present and ("tenants" not in present or await connection.fetchval("SELECT EXISTS (SELECT FROM tenants)")):
        raise Conflict("This database is in use; restore into an empty home or database.")


async def _load(connection: Connection, path: Path, placer: "Placer") -> None:
    tables = await schema.tables(connection)
    # Foreign keys are checked once, at the end, so the order of tables does not matter. Unlike turning triggers off
    # for the session, this needs no superuser.
    keys = await connection.fetch(
        """SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS drop,
                  format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
                      AS add
           FROM pg_constraint WHERE contype = 'f' AND conparentid = 0 AND conrelid = ANY ($1::text[]::regclass[])""",
        [table.sql for table in tables.values()],
    )
    await connection.execute(";".join(key["drop"] for key in keys))
    with archive.opened(path) as (manifest, entries):
        missing = set(tables)
        for name, parts in groupby(entries, lambda entry: entry.kind == "tables" and entry.path.partition("/")[0]):
            if not name:
                for entry in parts:
                    await placer.place(entry)
            elif name in missing:  # any other is a table that someone added beside ScapBot's
                missing.remove(name)
                await _load_table(connection, tables[name], manifest.tables.get(name, []), parts)
    if missing:
        raise Refusal(f"Nothing was restored, since the backup lacks the table {min(missing)}.")
    await connection.execute(";".join(key["add"] for key in keys))
    await connection.execute(
        """SELECT setval(to_regclass(quote_ident(name)), value)
           FROM unnest($1::text[], $2::bigint[]) AS saved (name, value)""",
        *(list(manifest.sequences), list(manifest.sequences.values())),
    )
    await connection.execute("DELETE FROM leases; DELETE FROM install_facts WHERE name = 'routines'")


async def _load_table(
    connection: Connection, table: schema.TableSchema, columns: list[str], parts: Iterator[ArchiveEntry]
) -> None:
    async def content() -> AsyncIterator[bytes]:
        for part in parts:
            async for piece in part.pieces():
                yield piece

    if sorted(columns) != sorted(table.columns):
        raise Refusal(f"Nothing was restored, since the backup's table {table.name} has other columns.")
    await connection.execute(f"ALTER TABLE {table.sql} DISABLE TRIGGER USER; DELETE FROM {table.sql}")
    await connection.copy_to_table(table.name, source=content(), columns=columns, format="binary")
    await connection.execute(f"ALTER TABLE {table.sql} ENABLE TRIGGER USER")


class Placer:
    """Puts files back, and has `undo` remove each shop's folder that was not there before."""

    def __init__(self, settings: Settings, undo: AsyncExitStack) -> None:
        self._store, self._undo = FileStore(settings), undo
        self._seen: set[str] = set()

    async def place(self, entry: ArchiveEntry) -> None:
        if (folder := entry.path.partition("/")[0]) not in self._seen:
            self._seen.add(folder)
            if not await anext(self._store.paths(folder), None):
                self._undo.push_async_callback(self._remove, folder)
        await self._store.put(entry.path, entry.pieces())

    async def _remove(self, folder: str) -> None:
        with suppress(Refusal, OSError, ValueError):  # the failure that led here is the one to report
            await self._store.delete_folder(folder)
