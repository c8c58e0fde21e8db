"""Variants. Each shares its id with a chunk, which holds its place in the document and its vectors."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any, NamedTuple
from uuid import UUID

from config.errors import NotFound
from storage.db.database import Connection, Queries, Row, copy_in_slices

# What a variant is read from. The JSON comes as text, to be decoded away from the event loop.
VARIANT = (
    "p.name, p.sku, p.variant, p.price, p.stock, p.image_url, p.is_withdrawn, p.details::text, p.listed::text, p.key"
)
_MANY = 20_000
IS_OFFERED = "p.is_current AND NOT p.is_withdrawn"
_SELECT = f"SELECT p.id, p.document_id, p.assistant_id, p.is_current, {VARIANT} FROM products p "


class StagedVariant(NamedTuple):
    id: UUID
    key: str
    name: str
    sku: str | None
    variant: str | None
    price: Decimal | None
    stock: Decimal | int | None
    image_url: str | None
    is_withdrawn: bool
    details: dict[str, Any]
    listed: dict[str, Any] | None
    words: str


async def get(db: Queries, product_id: UUID) -> Row:
    if (row := await db.fetchrow(_SELECT + "WHERE p.id = $1", product_id)) is None:
        raise NotFound("There is no such product.")
    return row


async def withdrawn(db: Queries, assistant_id: UUID) -> list[Row]:
    """The `id`, `name`, `sku` and `variant` of each."""
    return await db.fetch(
        "SELECT id, name, sku, variant FROM products WHERE assistant_id = $1 AND is_current AND is_withdrawn",
        assistant_id,
    )


async def named(db: Queries, assistant_id: UUID, words: str) -> list[Row]:
    """The current variants whose name folds to these words. In theirs, a line break or nothing follows it."""
    return await db.fetch(
        _SELECT + "WHERE p.assistant_id = $1 AND p.is_current AND p.words >= $2 AND p.words < $2 || chr(11)",
        *(assistant_id, words),
    )


async def with_skus(db: Queries, assistant_id: UUID, skus: list[str]) -> list[Row]:
    """The current variants that have one of them, in any letter case."""
    return await db.fetch(
        _SELECT
        + """WHERE p.assistant_id = $1 AND p.is_current
             AND lower(p.sku) COLLATE "C" = ANY (ARRAY(SELECT lower(btrim(sku)) FROM unnest($2::text[]) sku))
             ORDER BY p.words, p.id""",
        *(assistant_id, skus),
    )


async def current(db: Queries, assistant_id: UUID, keys: list[str]) -> list[Row]:
    return await db.fetch(
        _SELECT + "WHERE p.assistant_id = $1 AND p.is_current AND p.key = ANY($2)", assistant_id, keys
    )


async def predecessors(db: Queries, document: Row, *, with_rows: bool) -> list[Row]:
    """Those that a new version of the document may continue: its own, and all that are current."""
    # One that was never edited hands on only its key, and is recognised by its names.
    variant = VARIANT.replace("p.details::text", "CASE WHEN p.listed IS NOT NULL THEN p.details::text END AS details")
    row = "(SELECT (metadata ->> 'row')::integer FROM document_chunks WHERE id = p.id AND p.document_id = $2)"
    return await db.fetch(
        f"""SELECT p.id, p.document_id, p.is_current, {variant}, {row if with_rows else "NULL"} AS row FROM products p
            WHERE p.assistant_id = $1 AND (p.is_current OR p.document_id = $2)""",
        *(document["assistant_id"], document["id"]),
    )


async def edited(db: Queries, document_id: UUID) -> list[Row]:
    return await db.fetch(_SELECT + "WHERE p.document_id = $1 AND p.listed IS NOT NULL ORDER BY p.words", document_id)


async def any_of_document(db: Queries, document_id: UUID) -> bool:
    return bool(await db.fetchval("SELECT EXISTS (SELECT FROM products WHERE document_id = $1)", document_id))


async def has_key(db: Queries, assistant_id: UUID, key: str) -> bool:
    return bool(await db.fetchval("SELECT true FROM products WHERE assistant_id = $1 AND key = $2", assistant_id, key))


async def store(connection: Connection, document: Row, variants: Iterable[StagedVariant]) -> None:
    """Adds or overwrites them. Their chunks must be there."""
    owners = (document["tenant_id"], document["assistant_id"], document["id"])
    if await any_of_document(connection, document["id"]):
        count = await _upsert(connection, owners, variants)
    else:  # with nothing to overwrite they go straight into the table, which is much quicker
        columns = ("tenant_id", "assistant_id", "document_id", *StagedVariant._fields)
        count = await copy_in_slices(connection, "products", (owners + variant for variant in variants), columns)
    if count > _MANY:  # or, until autovacuum comes, its page would be planned as if it had few
        await connection.execute("ANALYZE (SKIP_LOCKED) products (assistant_id, document_id, is_current, is_withdrawn)")


async def _upsert(connection: Connection, owners: tuple[UUID, UUID, UUID], variants: Iterable[StagedVariant]) -> int:
    columns = ", ".join(StagedVariant._fields[1:])
    await connection.execute(
        """CREATE TEMPORARY TABLE IF NOT EXISTS staged_variants (
               id uuid, key text, name text, sku text, variant text, price numeric, stock numeric, image_url text,
               is_withdrawn boolean, details jsonb, listed jsonb, words text) ON COMMIT DROP;
           TRUNCATE staged_variants"""
    )
    count = await copy_in_slices(connection, "staged_variants", variants)
    new, old = (", ".join(f"{side}.{name}" for name in StagedVariant._fields[1:]) for side in ("excluded", "p"))
    await connection.execute(
        f"""INSERT INTO products AS p (tenant_id, assistant_id, document_id, id, {columns})
            SELECT $1, $2, $3, * FROM staged_variants ORDER BY id  -- as its indexes are
            ON CONFLICT (id) DO UPDATE SET ({columns}) = ({new}) WHERE ({old}) IS DISTINCT FROM ({new})""",
        *owners,
    )
    return count


async def settle(connection: Connection, assistant_id: UUID, key: str | None = None) -> None:
    """Makes each key, or the given one, current in the newest searched document that lists it, and in no other."""
    await connection.execute(
        f"""WITH ranked AS (
               SELECT d.id, row_number() OVER (ORDER BY d.content_changed_at DESC NULLS LAST, d.id) AS place
               FROM knowledge_bases base JOIN documents d ON d.knowledge_base_id = base.id
               WHERE base.assistant_id = $1 AND base.status = 'active'
           ), wrong AS (
               SELECT id FROM (
                   SELECT p.id, p.is_current, r.place = min(r.place) OVER (PARTITION BY p.key COLLATE "C") AS is_first
                   FROM products p LEFT JOIN ranked r ON r.id = p.document_id
                   WHERE p.assistant_id = $1 AND {"p.key = $2" if key else "$2::text IS NULL"}) placed
               WHERE is_current <> coalesce(is_first, false))
           UPDATE products SET is_current = NOT is_current WHERE id = ANY (ARRAY(TABLE wrong))""",
        *(assistant_id, key),
    )


async def untyped_documents(db: Queries) -> list[UUID]:
    return [row[0] for row in await db.fetch("SELECT DISTINCT document_id FROM products WHERE details IS NULL")]


async def untyped(db: Queries, document_id: UUID) -> list[Row]:
    """Those of format 1, with their row as the file had it and as it was edited."""
    return await db.fetch(
        f"""SELECT p.id, p.document_id, {VARIANT}, c.content, c.original_content
            FROM products p JOIN document_chunks c USING (id) WHERE p.document_id = $1 AND p.details IS NULL""",
        document_id,
    )
