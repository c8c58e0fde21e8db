"""What a released ScapBot left behind, and the check that none of it was lost."""

import asyncio
import gzip
import hashlib
import json
import subprocess
import tarfile
from collections import Counter
from decimal import Decimal
from pathlib import Path

from storage.db import schema
from storage.db.binaries import postgres_programs
from storage.db.embedded import EmbeddedServer
from storage.db.maintenance_connection import plain_connection
from storage.home import existing_key
from storage.vault import Vault
from tests.data import all_files

FOLDER = Path(__file__).parent / "format1"
BACKUP = FOLDER / "backup.tar.gz"
EXPECTED = json.loads(gzip.decompress((FOLDER / "expected.json.gz").read_bytes()))

# When a migration moves, renames or adds data, give the query that reads the table's format-1 rows back from today's
# tables, under their format-1 column names. A new table or column needs nothing here.
READ_BACK = {
    "schema_migrations": "SELECT * FROM schema_migrations WHERE name < '0010'",
    "install_facts": "SELECT * FROM install_facts WHERE name NOT LIKE 'routines%'",
    "order_lines": "SELECT l.*, d.is_reserved FROM order_lines l JOIN order_draws d USING (order_id, key)",
}
# Rows that an upgrade is meant to replace.
REPLACED = {"install_facts": lambda row: row["name"] == "routines"}


async def unpack_home(home):
    """Rebuilds the home with PostgreSQL's own programs: none of today's migrations or routines has a part in it."""
    server = EmbeddedServer(home, "18", fsync="off")
    await asyncio.to_thread(server.join)
    try:
        with tarfile.open(FOLDER / "home.tar.gz") as tar:
            tar.extractall(home, filter="data")
        psql = [postgres_programs("18") / "psql", "-X", "-v", "ON_ERROR_STOP=1", "-f", home / "postgres.sql"]
        await asyncio.to_thread(subprocess.run, [*psql, server.url()], check=True, stdout=subprocess.DEVNULL)
        (home / "postgres.sql").unlink()
    finally:
        await asyncio.to_thread(server.leave)


async def assert_whole(settings):
    """Every row, sequence, file and secret is as format 1 recorded it."""
    async with plain_connection(settings) as connection:
        differences = {table: await _differences(connection, table, settings) for table in EXPECTED["rows"]}
        sequences = dict(await connection.fetch("SELECT sequencename, last_value FROM pg_sequences"))
    differences = {table: found for table, found in differences.items() if found}
    assert not differences, f"If a migration moved this data on purpose, add to READ_BACK: {differences}"
    behind = {name for name, value in EXPECTED["sequences"].items() if (sequences[name] or 0) < value}
    assert not behind, f"These sequences went back: {behind}"
    files = {name: hashlib.sha256(content).hexdigest() for name, content in all_files(settings.home).items()}
    assert files == EXPECTED["files"], f"These files differ: {sorted(dict(files.items() ^ EXPECTED['files'].items()))}"


async def _differences(connection, table, settings):
    vault = Vault(existing_key(settings))
    old = [_read(text, EXPECTED["secrets"].get) for text in EXPECTED["rows"][table]]
    old = [row for row in old if not (table in REPLACED and REPLACED[table](row))]
    query = READ_BACK.get(table, f"SELECT * FROM {schema.quoted(table)}")
    texts = await connection.fetch(f"SELECT to_jsonb(t)::text FROM ({query}) t")
    new = [_read(text, lambda sealed: vault.opens(sealed) and vault.open(sealed)) for (text,) in texts]
    wanted, found = (
        Counter(repr({name: row.get(name, "no such column") for name in (old[0] if old else row)}) for row in rows)
        for rows in (old, new)
    )
    return wanted != found and {"lost": list(wanted - found)[:2], "new": list(found - wanted)[:2]}


def _read(text, open_secret):
    """A row with its secrets opened, since a restore may seal them with another key."""

    def opened(members):
        return {
            name: ("secret", open_secret(value)) if isinstance(value, str) and value.startswith("gAAAAA") else value
            for name, value in members.items()
        }

    return json.loads(text, object_hook=opened, parse_float=Decimal)
