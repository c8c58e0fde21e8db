"""An OpenAI-compatible API on loopback: chat, embeddings and transcriptions, with scripted answers and faults.

    async with running_model() as model:
        gateway = await start_gateway(**model.settings)
        model.will(Answer("Dạ 350.000đ ạ"), Failure(503), Answer("Không rõ", confidence=0.2))

Chat calls take scripted steps in order, then `model.default`. A step may also be a function of the request's body,
plain or async, that returns a step: one that awaits an event holds a turn for as long as a test needs.
The calls that check a reply are the route "verdicts", and let it go unless a `Verdict` is scripted there.
"""

import asyncio
import base64
import inspect
import json
import math
import re
import struct
import zlib
from collections import defaultdict, deque
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from uuid import uuid4

from aiohttp import web

from tests.emulators.base import listen

KEY = "sk-emulated-5f3a9c1e7b"
USAGE = {"prompt_tokens": 200, "completion_tokens": 30, "total_tokens": 230}
VERDICT_USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}


class Answer:
    """A good completion. `fields` are members of the JSON asked for; the others get plain values."""

    def __init__(self, reply="Dạ, shop nghe đây ạ.", *, delay=0, usage=USAGE, **fields):
        self.reply, self.delay, self.usage = reply, delay, usage
        self.fields = {"reply": reply, "summary": reply, "confidence": 0.95, "intent": "other", **fields}

    def content(self, body):
        form = body.get("response_format", {})
        if form.get("type") == "json_schema":
            return json.dumps(_fill(form["json_schema"]["schema"], self.fields), ensure_ascii=False)
        if form or "JSON" in str(body["messages"][0]["content"]):
            return json.dumps(self.fields, ensure_ascii=False)
        return self.reply


class Verdict(Answer):
    def __init__(self, unsupported=False, *, off_topic=False, reason=None):
        super().__init__(usage=VERDICT_USAGE)
        self.fields = {"unsupported": unsupported, "off_topic": off_topic, "reason": reason}


class Content:
    """A completion with exactly this content; `message` adds members such as `refusal` or `reasoning`."""

    def __init__(self, content, finish_reason="stop", **message):
        self.choice = {"finish_reason": finish_reason, "message": {"role": "assistant", "content": content, **message}}


