"""A shop's figures."""

from datetime import datetime
from uuid import UUID

from storage.db.database import Queries


async def since(db: Queries, tenant_id: UUID, start: datetime) -> dict[str, int]:
    """Staff's own chats with the gateway are left out."""
    (row,) = await db.fetch(
        """WITH active AS (
               SELECT id FROM conversations
               WHERE assistant_id IN (SELECT id FROM ai_assistants WHERE tenant_id = $1) AND last_message_at >= $2
                 AND (SELECT user_id FROM contacts WHERE id = contact_id) IS NULL)
           SELECT count(DISTINCT conversation_id) FILTER (WHERE sender_type = 'contact') AS conversations,
                  count(*) FILTER (WHERE sender_type = 'contact') AS received,
                  count(*) FILTER (WHERE sender_type = 'ai' AND status <> 'failed') AS by_assistant,
                  count(*) FILTER (WHERE sender_type = 'agent' AND status <> 'failed') AS by_staff,
                  count(*) FILTER (WHERE status = 'failed' AND error_code <> 'withdrawn') AS failed,
                  (SELECT count(*) FROM alerts WHERE tenant_id = $1 AND kind = 'handoff' AND created_at >= $2)
                      AS handed_over,
                  (SELECT count(*) FROM conversations WHERE tenant_id = $1 AND handoff_at IS NOT NULL) AS waiting
           FROM messages WHERE conversation_id IN (SELECT id FROM active) AND created_at >= $2
             AND handled_by IS DISTINCT FROM 'command'""",
        *(tenant_id, start),
    )
    return dict(row)
