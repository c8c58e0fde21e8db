"""Jobs and sends that have failed for good, and what waits too long."""

from datetime import datetime
from uuid import UUID

from storage.db.database import Database, Queries, Row, transaction

# A withdrawn reply gave way to staff, and a word to staff has its own way round.
_FAILED = (
    "m.status = 'failed' AND m.error_code IS DISTINCT FROM 'withdrawn' AND m.handled_by IS DISTINCT FROM 'command'"
    " AND m.content_type <> 'cards'"
)


async def jobs(db: Queries, limit: int) -> list[Row]:
    """Newest first. Only the error's type is given, since its words may hold a customer's."""
    return await db.fetch(
        """SELECT j.id, j.entrypoint AS name, j.updated AS failed_at, t.email AS shop,
                  (SELECT traceback ->> 'exception_type' FROM pgqueuer_log
                   WHERE job_id = j.id AND traceback IS NOT NULL ORDER BY created DESC LIMIT 1) AS error
           FROM pgqueuer j LEFT JOIN tenants t ON t.id::text = j.headers ->> 'tenant'
           WHERE j.status = 'failed' ORDER BY j.updated DESC LIMIT $1""",
        limit,
    )


async def retry_jobs(db: Queries, job_id: int | None) -> int:
    """One, or all. Jobs may be repeated, so each gives up its claim to be the only one of its kind."""
    rows = await db.fetch(
        """UPDATE pgqueuer SET status = 'queued', attempts = 0, execute_after = now(), updated = now(),
                               queue_manager_id = NULL, dedupe_key = NULL
           WHERE status = 'failed' AND coalesce(id = $1, true) RETURNING id""",
        job_id,
    )
    return len(rows)


async def sends(db: Queries, tenant_id: UUID | None, before: tuple[datetime, UUID] | None, limit: int) -> list[Row]:
    """The past week's, of one shop or all, newest first."""
    return await db.fetch(
        f"""SELECT m.id, m.conversation_id, m.platform_id, m.sender_type, m.content, m.error_code, m.error_message,
                   m.created_at, (SELECT name FROM platforms WHERE id = m.platform_id) AS platform,
                   (SELECT email FROM tenants WHERE id = m.tenant_id) AS shop
            FROM conversations c JOIN messages m ON m.conversation_id = c.id
            WHERE c.assistant_id = ANY (ARRAY(SELECT id FROM ai_assistants WHERE coalesce(tenant_id = $1, true)))
              AND c.last_message_at > now() - interval '7 days' AND m.created_at > now() - interval '7 days'
              AND {_FAILED} AND coalesce((m.created_at, m.id) < ($2, $3), true)
            ORDER BY m.created_at DESC, m.id DESC LIMIT $4""",
        *(tenant_id, *(before or (None, None)), limit),
    )


async def send(db: Queries, tenant_id: UUID | None, message_id: UUID) -> Row | None:
    return await db.fetchrow(
        """SELECT m.id, m.conversation_id, m.created_at, m.tenant_id, p.status AS platform_status
           FROM messages m JOIN platforms p ON p.id = m.platform_id
           WHERE m.id = $2 AND coalesce(m.tenant_id = $1, true)""",
        *(tenant_id, message_id),
    )


async def retry_send(db: Database, message: Row) -> bool:
    """False unless it had failed. A person asks for this, so a paused assistant does not hold it back."""
    async with transaction(db) as connection:
        await connection.execute(
            "SELECT FROM conversations WHERE id = $1 FOR NO KEY UPDATE", message["conversation_id"]
        )
        return bool(
            await connection.fetchval(
                f"""WITH again AS (
                        UPDATE messages m SET status = 'pending', error_code = NULL, error_message = NULL,
                                              external_id = NULL
                        WHERE id = $1 AND created_at = $2 AND {_FAILED} RETURNING *)
                    INSERT INTO outbox (conversation_id, seq, platform_id, message_id, message_time, automatic)
                    SELECT conversation_id, seq, platform_id, id, created_at, false FROM again
                    ON CONFLICT (conversation_id, seq) DO UPDATE SET due_at = outbox.due_at RETURNING true""",
                *(message["id"], message["created_at"]),
            )
        )


async def overview(db: Queries) -> Row:
    """Counts of failures, and of work that has been due for over a minute."""
    (row,) = await db.fetch(
        """SELECT (SELECT count(*) FROM pgqueuer WHERE status = 'failed') AS failed_jobs,
                  (SELECT count(*) FROM alerts WHERE kind = 'failed_send' AND created_at > now() - interval '1 day')
                      AS failed_sends,
                  (SELECT count(*) FROM turns WHERE due_at < overdue) AS turns,
                  (SELECT count(*) FROM outbox o JOIN platforms p ON p.id = o.platform_id
                   WHERE p.status = 'active' AND o.due_at < overdue) AS sends,
                  (SELECT count(*) FROM pgqueuer WHERE status = 'queued' AND execute_after < overdue) AS jobs,
                  split_part(current_setting('server_version'), ' ', 1) AS version
           FROM (SELECT now() - interval '1 minute' AS overdue) t"""
    )
    return row
