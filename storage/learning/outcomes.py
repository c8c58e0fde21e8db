"""What conversations led to: orders, leads and resolved issues."""

from datetime import timedelta
from decimal import Decimal
from typing import Literal
from uuid import UUID

from storage.db.database import Queries, Row

OutcomeType = Literal[
    "issue_resolved", "lead_converted", "order_created", "order_completed", "order_cancelled", "order_returned"
]
WINDOW = timedelta(days=7)  # replies this long before an outcome's first report led to it
_RECORD = "SELECT * FROM record_outcome($1, $2, $3, $4, $5)"


async def record(
    connection: Queries, conversation_id: UUID, type: OutcomeType, outcome_id: str, value: Decimal | None
) -> Row:
    """Gives the row of `outcomes` as it now stands. Safe to repeat, in any order, in a transaction or outside one.

    `value` is from 0 to below 10**13. A report that is not behind the present state corrects it; a late report,
    a cancellation or a return only supplies one that is missing.
    """
    (row,) = await connection.fetch(_RECORD, conversation_id, type, outcome_id, value, WINDOW)
    return row


async def record_all(connection: Queries, reports: list[tuple[UUID, OutcomeType, str, Decimal]]) -> None:
    """As `record` for each, in one round trip."""
    await connection.executemany(_RECORD, [(*report, WINDOW) for report in reports])
