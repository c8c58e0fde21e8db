"""The vectors of chunks. They are always read for one assistant, one model and one size."""

from collections.abc import Iterable
from typing import NamedTuple
from uuid import UUID
from zlib import crc32

from storage.db.database import Connection, Database, Queries, Row, transaction

_INDEX_PREFIX = "knowledge_hnsw_"
_MOST_INDEXED_DIMENSIONS = 4000  # pgvector's limit
_SEARCH_BREADTH = 200  # short questions lie far from passages, and a narrow search misses their neighbours


class Space(NamedTuple):
    """Vectors that may be compared with each other."""

    assistant_id: UUID
    model: str
    dimensions: int

    @property
    def index_name(self) -> str:
        return f"{_INDEX_PREFIX}{self.assistant_id.hex}_{crc32(f'{self.model}/{self.dimensions}'.encode()):08x}"


async def store(connection: Connection, space: Space, chunks: list[Row], vectors: list[list[bytes]]) -> None:
    """Replace each chunk's vectors, unless its text has changed since it was read."""
    unchanged = await connection.fetchval(
        """
        SELECT ARRAY(SELECT id FROM unnest($1::uuid[], $2::text[]) AS seen (id, content)
                     JOIN document_chunks USING (id, content))
        """,
        [chunk["id"] for chunk in chunks],
        [chunk["content"] for chunk in chunks],
    )
    await connection.execute(
        "DELETE FROM document_embeddings WHERE assistant_id = $1 AND chunk_id = ANY($2)", space.assistant_id, unchanged
    )
    await connection.executemany(
        """
        INSERT INTO document_embeddings
            (tenant_id, assistant_id, chunk_id, document_id, knowledge_base_id, part, embedding, model_used, dimensions)
        SELECT tenant_id, assistant_id, id, document_id, knowledge_base_id, $2, $3, $4, $5
        FROM document_chunks WHERE id = $1
        """,
        [
            (chunk["id"], part, vector, space.model, space.dimensions)
            for chunk, parts in zip(chunks, vectors, strict=True)
            if chunk["id"] in unchanged
            for part, vector in enumerate(parts)
        ],
    )


async def mark_complete(connection: Connection, document_id: UUID, space: Space) -> None:
    await connection.execute(
        "UPDATE documents SET embedding_model = $2, embedding_dimensions = $3 WHERE id = $1",
        *(document_id, space.model, space.dimensions),
    )


async def incomplete_documents(db: Queries, model: str, dimensions: int | None) -> list[Row]:
    """Shops take turns, so that none waits for all of another's."""
    return await db.fetch(
        """
        SELECT id, tenant_id FROM documents
        WHERE version > 0 AND status <> 'processing' AND tenant_id IN (SELECT id FROM tenants WHERE status = 'active')
          AND (embedding_model IS DISTINCT FROM $1 OR embedding_dimensions <> $2)
        ORDER BY row_number() OVER (PARTITION BY tenant_id ORDER BY updated_at) LIMIT 500
        """,
        model,
        dimensions,
    )


async def newest_space(db: Queries, assistant_id: UUID, model: str) -> tuple[Space, int] | None:
    """With the number of its vectors. A model's size can change while its name does not."""
    row = await db.fetchrow(
        """
        SELECT dimensions, count(*) FROM document_embeddings WHERE assistant_id = $1 AND model_used = $2
        GROUP BY dimensions ORDER BY max(created_at) DESC LIMIT 1
        """,
        assistant_id,
        model,
    )
    return (Space(assistant_id, model, row[0]), row[1]) if row else None


async def load(db: Queries, space: Space, held: Iterable[UUID] = ()) -> list[Row]:
    """Each vector's chunk, its own id and, unless that is `held`, the vector. No vector is ever changed in place.

    It is as PostgreSQL sends it: four bytes of header, then big-endian float16.
    """
    return await db.fetch(
        """
        -- The inner SELECT hides how many are held. Told of very many, the planner would scan them for each row.
        SELECT chunk_id, id, CASE WHEN id NOT IN (SELECT unnest((SELECT $4::uuid[]))) THEN halfvec_send(embedding) END
        FROM document_embeddings WHERE assistant_id = $1 AND model_used = $2 AND dimensions = $3
        """,
        *(*space, list(held)),
    )


