"""An owner's view of an assistant's patterns, and their say over each."""

from typing import Annotated
from uuid import UUID

from pydantic import Field, StringConstraints

from brain.learning import job
from brain.learning.layers import Pattern, parts_of, resolve
from config.assistant import Phrase, Strict
from config.errors import NotFound, Refusal
from config.patterns import DIRECT, STYLE
from gateway.services.access import requires
from storage.accounts.users import User
from storage.db.database import Database, Queries, transaction
from storage.learning import patterns

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=600)]
_SOURCES = ("assistant", "industry", "global")


class PatternChanges(Strict):
    """Null takes an earlier edit back."""

    strategy: Text | None = Field(None, description="What the model is told to do.")
    wording: Text | None = Field(None, description="What staff are offered with no model, in the shop's language.")
    keywords: list[Phrase] | None = Field(None, max_length=30)
    example_responses: list[Text] | None = Field(None, max_length=5)
    avoid_patterns: list[Text] | None = Field(None, max_length=10)
    is_pinned: bool | None = Field(None, description="It leads wherever it applies, whatever the evidence.")
    is_active: bool | None = None


async def _language(db: Queries, assistant_id: UUID) -> str:
    if (language := await patterns.language(db, assistant_id)) is None:
        raise NotFound("There is no such assistant.")
    return language


@requires("knowledge")
async def learn_now(db: Database, user: User, assistant_id: UUID) -> job.LearningResult:
    return await learn(db, assistant_id)


async def learn(db: Database, assistant_id: UUID) -> job.LearningResult:
    return await job.learn(db, assistant_id, await _language(db, assistant_id))


@requires("stats")
async def listed(db: Queries, user: User, assistant_id: UUID) -> list[Pattern]:
    return await resolved(db, assistant_id)


async def resolved(db: Queries, assistant_id: UUID) -> list[Pattern]:
    """Its own by revenue and samples, then its industry's, then the global ones."""
    found = await resolve(db, assistant_id, await _language(db, assistant_id))
    return sorted(found.values(), key=_place)


def _place(pattern: Pattern) -> tuple[object, ...]:
    return _SOURCES.index(pattern.source), -pattern.total_revenue, -pattern.sample_count, pattern.pattern_key


@requires("settings")
async def change(db: Database, user: User, assistant_id: UUID, key: str, changes: PatternChanges) -> Pattern:
    """A change to a strategy holds for all intents; one to `intent:strategy`, for that intent."""
    language = await _language(db, assistant_id)
    edits = changes.model_dump(exclude_unset=True, exclude={"is_pinned", "is_active"})
    if parts_of(key)[1] in (DIRECT, STYLE) and (changes.wording or changes.keywords):
        raise Refusal("This pattern has no wording or keywords of its own.")
    async with transaction(db) as connection:
        await patterns.take_turn(connection, assistant_id)
        before = (await resolve(connection, assistant_id, language)).get(key)
        if before is None:
            raise NotFound("There is no such pattern.")
        switches = {"is_pinned": changes.is_pinned, "is_active": changes.is_active}
        await patterns.change(connection, assistant_id, before.pattern_type, key, edits, **switches)
        await patterns.announce(connection, assistant_id)
        after = (await resolve(connection, assistant_id, language)).get(key)
        if after is None:  # only the owner's setting had kept it
            return Pattern("assistant", before.pattern_type, key)
        if any(wanted not in (None, getattr(after, name)) for name, wanted in switches.items()):
            raise Refusal(f"That is set for all intents; change it on the pattern '{parts_of(key)[1]}'.")
        return after
