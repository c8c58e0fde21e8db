"""Summaries of a conversation's older messages."""

from typing import Any
from uuid import UUID

from storage.db.database import Queries, Row

SPAN = 50  # as in routines/turns.sql


async def next_span(db: Queries, conversation_id: UUID) -> Row | None:
    """The span's start, the summary before it and the assistant's versions; None until a span has been answered."""
    return await db.fetchrow(
        """SELECT assistant_id, summarised_seq, a.updated_at, a.knowledge_version, a.sales_version,
                  (SELECT summary FROM conversation_summaries WHERE conversation_id = $1
                   ORDER BY chunk_index DESC LIMIT 1) AS earlier
           FROM conversations c JOIN ai_assistants a ON a.id = assistant_id
           WHERE c.id = $1 AND answered_seq - summarised_seq >= $2""",
        *(conversation_id, SPAN),
    )


async def span_messages(db: Queries, conversation_id: UUID, after_seq: int) -> list[Row]:
    return await db.fetch(
        """SELECT id, created_at, sender_type, content_type, content,
                  status <> 'failed' AND handled_by IS DISTINCT FROM 'command' AND content_type <> 'cards' AS was_said
           FROM messages WHERE conversation_id = $1 AND seq > $2 AND seq <= $2 + $3
                           AND created_at <= now() + interval '1 day' ORDER BY seq""",
        *(conversation_id, after_seq, SPAN),
    )


async def add(db: Queries, conversation_id: UUID, after_seq: int, messages: list[Row], summary: dict[str, Any]) -> None:
    first, last = messages[0], messages[-1]
    await db.execute(
        """WITH advanced AS (
               UPDATE conversations SET summarised_seq = $2::integer + $3::integer WHERE id = $1 AND summarised_seq = $2
               RETURNING tenant_id, assistant_id)
           INSERT INTO conversation_summaries (
               tenant_id, assistant_id, conversation_id, chunk_index, message_start_id, message_start_time,
               message_end_id, message_end_time, message_count, summary, key_points, action_items, entities,
               model_used, input_tokens, output_tokens)
           SELECT tenant_id, assistant_id, $1, $2 / $3, $4, $5, $6, $7, $8, s.*
           FROM advanced, jsonb_to_record($9) AS s (summary text, key_points jsonb, action_items jsonb, entities jsonb,
                                                    model text, input_tokens integer, output_tokens integer)""",
        *(conversation_id, after_seq, SPAN, first["id"], first["created_at"], last["id"], last["created_at"]),
        *(len(messages), summary),
    )
