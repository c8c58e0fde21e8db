"""Puts a test's questions to the assistant, and judges each reply."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from uuid import UUID

from brain.knowledge.evaluation import CALL_STAFF, LONGEST_QUESTION, Shortfall, shortfall
from brain.reply.context_pack import MAX_HISTORY
from brain.types import AssistantProfile, Decision, Message
from gateway.services.access import shell_user
from gateway.services.assistants.playground import Playground
from gateway.services.evaluation.conversation import SimulatedConversation, confirmed_order
from gateway.services.evaluation.forms import AskedQuestion, RowOutcome, RowResult, UsedPassage
from gateway.services.inbox.summaries import ROLES
from storage.learning import evaluations as stored

AT_ONCE, AT_ONCE_IN_PROCESS = 4, 16  # turns that wait for a model: of one test, and of all
_LONGEST_REST = 0.1
_SOURCES_KEPT, _LONGEST_SOURCE = 5, 400

Listener = Callable[[AskedQuestion, RowOutcome], Awaitable[bool]]  # says whether to go on


def conversations_of(questions: Iterable[AskedQuestion]) -> list[list[AskedQuestion]]:
    grouped: dict[str | int, list[AskedQuestion]] = {}
    for question in questions:
        grouped.setdefault(question.conversation or question.place, []).append(question)
    return list(grouped.values())


class Examiner:
    def __init__(self, playground: Playground, *, has_model: bool) -> None:
        self._playground, self.has_model = playground, has_model
        self._model_slots, self._keyless_slot = asyncio.Semaphore(AT_ONCE_IN_PROCESS), asyncio.Lock()

    async def play(
        self, assistant_id: UUID, conversations: Iterable[list[AskedQuestion]], tell: Listener, *, rests: bool
    ) -> None:
        """Tells of each outcome as it comes. With `rests`, it leaves at least half of the processor to customers."""
        waiting, goes_on = iter(conversations), True

        async def work() -> None:
            nonlocal goes_on
            for questions in waiting:
                conversation = await self._before(questions[0])
                for question in questions:
                    if not goes_on:
                        return
                    assistant = await self._playground.profiles.current(assistant_id)
                    async with self._slot(assistant, rests=rests):
                        outcome = await self._ask(assistant, conversation, question)
                    if not await tell(question, outcome):
                        goes_on = False

        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(AT_ONCE if self.has_model else 1):
                    workers.create_task(work())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    @asynccontextmanager
    async def _slot(self, assistant: AssistantProfile, *, rests: bool) -> AsyncIterator[None]:
        """Tests take these in the order that they ask, so a long one does not hold up another shop's."""
        is_keyless = assistant.budget_spent or not self.has_model
        async with self._keyless_slot if is_keyless else self._model_slots:
            started = time.monotonic()
            yield
            if rests and is_keyless:
                await asyncio.sleep(min(time.monotonic() - started, _LONGEST_REST))

    async def _before(self, question: AskedQuestion) -> SimulatedConversation:
        """A question from an imported chat follows what the customer and staff really wrote."""
        if not (chat := question.chat):
            return SimulatedConversation()
        rows = await stored.chat_messages(
            self._playground.db, chat.conversation_id, MAX_HISTORY, LONGEST_QUESTION, (chat.message_id, chat.asked_at)
        )
        return SimulatedConversation.after([Message(ROLES[row["sender_type"]], row["content"]) for row in rows])

    async def _ask(
        self, assistant: AssistantProfile, conversation: SimulatedConversation, question: AskedQuestion
    ) -> RowOutcome:
        if conversation.paused_by:
            result: RowResult = "right" if question.expected == CALL_STAFF else "handed_over"
            return RowOutcome(result=result, handoff_reason=conversation.paused_by, is_paused=True)
        turn_input = conversation.turn(assistant, question.chat.messages if question.chat else [question.question])
        decision = await self._playground.brain.decide(turn_input)
        self._playground.usage_tracker.count(assistant.tenant_id, decision.usage)
        reply = conversation.take(turn_input, decision)
        wanted = None if question.expected == CALL_STAFF else question.expected
        is_answer = decision.is_answer or not decision.handoff
        lack = shortfall(reply, wanted) if wanted and is_answer else Shortfall([])
        return RowOutcome(
            result=_result(question.expected, decision, says_it=is_answer and not lack),
            reply=reply,
            handoff_reason=decision.handoff,
            flag=decision.flag,
            draft=None if is_answer else next(iter(decision.suggestions), None),
            missing=lack.missing,
            is_opposite=lack.is_opposite,
            rank=await self._rank(assistant, question.question, wanted) if wanted else None,
            sources=[
                UsedPassage(
                    chunk_id=one.chunk_id, document_id=one.document_id, title=one.title, text=one.text[:_LONGEST_SOURCE]
                )
                for one in decision.sources[:_SOURCES_KEPT]
            ],
            confirms_order=confirmed_order(decision) is not None,
            is_over_budget=self.has_model and assistant.budget_spent,
            tokens=sum(call.input_tokens + call.output_tokens for call in decision.usage),
        )

    async def _rank(self, assistant: AssistantProfile, question: str, expected: str) -> int | None:
        hits = await self._playground.search(shell_user(assistant.tenant_id), assistant.id, question)
        texts = (hit.chunk.answer or hit.chunk.text for hit in hits)
        return next((rank for rank, text in enumerate(texts, 1) if not shortfall(text, expected)), None)


def _result(expected: str | None, decision: Decision, *, says_it: bool) -> RowResult:
    if expected == CALL_STAFF:
        # A model that is down hands everything over, which proves nothing.
        return "wrong" if not decision.handoff else "handed_over" if decision.handoff == "model_failure" else "right"
    if expected and says_it:
        return "right"
    return "handed_over" if decision.handoff else "wrong" if expected else "answered"
