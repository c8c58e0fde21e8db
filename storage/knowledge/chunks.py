"""The chunks of documents."""

from collections.abc import Iterable
from typing import Any, NamedTuple
from uuid import UUID

from config.errors import NotFound
from storage.catalogue.products import VARIANT
from storage.db.database import Connection, Queries, Row, copy_in_slices
from storage.knowledge.changes import expect_many_rows

# The metadata comes as text, to be decoded away from the event loop.
_SELECT = f"""
    SELECT c.id, c.document_id, c.content, c.start_char, c.end_char, c.metadata::text AS metadata, c.tenant_id,
           c.chunk_index, c.token_count, c.original_content, {VARIANT}
    FROM document_chunks c LEFT JOIN products p ON p.id = c.id """
_IS_KEPT = "p.is_withdrawn IS NOT TRUE"


class Staged(NamedTuple):
    id: UUID
    chunk_index: int
    content: str
    token_count: int  # 0 for a withdrawn variant, which is neither counted nor embedded
    start_char: int | None
    end_char: int | None
    metadata: dict[str, Any]
    original_content: str | None


class Fingerprint(NamedTuple):
    """Changes whenever `revisions.searchable` would, but not when only vectors do."""

    files: bytes | None
    taught: bytes | None


async def fingerprint(db: Queries, assistant_id: UUID) -> Fingerprint:
    (row,) = await db.fetch(
        """
        SELECT sha256(string_agg(state, '' ORDER BY d.id) FILTER (WHERE source_type <> 'taught')::bytea),
               sha256(string_agg(state, '' ORDER BY d.id) FILTER (WHERE source_type = 'taught')::bytea)
        FROM knowledge_bases base JOIN documents d ON d.knowledge_base_id = base.id,
             concat(d.id, d.updated_at, base.updated_at) state
        WHERE base.assistant_id = $1
        """,
        assistant_id,
    )
    return Fingerprint(*row)


async def get(db: Queries, tenant_id: UUID, chunk_id: UUID) -> Row:
    chunk = await db.fetchrow(_SELECT + f"WHERE c.tenant_id = $1 AND c.id = $2 AND {_IS_KEPT}", tenant_id, chunk_id)
    if chunk is None:
        raise NotFound("There is no such chunk.")
    return chunk


async def among(db: Queries, tenant_id: UUID, chunk_ids: list[UUID]) -> list[Row]:
    """Those that still exist, withdrawn variants too."""
    return await db.fetch(_SELECT + "WHERE c.tenant_id = $1 AND c.id = ANY ($2)", tenant_id, chunk_ids)


async def next_place(db: Queries, document_id: UUID) -> int:
    query = "SELECT coalesce(max(chunk_index) + 1, 0) FROM document_chunks WHERE document_id = $1"
    return int(await db.fetchval(query, document_id))


async def of_document(db: Queries, document_id: UUID, after: int = -1, limit: int | None = None) -> list[Row]:
    return await db.fetch(
        _SELECT
        + f"WHERE c.document_id = $1 AND c.chunk_index > $2::bigint AND {_IS_KEPT} ORDER BY c.chunk_index LIMIT $3",
        *(document_id, after, limit),
    )


async def of_pages(db: Queries, document_id: UUID, urls: list[str]) -> list[Row]:
    return await db.fetch(
        _SELECT + "WHERE c.document_id = $1 AND c.metadata ->> 'url' = ANY($2) ORDER BY c.chunk_index",
        *(document_id, urls),
    )


async def without_vectors(db: Queries, document: Row, model: str, dimensions: int, after: int, limit: int) -> list[Row]:
    return await db.fetch(
        _SELECT
        + """
        WHERE c.document_id = $1 AND c.chunk_index > $2 AND c.token_count > 0 AND NOT EXISTS (
            SELECT FROM document_embeddings e
            WHERE e.assistant_id = $3 AND e.chunk_id = c.id AND e.model_used = $4 AND e.dimensions = $5
            OFFSET 0)  -- one look-up for each chunk, however stale the statistics are
        ORDER BY c.chunk_index LIMIT $6
        """,
        *(document["id"], after, document["assistant_id"], model, dimensions, limit),
    )


async def count_elsewhere(db: Queries, document: Row) -> int:
    """How many chunks the assistant has in its other documents."""
    count: int = await db.fetchval(
        "SELECT coalesce(sum(chunk_count), 0) FROM documents WHERE assistant_id = $1 AND id <> $2",
        *(document["assistant_id"], document["id"]),
    )
    return count


