"""Getting a usable answer from a chat model: the deadline, retries, refused parameters and the fallback model."""

import asyncio
import logging
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, TypeVar
from urllib.parse import urlsplit

from brain.llm.answers import arguments_of, content_of, tool_calls_of
from brain.llm.client import OPENAI_URL, Json, ModelClient
from brain.llm.errors import Fault, ModelError
from brain.llm.usage import Usage, read_usage
from config.settings import Settings

log = logging.getLogger(__name__)
T = TypeVar("T")

OPENAI_DEFAULT_MODEL = "gpt-5.4-mini"
RETRIES = {Fault.UNAVAILABLE: 2, Fault.RATE_LIMITED: 3, Fault.UNUSABLE: 1}
FIRST_WAIT = 0.25
ROOM_TO_REASON = 4000  # thoughts count against the cap on output
GUESSES_TO_BE_SURE = 3
MOST_TOOL_ROUNDS = 2
_MOST_CALLS = 4  # in one round
_TOOL_WORDS = ("tool", "function call")
_FORM_WORDS = ("response_format", "json_schema", "json_object")
_PRIVACY = "provider"  # OpenRouter's parameter for who may see the data: never dropped
# Another model shares the key and the credit, and what one model declined is for staff to see.
NO_FALLBACK = (Fault.BAD_KEY, Fault.OUT_OF_CREDIT, Fault.REFUSED)


@dataclass(slots=True)
class ModelRequest(Generic[T]):
    messages: list[Json]  # with a schema, they too must ask for JSON and name its members
    read: Callable[[str], T]  # raises `ModelError` if the content will not do
    schema: Any = None
    max_tokens: int = 700
    shorten: Callable[[], list[Json]] | None = None  # the messages to send if these are too long
    usage: list[Usage] = field(default_factory=list)  # of every attempt, since failed ones are billed too
    tools: Any = None
    run_tool: Callable[[str, Json], Awaitable[str]] | None = None
    tool_rounds: int = 0


@dataclass(frozen=True, slots=True)
class Dialect:
    """What one model has been seen to accept."""

    cap_name: Literal["max_completion_tokens", "max_tokens"] = "max_completion_tokens"
    form: Literal["json_schema", "json_object", None] = "json_schema"
    dropped: frozenset[str] = frozenset()
    spare_tokens: int = 0
    takes_tools: bool = True


_STANDARD = Dialect()


