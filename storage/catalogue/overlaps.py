"""Documents that list the same variants. They are counted when one is read, so that showing them costs nothing."""

from uuid import UUID

from storage.db.database import Connection, Queries, Row

# Products added by hand are in no file, so no file replaces them.
_REFRESH = """
    WITH shared AS (
        SELECT other_id, count(*) AS shared
        FROM (SELECT array_agg(document_id) AS ids FROM products
              WHERE assistant_id = $1 AND EXISTS (SELECT FROM products WHERE document_id = $2)
                AND EXISTS (SELECT FROM products WHERE assistant_id = $1 AND NOT is_current)
              GROUP BY key COLLATE "C" HAVING count(*) > 1 AND bool_or(document_id = $2)) keys, unnest(ids) other_id
        GROUP BY other_id
    ), sized AS MATERIALIZED (
        SELECT d.id, shared, (SELECT count(*) FROM products WHERE document_id = d.id) AS variants,
               (SELECT count(*) FROM document_chunks WHERE document_id = d.id) AS chunks
        FROM shared JOIN documents d ON d.id = other_id WHERE d.source_type <> 'manual')
    INSERT INTO document_overlaps (assistant_id, document_id, other_id, shared, other_variants, other_passages)
    SELECT $1, one.id, other.id, least(one.shared, other.shared), other.variants, other.chunks - other.variants
    FROM sized one JOIN sized other ON one.id <> other.id AND $2 IN (one.id, other.id)
    ON CONFLICT (document_id, other_id) DO UPDATE SET (shared, other_variants, other_passages) =
        (excluded.shared, excluded.other_variants, excluded.other_passages)"""


async def refresh(connection: Connection, document: Row) -> None:
    """Counts what the document shares with each other one. Call it once its variants are stored and settled."""
    await connection.execute(
        "UPDATE document_overlaps SET shared = 0 WHERE $1 IN (document_id, other_id)", document["id"]
    )
    await connection.execute(_REFRESH, document["assistant_id"], document["id"])


async def of_documents(db: Queries, document_ids: list[UUID]) -> list[Row]:
    """The overlaps between searched documents in which one of these is the newer or the older."""
    return await db.fetch(
        """SELECT newer.id AS newer_id, newer.title AS newer_title, older.id AS older_id, older.title AS older_title,
                  shared, other_variants - shared AS only_older, other_passages AS older_passages, is_kept
           FROM document_overlaps o
           JOIN documents newer ON newer.id = o.document_id JOIN documents older ON older.id = o.other_id
           WHERE (o.document_id = ANY ($1) OR o.other_id = ANY ($1)) AND shared > 0
             AND newer.content_changed_at > older.content_changed_at
             AND NOT EXISTS (SELECT FROM knowledge_bases
                             WHERE id IN (newer.knowledge_base_id, older.knowledge_base_id) AND status <> 'active')
           ORDER BY older.content_changed_at DESC, newer.content_changed_at DESC""",
        document_ids,
    )


async def still_current(db: Queries, assistant_id: UUID, document_id: UUID, limit: int) -> list[Row]:
    """The first of its variants that no newer document lists."""
    return await db.fetch(
        """SELECT name, variant FROM products WHERE id = ANY (ARRAY(
               SELECT id FROM products WHERE assistant_id = $1 AND document_id = $2 AND is_current
               ORDER BY words, id LIMIT $3))
           ORDER BY words, id""",
        *(assistant_id, document_id, limit),
    )


async def keep_both(db: Queries, one_id: UUID, other_id: UUID) -> None:
    await db.execute(
        "UPDATE document_overlaps SET is_kept = true WHERE (document_id, other_id) IN (($1, $2), ($2, $1))",
        *(one_id, other_id),
    )