async def store(connection: Connection, document: Row, chunks: Iterable[Staged], *, only: bool = False) -> None:
    """Add or overwrite these chunks. With `only`, the document's others go. Unchanged text keeps its vectors."""
    if only and not await next_place(connection, document["id"]):
        await _store_first(connection, document, chunks)
        return
    await connection.execute(
        """
        CREATE TEMPORARY TABLE IF NOT EXISTS staged (
            id uuid PRIMARY KEY, chunk_index integer, content text, token_count integer, start_char integer,
            end_char integer, metadata jsonb, original_content text
        ) ON COMMIT DROP;
        TRUNCATE staged
        """
    )
    await copy_in_slices(connection, "staged", chunks)
    if only:
        await connection.execute("ANALYZE staged (id)")
        await expect_many_rows(connection)
        await connection.execute(
            "DELETE FROM document_chunks c WHERE document_id = $1 AND NOT EXISTS (SELECT FROM staged WHERE id = c.id)",
            document["id"],
        )
    else:
        await _count_staged(connection, document["id"])
    await connection.execute(
        """
        DELETE FROM document_embeddings WHERE assistant_id = $1 AND chunk_id = ANY(ARRAY(
            SELECT id FROM staged JOIN document_chunks c USING (id) WHERE staged.content <> c.content))
        """,
        document["assistant_id"],
    )
    await connection.execute(
        """
        INSERT INTO document_chunks AS c (tenant_id, assistant_id, document_id, knowledge_base_id, id, chunk_index,
            content, token_count, start_char, end_char, metadata, original_content)
        SELECT $1, $2, $3, $4, * FROM staged
        ON CONFLICT (id) DO UPDATE SET
            chunk_index = excluded.chunk_index, content = excluded.content, token_count = excluded.token_count,
            start_char = excluded.start_char, end_char = excluded.end_char, metadata = excluded.metadata,
            original_content = excluded.original_content
        WHERE (c.chunk_index, c.content, c.token_count, c.start_char, c.end_char, c.metadata, c.original_content)
            IS DISTINCT FROM (excluded.chunk_index, excluded.content, excluded.token_count, excluded.start_char,
                              excluded.end_char, excluded.metadata, excluded.original_content)
        """,
        *(document["tenant_id"], document["assistant_id"], document["id"], document["knowledge_base_id"]),
    )
    if only:
        await _recount(connection, document["id"])


async def _store_first(connection: Connection, document: Row, chunks: Iterable[Staged]) -> None:
    """With nothing to overwrite they go straight into the table, which is much quicker."""
    owners = (document["tenant_id"], document["assistant_id"], document["id"], document["knowledge_base_id"])
    columns = ("tenant_id", "assistant_id", "document_id", "knowledge_base_id", *Staged._fields)
    await expect_many_rows(connection)
    await copy_in_slices(connection, "document_chunks", (owners + chunk for chunk in chunks), columns)
    await _recount(connection, document["id"])


async def _count_staged(connection: Connection, document_id: UUID) -> None:
    """Adds what they will change to the document's totals, so that one edit does not read its every chunk."""
    await connection.execute(
        """
        UPDATE documents d SET embedding_model = NULL, updated_at = now(), (chunk_count, token_count) = (
            SELECT d.chunk_count + count(*) FILTER (WHERE s.token_count > 0) - count(*) FILTER (WHERE was > 0),
                   d.token_count + coalesce(sum(s.token_count - coalesce(was, 0)), 0)
            FROM (SELECT token_count, (SELECT token_count FROM document_chunks WHERE id = staged.id) AS was
                  FROM staged) s)
        WHERE id = $1
        """,
        document_id,
    )


async def delete(connection: Connection, document_id: UUID, chunk_ids: list[UUID]) -> None:
    await connection.execute(
        "DELETE FROM document_chunks WHERE document_id = $1 AND id = ANY($2)", document_id, chunk_ids
    )
    await _recount(connection, document_id)


async def _recount(connection: Connection, document_id: UUID) -> None:
    await connection.execute(
        """
        UPDATE documents SET embedding_model = NULL, updated_at = now(), (chunk_count, token_count) = (
            SELECT count(*), coalesce(sum(token_count), 0) FROM document_chunks
            WHERE document_id = $1 AND token_count > 0)
        WHERE id = $1
        """,
        document_id,
    )