class ChatModel:
    def __init__(self, client: ModelClient, settings: Settings) -> None:
        self._client = client
        self._settings = settings
        self._dialects: dict[str, Dialect] = {}
        self._guesses: Counter[str] = Counter()
        self.default_model = settings.llm_model or (
            OPENAI_DEFAULT_MODEL if client.base_url == OPENAI_URL else "default"
        )
        self._extras: Json = {"store": False}
        if urlsplit(client.base_url).hostname == "openrouter.ai":
            self._extras[_PRIVACY] = {"data_collection": "deny"}
        self._extras |= settings.llm_extra_body

    async def ask(self, question: ModelRequest[T], model: str | None = None) -> T:
        """Ask `model` or the default one, then the fallback. Raises `ModelError`."""
        model, fallback = model or self.default_model, self._settings.llm_fallback_model
        try:
            return await self.ask_only(question, model)
        except ModelError as error:
            if not fallback or fallback == model or error.fault in NO_FALLBACK:
                raise
            log.warning("Falling back from model %r: %s", model, error)
        return await self.ask_only(question, fallback)

    async def ask_only(self, question: ModelRequest[T], model: str) -> T:
        deadline = time.monotonic() + self._settings.llm_deadline
        known = dialect = self._dialects.get(model, _STANDARD)
        failures: Counter[Fault] | None = None
        guessed = False
        while True:
            try:
                body = self._body(question, model, dialect)
                completion = await self._client.post("/chat/completions", body, timeout=deadline - time.monotonic())
                question.usage.append(read_usage(completion.get("usage"), model, self._settings.llm_prices))
                if await _ran_tools(question, completion):
                    continue
                answer = question.read(content_of(completion))
            except ModelError as error:
                guessed |= error.fault is Fault.BAD_REQUEST and not (_too_long(error) or self._names_a_parameter(error))
                if _too_long(error) and question.shorten:
                    question.messages, question.shorten = question.shorten(), None
                elif adapted := self._adapt(dialect, error, question):
                    dialect = adapted
                else:
                    failures = failures or Counter()
                    failures[error.fault] += 1
                    await wait_or_raise(error, failures[error.fault], deadline)
            else:
                if dialect is not known:
                    self._remember(model, dialect, guessed)
                return answer

    def _remember(self, model: str, dialect: Dialect, guessed: bool) -> None:
        """Only what led to an answer is kept, and a guess only once it has done so several times."""
        self._guesses[model] += guessed
        if not guessed or self._guesses[model] >= GUESSES_TO_BE_SURE:
            self._dialects[model] = dialect

    def _names_a_parameter(self, error: ModelError) -> bool:
        return error.names("max_completion_tokens", *_FORM_WORDS, *_TOOL_WORDS, *self._extras.keys() - {_PRIVACY})

    def _body(self, question: ModelRequest[T], model: str, dialect: Dialect) -> Json:
        body = {name: value for name, value in self._extras.items() if name not in dialect.dropped}
        body |= {"model": model, "messages": question.messages}
        body[dialect.cap_name] = question.max_tokens + dialect.spare_tokens
        if question.schema and dialect.form:
            body["response_format"] = {"type": dialect.form}
            if dialect.form == "json_schema":
                body["response_format"]["json_schema"] = {"name": "answer", "strict": True, "schema": question.schema}
        if question.tools and dialect.takes_tools:
            body["tools"] = question.tools
            if question.tool_rounds >= MOST_TOOL_ROUNDS:
                body["tool_choice"] = "none"
        return body

    def _adapt(self, dialect: Dialect, error: ModelError, question: ModelRequest[T]) -> Dialect | None:
        """Each change gives something up for good, so that trying again comes to an end."""
        if error.fault is Fault.CUT_SHORT:
            return None if dialect.spare_tokens else replace(dialect, spare_tokens=ROOM_TO_REASON)
        if error.fault not in (Fault.BAD_REQUEST, Fault.NOT_FOUND, Fault.UNAVAILABLE) or _too_long(error):
            return None
        rejected = error.fault is Fault.BAD_REQUEST
        if dialect.cap_name != "max_tokens" and error.names(dialect.cap_name):
            return replace(dialect, cap_name="max_tokens")
        optional = self._extras.keys() - dialect.dropped - {_PRIVACY}
        if rejected and (blamed := {name for name in optional if error.names(name)}):
            return replace(dialect, dropped=dialect.dropped | blamed)
        has_tools = question.tools and dialect.takes_tools
        if has_tools and (error.names(*_TOOL_WORDS) or (rejected and not error.names(*_FORM_WORDS))):
            return replace(dialect, takes_tools=False)
        if question.schema and dialect.form and (rejected or error.names(*_FORM_WORDS)):
            return replace(dialect, form="json_object" if dialect.form == "json_schema" else None)
        return None


async def _ran_tools(question: ModelRequest[T], completion: Json) -> bool:
    """Runs the look-ups that the model asked for, if it may still ask, and adds their results to the messages."""
    if not question.run_tool or question.tool_rounds >= MOST_TOOL_ROUNDS:
        return False
    if not (calls := tool_calls_of(completion)[:_MOST_CALLS]):
        return False
    question.tool_rounds += 1
    question.messages = [*question.messages, {"role": "assistant", "content": None, "tool_calls": calls}]
    for call in calls:
        result = await question.run_tool(call["function"]["name"], arguments_of(call))
        question.messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return True


def _too_long(error: ModelError) -> bool:
    # Local servers have no code for it.
    unnamed = error.fault is Fault.BAD_REQUEST and error.names("context length", "context size", "context window")
    return unnamed or error.fault is Fault.TOO_LONG


async def wait_or_raise(error: ModelError, count: int, deadline: float) -> None:
    wait = error.retry_after
    if wait is None:
        wait = FIRST_WAIT * 2 ** (count - 1) * random.uniform(0.5, 1) if error.passing else 0
    if count > RETRIES.get(error.fault, 0) or time.monotonic() + wait >= deadline:
        raise error
    await asyncio.sleep(wait)
