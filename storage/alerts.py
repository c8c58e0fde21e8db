"""What staff should hear of, and where they can be reached."""

from uuid import UUID

from storage.database import Queries


async def add(
    db: Queries, tenant_id: UUID, kind: str, detail: str, once: str, conversation_id: UUID | None = None
) -> None:
    await db.execute(
        """INSERT INTO alerts (tenant_id, kind, detail, once, conversation_id, platform_id)
           VALUES ($1, $2, $3, $4, $5, (SELECT platform_id FROM conversations WHERE id = $5)) ON CONFLICT DO NOTHING""",
        *(tenant_id, kind, detail, once, conversation_id),
    )
