"""The operator's view of what shops share."""

from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from brain.learning import sharing
from config.errors import NotFound
from gateway.services.access import requires
from storage.accounts.users import User
from storage.db.database import Database, Queries, transaction
from storage.learning import global_patterns


class SharedPattern(BaseModel):
    id: UUID
    source: Literal["pooled", "industry", "global"]
    pattern_type: str
    pattern_key: str
    industries: list[str] | None
    usage_count: int
    sample_count: int | None
    contributor_count: int | None
    success_rate: float | None
    confidence: float | None
    avg_revenue_impact: float | None
    lift: float | None = Field(description="How far it does better than a shop's other replies to the same intent.")
    verified_lift: float | None = Field(description="The figure that assistants use.")
    is_verified: bool


@requires(operator=True)
async def listed(db: Queries, user: User) -> list[SharedPattern]:
    return [SharedPattern(**row) for row in await global_patterns.listed(db)]


@requires(operator=True)
async def aggregate(db: Database, user: User) -> None:
    await sharing.aggregate(db)


@requires(operator=True)
async def verify(db: Database, user: User, pattern: str, is_verified: bool) -> SharedPattern:
    """Assistants use a pooled pattern's figure as it stood when it was last verified."""
    async with transaction(db) as connection:
        if not (pattern.isprintable() and await global_patterns.verify(connection, pattern, is_verified)):
            raise NotFound("There is no such pooled pattern.")
        return next(one for one in await listed(connection, user) if str(one.id) == pattern)
