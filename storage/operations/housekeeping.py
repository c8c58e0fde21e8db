"""Hourly tidying."""

from storage.db.database import Queries

_EXPIRED = (
    "DELETE FROM event_keys WHERE created_at < now() - interval '30 days'",
    "DELETE FROM tokens WHERE expires_at < now()",
    "DELETE FROM attempts WHERE drained_at < now()",
    "DELETE FROM leases WHERE expires_at < now() - interval '1 day'",
    "DELETE FROM webhook_deliveries WHERE created_at < now() - interval '30 days'",
    "DELETE FROM alerts WHERE created_at < now() - interval '40 days'",
    """DELETE FROM pgqueuer_log WHERE created < now() - interval '1 hour'
       AND job_id NOT IN (SELECT id FROM pgqueuer WHERE status = 'failed')""",
    "DELETE FROM pgqueuer_statistics WHERE created < now() - interval '1 day'",
    "DELETE FROM pgqueuer WHERE status = 'failed' AND updated < now() - interval '30 days'",
)


async def prune(db: Queries) -> None:
    for statement in _EXPIRED:
        await db.execute(statement)


async def count_totals(db: Queries) -> None:
    """Counted here, not at intake, where every message of a shop would queue on one row."""
    await db.execute(
        """UPDATE ai_assistants a SET total_conversations = t.conversations, total_messages = t.messages
           FROM (SELECT assistant_id, count(*) AS conversations, sum(message_count) AS messages
                 FROM conversations GROUP BY assistant_id) t
           WHERE a.id = t.assistant_id AND a.total_messages <> t.messages"""
    )
