"""One customer's earlier questions that resemble the present one, with the answers that they got."""

from dataclasses import dataclass
from uuid import UUID

from storage.database import Queries

WINDOW = 100  # the newest questions that are compared, so that a long history costs no more than a short one
MAX_DISTANCE = 0.5


@dataclass(frozen=True, slots=True)
class Exchange:
    question_id: UUID
    question: str
    answer_id: UUID | None
    answer: str | None


async def similar_exchanges(
    db: Queries, assistant_id: UUID, contact_id: UUID, vector: tuple[str, bytes], *, skip: list[UUID], limit: int
) -> list[Exchange]:
    """Nearest first. `vector` is a model's name and its embedding; `skip` are messages already at hand."""
    rows = await db.fetch(
        """
        WITH recent AS MATERIALIZED (
            SELECT message_id, message_time, model_used, embedding FROM message_embeddings
            WHERE assistant_id = $1 AND contact_id = $2
            ORDER BY message_time DESC LIMIT $6
        ), nearest AS MATERIALIZED (
            SELECT message_id, message_time, CASE
                WHEN model_used = $3 AND vector_dims(embedding) = vector_dims($4::halfvec) THEN embedding <=> $4
            END AS distance
            FROM recent WHERE message_id <> ALL($5::uuid[])
            ORDER BY distance, message_time DESC LIMIT $8
        )
        SELECT question.id, question.content, answer.id, answer.content
        FROM nearest
        CROSS JOIN LATERAL (
            SELECT id, content, conversation_id, seq, created_at FROM messages
            WHERE id = nearest.message_id AND created_at = nearest.message_time LIMIT 1
        ) question
        LEFT JOIN LATERAL (
            SELECT id, content FROM messages
            WHERE conversation_id = question.conversation_id AND seq BETWEEN question.seq + 1 AND question.seq + 5
                AND created_at BETWEEN question.created_at AND question.created_at + interval '7 days'
                AND sender_type IN ('ai', 'agent') AND status IN ('sent', 'delivered', 'read')
            ORDER BY seq LIMIT 1
        ) answer ON true
        WHERE distance <= $7
        ORDER BY distance, message_time DESC
        """,
        assistant_id,
        contact_id,
        *vector,
        skip,
        WINDOW,
        MAX_DISTANCE,
        limit,
    )
    return [Exchange(*row) for row in rows]
