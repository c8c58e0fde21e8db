"""Files that go with messages."""

from typing import Any
from uuid import UUID

from storage.db.database import Queries, Row


async def get(db: Queries, attachment_id: UUID) -> Row | None:
    return await db.fetchrow(
        """SELECT a.*, m.platform_id, m.needs_answer FROM attachments a
           JOIN messages m ON m.id = a.message_id AND m.created_at = a.message_time WHERE a.id = $1""",
        attachment_id,
    )


async def complete(db: Queries, attachment_id: UUID, file: dict[str, Any], words: str | None) -> bool:
    """`words` is a photo's description or a voice note's transcript. False if the message is gone."""
    return bool(
        await db.fetchval(
            """UPDATE attachments SET status = 'ready', source = NULL, mime_type = $2, size = $3, bucket = $4,
                   path = $5, filename = $6, ai_description = CASE kind WHEN 'image' THEN $7 END,
                   ai_transcript = CASE kind WHEN 'audio' THEN $7 END
               WHERE id = $1 RETURNING true""",
            *(attachment_id, file["mime_type"], file["size"], file["bucket"], file["path"], file["filename"], words),
        )
    )


async def fail(db: Queries, attachment_id: UUID, reason: str) -> None:
    await db.execute(
        "UPDATE attachments SET status = 'failed', error_message = $2 WHERE id = $1", attachment_id, reason
    )
