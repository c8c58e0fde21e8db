"""What staff should hear of, and where they can be reached."""

from uuid import UUID

from storage.db.database import Connection, Queries, Row


async def add(
    db: Queries, tenant_id: UUID, kind: str, detail: str, once: str, conversation_id: UUID | None = None
) -> None:
    await db.execute(
        """INSERT INTO alerts (tenant_id, kind, detail, once, conversation_id, platform_id)
           VALUES ($1, $2, $3, $4, $5, (SELECT platform_id FROM conversations WHERE id = $5)) ON CONFLICT DO NOTHING""",
        *(tenant_id, kind, detail, once, conversation_id),
    )


async def tenants_due(db: Queries) -> list[UUID]:
    """Those with alerts waiting. A shop is alerted at most three times a minute, and five seconds apart."""
    rows = await db.fetch(
        """SELECT tenant_id FROM (SELECT DISTINCT tenant_id FROM alerts WHERE sent_at IS NULL) waiting
           WHERE (SELECT count(DISTINCT sent_at) < 3 AND coalesce(max(sent_at) < now() - interval '5s', true)
                  FROM alerts WHERE tenant_id = waiting.tenant_id AND sent_at > now() - interval '1 minute')"""
    )
    return [row["tenant_id"] for row in rows]


async def take(connection: Connection, tenant_id: UUID) -> list[Row]:
    """Mark a shop's waiting alerts as sent, and give the newest of each kind for each conversation.

    A customer whom staff have answered meanwhile is left out.
    """
    return await connection.fetch(
        """WITH taken AS (UPDATE alerts SET sent_at = now() WHERE tenant_id = $1 AND sent_at IS NULL RETURNING *)
           SELECT * FROM (
               SELECT DISTINCT ON (a.kind, a.conversation_id, a.platform_id)
                      a.id, a.kind, a.detail, a.conversation_id, p.name AS platform_name, c.assigned_to,
                      c.handoff_reason, k.user_id AS about_user, to_jsonb(k) AS contact
               FROM taken a LEFT JOIN platforms p ON p.id = a.platform_id
               LEFT JOIN conversations c ON c.id = a.conversation_id LEFT JOIN contacts k ON k.id = c.contact_id
               WHERE a.kind NOT IN ('handoff', 'window_closing') OR c.handoff_at IS NOT NULL
               ORDER BY a.kind, a.conversation_id, a.platform_id, a.id DESC) newest
           ORDER BY conversation_id IS NOT NULL, id""",
        tenant_id,
    )


async def chats_of(db: Queries, user_id: UUID) -> list[Row]:
    """A user's linked chats on working platforms, the last used first."""
    return await db.fetch(
        """SELECT c.* FROM contacts k JOIN platforms p ON p.id = k.platform_id,
           LATERAL (SELECT id, platform_id, thread FROM conversations
                    WHERE contact_id = k.id ORDER BY thread <> '', created_at DESC LIMIT 1) c
           WHERE k.user_id = $1 AND p.status = 'active' ORDER BY k.last_contact DESC""",
        user_id,
    )


async def waiting_customers(db: Queries) -> list[Row]:
    """Those who were handed over and last wrote between an hour and eight days ago."""
    return await db.fetch(
        """SELECT id, tenant_id, platform_id, thread, customer_wrote_at FROM conversations
           WHERE handoff_at IS NOT NULL
             AND customer_wrote_at BETWEEN now() - interval '8 days' AND now() - interval '1 hour'"""
    )


async def has_linked_chat(db: Queries, user_id: UUID) -> bool:
    return bool(await db.fetchval("SELECT EXISTS (SELECT FROM contacts WHERE user_id = $1)", user_id))
