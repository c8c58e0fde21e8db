"""An owner's tests of an assistant, and the imported chats that they may draw on."""

from datetime import datetime
from typing import Any
from uuid import UUID

from storage.accounts.ownership import ShopTable
from storage.analytics.marks import IMPORTED
from storage.db.database import Connection, Queries, Row

TABLE = ShopTable("evaluations", age_column="created_at")
KEPT = 10  # for each assistant
_WITH_TOTALS = """
    SELECT e.*, totals.* FROM evaluations e, LATERAL (
        SELECT count(*) AS questions, coalesce(sum(tokens), 0) AS tokens,
               count(*) FILTER (WHERE result = 'right') AS right, count(*) FILTER (WHERE result = 'wrong') AS wrong,
               count(*) FILTER (WHERE result = 'answered') AS answered,
               count(*) FILTER (WHERE result = 'handed_over') AS handed_over
        FROM evaluation_rows WHERE evaluation_id = e.id) totals"""


async def add(
    connection: Connection, assistant_id: UUID, source: str, filename: str | None, notes: Any, asked: Any
) -> UUID | None:
    """Gives None while another of the shop's tests runs. It makes room by deleting the oldest."""
    evaluation_id: UUID | None = await connection.fetchval(
        """INSERT INTO evaluations (tenant_id, assistant_id, source, filename, notes)
           SELECT tenant_id, id, $2, $3, $4 FROM ai_assistants WHERE id = $1 ON CONFLICT DO NOTHING RETURNING id""",
        *(assistant_id, source, filename, notes),
    )
    if evaluation_id:
        await connection.execute(
            """INSERT INTO evaluation_rows (evaluation_id, tenant_id, place, asked, message_id, message_time)
               SELECT e.id, e.tenant_id, (asked ->> 'place')::integer, asked, (asked #>> '{chat,message_id}')::uuid,
                      (asked #>> '{chat,asked_at}')::timestamptz
               FROM evaluations e, jsonb_array_elements($2) asked WHERE e.id = $1""",
            *(evaluation_id, asked),
        )
        await connection.execute(
            """DELETE FROM evaluations WHERE id IN (
                   SELECT id FROM evaluations WHERE assistant_id = $1 ORDER BY created_at DESC OFFSET $2)""",
            *(assistant_id, KEPT),
        )
    return evaluation_id


async def get(db: Queries, evaluation_id: UUID) -> Row | None:
    return await db.fetchrow(f"{_WITH_TOTALS} WHERE e.id = $1", evaluation_id)


async def of_assistant(db: Queries, assistant_id: UUID) -> list[Row]:
    return await db.fetch(f"{_WITH_TOTALS} WHERE e.assistant_id = $1 ORDER BY e.created_at DESC", assistant_id)


async def questions(db: Queries, evaluation_id: UUID) -> list[Row]:
    return await db.fetch(
        "SELECT asked, result FROM evaluation_rows WHERE evaluation_id = $1 ORDER BY place", evaluation_id
    )


async def results(db: Queries, evaluation_id: UUID, result: str | None, after: int, limit: int) -> list[Row]:
    return await db.fetch(
        """SELECT asked, outcome FROM evaluation_rows
           WHERE evaluation_id = $1 AND result = coalesce($2, result) AND place > $3::numeric
           ORDER BY place LIMIT $4""",
        *(evaluation_id, result, after, limit),
    )


async def record(db: Queries, evaluation_id: UUID, place: int, result: str, tokens: int, outcome: Any) -> bool:
    """Keeps a row's outcome, and says whether the test is to go on."""
    return bool(
        await db.fetchval(
            """WITH kept AS (UPDATE evaluation_rows SET result = $3, tokens = tokens + $4, outcome = $5
                             WHERE evaluation_id = $1 AND place = $2)
               SELECT status = 'running' FROM evaluations WHERE id = $1""",
            *(evaluation_id, place, result, tokens, outcome),
        )
    )


async def end_step(connection: Connection, evaluation_id: UUID, step: int) -> bool:
    """Marks the test as done if no question is left, and says whether another step is due."""
    return bool(
        await connection.fetchval(
            """UPDATE evaluations SET step = step + 1, status = CASE
                   WHEN EXISTS (SELECT FROM evaluation_rows WHERE evaluation_id = $1 AND result IS NULL) THEN status
                   ELSE 'done' END
               WHERE id = $1 AND step = $2 AND status = 'running' RETURNING status = 'running'""",
            *(evaluation_id, step),
        )
    )


async def cut_short(db: Queries, evaluation_id: UUID, status: str) -> None:
    await db.execute("UPDATE evaluations SET status = $2 WHERE id = $1 AND status = 'running'", evaluation_id, status)


async def delete(db: Queries, evaluation_id: UUID) -> None:
    await db.execute("DELETE FROM evaluations WHERE id = $1", evaluation_id)


async def products_among(db: Queries, assistant_id: UUID, chunk_ids: list[UUID]) -> set[UUID]:
    rows = await db.fetch("SELECT id FROM products WHERE assistant_id = $1 AND id = ANY ($2)", assistant_id, chunk_ids)
    return {row["id"] for row in rows}


async def imported_chats(db: Queries, assistant_id: UUID, limit: int) -> list[UUID]:
    """Gives the newest first."""
    rows = await db.fetch(
        """SELECT id FROM conversations
           WHERE assistant_id = $1 AND platform_id IN (SELECT id FROM platforms WHERE assistant_id = $1 AND type = $2)
           ORDER BY last_message_at DESC, id LIMIT $3""",
        *(assistant_id, IMPORTED, limit),
    )
    return [row["id"] for row in rows]


async def chat_messages(
    db: Queries, conversation_id: UUID, limit: int, longest: int, before: tuple[UUID, datetime] | None = None
) -> list[Row]:
    """Gives a chat's last messages, or the last before one of them, oldest first."""
    rows = await db.fetch(
        """SELECT id, created_at, sender_type, left(content, $3) AS content FROM messages
           WHERE conversation_id = $1
             AND ($4::uuid IS NULL OR seq < (SELECT seq FROM messages WHERE id = $4 AND created_at = $5))
           ORDER BY seq DESC LIMIT $2""",
        *(conversation_id, limit, longest, *(before or (None, None))),
    )
    return rows[::-1]