async def nearest(db: Database, space: Space, vector: bytes, count: int, also: list[UUID]) -> list[Row]:
    """Chunk ids and cosines of the `count` nearest vectors, and of those of the chunks in `also`."""
    distance = f"embedding::halfvec({space.dimensions:d}) <#> $4::halfvec"
    source = "FROM document_embeddings WHERE assistant_id = $1 AND model_used = $2 AND dimensions = $3"
    async with transaction(db) as connection:
        # A partial index is used only by a plan that knows the parameters.
        await connection.execute(
            f"SET LOCAL plan_cache_mode = force_custom_plan; SET LOCAL hnsw.ef_search = {_SEARCH_BREADTH}"
        )
        return await connection.fetch(
            f"""
            (SELECT chunk_id, -({distance}) {source} ORDER BY {distance} LIMIT $5)
            UNION ALL SELECT chunk_id, -({distance}) {source} AND chunk_id = ANY($6)
            """,
            *(*space, vector, count, also),
        )


async def large_spaces(db: Queries, model: str, least: int) -> list[Space]:
    """Those that have at least so many vectors, and are not being added to."""
    rows = await db.fetch(
        """
        SELECT assistant_id, $1, dimensions FROM (
            SELECT assistant_id, min(embedding_dimensions) AS dimensions FROM documents WHERE version > 0
            GROUP BY assistant_id HAVING bool_and(embedding_model IS NOT DISTINCT FROM $1::text)
               AND sum(chunk_count + token_count / 10) >= $2::bigint  -- cheap, and above the number of vectors
        ) complete
        WHERE dimensions <= $3 AND EXISTS (
            SELECT FROM document_embeddings e
            WHERE e.assistant_id = complete.assistant_id AND e.model_used = $1 OFFSET $2 - 1)
        """,
        *(model, least, _MOST_INDEXED_DIMENSIONS),
    )
    return [Space(*row) for row in rows]


async def keep_indexes(db: Database, model: str, least: int) -> None:
    """Give each large assistant its own HNSW index, and drop those that serve nobody. Neither blocks writers."""
    async with db.acquire() as connection:
        if not await connection.fetchval("SELECT pg_try_advisory_lock(hashtextextended($1, 0))", _INDEX_PREFIX):
            return
        try:
            await connection.execute("SET maintenance_work_mem = '256MB'; SET max_parallel_maintenance_workers = 0")
            present = await _drop_unused_indexes(connection)
            for space in await large_spaces(connection, model, least):
                if space.index_name not in present:
                    await _create_index(connection, space)
        finally:
            await connection.execute("RESET maintenance_work_mem; RESET max_parallel_maintenance_workers")
            await connection.execute("SELECT pg_advisory_unlock(hashtextextended($1, 0))", _INDEX_PREFIX)


async def _drop_unused_indexes(connection: Connection) -> set[str]:
    """Returns the names of the rest."""
    indexes = await connection.fetch(
        """
        SELECT relname::text, indisvalid, pg_get_expr(indpred, indrelid)
        FROM pg_index JOIN pg_class ON oid = indexrelid WHERE starts_with(relname, $1) AND pg_table_is_visible(oid)
        """,
        _INDEX_PREFIX,
    )
    kept = set()
    for name, is_valid, condition in indexes:
        if is_valid and await connection.fetchval(f"SELECT true FROM document_embeddings WHERE {condition} LIMIT 1"):
            kept.add(name)
        else:
            await connection.execute(f'DROP INDEX CONCURRENTLY IF EXISTS "{name}"')
    return kept


async def _create_index(connection: Connection, space: Space) -> None:
    statement = await connection.fetchval(
        """
        SELECT format(
            'CREATE INDEX CONCURRENTLY %I ON %s USING hnsw ((embedding::halfvec(%s)) halfvec_ip_ops)
             WITH (ef_construction = 100)
             WHERE assistant_id = %L AND model_used = %L AND dimensions = %s',
            $4::text, tableoid::regclass, dimensions, assistant_id, model_used, dimensions)
        FROM document_embeddings WHERE assistant_id = $1 AND model_used = $2 AND dimensions = $3 LIMIT 1
        """,
        *space,
        space.index_name,
    )
    if statement:
        await connection.execute(statement)
