"""Sorting new unanswered questions into gaps, and reading gaps back as proposals."""

import asyncio
from collections import defaultdict
from uuid import UUID

from brain.learning.gaps.generalising import general_question
from brain.learning.gaps.grouping import Groups, is_question, terms_of
from brain.learning.gaps.proposing import GapExchange, GapProposal, propose
from brain.time_slices import time_sliced
from storage.db.database import Database, Row, transaction
from storage.learning import gaps

_BATCH = 500  # questions
_BATCHES_IN_ROUND = 40
_EXCHANGES = 10  # of each gap, that a proposal is made from


async def catch_up(db: Database, assistant_id: UUID) -> None:
    while not await group_some(db, assistant_id):
        pass


async def group_some(db: Database, assistant_id: UUID) -> bool:
    """One round, in one transaction. Gives whether it got to the end."""
    async with transaction(db) as connection:
        await gaps.collect(connection, assistant_id)
        groups = None
        for _ in range(_BATCHES_IN_ROUND):
            if not (rows := await gaps.unread(connection, assistant_id, _BATCH)):
                break
            if groups is None:
                known = time_sliced(
                    (row["id"], frozenset(row["terms"])) for row in await gaps.growing(connection, assistant_id)
                )
                groups = await asyncio.to_thread(Groups, known)
            await gaps.file(connection, assistant_id, *await asyncio.to_thread(_sorted, groups, rows))
        await gaps.mark_collected(connection, assistant_id)
    return len(rows) < _BATCH


def _sorted(groups: Groups, rows: list[Row]) -> tuple[dict[UUID, list[str]], dict[UUID, UUID | None]]:
    new_gaps, gap_of = {}, dict[UUID, UUID | None].fromkeys(row["message_id"] for row in rows)
    for row in time_sliced(rows):
        if not (row["is_trigger"] or is_question(row["question"])):
            continue
        question = general_question(row["question"], _exchange(row).redactor())
        if terms := terms_of(question, is_trigger=row["is_trigger"]):
            gap_id, is_new = groups.place(terms)
            gap_of[row["message_id"]] = gap_id
            if is_new:
                new_gaps[gap_id] = sorted(terms)
    return new_gaps, gap_of


async def proposals(db: Database, gap_ids: list[UUID]) -> dict[UUID, GapProposal]:
    """Without the gaps that have no question left."""
    return await asyncio.to_thread(_proposals, await gaps.exchanges(db, gap_ids, _EXCHANGES))


def _proposals(rows: list[Row]) -> dict[UUID, GapProposal]:
    by_gap = defaultdict(list)
    for row in rows:
        by_gap[row["gap_id"]].append(_exchange(row))
    made = {gap_id: propose(exchanges) for gap_id, exchanges in time_sliced(by_gap.items())}
    return {gap_id: proposal for gap_id, proposal in made.items() if proposal.questions}


def _exchange(row: Row) -> GapExchange:
    around = row.get("around") or []
    return GapExchange(
        row["question"],
        following=[(sender, text) for distance, sender, text in around if distance > 0],
        earlier=[text for distance, sender, text in around if distance < 0 and sender == "contact"],
        names=list(filter(None, row["names"])),
        details=list(filter(None, row["details"])),
    )