def tool_call(name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return Content(
        None, "tool_calls", tool_calls=[{"id": f"call_{uuid4().hex}", "type": "function", "function": function}]
    )


@dataclass
class Failure:
    """An error body. With status 200, `code` holds the real one, as on OpenRouter."""

    status: int = 500
    code: str | int | None = None
    message: str = "Something broke."
    param: str | None = None
    headers: dict = field(default_factory=dict)
    extra: dict = field(default_factory=dict)

    def response(self):
        error = {"message": self.message, "code": self.code, "param": self.param, **self.extra}
        return web.json_response({"error": error}, status=self.status, headers=self.headers)


@dataclass
class Body:
    """These very bytes."""

    content: bytes
    status: int = 200
    headers: dict = field(default_factory=dict)


class Stream:
    """Server-sent events, one for each piece of text.

    A piece may also be bytes to send as they are, a dict that is a whole event, or an async function to wait for.
    `end` is the finish reason; None closes the stream without one, and `HangUp` breaks the connection.
    """

    def __init__(self, *pieces, end="stop", usage=USAGE):
        self.pieces, self.end, self.usage = pieces, end, usage


class Trickle:
    """HTTP 200, then newlines for ever."""


class HangUp:
    """The connection closes with no answer."""


@dataclass
class Request:
    route: str  # chat, verdicts, embeddings or transcriptions
    body: dict
    headers: dict

    @property
    def prompt(self):
        return "\n".join(str(message["content"]) for message in self.body["messages"])


def echo(body):
    """A step that quotes the unanswered messages. Figures in them will fail the reply's check."""
    last_reply = max((i for i, m in enumerate(body["messages"]) if m["role"] != "user"), default=-1)
    return Answer("Re: " + " | ".join(m["content"] for m in body["messages"][last_reply + 1 :]))


class ModelEmulator:
    def __init__(self):
        self.key = KEY  # None takes any
        self.default = Answer()
        self.requests = []
        self.refused_parameters = set()  # such as "max_completion_tokens", "json_schema" or "image_url"
        self.transcript = "Áo này còn hàng không shop"  # None: the API has no such route
        self.dimensions = 64
        self.max_inputs = 2048
        self.max_input_bytes = 300_000  # for a whole embeddings request
        self._steps = defaultdict(deque)

    def will(self, *steps, on="chat"):
        self._steps[on].extend(steps)

    def calls(self, route="chat"):
        return [request for request in self.requests if request.route == route]

    async def start(self):
        app = web.Application(client_max_size=30 * 2**20)
        app.router.add_post("/v1/{route:chat}/completions", self._serve)
        app.router.add_post("/v1/{route:embeddings}", self._serve)
        app.router.add_post("/v1/audio/{route:transcriptions}", self._serve)
        self._runner, url = await listen(app)
        self.url = f"{url}/v1"
        self.settings = {"llm_base_url": self.url, "llm_api_key": KEY, "llm_model": "emulated"}

    async def stop(self):
        await self._runner.cleanup()

    async def _serve(self, request):
        route = request.match_info["route"]
        if route == "transcriptions":
            form = await request.post()
            body = {**form, "file": form["file"].file.read(), "filename": form["file"].filename}
        else:
            body = await request.json()
        if route == "chat" and "- unsupported:" in str(body["messages"][0]["content"]):
            route = "verdicts"
        self.requests.append(Request(route, body, dict(request.headers)))
        given = request.headers.get("Authorization")
        if self.key and given != f"Bearer {self.key}":
            return Failure(401, "invalid_api_key", f"This key is wrong: {given}").response()
        step = self._objection(body) if route in ("chat", "verdicts") else None
        if step is None and self._steps[route]:
            step = self._steps[route].popleft()
        if step is None:
            usual = {"chat": self.default, "verdicts": Verdict(), "embeddings": self._embed}
            step = usual.get(route, self._transcribe)
        if callable(step):
            step = step(body)
        if inspect.isawaitable(step):
            step = await step
        return await _play(step, request, body)

    def _objection(self, body):
        form = body.get("response_format", {})
        parts = [part for m in body["messages"] if isinstance(m["content"], list) for part in m["content"]]
        used = {name: name for name in body} | {part["type"]: "messages" for part in parts}
        for name, param in (used | {form.get("type"): "response_format"}).items():
            if name in self.refused_parameters:
                return Failure(400, "unsupported_parameter", f"This model does not take {name}.", param)
        asked = {call["id"] for m in body["messages"] for call in m.get("tool_calls", ())}
        if asked != {m["tool_call_id"] for m in body["messages"] if m["role"] == "tool"}:
            return Failure(400, None, "Each call needs its result, and each result its call.", "messages")
        if form.get("type") == "json_schema" and not _is_strict(form["json_schema"]["schema"]):
            return Failure(400, None, "The schema is not valid in strict mode.", "response_format")
        if form.get("type") == "json_object" and "json" not in str(body["messages"]).lower():
            return Failure(400, None, "The messages must mention JSON.", "messages")
        return None

    def _embed(self, body):
        texts = body["input"] if isinstance(body["input"], list) else [body["input"]]
        if not 0 < len(texts) <= self.max_inputs or not all(texts):
            return Failure(400, None, f"Send 1 to {self.max_inputs} inputs, none of them empty.", "input")
        size = sum(len(text.encode()) for text in texts)
        if size > self.max_input_bytes:
            return Failure(400, "max_tokens_per_request", "Too many tokens in one request.")
        vectors = [bag_of_words(text, body.get("dimensions") or self.dimensions) for text in texts]
        if body.get("encoding_format") == "base64":
            vectors = [base64.b64encode(struct.pack(f"<{len(v)}f", *v)).decode() for v in vectors]
        data = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]
        # Backwards, since only `index` is promised.
        return {"data": data[::-1], "usage": {"prompt_tokens": size // 4 + 1, "total_tokens": size // 4 + 1}}

    def _transcribe(self, body):
        if self.transcript is None:
            return Body(b"Not Found", 404)
        if not re.search(r"\.(flac|m4a|mp3|mp4|mpeg|mpga|oga|ogg|wav|webm)$", body["filename"]):
            return Failure(400, None, "The file's format is not supported.", "file")
        return {"text": self.transcript}


def bag_of_words(text, dimensions):
    """A unit vector that is near those of texts with the same words."""
    vector = [0.0] * dimensions
    for word in re.findall(r"\w+", text.lower()) or [text]:
        vector[zlib.crc32(word.encode()) % dimensions] += 1
    length = math.hypot(*vector)
    return [value / length for value in vector]


async def _play(step, request, body):
    match step:
        case Stream():
            return await _stream(step, request, body)
        case Answer() if body.get("stream"):
            await asyncio.sleep(step.delay)
            return await _stream(Stream(*re.findall(r"\s*\S+", step.reply), usage=step.usage), request, body)
        case Answer():
            await asyncio.sleep(step.delay)
            return _completion(Content(step.content(body)), body, step.usage)
        case Content():
            return _completion(step, body, USAGE)
        case Failure():
            return step.response()
        case Body():
            return web.Response(body=step.content, status=step.status, headers=step.headers)
        case HangUp():
            request.transport.abort()
            return web.Response()
        case Trickle():
            response = web.StreamResponse()
            await response.prepare(request)
            while True:
                await response.write(b"\n")
                await asyncio.sleep(0.02)
    return web.json_response(step)


async def _stream(step, request, body):
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    pieces = [b": still here\n\n", {"choices": [{"index": 0, "delta": {"role": "assistant"}}]}, *step.pieces]
    if isinstance(step.end, str):
        pieces.append({"choices": [{"index": 0, "delta": {}, "finish_reason": step.end}]})
        pieces += [{"choices": [], "usage": step.usage}] * ("stream_options" in body) + [b"data: [DONE]\n\n"]
    with suppress(ConnectionResetError):
        for piece in pieces:
            if isinstance(piece, str):
                piece = {"choices": [{"index": 0, "delta": {"content": piece}, "finish_reason": None}]}
            if isinstance(piece, dict):
                piece = f"data: {json.dumps(piece, ensure_ascii=False)}\n\n".encode()
            await (piece() if callable(piece) else response.write(piece))
    if step.end is HangUp:
        request.transport.abort()
    return response


def _completion(content, body, usage):
    return web.json_response({"model": body.get("model"), "choices": [{"index": 0, **content.choice}], "usage": usage})


def _fill(schema, fields):
    plain = {"string": "", "number": 0, "integer": 0, "boolean": False, "array": []}

    def value(name, member):
        if name in fields:
            return fields[name]
        if isinstance(member["type"], list):
            return None
        return _fill(member, fields) if member["type"] == "object" else member.get("enum", [plain[member["type"]]])[0]

    return {name: value(name, member) for name, member in schema["properties"].items()}


def _is_strict(schema):
    if "items" in schema:
        return _is_strict(schema["items"])
    members = schema.get("properties")
    return members is None or (
        schema.get("additionalProperties") is False
        and set(schema.get("required", ())) == set(members)
        and all(map(_is_strict, members.values()))
    )


@asynccontextmanager
async def running_model():
    model = ModelEmulator()
    await model.start()
    try:
        yield model
    finally:
        await model.stop()
