"""A chat model's answer as it is written. Only an attempt that has shown nothing yet is tried again."""

import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from typing import Any

from brain.llm.chat import NO_FALLBACK, ChatModel, Dialect, ModelRequest, wait_or_raise
from brain.llm.client import Json, ModelClient
from brain.llm.errors import Fault, ModelError, classify
from brain.llm.usage import read_usage
from brain.text.tokens import count_tokens
from config.settings import Settings

log = logging.getLogger(__name__)
Show = Callable[[str], Awaitable[None]]

PATIENCE = 6  # deadlines of a reply, for each token: a long answer may take long thought
MAX_SECONDS = 900
_CHARACTERS_A_TOKEN = 16  # far more than any tokenizer gives: the cap for a server that ignores ours
_THINK, _THOUGHT = "<think>", "</think>"


class _Answer:
    """What has come so far, less the thoughts that some local models begin with."""

    def __init__(self) -> None:
        self.shown: list[str] = []
        self._held = ""

    def add(self, text: str) -> str:
        """The part that may be shown now."""
        if not self.shown:
            self._held = text = (self._held + text).lstrip()
            if text.startswith(_THINK):
                _, ended, text = text.partition(_THOUGHT)
                self._held = text = text.lstrip() if ended else _THINK + self._held[len(_THINK) :][-len(_THOUGHT) :]
            if text.startswith(_THINK) or _THINK.startswith(text):
                return ""
        self.shown += [text] * bool(text)
        return text


class StreamingChat(ChatModel):
    def __init__(self, client: ModelClient, settings: Settings) -> None:
        super().__init__(client, settings)
        self._extras["stream_options"] = {"include_usage": True}

    async def stream(self, question: ModelRequest[str], show: Show, model: str | None = None) -> str:
        """Raises `ModelError` unless the answer is whole. `question.usage` is filled however this ends."""
        model, fallback, answer = model or self.default_model, self._settings.llm_fallback_model, _Answer()
        try:
            await self._stream_only(question, show, model, answer)
        except ModelError as error:
            if answer.shown or not fallback or fallback == model or error.fault in NO_FALLBACK:
                raise
            log.warning("Falling back from model %r: %s", model, error)
            await self._stream_only(question, show, fallback, answer)
        return question.read("".join(answer.shown))

    async def _stream_only(self, question: ModelRequest[str], show: Show, model: str, answer: _Answer) -> None:
        deadline, dialect = time.monotonic() + self._settings.llm_deadline, self._dialects.get(model, Dialect())
        failures: Counter[Fault] = Counter()
        while True:
            attempt = _Answer()
            attempt.shown = answer.shown
            try:
                await self._attempt(question, show, self._body(question, model, dialect), attempt)
            except ModelError as error:
                if answer.shown:
                    raise
                if adapted := self._adapt(dialect, error, question):
                    dialect = adapted
                else:
                    failures[error.fault] += 1
                    await wait_or_raise(error, failures[error.fault], deadline)
            else:
                self._dialects[model] = dialect
                return

    async def _attempt(self, question: ModelRequest[str], show: Show, body: Json, answer: _Answer) -> None:
        deadline, silence = time.monotonic() + MAX_SECONDS, self._settings.llm_deadline * PATIENCE
        written: list[str] = []
        room, reported, finish, is_billed = question.max_tokens * _CHARACTERS_A_TOKEN, None, None, True
        events = self._client.stream("/chat/completions", body | {"stream": True}, silence=silence)
        try:
            async with aclosing(events):
                async for event in events:
                    reported = event.get("usage") or reported
                    text, thought, ending = _parts(event)
                    finish = ending or finish
                    written += (text, thought)
                    if (room := room - len(text)) < 0:
                        raise ModelError(Fault.CUT_SHORT)
                    if time.monotonic() > deadline:
                        raise ModelError(Fault.TIMEOUT)
                    if text := answer.add(text):
                        await show(text)
        except ModelError as error:
            is_billed = bool(written) or error.fault is Fault.TIMEOUT
            raise
        finally:
            if is_billed:  # a provider tells the usage last, so a cut stream's is estimated
                prompt = sum(count_tokens(message["content"]) for message in question.messages)
                guess = {"prompt_tokens": prompt, "completion_tokens": count_tokens("".join(written))}
                question.usage.append(read_usage(reported or guess, body["model"], self._settings.llm_prices))
        if finish in (None, "length"):
            raise ModelError(Fault.CUT_SHORT if finish else Fault.UNAVAILABLE)
        if not answer.shown:
            raise ModelError(Fault.UNUSABLE)


def _parts(event: Json) -> tuple[str, str, Any]:
    """An event's text, its thoughts and its finish reason."""
    choices = event.get("choices")
    choice = choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else {}
    delta = next((part for name in ("delta", "message") if isinstance(part := choice.get(name), dict)), {})
    finish = choice.get("finish_reason")
    if choice.get("error") or finish == "error":
        raise classify(200, choice.get("error"), {})
    if delta.get("refusal") or finish == "content_filter":
        raise ModelError(Fault.REFUSED)
    text, thought = delta.get("content"), delta.get("reasoning") or delta.get("reasoning_content")
    return text if isinstance(text, str) else "", thought if isinstance(thought, str) else "", finish
