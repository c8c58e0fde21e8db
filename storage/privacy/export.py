"""All that one shop has, as a zip: a file of JSON lines for each table, and its files."""

import asyncio
import re
import zipfile
from collections.abc import Iterator, Sequence
from typing import IO
from uuid import UUID

from storage.accounts.ownership import ShopTable
from storage.db import schema
from storage.db.database import Connection, Database, transaction
from storage.files import PIECE, FileStore
from storage.vault import SEALED

# Sign-ins, fingerprints of credentials, work in progress, and the vectors and indexes that follow from the text.
LEFT_OUT = frozenset(
    {"tokens", "applied_values", "event_keys", "message_updates", "turns", "outbox", "staff_typing"}
    | {"message_embeddings", "document_embeddings", "conversation_words", "search_marks", "instant_replies"}
)
_SECRET_COLUMN = re.compile("password|secret|credentials|(key|token)_hash|reply_context")
_NOT_TEXT = ("bytea", "halfvec", "tsvector")


async def write_zip(
    db: Database, files: FileStore, tenant_id: UUID, tables: Sequence[ShopTable], file: IO[bytes]
) -> None:
    left_out = LEFT_OUT | {table.name for table in tables if not table.is_exported}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        async with transaction(db) as connection:
            await connection.execute(
                """SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;
                   SET LOCAL idle_in_transaction_session_timeout = '1min'"""
            )
            for table in (await schema.tables(connection)).values():
                if table.shop_rows and table.name not in left_out:
                    with archive.open(f"{table.name}.jsonl", "w", force_zip64=True) as member:
                        await _copy_rows(connection, table, tenant_id, member)
        async for path, _, pieces in files.contents(str(tenant_id)):
            with archive.open(f"files/{path}", "w", force_zip64=True) as member:
                async for piece in pieces:
                    await asyncio.to_thread(member.write, piece)


async def _copy_rows(connection: Connection, table: schema.TableSchema, tenant_id: UUID, member: IO[bytes]) -> None:
    waiting = bytearray()

    async def gather(piece: bytes) -> None:
        waiting.extend(piece)
        if len(waiting) >= PIECE:
            await asyncio.to_thread(member.write, bytes(waiting))
            waiting.clear()

    rows = f"SELECT {', '.join(_shown(table))} FROM {table.sql} WHERE {table.shop_rows}"
    await connection.copy_from_query(
        f"SELECT to_json(r) FROM ({rows}) r",
        tenant_id,
        output=gather,
        # JSON holds neither byte, so each line comes out as it is.
        format="csv",
        quote="\x01",
        delimiter="\x02",
    )
    member.write(waiting)


def _shown(table: schema.TableSchema) -> Iterator[str]:
    for name, kind in table.columns.items():
        column = schema.quoted(name)
        if kind not in _NOT_TEXT and not _SECRET_COLUMN.search(name):
            yield f"CASE WHEN {column} !~ '^{SEALED}$' THEN {column} END AS {column}" if kind == "text" else column
