"""Studio: building an assistant and a storefront by chatting."""

import asyncio
import logging
import time
from contextlib import suppress
from uuid import UUID

import orjson
from aiohttp import web
from pydantic import BaseModel, Field

from brain.llm.client import Json
from brain.studio.problems import refusal
from config.errors import Refusal
from gateway.infra.tasks import cancel
from gateway.services.assistants.playground import ChatMessage
from gateway.services.studio import live, work
from gateway.services.studio.studio import Overview, Studio
from gateway.web.routing import Call, Routes

log = logging.getLogger(__name__)
routes = Routes("studio")

PATH = "/assistants/{assistant_id}/studio"
WATCH_SECONDS, HEARTBEAT_SECONDS = 0.2, 15
_STREAM = {"Content-Type": "text/event-stream; charset=utf-8", "Cache-Control": "no-store", "X-Accel-Buffering": "no"}


class History(BaseModel):
    messages: list[ChatMessage] = Field([], max_length=5000)


class Seen(BaseModel):
    digest: str = Field(description="Of the difference that was shown.")


@routes.get(PATH)
async def overview(call: Call, assistant_id: UUID) -> Overview:
    return await call.app.studio.overview(call.user, assistant_id)


@routes.post(f"{PATH}/chat", needs=Studio.prepare)
async def chat(call: Call, assistant_id: UUID, body: History) -> web.StreamResponse:
    """The planner's next turn, as server-sent events: `delta`, then `done` with the plan once there is one."""
    return await _stream(call, assistant_id, "chat", body)


@routes.post(f"{PATH}/generate", needs=Studio.prepare)
async def generate(call: Call, assistant_id: UUID, body: History) -> web.StreamResponse:
    """Builds from the plan. Server-sent events: `delta`, `file` and `check`, then `done` with the check's result."""
    return await _stream(call, assistant_id, "generate", body)


@routes.post(f"{PATH}/edit", needs=Studio.prepare)
async def edit(call: Call, assistant_id: UUID, body: History) -> web.StreamResponse:
    """Changes the files that the last message concerns. Events as for `generate`."""
    return await _stream(call, assistant_id, "edit", body)


@routes.get(f"{PATH}/difference")
async def difference(call: Call, assistant_id: UUID) -> live.Difference:
    """What applying the last good build would change."""
    return await call.app.studio.difference(call.user, assistant_id)


@routes.post(f"{PATH}/apply", needs=Studio.apply)
async def apply(call: Call, assistant_id: UUID, body: Seen) -> live.ApplyResult:
    """409 if the difference is no longer the one that was seen."""
    return await call.app.studio.apply(call.user, assistant_id, body.digest)


@routes.post(f"{PATH}/undo")
async def undo(call: Call, assistant_id: UUID) -> live.ApplyResult:
    """Puts back what the last apply replaced."""
    return await call.app.studio.undo(call.user, assistant_id)


@routes.get(f"{PATH}/storefront.zip")
async def download(call: Call, assistant_id: UUID) -> web.Response:
    content = await call.app.studio.download(call.user, assistant_id)
    headers = {"Content-Disposition": 'attachment; filename="storefront.zip"', "Cache-Control": "no-store"}
    return web.Response(body=content, content_type="application/zip", headers=headers)


async def _stream(call: Call, assistant_id: UUID, kind: work.Kind, body: History) -> web.StreamResponse:
    response = web.StreamResponse(headers=_STREAM)

    async def emit(name: str, data: Json) -> None:
        await response.write(b"event: %s\ndata: %s\n\n" % (name.encode(), orjson.dumps(data)))

    with suppress(ConnectionResetError):
        try:
            async with await call.app.studio.prepare(call.user, assistant_id, kind, body.messages) as job:
                await response.prepare(call.request)
                result = await _while_heard(asyncio.create_task(job.run(emit)), call.request, response)
        except Exception as error:
            if not response.prepared or isinstance(error, ConnectionResetError):
                raise
            if not isinstance(error, Refusal):  # the status has been sent, so the server's own handler cannot answer
                log.exception("Studio failed for assistant %s.", assistant_id)
            result = {"ok": False, **(error if isinstance(error, Refusal) else refusal("broke")).body}
        await emit("done", result)  # once the project is free, so that the next call may follow at once
    return response


async def _while_heard(task: asyncio.Task[Json], request: web.Request, response: web.StreamResponse) -> Json:
    """A caller who has left stops the model, even one that is silent just now."""
    beat = time.monotonic()
    try:
        while not (await asyncio.wait([task], timeout=WATCH_SECONDS))[0]:
            if request.transport is None or request.transport.is_closing():
                raise ConnectionResetError
            if time.monotonic() - beat > HEARTBEAT_SECONDS:
                beat = time.monotonic()
                await response.write(b":\n\n")
        return task.result()
    finally:
        await cancel([task])
