"""Filling an empty database and home from a backup, wholly or not at all.

The archive gives only rows and files. The tables come from this code's own migrations, so no SQL in an archive is
ever run, and any supported PostgreSQL can take any other's backup. No table is ever dropped: where the tables are newer
than the backup, the backup is migrated to them.
"""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from uuid import uuid4

import asyncpg

from config.errors import Conflict, Refusal
from config.settings import Settings
from storage.db import schema
from storage.db.database import LOST_CONNECTIONS, Connection
from storage.db.maintenance_connection import plain_connection, require_alone
from storage.db.migrate import PlainConnection, applied_migrations, apply_migrations, known_migrations, migrate
from storage.files import FileStore
from storage.home import KEY_FILE, existing_key, make_home, save_key
from storage.operations import archive, backup, rotation
from storage.operations.archive import ArchiveEntry, BackupManifest
from storage.vault import Vault

_NO_KEY = (
    "This backup does not hold its secret key: set SCAPBOT_SECRET_KEY to the key of that time, "
    "or add --key-lost to restore everything but the platforms' credentials."
)


async def restore(settings: Settings, path: Path, *, is_key_lost: bool = False) -> BackupManifest:
    manifest = await asyncio.to_thread(archive.verify, path)
    own_key, sealed = existing_key(settings), manifest.sealed_signing_key
    its_key = next((key for key in (own_key, manifest.secret_key) if key and sealed and Vault(key).opens(sealed)), None)
    if sealed and not its_key and not is_key_lost:
        raise Refusal(_NO_KEY)
    make_home(settings.home)
    try:
        async with AsyncExitStack() as undo, plain_connection(settings) as connection, connection.transaction():
            await _fill(connection, settings.home, path, manifest, Placer(settings, undo))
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


async def _fill(
    connection: PlainConnection, home: Path, path: Path, manifest: BackupManifest, placer: "Placer"
) -> None:
    await _require_empty(connection)  # first too, so that nobody stops a gateway in vain
    await require_alone(connection)
    await _require_empty(connection)
    if set(manifest.migrations) - known_migrations():
        raise Refusal("This backup was made by a newer ScapBot; upgrade ScapBot first.")
    foreign = await _relations(connection)
    if applied := await applied_migrations(connection):
        async with _scratch_schema(connection):
            await apply_migrations(connection, applied)
            foreign -= await _relations(connection)
    foreign -= {"schema_migrations", "install_facts"}
    if applied <= set(manifest.migrations):
        await _load(connection, path, placer, foreign)
        return
    with tempfile.NamedTemporaryFile(dir=home, prefix=".scapbot-", suffix=".part") as migrated:
        async with _scratch_schema(connection):
            await _load(connection, path, placer, set())
            await apply_migrations(connection, known_migrations())
            with archive.Writer(migrated) as writer:
                await backup.add_database(writer, connection)
        migrated.flush()
        await _load(connection, Path(migrated.name), placer, foreign)


@asynccontextmanager
async def _scratch_schema(connection: PlainConnection) -> AsyncIterator[None]:
    """Puts an empty schema first on the search path, and afterwards rolls back all that was done."""
    name, savepoint = f"scapbot_{uuid4().hex}", connection.transaction()
    await savepoint.start()
    try:
        await connection.execute(f"CREATE SCHEMA {name}")
        # The rest of the path stays, for pgvector's types.
        await connection.execute(
            "SELECT set_config('search_path', $1 || ', ' || current_setting('search_path'), true)", name
        )
        yield
    finally:
        await savepoint.rollback()


async def _relations(connection: Connection) -> set[str]:
    rows = await connection.fetch(
        "SELECT relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = current_schema()"
    )
    return {row[0] for row in rows}


async def _make_tables(connection: PlainConnection, manifest: BackupManifest) -> None:
    """As they were when the backup was made. Later migrations run once the rows are in."""
    await connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
    await apply_migrations(connection, set(manifest.migrations))
    await connection.execute(files("storage").joinpath("routines/partitions.sql").read_text(encoding="utf-8"))
    await connection.execute("SELECT make_message_partitions(m, m) FROM unnest($1::timestamptz[]) m", manifest.months)


async def _require_empty(connection: Connection) -> None:
    present = await schema.tables(connection)
    if present and ("tenants" not in present or await connection.fetchval("SELECT EXISTS (SELECT FROM tenants)")):
        raise Conflict(
            "This database already has a shop, or another program's tables; restore into an empty home or database."
        )


async def _load(connection: PlainConnection, path: Path, placer: "Placer", foreign: set[str]) -> None:
    """Loads the archive's rows and files. `foreign` names the tables and sequences here that are not ScapBot's."""
    with archive.opened(path) as (manifest, entries):
        await _make_tables(connection, manifest)
        own = await _relations(connection) - foreign
        tables = {name: table for name, table in (await schema.tables(connection)).items() if name in own}
        async with _without_foreign_keys(connection, [table.sql for table in tables.values()]):
            for name, parts in groupby(entries, lambda entry: entry.kind == "tables" and entry.path.partition("/")[0]):
                if not name:
                    for entry in parts:
                        await placer.place(entry)
                elif name in tables:  # any other is a table that someone added beside ScapBot's
                    await _load_table(connection, tables.pop(name), manifest.tables.get(name, []), parts)
            if tables:
                raise Refusal(f"Nothing was restored, since the backup lacks the table {min(tables)}.")
    for name in own & manifest.sequences.keys():
        await connection.execute(f"ALTER SEQUENCE {schema.quoted(name)} RESTART")  # or no rollback would undo setval
        await connection.execute("SELECT setval($1::text::regclass, $2)", schema.quoted(name), manifest.sequences[name])
    await connection.execute("DELETE FROM leases; DELETE FROM install_facts WHERE name = 'routines'")


@asynccontextmanager
async def _without_foreign_keys(connection: Connection, tables: list[str]) -> AsyncIterator[None]:
    """Has the keys from and to `tables` checked once, at the end, so that the order of tables does not matter.

    Unlike turning triggers off for the session, this needs no superuser.
    """
    keys = await connection.fetch(
        """SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS drop,
                  format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
                      AS add
           FROM pg_constraint
           WHERE contype = 'f' AND conparentid = 0 AND ARRAY[conrelid, confrelid] && $1::text[]::regclass[]::oid[]""",
        tables,
    )
    await connection.execute(";".join(key["drop"] for key in keys))
    yield
    await connection.execute(";".join(key["add"] for key in keys))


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
