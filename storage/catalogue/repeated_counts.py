"""Counts that an upload gave again after sales. Only the owner knows whether they are old figures or a refill."""

from uuid import UUID

from storage.db.database import Connection, Queries, Row

# The variant whose count a row `s` of the ledger draws on, unless that count was entered by hand.
_LISTED = """LATERAL (SELECT document_id FROM products
                      WHERE assistant_id = s.assistant_id AND key = s.key AND is_current AND NOT is_withdrawn
                        AND stock IS NOT NULL AND NOT coalesce(listed ? 'stock', false) OFFSET 0) p"""


async def _update(connection: Connection, assistant_id: UUID, document_id: UUID, change: str) -> None:
    await connection.execute(
        f"""UPDATE stock_ledger SET {change} WHERE assistant_id = $1 AND key = ANY (ARRAY(
                SELECT key FROM stock_ledger s, {_LISTED} WHERE assistant_id = $1 AND sold > 0 AND p.document_id = $2
                ORDER BY key FOR NO KEY UPDATE OF s))""",
        *(assistant_id, document_id),
    )


async def note_upload(connection: Connection, document: Row) -> None:
    """Call it once the variants are stored: a count that differs from the last has by then cleared its sales."""
    await _update(connection, document["assistant_id"], document["id"], "sold_before_upload = sold")


async def take_as_new(connection: Connection, assistant_id: UUID, document_id: UUID) -> None:
    """What was sold since the upload is still taken off."""
    await _update(connection, assistant_id, document_id, "sold = sold - sold_before_upload, sold_before_upload = 0")


async def by_document(db: Queries, assistant_id: UUID) -> dict[UUID, int]:
    rows = await db.fetch(
        f"""SELECT p.document_id, count(*) FROM stock_ledger s, {_LISTED}
            WHERE assistant_id = $1 AND sold_before_upload > 0 GROUP BY 1""",
        assistant_id,
    )
    return {row[0]: row[1] for row in rows}
