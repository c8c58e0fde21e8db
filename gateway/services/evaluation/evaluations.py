"""Starting a test, following it and reading its results."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from uuid import UUID

from brain.knowledge.evaluation import MAX_QUESTIONS
from brain.knowledge.sources import File
from brain.time_slices import time_sliced
from config.errors import Conflict, NotFound
from gateway.services.access import requires
from gateway.services.assistants.profiles import AssistantProfiles
from gateway.services.evaluation import wording
from gateway.services.evaluation.examiner import Examiner, conversations_of
from gateway.services.evaluation.forms import (
    AskedQuestion,
    Evaluation,
    EvaluationReport,
    EvaluationRow,
    NewEvaluation,
    ResultExport,
    ResultQuery,
    ResultTotals,
    RowOutcome,
)
from gateway.services.evaluation.questions import QuestionSet, gather
from gateway.services.paging import Page
from storage import jobs
from storage.accounts.users import User
from storage.db.database import Database, Row, transaction
from storage.learning import evaluations as stored

JOB = "run_evaluation"
STEP_SECONDS = 10  # after which a job starts no further conversation, and gives up its place in the queue


@dataclass(frozen=True, slots=True)
class Evaluations:
    db: Database
    profiles: AssistantProfiles
    examiner: Examiner

    @requires("knowledge")
    async def start(self, user: User, assistant_id: UUID, given: File | NewEvaluation) -> Evaluation:
        """Reads the questions now, and leaves asking them to the background."""
        await self.profiles.for_chat(assistant_id)
        return await self._queue(user, assistant_id, await gather(self.db, assistant_id, given))

    @requires("knowledge")
    async def repeat(self, user: User, evaluation_id: UUID) -> Evaluation:
        """Starts a new test with the same questions."""
        old = await self.get(user, evaluation_id)
        await self.profiles.for_chat(old.assistant_id)
        questions = [AskedQuestion(**row["asked"]) for row in await stored.questions(self.db, evaluation_id)]
        return await self._queue(user, old.assistant_id, QuestionSet(old.source, questions, old.filename, old.notes))

    @requires("knowledge")
    async def run_now(
        self,
        user: User,
        assistant_id: UUID,
        given: File | NewEvaluation,
        language: str,
        progress: Callable[[int, int], None],
    ) -> EvaluationReport:
        """Asks every question in this process and keeps nothing. `progress` hears how many of how many are done."""
        await self.profiles.for_chat(assistant_id)
        found, played = await gather(self.db, assistant_id, given), list[tuple[AskedQuestion, RowOutcome]]()

        async def keep(question: AskedQuestion, outcome: RowOutcome) -> bool:
            played.append((question, outcome))
            progress(len(played), len(found.questions))
            return True

        await self.examiner.play(assistant_id, conversations_of(found.questions), keep, rests=False)
        rows = await self._explained(assistant_id, sorted(played, key=lambda pair: pair[0].place), language)
        counts = Counter[str](row.result for row in rows)
        totals = ResultTotals(questions=len(rows), tokens=sum(row.tokens for row in rows), **counts)
        return EvaluationReport(totals=totals, notes=found.notes, rows=rows)

    @requires("knowledge")
    async def listed(self, user: User, assistant_id: UUID) -> Page[Evaluation]:
        return Page(items=list(map(_evaluation, await stored.of_assistant(self.db, assistant_id))))

    @requires("knowledge")
    async def get(self, user: User, evaluation_id: UUID) -> Evaluation:
        if not (row := await stored.get(self.db, evaluation_id)):
            raise NotFound("There is no such evaluation.")
        return _evaluation(row)

    @requires("knowledge")
    async def rows(self, user: User, evaluation_id: UUID, query: ResultQuery) -> Page[EvaluationRow]:
        """Gives those that have been asked, in the order of the questions."""
        found = await stored.results(self.db, evaluation_id, query.result, query.place(int, 0), query.limit + 1)
        return query.page(await self._read(user, evaluation_id, found, query.language), lambda row: row.place)

    @requires("knowledge")
    async def as_csv(self, user: User, evaluation_id: UUID, query: ResultExport) -> bytes:
        found = await stored.results(self.db, evaluation_id, query.result, 0, MAX_QUESTIONS)
        rows = await self._read(user, evaluation_id, found, query.language)
        return await asyncio.to_thread(wording.as_csv, rows, query.language or user.language, query.separator)

    @requires("knowledge")
    async def stop(self, user: User, evaluation_id: UUID) -> Evaluation:
        await stored.cut_short(self.db, evaluation_id, "stopped")
        return await self.get(user, evaluation_id)

    @requires("knowledge")
    async def delete(self, user: User, evaluation_id: UUID) -> None:
        await stored.delete(self.db, evaluation_id)

    async def run_step(self, evaluation_id: UUID, step: int) -> None:
        """Asks some questions and queues the next step. A conversation that a restart cut short begins again."""
        run = await stored.get(self.db, evaluation_id)
        if not run or (run["status"], run["step"]) != ("running", step):
            return
        rows = await stored.questions(self.db, evaluation_id)
        unasked = {row["asked"]["place"] for row in rows if not row["result"]}
        every = conversations_of(AskedQuestion(**row["asked"]) for row in rows)
        left = [questions for questions in every if questions[-1].place in unasked]
        deadline = time.monotonic() + STEP_SECONDS

        async def keep(question: AskedQuestion, outcome: RowOutcome) -> bool:
            kept = outcome.model_dump(mode="json")
            return await stored.record(self.db, evaluation_id, question.place, outcome.result, outcome.tokens, kept)

        due = takewhile(lambda questions: questions is left[0] or time.monotonic() < deadline, left)
        await self.examiner.play(run["assistant_id"], due, keep, rests=True)
        async with transaction(self.db) as connection:
            if await stored.end_step(connection, evaluation_id, step):
                arguments = {"evaluation_id": evaluation_id, "step": step + 1}
                await jobs.enqueue(connection, JOB, run["tenant_id"], arguments)

    async def give_up(self, evaluation_id: UUID) -> None:
        await stored.cut_short(self.db, evaluation_id, "failed")

    async def _queue(self, user: User, assistant_id: UUID, found: QuestionSet) -> Evaluation:
        asked = [question.model_dump(mode="json") for question in found.questions]
        async with transaction(self.db) as connection:
            evaluation_id = await stored.add(connection, assistant_id, found.source, found.filename, found.notes, asked)
            if not evaluation_id:
                raise Conflict("Another of the shop's tests is running. Wait for it, or stop it.", code="test_running")
            await jobs.enqueue(connection, JOB, user.tenant_id, {"evaluation_id": evaluation_id, "step": 0})
        return await self.get(user, evaluation_id)

    async def _read(
        self, user: User, evaluation_id: UUID, found: list[Row], language: str | None
    ) -> list[EvaluationRow]:
        pairs = ((AskedQuestion(**row["asked"]), RowOutcome(**row["outcome"])) for row in time_sliced(found))
        assistant_id = (await self.get(user, evaluation_id)).assistant_id
        return await self._explained(assistant_id, await asyncio.to_thread(list, pairs), language or user.language)

    async def _explained(
        self, assistant_id: UUID, played: list[tuple[AskedQuestion, RowOutcome]], language: str
    ) -> list[EvaluationRow]:
        sources = [source for _, outcome in played for source in outcome.sources]
        products = await stored.products_among(self.db, assistant_id, list({one.chunk_id for one in sources}))
        for source in sources:
            source.product_id = source.chunk_id if source.chunk_id in products else None
        return await asyncio.to_thread(list, (wording.explained(*pair, language) for pair in time_sliced(played)))


def _evaluation(row: Row) -> Evaluation:
    return Evaluation(**row, totals=ResultTotals(**row))
