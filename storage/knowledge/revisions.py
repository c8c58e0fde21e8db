"""An assistant's searchable chunks, for a reader who may already hold most of them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from uuid import UUID

from storage.catalogue.products import IS_OFFERED, VARIANT
from storage.db.database import Connection, Database, Row

# A product's long description goes with the last of its variants.
_DESCRIBES_OFFERED = f"""NOT c.metadata ? 'variant_keys' OR EXISTS (
    SELECT FROM jsonb_array_elements_text(c.metadata -> 'variant_keys') described (key), LATERAL (
        SELECT is_current, is_withdrawn FROM products WHERE assistant_id = $1 AND key = described.key OFFSET 0) p
    WHERE {IS_OFFERED})"""


@asynccontextmanager
async def one_moment(db: Database) -> AsyncIterator[Connection]:
    async with db.acquire() as connection, connection.transaction(isolation="repeatable_read", readonly=True):
        yield connection


async def searchable(connection: Connection, assistant_id: UUID) -> list[Row]:
    """Each document's `id` and `title`, with its `chunk_ids` and their `revisions`.

    Newer documents come first, and win ties. A revision is the transaction that last wrote the row, or its variant, so
    no way of changing a chunk can leave it the same.
    """
    return await connection.fetch(
        f"""
        SELECT d.id, d.title, c.chunk_ids, c.revisions
        FROM knowledge_bases base JOIN documents d ON d.knowledge_base_id = base.id, LATERAL (
            SELECT array_agg(id) AS chunk_ids, array_agg(xmin) AS revisions
            FROM (SELECT c.id, coalesce(p.xmin, c.xmin) AS xmin
                  FROM document_chunks c LEFT JOIN products p ON p.id = c.id
                  WHERE c.document_id = d.id AND CASE WHEN p.id IS NULL THEN {_DESCRIBES_OFFERED} ELSE {IS_OFFERED} END
                  ORDER BY chunk_index) ordered) c
        WHERE base.assistant_id = $1 AND base.status = 'active' AND c.chunk_ids IS NOT NULL
        ORDER BY d.processed_at DESC, d.id
        """,
        assistant_id,
    )


async def contents(connection: Connection, chunk_ids: list[UUID]) -> list[Row]:
    """The metadata comes as text, to be decoded away from the event loop."""
    return await connection.fetch(
        f"""SELECT c.* FROM unnest($1::uuid[]) wanted (id), LATERAL (
               SELECT c.id, CASE WHEN p.id IS NULL THEN content END AS content, start_char, end_char, metadata::text,
                      {VARIANT}
               FROM document_chunks c LEFT JOIN products p ON p.id = c.id WHERE c.id = wanted.id
               OFFSET 0) c  -- one look-up for each chunk, however stale the statistics are""",
        chunk_ids,
    )
