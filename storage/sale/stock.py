"""What can still be sold: the catalogue's count, less what open orders reserve and what was sold since that count."""

from typing import Any
from uuid import UUID

from storage.catalogue.products import VARIANT
from storage.db.database import Connection, Queries, Row

Lines = list[dict[str, Any]]  # each with name, variant, sku and quantity

_LISTED = """
    SELECT p.* FROM products p
    WHERE p.assistant_id = $1 AND p.is_current AND NOT p.is_withdrawn AND {} ORDER BY p.stock, p.id LIMIT 1"""
_RESERVED = (
    "(SELECT coalesce(sum(quantity), 0) FROM order_lines WHERE assistant_id = $1 AND key = s.key AND is_reserved)"
)
# The counted products that orders have drawn on.
_LEVELS = """
    SELECT p.id, p.name, p.variant, p.sku, p.stock::bigint AS counted, reserved, sold,
           p.stock::bigint - reserved - sold AS available
    FROM (SELECT key, sum(reserved) AS reserved, sum(sold) AS sold FROM (
              SELECT key, quantity AS reserved, 0 AS sold FROM order_lines WHERE assistant_id = $1 AND is_reserved
              UNION ALL SELECT key, 0, sold FROM stock_ledger WHERE assistant_id = $1 AND sold <> 0) drawn
          GROUP BY key) s
    JOIN products p ON p.assistant_id = $1 AND p.key = s.key AND p.is_current AND p.stock IS NOT NULL"""
_WANTED = """
    SELECT product_key(sku, name, variant) AS key, sum(quantity) AS quantity
    FROM jsonb_populate_recordset(NULL::order_lines, $2) GROUP BY 1"""


async def product(db: Queries, assistant_id: UUID, line: dict[str, Any]) -> Row | None:
    """By the line's product_id or, since that changes with an upload, by its name, variant and SKU."""
    query = f"SELECT {VARIANT} FROM ({_LISTED}) p"
    if row := line["product_id"] and await db.fetchrow(query.format("p.id = $2"), assistant_id, line["product_id"]):
        found: Row = row
        return found
    return await db.fetchrow(
        query.format("p.key = product_key($2, $3, $4)"), assistant_id, line["sku"], line["name"], line["variant"]
    )


async def lock(connection: Connection, assistant_id: UUID, lines: Lines) -> None:
    await connection.execute(
        f"""INSERT INTO stock_ledger AS s (assistant_id, key, counted)
            SELECT $1, w.key, (SELECT stock FROM ({_LISTED.format("p.key = w.key")}) p) FROM ({_WANTED}) w
            ORDER BY w.key ON CONFLICT (assistant_id, key) DO UPDATE SET sold = s.sold""",
        *(assistant_id, lines),
    )


async def shortages(connection: Connection, assistant_id: UUID, lines: Lines) -> list[Row]:
    """The products of which there are fewer than the lines' quantities add up to. Call it under `lock`."""
    return await connection.fetch(
        f"""SELECT p.name, p.variant, rest.available::bigint
            FROM ({_WANTED}) w JOIN stock_ledger s ON s.assistant_id = $1 AND s.key = w.key,
                 LATERAL ({_LISTED.format("p.key = w.key")}) p,
                 LATERAL (SELECT p.stock - s.sold - {_RESERVED} AS available) rest
            WHERE w.quantity > 0 AND w.quantity > rest.available ORDER BY p.name""",
        *(assistant_id, lines),
    )


async def sell(connection: Connection, assistant_id: UUID, lines: Lines) -> None:
    """A negative quantity comes back. Call it under `lock`."""
    await connection.execute(
        f"""UPDATE stock_ledger s SET sold = sold + w.quantity FROM ({_WANTED}) w
            WHERE s.assistant_id = $1 AND s.key = w.key""",
        *(assistant_id, lines),
    )


async def levels(db: Queries, assistant_id: UUID, offset: int, limit: int) -> list[Row]:
    return await db.fetch(f"{_LEVELS} ORDER BY name, variant, id OFFSET $2 LIMIT $3", assistant_id, offset, limit)


async def levels_of(db: Queries, assistant_id: UUID, product_ids: list[UUID]) -> list[Row]:
    """Gives the stock of each of those variants that has a count, whether or not an order has drawn on it."""
    return await db.fetch(
        f"""SELECT s.id, s.stock AS counted, s.stock - sold AS on_hand, reserved, sold,
                   s.stock - sold - reserved AS available
            FROM unnest($2::uuid[]) wanted (id), LATERAL (SELECT * FROM products WHERE id = wanted.id OFFSET 0) s,
                 LATERAL (SELECT {_RESERVED} AS reserved, coalesce(
                     (SELECT sold FROM stock_ledger WHERE assistant_id = $1 AND key = s.key), 0) AS sold) drawn
            WHERE s.assistant_id = $1 AND s.stock IS NOT NULL""",
        *(assistant_id, product_ids),
    )


async def available(db: Queries, assistant_id: UUID) -> dict[UUID, int]:
    """By product. It is read again after every order, so it is kept narrow."""
    rows = await db.fetch(f"SELECT id, greatest(available, 0) FROM ({_LEVELS}) levels", assistant_id)
    return {row[0]: row[1] for row in rows}


async def recount(db: Queries, assistant_id: UUID, product_ids: list[UUID] | None) -> None:
    await db.execute(
        """UPDATE stock_ledger SET sold = 0 WHERE assistant_id = $1 AND key = ANY (ARRAY(
               SELECT key FROM stock_ledger WHERE assistant_id = $1 AND sold <> 0 AND (
                   $2::uuid[] IS NULL OR key IN (SELECT key FROM products WHERE assistant_id = $1 AND id = ANY ($2)))
               ORDER BY key FOR NO KEY UPDATE))""",
        *(assistant_id, product_ids),
    )
