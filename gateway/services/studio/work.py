"""One call of the planner or the builder, within the shop's budget."""

import asyncio
import logging
import unicodedata
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import asdict, dataclass
from functools import partial
from typing import Literal
from uuid import uuid4

from brain.llm.chat import ModelRequest
from brain.llm.client import Json, chat_client
from brain.llm.errors import Fault, ModelError
from brain.llm.streaming import Show, StreamingChat
from brain.studio.builder import EDIT, GENERATE, Builder, Emit
from brain.studio.context import MAX_MESSAGE, StudioHistory, compress
from brain.studio.files import Files, template
from brain.studio.planner import interview
from brain.studio.problems import refusal
from brain.types import Message
from config.errors import Conflict, Forbidden, Refusal, TooLarge, Unavailable
from config.settings import Settings
from gateway.services.assistants.playground import ChatMessage
from gateway.services.assistants.profiles import AssistantProfiles
from gateway.services.assistants.usage import UsageTracker
from gateway.services.studio.project import Build, Project, State, digest

log = logging.getLogger(__name__)
Kind = Literal["chat", "generate", "edit"]
MAX_TOKENS = 16_000  # of one answer


@asynccontextmanager
async def prepared(
    settings: Settings,
    profiles: AssistantProfiles,
    usage_tracker: UsageTracker,
    project: Project,
    kind: Kind,
    messages: list[ChatMessage],
) -> AsyncIterator["Work"]:
    """All that can be refused before a stream begins is refused here."""
    if not (client := await asyncio.to_thread(chat_client, settings)):
        raise refusal("no_model", kind=Unavailable)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(client.close)
        history = _history(kind, messages)
        state = await stack.enter_async_context(project.held())
        if kind == "generate" and not state.spec:
            raise refusal("no_plan", kind=Conflict)
        files = await project.files(state) if kind == "edit" else template()
        talk = await asyncio.to_thread(compress, history, state.pins, settings.llm_context_tokens // 2)
        work = Work(project, state, kind, talk, files, StreamingChat(client, settings), profiles, usage_tracker)
        await work.model()
        yield work


def _history(kind: Kind, messages: list[ChatMessage]) -> list[Message]:
    history = [
        Message("customer" if one.role == "user" else "assistant", unicodedata.normalize("NFC", one.content))
        for one in messages
        if one.content.strip()
    ]
    if not history or history[-1].role != "customer":
        if kind != "generate":
            raise Refusal("messages: the last one must be the user's, and not empty.")
        history.append(Message("customer", "Build it."))
    if len(history[-1].text) > MAX_MESSAGE:
        raise refusal("long_message", f"{MAX_MESSAGE:,}", TooLarge)
    return history


@dataclass
class Work:
    project: Project
    state: State
    kind: Kind
    talk: StudioHistory
    files: Files
    chat: StreamingChat
    profiles: AssistantProfiles
    usage_tracker: UsageTracker

    async def run(self, emit: Emit) -> Json:
        """The stream's last event."""
        self.state.pins = self.talk.pins
        return await (self._interview(emit) if self.kind == "chat" else self._build(emit))

    async def model(self) -> str | None:
        """The assistant's own choice, while the budget lasts."""
        assistant = await self.profiles.current(self.project.assistant_id)
        if assistant.budget_spent:
            raise refusal("budget_spent", kind=Forbidden)
        return assistant.config.model

    async def _write(self, messages: list[Json], show: Show) -> str:
        question = ModelRequest(messages, str, max_tokens=MAX_TOKENS)
        try:
            return await self.chat.stream(question, show, await self.model())
        except ModelError as error:
            log.warning("Studio's model failed for assistant %s: %s", self.project.assistant_id, error)
            code = "cut_short" if error.fault is Fault.CUT_SHORT else "model_failed"
            raise refusal(code, str(error), Unavailable) from None
        finally:
            self.usage_tracker.count(self.project.tenant_id, question.usage)

    async def _interview(self, emit: Emit) -> Json:
        state = self.state
        built = f"Built: {', '.join(state.build.digests)}" if state.build else "Nothing is built yet."
        text, spec = await interview(
            self._write, lambda text: emit("delta", {"text": text}), self.talk, state.spec, built
        )
        state.spec = spec or state.spec
        await self.project.save(state)
        return {"ok": True, "text": text, "spec": spec and spec.model_dump()}

    async def _build(self, emit: Emit) -> Json:
        project, state, draft, is_good = self.project, self.state, uuid4().hex, False
        assert state.spec
        builder = Builder(self._write, emit, partial(project.write, draft), self.talk, state.spec, dict(self.files))
        try:
            await builder.build(EDIT if self.kind == "edit" else GENERATE)
            if not builder.problems:
                for path, text in self.files.items():
                    if builder.files.get(path) == text:
                        await project.write(draft, path, text)
                is_good = True
        finally:
            if not is_good:
                await project.discard(draft)
        changed = []
        if is_good:
            old, new = (
                state.build.digests if state.build else {},
                {p: digest(text) for p, text in builder.files.items()},
            )
            changed = [path for path in old | new if old.get(path) != new.get(path)]
            state.spec, state.build = builder.spec, Build(name=draft, spec=builder.spec, digests=new)
            await project.save(state)
            await project.discard_all_but(draft)
        problems = [asdict(problem) for problem in builder.problems]
        return {"ok": is_good, "text": builder.note, "rounds": builder.rounds, "problems": problems, "changed": changed}
