"""Why the assistant said what it did."""

from uuid import UUID

from pydantic import BaseModel, Field

from brain.knowledge.records import chunk_of
from gateway.services.access import requires
from gateway.services.inbox.suggestions import Suggestion
from gateway.services.learning import patterns
from storage.accounts.users import User
from storage.db.database import Queries
from storage.knowledge import chunks
from storage.learning import feedback


class Passage(BaseModel):
    document_id: UUID
    title: str
    text: str | None = Field(description="As it stands now; null if it has been deleted.")


class UsedPattern(BaseModel):
    pattern_key: str
    strategy: str | None
    sample_count: int
    success_rate: float | None


class Reasons(Suggestion):
    passages: list[Passage]
    patterns: list[UsedPattern] = Field(description="One for each suggestion.")


@requires()
async def explain(db: Queries, user: User, suggestion_id: UUID) -> Reasons:
    row = dict(await feedback.suggestion(db, suggestion_id) or {})
    cited = await chunks.among(db, user.tenant_id, [UUID(source["chunk_id"]) for source in row["sources"]])
    texts = {one["id"]: chunk_of(one).text for one in cited if not one["is_withdrawn"]}
    known = {one.pattern_key: one for one in await patterns.resolved(db, row["assistant_id"])}
    used = []
    for key in row["patterns_used"]:
        record, general = known.get(key), known.get(key.rpartition(":")[2])
        used.append(
            UsedPattern(
                pattern_key=key,
                strategy=(general and general.strategy) or None,
                sample_count=record.sample_count if record else 0,
                success_rate=record.success_rate if record else None,
            )
        )
    passages = [Passage(**source, text=texts.get(UUID(source["chunk_id"]))) for source in row["sources"]]
    return Reasons(**row, passages=passages, patterns=used)
