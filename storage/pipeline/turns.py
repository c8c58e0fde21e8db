"""Leased turns."""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from storage.db.database import Queries
from storage.db.leases import LEASE
from storage.pipeline.turn_rows import ClaimedTurn, FinishedTurn, TurnVerdict, Unanswered


async def claim(db: Queries, lease: UUID, most: int, crowded_tenants: list[UUID]) -> list[ClaimedTurn]:
    rows = await db.fetch("SELECT * FROM claim_turns($1, $2, $3, $4)", lease, most, LEASE, crowded_tenants)
    claimed = [ClaimedTurn(*row) for row in rows]
    for turn in claimed:
        turn.unanswered = list(map(Unanswered._make, turn.unanswered or ()))
    return claimed


async def renew(db: Queries, leases: Collection[tuple[UUID, UUID]]) -> None:
    """Each is a conversation's id and its token. A row that is locked just now is renewed next time."""
    await db.execute(
        """UPDATE turns SET due_at = now() + $3 WHERE conversation_id = ANY (ARRAY(
               SELECT conversation_id FROM turns WHERE conversation_id = ANY ($1) AND lease = ANY ($2)
               FOR UPDATE SKIP LOCKED))""",
        *([conversation for conversation, _ in leases], list({token for _, token in leases}), LEASE),
    )


async def release(db: Queries, conversation_id: UUID, lease: UUID, seconds: float, *, failed: bool) -> None:
    """Give a turn back unfinished. Only a failure counts as an attempt."""
    await db.execute(
        """UPDATE turns SET lease = NULL, due_at = now() + $3, attempts = attempts - $4
           WHERE conversation_id = $1 AND lease = $2""",
        *(conversation_id, lease, timedelta(seconds=seconds), int(not failed)),
    )


async def backlogs(db: Queries) -> list[tuple[str, int, float]]:
    """Each queue's name, its length, and the seconds that its oldest item has waited."""
    rows = await db.fetch(
        """SELECT queue, length, coalesce(greatest(0, extract(epoch FROM now() - oldest)), 0)::float FROM (
               SELECT 'turns', count(*), min(quiet_until) FROM turns
               UNION ALL SELECT 'sends', count(*), min(message_time) FROM outbox o
                         JOIN platforms p ON p.id = o.platform_id WHERE p.status = 'active'
               UNION ALL SELECT 'jobs', count(*), min(execute_after) FROM pgqueuer WHERE status = 'queued'
           ) waiting (queue, length, oldest)"""
    )
    return [(row[0], row[1], row[2]) for row in rows]


async def finish(db: Queries, turns: list[tuple[FinishedTurn, bytes | None]]) -> list[TurnVerdict]:
    """Each turn comes with its question's vector, if it has one. Gives the verdicts."""
    vectors = []
    for turn, vector in turns:
        if vector:
            vectors.append(vector)
            turn["vector_index"] = len(vectors)
    verdicts: list[TurnVerdict] = await db.fetchval("SELECT finish_turns($1, $2)", [turn for turn, _ in turns], vectors)
    return verdicts
