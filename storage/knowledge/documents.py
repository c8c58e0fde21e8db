"""Documents, and the way of each version from arrival to being served."""

from typing import Any
from uuid import UUID

from config.errors import NotFound
from storage.catalogue import products
from storage.db.database import Connection, Queries, Row
from storage.knowledge.changes import expect_many_rows

# All but the raw content and the report of what was read, which can be long.
_SELECT = """
    SELECT d.id, d.tenant_id, d.assistant_id, d.knowledge_base_id, d.title, d.source_type, d.source_url, d.file_path,
           d.mime_type, d.file_size, d.content_hash, d.version, d.incoming, d.status, d.error_message, d.processed_at,
           d.chunk_count, d.token_count, d.language, d.page_limit, d.refresh_hours, d.refresh_at, d.embedding_model,
           d.embedding_dimensions, d.created_at, d.updated_at, d.error_code, d.metadata -> 'source' AS source,
           base.name AS knowledge_base, base.settings
    FROM documents d JOIN knowledge_bases base ON base.id = d.knowledge_base_id
"""


async def find(db: Queries, document_id: UUID) -> Row | None:
    return await db.fetchrow(_SELECT + "WHERE d.id = $1", document_id)


async def get(db: Queries, tenant_id: UUID, document_id: UUID) -> Row:
    document = await find(db, document_id)
    if document is None or document["tenant_id"] != tenant_id:
        raise NotFound("There is no such document.")
    return document


async def report(db: Queries, document_id: UUID) -> dict[str, Any]:
    """The rows and pages that the served version skipped, the edits that it replaced, and how its tables were read."""
    metadata = await db.fetchval("SELECT metadata FROM documents WHERE id = $1", document_id) or {}
    return {name: metadata.get(name, []) for name in ("skipped", "notes", "replaced_edits", "tables")}


async def renew_report(connection: Connection, document_id: UUID, parts: dict[str, Any]) -> None:
    await connection.execute("UPDATE documents SET metadata = metadata || $2 WHERE id = $1", document_id, parts)


async def brief_reports(db: Queries, document_ids: list[UUID]) -> dict[UUID, Row]:
    """Each one's `tables`, and its `replaced_edit_count`."""
    rows = await db.fetch(
        """SELECT id, coalesce(metadata -> 'tables', '[]') AS tables,
                  coalesce(jsonb_array_length(metadata -> 'replaced_edits'), 0) AS replaced_edit_count
           FROM documents WHERE id = ANY ($1)""",
        document_ids,
    )
    return {row["id"]: row for row in rows}


async def with_question(db: Queries, assistant_id: UUID, key: str) -> list[Row]:
    """Those that have this question about a table's columns, and files that are being read and so may yet."""
    return await db.fetch(
        _SELECT
        + """WHERE d.assistant_id = $1 AND (d.metadata @> $2 OR (d.status = 'processing' AND d.incoming ? 'file_path'))
             ORDER BY d.created_at""",
        *(assistant_id, {"tables": [{"questions": [{"key": key}]}]}),
    )


async def of_assistant(
    db: Queries, assistant_id: UUID, base_id: UUID | None, after: UUID | None, limit: int
) -> list[Row]:
    return await db.fetch(
        _SELECT
        + """
        WHERE d.assistant_id = $1 AND ($2::uuid IS NULL OR base.id = $2) AND ($3::uuid IS NULL OR d.id > $3)
        ORDER BY d.id LIMIT $4
        """,
        *(assistant_id, base_id, after, limit),
    )


async def by_key(db: Queries, base_id: UUID, source_key: str) -> Row | None:
    return await db.fetchrow(_SELECT + "WHERE base.id = $1 AND d.source_key = $2", base_id, source_key)


async def of_type(db: Queries, assistant_id: UUID, source_type: str) -> Row | None:
    """For a type of which an assistant has one: `taught` or `manual`."""
    return await db.fetchrow(_SELECT + "WHERE d.assistant_id = $1 AND d.source_type = $2", assistant_id, source_type)


async def by_content(db: Queries, assistant_id: UUID, content_hash: str) -> Row | None:
    """A searched document whose latest version has this content."""
    return await db.fetchrow(
        _SELECT
        + """
        WHERE d.assistant_id = $1 AND base.status = 'active'
          AND $2 = CASE WHEN d.incoming IS NULL THEN d.content_hash ELSE d.incoming ->> 'content_hash' END
        LIMIT 1
        """,
        assistant_id,
        content_hash,
    )


async def create(connection: Connection, base: Row, source_type: str, source_key: str, title: str) -> UUID:
    created: UUID = await connection.fetchval(
        """
        INSERT INTO documents (tenant_id, assistant_id, knowledge_base_id, source_type, source_key, title)
        VALUES ($1, $2, $3, $4, $5, $6) RETURNING id
        """,
        *(base["tenant_id"], base["assistant_id"], base["id"], source_type, source_key, title),
    )
    return created


