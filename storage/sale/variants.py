"""Finding the variants that an order's lines, and a combo's parts, may mean. Withdrawn ones have stock too."""

import re
from uuid import UUID

from storage.catalogue.products import VARIANT
from storage.db.database import Queries, Row

_CURRENT = f"SELECT p.id, {VARIANT} FROM products p WHERE p.assistant_id = $1 AND p.is_current AND "
# The ranges of text that start with no word: nothing, a line break or punctuation, with or without a space before it.
_NO_WORD = "(VALUES ('', ' 0'), (' :', ' a'), (' {', '0'), (':', 'a'), ('{', chr(1114111))) gap (low, high)"
_NOT_PLAIN = "[^a-z0-9]"


async def with_id(db: Queries, assistant_id: UUID, product_id: UUID) -> Row | None:
    """Gives the row that now stands for it, which may be a newer list's."""
    return await db.fetchrow(
        _CURRENT + "p.key = (SELECT key FROM products WHERE id = $2 AND assistant_id = $1) ORDER BY p.id <> $2 LIMIT 1",
        *(assistant_id, product_id),
    )


async def with_key(db: Queries, assistant_id: UUID, key: str) -> list[Row]:
    return await db.fetch(_CURRENT + "p.key = $2", assistant_id, key)


async def called(db: Queries, assistant_id: UUID, names: set[str]) -> list[Row]:
    """Gives those whose name folds to one of these, punctuation aside. Each name's first words must be given too.

    The index finds the names that end, or come to punctuation, after those words, and only these are compared.
    """
    return await db.fetch(
        _CURRENT
        + f"""p.id = ANY (ARRAY(
                  SELECT near.id FROM unnest($2::text[]) given (name), {_NO_WORD}, LATERAL (
                      SELECT id, words FROM products WHERE assistant_id = $1 AND is_current
                         AND words >= given.name || low AND words < given.name || high OFFSET 0) near
                  WHERE regexp_replace(split_part(words, chr(10), 1), '{_NOT_PLAIN}', '', 'g')
                        IN (SELECT unnest($3::text[]))))
              ORDER BY p.words, p.id""",
        *(assistant_id, ["", *names], [re.sub(_NOT_PLAIN, "", name) for name in names]),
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
