"""Finding the variants that an order's lines, and a combo's parts, may mean. Withdrawn ones have stock too."""

from uuid import UUID

from config.folding import fold
from storage.catalogue.products import VARIANT
from storage.db.database import Queries, Row

_CURRENT = f"SELECT p.id, {VARIANT} FROM products p WHERE p.assistant_id = $1 AND p.is_current AND "
_PUNCTUATION = 20  # characters that a name may have beyond the words that were typed for it


async def with_id(db: Queries, assistant_id: UUID, product_id: UUID) -> Row | None:
    """Gives the row that now stands for it, which may be a newer list's."""
    return await db.fetchrow(
        _CURRENT + "p.key = (SELECT key FROM products WHERE id = $2 AND assistant_id = $1) ORDER BY p.id <> $2 LIMIT 1",
        *(assistant_id, product_id),
    )


async def with_key(db: Queries, assistant_id: UUID, key: str) -> list[Row]:
    return await db.fetch(_CURRENT + "p.key = $2", assistant_id, key)


async def like(db: Queries, assistant_id: UUID, text: str, words: list[str]) -> list[Row]:
    """Gives those with that SKU, or with the text's folded `words`. The first or the last word may be a unit."""
    patterns = [f"%{word}%" for word in words]
    return await db.fetch(
        _CURRENT
        + """(lower(p.sku) = lower($2) OR (p.words LIKE ALL ($3) OR p.words LIKE ALL ($4)) AND length(p.name) <= $5
              -- The text holds the whole name, so also its start. Without this, "Khăn 1" would read all with a 1.
              AND strpos($6, coalesce(substring(p.words FROM '^[a-z]{1,4}'), '')) > 0)
             ORDER BY p.words, p.id""",
        *(assistant_id, text, patterns[1:] or patterns or [""], patterns[:-1] or patterns or [""]),
        *(len(text) + _PUNCTUATION, fold(text)),
    )


async def withdrawn_components(db: Queries, assistant_id: UUID) -> list[Row]:
    """Gives those that are not sold alone, but are named as a part or a gift."""
    return await db.fetch(
        f"""WITH named AS MATERIALIZED (
                SELECT DISTINCT lower(component ->> 0) AS name
                FROM products, jsonb_array_elements(
                    coalesce(details -> 'parts', '[]') || coalesce(details -> 'gifts', '[]')) component
                WHERE assistant_id = $1 AND is_current AND details ?| '{{parts,gifts}}')
            {_CURRENT} p.is_withdrawn AND (
                lower(p.sku) IN (TABLE named) OR lower(p.name) IN (TABLE named)
                OR lower(p.name || ' ' || p.variant) IN (TABLE named)
                OR lower(p.name || ' (' || p.variant || ')') IN (TABLE named))
            ORDER BY p.id""",
        assistant_id,
    )
