"""What the dashboard and the gaps share: reading on from where they last stopped."""

from datetime import datetime
from uuid import UUID

from storage.db.database import FRESH_PLANS, Connection, Queries, Row

IMPORTED = "import"  # the type of the platform that holds imported chats
GAP_REASONS = "('unknown', 'unsure_twice', 'failed_check')"


async def take_turn(connection: Connection, assistant_id: UUID, work: str) -> Row:
    """Waits until no other transaction does this work for the assistant, and gives its marks."""
    await connection.execute(FRESH_PLANS)
    await connection.execute("SELECT pg_advisory_xact_lock(hashtext($1), hashtext($2))", work, str(assistant_id))
    marks = await connection.fetchrow("SELECT * FROM insight_marks WHERE assistant_id = $1", assistant_id)
    if marks is None:
        (marks,) = await connection.fetch(
            """INSERT INTO insight_marks VALUES ($1)
               ON CONFLICT (assistant_id) DO UPDATE SET assistant_id = $1 RETURNING *""",
            assistant_id,
        )
    return marks


async def changed_conversations(db: Queries, assistant_id: UUID, since: datetime | None) -> list[UUID]:
    """Imported ones are left out. A turn may end long after its message, and only the message's time has an index."""
    found: list[UUID] = await db.fetchval(
        """SELECT ARRAY(
               SELECT c.id FROM conversations c JOIN platforms p ON p.id = c.platform_id AND p.type <> $3
               WHERE c.assistant_id = $1 AND ($2::timestamptz IS NULL OR (
                   c.last_message_at >= $2 - interval '1 day' AND greatest(c.last_message_at, c.updated_at) >= $2))
               ORDER BY c.last_message_at)""",
        *(assistant_id, since, IMPORTED),
    )
    return found


async def enqueue_for_active(db: Queries, job: str) -> None:
    await db.execute(
        """SELECT enqueue_job($1, a.tenant_id, jsonb_build_object('assistant_id', a.id), a.id::text)
           FROM ai_assistants a LEFT JOIN insight_marks m ON m.assistant_id = a.id
           WHERE EXISTS (SELECT FROM conversations WHERE assistant_id = a.id
                         AND last_message_at >= coalesce(least(m.counted_until, m.questions_until), '-infinity'))""",
        job,
    )
