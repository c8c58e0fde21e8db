"""Listing gaps, and deciding on them."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from brain.knowledge.library import Library
from brain.learning.gaps.generalising import GapKind
from brain.learning.gaps.proposing import GapProposal
from config.assistant import Strict
from config.errors import Conflict, NotFound, Refusal
from config.settings import Settings
from gateway.services.access import requires
from gateway.services.assistants.price_conflicts import PriceConflicts, PriceWarning
from gateway.services.learning.gaps.checking import GapChecker, digest
from gateway.services.learning.gaps.collecting import group_some, proposals
from gateway.services.paging import Page, Paging
from storage import jobs
from storage.accounts.users import User
from storage.db.database import Database, Row
from storage.learning import gaps

Listed = Literal["open", "dismissed"]
_FEWEST_AT_ONCE = 20
_MAY_BE_OPEN = ["open", "answered", "approved"]  # the last two, if the knowledge that closed them has gone


class GapQuery(Paging):
    status: Listed = "open"


class Gap(BaseModel):
    id: UUID
    count: int = Field(description="How often it was asked.")
    conversations: int
    last_asked_at: datetime
    kind: GapKind = Field(description="`catalogue` asks a product's price or stock, and proposes no answer.")
    question: str
    wordings: list[str] = Field(description="Other ways in which it was asked.")
    answer: str | None = Field(description="Proposed from what staff replied; null if they never did.")
    other_answers: list[str]


class Approval(Strict):
    """What is left out is taken from the proposal as it was last listed."""

    question: str | None = Field(None, min_length=1, max_length=1000)
    answer: str | None = Field(None, min_length=1, max_length=20_000)
    wordings: list[str] | None = Field(None, max_length=20, description="By default none, if the question is changed.")


class Taught(BaseModel):
    chunk_id: UUID
    question: str
    wordings: list[str]
    answer: str
    price_warning: PriceWarning | None


@dataclass(frozen=True, slots=True)
class GapReview:
    db: Database
    settings: Settings
    library: Library
    checker: GapChecker
    prices: PriceConflicts

    @requires("knowledge")
    async def ranked(self, user: User, assistant_id: UUID, query: GapQuery) -> Page[Gap]:
        """The most often asked first."""
        await group_some(self.db, assistant_id)
        offset, limit = max(0, query.place(int, 0)), query.limit + 1
        found = []
        async for row, proposal in self._standing(assistant_id, query.status, max(limit, _FEWEST_AT_ONCE)):
            found.append((row, proposal))
            if len(found) >= offset + limit:
                break
        shown = found[offset:]
        await gaps.note_shown(self.db, {row["id"]: _digest(proposal) for row, proposal in shown})
        listed = [
            Gap(
                **row,
                kind=proposal.kind,
                question=proposal.questions[0],
                wordings=proposal.questions[1:],
                answer=next(iter(proposal.answers), None),
                other_answers=proposal.answers[1:],
            )
            for row, proposal in shown
        ]
        return query.page(listed, lambda _: offset + query.limit)

    @requires("knowledge")
    async def approve(self, user: User, gap_id: UUID, approval: Approval) -> Taught:
        """No customer's words become knowledge unless they were listed for the approver, or given by them."""
        gap = await self._undecided(gap_id)
        proposal = (await proposals(self.db, [gap_id])).get(gap_id)
        if proposal is None or _digest(proposal) != gap["shown"]:
            if not (approval.question and approval.answer):
                raise Conflict("The proposal has changed since it was listed; read it again.", code="proposal_changed")
            proposal = GapProposal([approval.question], [])
        question, answer = (
            approval.question or proposal.questions[0],
            approval.answer or next(iter(proposal.answers), None),
        )
        if answer is None and proposal.kind == "catalogue":
            raise Refusal("answer: this asks a price or stock, which belongs in the catalogue. Add the product there.")
        if answer is None:
            raise Refusal("answer: staff have not replied to this question, so give the answer.")
        usual = proposal.questions[1:] if question == proposal.questions[0] else []
        wordings = [text for text in (usual if approval.wordings is None else approval.wordings) if text.strip()]
        close_gap = partial(gaps.set_status, gap_id=gap_id, status="approved", taught_question=question)
        chunk_id = await self.library.teach(
            gap["assistant_id"], gap["tenant_id"], question, answer, wordings, close_gap
        )
        warning = await self.prices.warning(user, gap["assistant_id"], [question, *wordings], answer)
        return Taught(chunk_id=chunk_id, question=question, wordings=wordings, answer=answer, price_warning=warning)

    @requires("knowledge")
    async def dismiss(self, user: User, gap_id: UUID) -> None:
        """It stays off the list, however often it is asked again."""
        await self._undecided(gap_id)
        await gaps.set_status(self.db, gap_id, "dismissed")

    @requires("knowledge")
    async def restore(self, user: User, gap_id: UUID) -> None:
        await self._undecided(gap_id)
        await gaps.set_status(self.db, gap_id, "open")

    async def _standing(
        self, assistant_id: UUID, status: Listed, at_once: int
    ) -> AsyncIterator[tuple[Row, GapProposal]]:
        """Gaps are held against changed knowledge only as far down the list as someone reads."""
        assistant = await self.checker.profiles.current(assistant_id)
        version, has_model = assistant.knowledge_version, self.settings.has_model
        rows = await gaps.ranking(self.db, assistant_id, _MAY_BE_OPEN if status == "open" else [status])
        rows = [row for row in rows if row["status"] == status or row["checked_version"] != version]
        for start in range(0, len(rows), at_once):
            made = await proposals(self.db, [row["id"] for row in rows[start : start + at_once]])
            batch = [(row, made[row["id"]]) for row in rows[start : start + at_once] if row["id"] in made]
            answered = {
                row["id"]: await self.checker.is_answered(
                    assistant, row, row["taught_question"] or proposal.questions[0]
                )
                for row, proposal in batch
                if status == "open" and row["checked_version"] != version
            }
            await gaps.note_checked(self.db, version, answered)
            if has_model and not all(answered.values()):
                arguments = {"assistant_id": assistant_id}
                await jobs.enqueue(self.db, "check_gaps", assistant.tenant_id, arguments, once=str(assistant_id))
            for row, proposal in batch:
                if not answered.get(row["id"]):
                    yield row, proposal

    async def _undecided(self, gap_id: UUID) -> Row:
        if (gap := await gaps.get(self.db, gap_id)) is None:
            raise NotFound("There is no such gap.")
        if gap["status"] == "approved":
            raise Conflict("This gap is already approved; change its answer among the taught answers.")
        return gap


def _digest(proposal: GapProposal) -> str:
    return digest(*proposal.questions, "", *proposal.answers[:1])