async def expect(connection: Connection, document_id: UUID, source: dict[str, Any]) -> None:
    """Note a version that is yet to be read. It overtakes any other that is."""
    await connection.execute(
        """
        UPDATE documents SET incoming = $2, status = 'pending', error_message = NULL, error_code = NULL,
            updated_at = now(), source_url = $2::jsonb ->> 'url', page_limit = ($2 ->> 'page_limit')::int,
            refresh_hours = ($2 ->> 'refresh_hours')::int,
            refresh_at = now() + nullif(($2 ->> 'refresh_hours')::int, 0) * interval '1 hour'
        WHERE id = $1
        """,
        document_id,
        source,
    )


async def begin(db: Queries, document_id: UUID) -> Row | None:
    await db.execute("UPDATE documents SET status = 'processing' WHERE id = $1 AND incoming IS NOT NULL", document_id)
    return await find(db, document_id)


async def settle(connection: Connection, document_id: UUID, error: str | None = None, code: str | None = None) -> None:
    """Drop the incoming version. The one being served, if any, stays."""
    await connection.execute(
        """
        UPDATE documents SET incoming = NULL, error_message = $2, error_code = $3, updated_at = now(),
            status = CASE WHEN $2::text IS NULL THEN 'ready' ELSE 'failed' END
        WHERE id = $1
        """,
        *(document_id, error, code),
    )


async def serve(connection: Connection, document_id: UUID, raw_content: str, fields: dict[str, Any]) -> None:
    """Describe the version whose chunks this transaction stores."""
    await connection.execute(
        """
        UPDATE documents SET
            (title, source_type, file_path, file_bucket, mime_type, file_size, content_hash, language, metadata) = (
                SELECT title, source_type, file_path, file_bucket, mime_type, file_size, content_hash, language,
                       metadata
                FROM jsonb_populate_record(NULL::documents, $3)),
            raw_content = $2, version = version + 1, incoming = NULL, status = 'processing', error_message = NULL,
            processed_at = now(), updated_at = now(),
            content_changed_at = CASE WHEN content_hash IS DISTINCT FROM $3 ->> 'content_hash' THEN clock_timestamp()
                                      ELSE content_changed_at END
        WHERE id = $1
        """,
        *(document_id, raw_content, fields),
    )


async def finish(db: Queries, document_id: UUID) -> None:
    await db.execute(
        "UPDATE documents SET status = 'ready' WHERE id = $1 AND status = 'processing' AND incoming IS NULL",
        document_id,
    )


async def note_removal(connection: Connection, document_id: UUID, chunk_id: UUID, content: str) -> None:
    await connection.execute(
        """
        UPDATE documents SET metadata = jsonb_set(metadata, '{removed}', coalesce(metadata -> 'removed', '[]') || $2)
        WHERE id = $1
        """,
        document_id,
        {"chunk_id": chunk_id, "edited": None, "original": content},
    )


async def forget_removals(connection: Connection, document_id: UUID, chunk_ids: list[str]) -> None:
    await connection.execute(
        """UPDATE documents SET metadata = jsonb_set(metadata, '{removed}', to_jsonb(ARRAY(
               SELECT one FROM jsonb_array_elements(metadata -> 'removed') one WHERE one ->> 'chunk_id' <> ALL ($2))))
           WHERE id = $1""",
        *(document_id, chunk_ids),
    )


async def edits(db: Queries, document_id: UUID) -> list[dict[str, Any]]:
    """What was changed or removed in place. Variants keep their own edits."""
    found = await db.fetchval(
        """
        SELECT coalesce(metadata -> 'removed', '[]') || to_jsonb(ARRAY(
            SELECT jsonb_build_object('chunk_id', id, 'edited', content, 'original', original_content)
            FROM document_chunks WHERE document_id = $1 AND original_content IS NOT NULL
              AND metadata ->> 'kind' <> 'product' ORDER BY chunk_index))
        FROM documents WHERE id = $1
        """,
        document_id,
    )
    return found or []


async def delete_from(connection: Connection, base_id: UUID, document_id: UUID | None) -> list[str]:
    """One document of a knowledge base, or all. Returns their stored files."""
    await expect_many_rows(connection)
    rows = await connection.fetch(
        """
        DELETE FROM documents WHERE knowledge_base_id = $1 AND ($2::uuid IS NULL OR id = $2)
        RETURNING file_path, incoming ->> 'file_path', assistant_id
        """,
        base_id,
        document_id,
    )
    if rows:
        await products.settle(connection, rows[0]["assistant_id"])
    return [path for row in rows for path in (row[0], row[1]) if path]


async def due_for_refresh(db: Queries) -> list[Row]:
    """A few at a time, since reading a site keeps a worker for minutes."""
    return await db.fetch(_SELECT + "WHERE d.refresh_at <= now() ORDER BY d.refresh_at LIMIT 10")
