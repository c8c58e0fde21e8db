"""Storing the demo's sample history, with its dates in the past."""

from typing import Any
from uuid import UUID

from storage.db.database import Connection, Queries

Rows = dict[str, list[dict[str, Any]]]
# Each after those that it refers to.
TABLES = (
    *("contacts", "conversations", "messages", "ai_suggestions", "ai_feedback", "sentiment_scores"),
    *("orders", "order_lines"),
)


async def claim(db: Queries) -> bool:
    """True only the first time."""
    query = "INSERT INTO install_facts VALUES ('sample_history', 'made') ON CONFLICT DO NOTHING RETURNING true"
    return bool(await db.fetchval(query))


async def store(connection: Connection, assistant_id: UUID, rows: Rows) -> None:
    """A table's rows name their columns; one that only some of them name must allow NULL."""
    first = min(row["created_at"] for row in rows["messages"])
    await connection.execute("SELECT make_message_partitions($1, now())", first)
    for table in TABLES:
        columns = ", ".join({name for row in rows[table] for name in row})
        await connection.execute(
            f"INSERT INTO {table} ({columns}) SELECT {columns} FROM jsonb_populate_recordset(NULL::{table}, $1)",
            rows[table],
        )
    orders = [row["id"] for row in rows["orders"]]
    await connection.execute(
        """SELECT record_outcome(conversation_id, ('order_' || status)::outcome_type, id::text, total, now() - $2)
           FROM orders WHERE id = ANY ($1)""",
        *(orders, first),
    )
    await connection.execute(
        """UPDATE outcomes SET created_at = o.created_at, updated_at = o.updated_at FROM orders o
           WHERE outcomes.assistant_id = $1 AND outcome_id = o.id::text AND o.id = ANY ($2)""",
        *(assistant_id, orders),
    )
    # Whatever has already read this assistant's conversations must start again.
    for table in ("insight_marks", "search_marks"):
        await connection.execute(f"DELETE FROM {table} WHERE assistant_id = $1", assistant_id)
