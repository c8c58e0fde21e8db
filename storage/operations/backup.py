"""Making a backup, while the gateway serves or not."""

import re
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from config.errors import Refusal
from config.settings import Settings
from storage.db import schema
from storage.db.database import Connection
from storage.db.maintenance_connection import plain_connection
from storage.files import PIECE, FileStore
from storage.home import existing_key, written_whole
from storage.operations.archive import MANIFEST, BackupManifest, Writer
from storage.vault import Vault, sealed_signing_key

_DAILY = re.compile(r"scapbot-\d{4}-\d\d-\d\d\.tar\.gz")


async def save(settings: Settings, path: Path, *, with_key: bool = True) -> BackupManifest:
    """The key goes in only if it is the home's own: one that the operator set is the operator's to keep."""
    if not settings.database_url and not (settings.home / "postgres").exists():
        raise Refusal(f"{settings.home} holds no database to back up; check SCAPBOT_HOME.")
    if path.exists() and not path.is_file():
        raise Refusal(f"{path} is not a plain file; name the archive to write.")
    key = existing_key(settings) if with_key and not settings.secret_key else None
    try:
        with written_whole(path.resolve()) as file, Writer(file) as archive:
            # Tables first: a file is stored before the row that names it, and an open snapshot holds back vacuum.
            async with (
                plain_connection(settings) as connection,
                connection.transaction(isolation="repeatable_read", readonly=True),
            ):
                manifest = await add_database(archive, connection, key)
            async for name, size, pieces in FileStore(settings).contents():
                await archive.add_pieces(f"files/{name}", size, pieces)
    except ConnectionError:
        raise
    except OSError as error:
        raise Refusal(f"Cannot write {path} ({error.strerror}).") from None
    return manifest


async def add_database(archive: Writer, connection: Connection, key: str | None = None) -> BackupManifest:
    """Writes the manifest and every table, as the caller's transaction sees them."""
    tables = await schema.tables(connection)
    if "tenants" not in tables:
        raise Refusal("The database holds no ScapBot data to back up.")
    # Holds off another process's migration, and nothing else.
    await connection.execute(f"LOCK {', '.join(table.sql for table in tables.values())} IN ACCESS SHARE MODE")
    sealed = await sealed_signing_key(connection)
    months = await connection.fetch(
        """SELECT to_timestamp(right(relname, 7), 'YYYY_MM') FROM pg_inherits JOIN pg_class ON oid = inhrelid
           WHERE inhparent = 'messages'::regclass"""
    )
    sequences = await connection.fetch(
        "SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = current_schema() AND last_value > 0"
    )
    manifest = BackupManifest(
        made_at=datetime.now(UTC),
        migrations=await connection.fetchval("SELECT array_agg(name ORDER BY name) FROM schema_migrations"),
        tables={name: list(table.columns) for name, table in tables.items()},
        sequences={row[0]: row[1] for row in sequences},
        months=[row[0] for row in months],
        sealed_signing_key=sealed,
        secret_key=key if key and sealed and Vault(key).opens(sealed) else None,
    )
    await archive.add(MANIFEST, manifest.model_dump_json().encode())
    for table in tables.values():
        await _add_table(archive, connection, table)
    return manifest


async def _add_table(archive: Writer, connection: Connection, table: schema.TableSchema) -> None:
    part, numbers = bytearray(), count(1)

    async def flush() -> None:
        await archive.add(f"tables/{table.name}/{next(numbers)}", bytes(part))
        part.clear()

    async def gather(piece: bytes) -> None:
        part.extend(piece)
        if len(part) >= PIECE:
            await flush()

    columns = ", ".join(map(schema.quoted, table.columns))
    await connection.copy_from_query(f"SELECT {columns} FROM {table.sql}", output=gather, format="binary")
    await flush()


def daily_backups(folder: Path) -> list[Path]:
    """Oldest first."""
    return sorted(path for path in folder.glob("*") if _DAILY.fullmatch(path.name))


async def save_daily(settings: Settings, folder: Path) -> None:
    """Older ones go only once the new one is whole."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    now = datetime.now(UTC)
    for draft in folder.glob(".scapbot-*.part"):  # left by a process that was killed
        if now.timestamp() - draft.stat().st_mtime > 3600:
            draft.unlink()
    await save(settings, folder / f"scapbot-{now:%Y-%m-%d}.tar.gz")
    for old in daily_backups(folder)[: -settings.backups_kept]:
        old.unlink()
