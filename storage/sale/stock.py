"""What can still be sold: the catalogue's count, less what open orders reserve and what was sold since that count."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from uuid import UUID

from storage.db.database import Connection, Queries, Row

_COUNTED = "(SELECT min(stock) FROM products WHERE assistant_id = $1 AND key = s.key AND is_current)"
_RESERVED = (
    "(SELECT coalesce(sum(quantity), 0) FROM order_draws WHERE assistant_id = $1 AND key = s.key AND is_reserved)"
)
# The counted products that orders have drawn on.
_LEVELS = """
    SELECT p.id, p.name, p.variant, p.sku, p.stock AS counted, reserved, sold, p.stock - reserved - sold AS available
    FROM (SELECT key, sum(reserved) AS reserved, sum(sold) AS sold FROM (
              SELECT key, quantity AS reserved, 0 AS sold FROM order_draws WHERE assistant_id = $1 AND is_reserved
              UNION ALL SELECT key, 0, sold FROM stock_ledger WHERE assistant_id = $1 AND sold <> 0) drawn
          GROUP BY key) s
    JOIN products p ON p.assistant_id = $1 AND p.key = s.key AND p.is_current AND p.stock IS NOT NULL"""


async def lock(connection: Connection, assistant_id: UUID, keys: Iterable[str]) -> None:
    await connection.execute(
        f"""INSERT INTO stock_ledger AS ledger (assistant_id, key, counted)
            SELECT $1, s.key, {_COUNTED} FROM unnest($2::text[]) s (key)
            ORDER BY s.key ON CONFLICT (assistant_id, key) DO UPDATE SET sold = ledger.sold""",
        *(assistant_id, list(keys)),
    )


async def left(connection: Connection, assistant_id: UUID, keys: Iterable[str]) -> dict[str, Decimal]:
    """Gives what is available of each key that has a count. Call it under `lock`."""
    rows = await connection.fetch(
        f"""SELECT key, {_COUNTED} - sold - {_RESERVED} FROM stock_ledger s
            WHERE assistant_id = $1 AND key = ANY ($2)""",
        *(assistant_id, list(keys)),
    )
    return {key: max(count, Decimal(0)) for key, count in rows if count is not None}


async def sell(connection: Connection, assistant_id: UUID, sold: Mapping[str, Decimal]) -> None:
    """A negative quantity comes back. Call it under `lock`."""
    await connection.execute(
        """UPDATE stock_ledger s SET sold = trim_scale(sold + w.quantity)
           FROM unnest($2::text[], $3::numeric[]) w (key, quantity) WHERE s.assistant_id = $1 AND s.key = w.key""",
        *(assistant_id, list(sold), list(sold.values())),
    )


async def draws(db: Queries, order_ids: Sequence[UUID]) -> dict[str, Decimal]:
    """Gives what those orders took together, by key."""
    rows = await db.fetch("SELECT key, sum(quantity) FROM order_draws WHERE order_id = ANY ($1) GROUP BY 1", order_ids)
    return {row[0]: row[1] for row in rows}


async def set_draws(connection: Connection, order_id: UUID, drawn: Mapping[str, Decimal]) -> None:
    await connection.execute("DELETE FROM order_draws WHERE order_id = $1", order_id)
    await connection.execute(
        """INSERT INTO order_draws (order_id, assistant_id, key, quantity, is_reserved)
           SELECT o.id, o.assistant_id, w.key, trim_scale(w.quantity), o.status = 'created'
           FROM orders o, unnest($2::text[], $3::numeric[]) w (key, quantity) WHERE o.id = $1""",
        *(order_id, list(drawn), list(drawn.values())),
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


async def available(db: Queries, assistant_id: UUID) -> dict[UUID, Decimal]:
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
