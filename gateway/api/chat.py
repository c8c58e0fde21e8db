"""Trying an assistant."""

import re
from dataclasses import asdict
from typing import Literal
from uuid import UUID

import orjson
from aiohttp import web
from pydantic import BaseModel, Field

from gateway.services.assistants import playground
from gateway.web.routing import Call, Routes

routes = Routes("chat")


class ChatRequest(BaseModel):
    messages: list[playground.ChatMessage] = Field(min_length=1, max_length=5000)
    stream: bool = False


class Source(BaseModel):
    chunk_id: UUID
    document_id: UUID
    title: str
    text: str
    score: float


class Answer(BaseModel):
    action: Literal["reply", "handoff"]
    reply: str = Field(description="On a hand-over, what the customer is told.")
    suggestions: list[str]
    intent: str
    sentiment: float
    confidence: float
    sources: list[Source]
    handoff_reason: str | None
    flag: str | None
    image_url: str | None


@routes.post("/assistants/{assistant_id}/chat")
async def chat(call: Call, assistant_id: UUID, body: ChatRequest) -> Answer | web.Response:
    """What a customer would get with AI mode on. Stores no conversation.

    With `stream`, server-sent events: `delta` events with the reply's text, then `done` with the whole answer.
    They begin once the reply has passed the check on figures.
    """
    decision = await call.app.playground.ask(call.user, assistant_id, body.messages)
    answer = Answer(**asdict(decision), action=decision.action, handoff_reason=decision.handoff)
    if not body.stream:
        return answer
    pieces = re.findall(r"\s*\S+\s*", answer.reply)
    events = [f"event: delta\ndata: {orjson.dumps({'text': piece}).decode()}\n\n" for piece in pieces]
    events.append(f"event: done\ndata: {answer.model_dump_json()}\n\n")
    return web.Response(text="".join(events), content_type="text/event-stream", headers={"Cache-Control": "no-store"})
