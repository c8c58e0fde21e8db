"""Listing and searching an assistant's current variants, for its staff."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal
from uuid import UUID

from config.errors import NotFound
from storage.catalogue.products import VARIANT
from storage.db.database import FRESH_PLANS, Database, Queries, Row, transaction

Show = Literal["all", "on_sale", "unpriced", "sold_out", "withdrawn", "edited", "unclear_parts"]
Sort = Literal["id", "name"]
Position = tuple[str, UUID]  # a row's `words` and `id`
START: Position = ("", UUID(int=0))

_NEXT_ROWS = 1000
# A pass over the narrow index beats one over the rows, but only once they are vacuumed.
_PREFER_INDEX = """SELECT set_config('random_page_cost', '1.1', true) FROM pg_class
    WHERE oid = 'products'::regclass AND relallvisible > 0.9 * relpages"""
_SELECT = f"""
    SELECT p.id, p.assistant_id, p.document_id, p.is_current, p.words, {VARIANT},
           (SELECT source_type = 'manual' FROM documents WHERE id = p.document_id) AS is_by_hand
    FROM products p"""
_CATEGORY = """left(p.details ->> 'category', 200) COLLATE "C" """
_HAS_CATEGORY = "p.assistant_id = $1 AND p.is_current AND p.details ? 'category'"


@dataclass(frozen=True, slots=True)
class Selection:
    show: Show = "all"
    words: Sequence[str] = ()  # folded; each must be somewhere in the variant's
    category: str | None = None
    document_id: UUID | None = None
    today: date = date.min  # for `unpriced`: a sale price is a price on its days
    worked_out: Sequence[UUID] = ()  # all of `unclear_parts`; for `sold_out`, those that orders or parts make so


async def one(db: Queries, product_id: UUID) -> Row:
    if (row := await db.fetchrow(f"{_SELECT} WHERE p.id = $1", product_id)) is None:
        raise NotFound("There is no such product.")
    return row


async def page(
    db: Database, assistant_id: UUID, selection: Selection, sort: Sort, after: Position, limit: int
) -> list[Row]:
    values: list[Any] = [assistant_id, limit]
    conditions = _conditions(selection, values)
    if sort == "name":
        order = "p.words, p.id"
        conditions.append(f"({order}) > ({_bound(values, after[0])}, {_bound(values, after[1])})")
    else:
        order = "p.id"
        conditions.append(f"p.id > {_bound(values, after[1])}")
    # The longest word is likely the rarest, and spares the other comparisons.
    words = sorted(selection.words, key=len, reverse=True)
    has_words = " AND ".join(f"strpos(p.words, {_bound(values, word)}) > 0" for word in words)
    kept = f"SELECT p.id, p.words FROM products p WHERE {' AND '.join(conditions)}"
    attempts = [f"({kept}) p"]
    if words:
        # Common words fill a page from the next rows in order. For rare ones, one pass in any order is quicker.
        attempts = [
            f"({kept} ORDER BY {order} LIMIT {_NEXT_ROWS}) p WHERE {has_words}",
            f"({kept} AND {has_words} OFFSET 0) p",
        ]
    async with transaction(db) as connection:
        await connection.execute(f"{FRESH_PLANS}; {_PREFER_INDEX}")  # the best index varies by filter
        for found in attempts:
            ids = f"SELECT p.id FROM {found} ORDER BY {order} LIMIT $2"
            rows = await connection.fetch(f"{_SELECT} WHERE p.id = ANY (ARRAY({ids})) ORDER BY {order}", *values)
            if len(rows) == limit:
                break
    return rows


def _bound(values: list[Any], value: Any) -> str:
    values.append(value)
    return f"${len(values)}"


def _conditions(selection: Selection, values: list[Any]) -> list[str]:
    conditions = ["p.assistant_id = $1", "p.is_current"]
    if selection.show in ("on_sale", "unpriced", "sold_out"):
        conditions.append("NOT p.is_withdrawn")
    if selection.show == "unpriced":
        today = _bound(values, selection.today.isoformat())
        first, last = (f"coalesce(p.details #>> '{{sale,{place}}}', {today})" for place in (1, 2))
        conditions.append(f"p.price IS NULL AND NOT (p.details ? 'sale' AND {today} BETWEEN {first} AND {last})")
    elif selection.show == "sold_out":
        conditions.append(f"(p.stock = 0 OR p.id = ANY ({_bound(values, selection.worked_out)}::uuid[]))")
    elif selection.show == "unclear_parts":
        conditions.append(f"p.id = ANY ({_bound(values, selection.worked_out)}::uuid[])")
    elif selection.show == "withdrawn":
        conditions.append("p.is_withdrawn")
    elif selection.show == "edited":
        by_hand = "SELECT id FROM documents WHERE assistant_id = $1 AND source_type = 'manual'"
        conditions.append(f"p.listed IS NOT NULL AND p.document_id <> ALL (ARRAY({by_hand}))")
    if selection.category:
        conditions.append(f"{_HAS_CATEGORY} AND {_CATEGORY} = left({_bound(values, selection.category)}, 200)")
    if selection.document_id:
        conditions.append(f"p.document_id = {_bound(values, selection.document_id)}")
    return conditions


async def categories(db: Queries, assistant_id: UUID, limit: int) -> list[str]:
    """Steps through the index from one to the next, so it costs the same however many variants each has."""
    first = f"SELECT {_CATEGORY} FROM products p WHERE {_HAS_CATEGORY} {{}} ORDER BY 1 LIMIT 1"
    rows = await db.fetch(
        f"""WITH RECURSIVE found (name) AS (
                ({first.format("")})
                UNION ALL SELECT ({first.format(f"AND {_CATEGORY} > found.name")}) FROM found WHERE name IS NOT NULL)
            SELECT name FROM found WHERE name IS NOT NULL LIMIT $2""",
        *(assistant_id, limit),
    )
    return [row[0] for row in rows]


async def sources(db: Queries, assistant_id: UUID) -> list[Row]:
    """The documents that have variants."""
    return await db.fetch(
        """SELECT d.id, d.title, d.source_type FROM documents d,
               LATERAL (SELECT FROM products WHERE document_id = d.id ORDER BY document_id LIMIT 1) one
           WHERE d.assistant_id = $1 ORDER BY d.title, d.id""",
        assistant_id,
    )


async def with_components(db: Queries, assistant_id: UUID) -> list[Row]:
    """The variants that have parts or gifts."""
    return await db.fetch(
        _SELECT + " WHERE p.assistant_id = $1 AND p.is_current AND p.details ?| '{parts,gifts}'", assistant_id
    )
