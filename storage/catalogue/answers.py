"""What owners answered about their tables' columns."""

from uuid import UUID

from storage.db.database import Queries


async def of_assistant(db: Queries, assistant_id: UUID) -> dict[str, str]:
    rows = await db.fetch("SELECT key, answer FROM column_answers WHERE assistant_id = $1", assistant_id)
    return {row["key"]: row["answer"] for row in rows}


async def remember(db: Queries, assistant_id: UUID, key: str, answer: str) -> None:
    await db.execute(
        "INSERT INTO column_answers VALUES ($1, $2, $3) ON CONFLICT (assistant_id, key) DO UPDATE SET answer = $3",
        *(assistant_id, key, answer),
    )
