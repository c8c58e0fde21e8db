"""Turns a shop's file into chunks. The parsing is done by a child process, which a bad file may stall or crash."""

import os
import signal
import sys
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import orjson

from brain.catalogue.variant import Variant
from brain.documents import limits
from brain.documents.content import Chunk, Reading
from brain.documents.limits import MAX_FILE_BYTES
from brain.documents.notes import ReaderNote
from brain.documents.report import TableReport
from config.errors import Refusal, TooLarge

if TYPE_CHECKING:
    import asyncio

__all__ = ["MAX_FILE_BYTES", "read_file"]

OUT_OF_MEMORY = 3  # the child's exit status
_PIECE = 2**18


async def read_file(
    content: bytes,
    filename: str,
    *,
    mime_type: str | None = None,
    chunk_size: int = 500,
    chunk_overlap: int = 50,
    answers: Mapping[str, str] | None = None,
    as_questions: bool = False,
) -> Reading:
    """Raises a `Refusal` that names the cause. Sizes are in tokens; `answers` are by `ColumnQuestion.key`.

    With `as_questions` the file is a test, as `question_lists` reads it, and not knowledge.
    """
    import asyncio  # here, because the child imports this package too and has no use for it

    if len(content) > MAX_FILE_BYTES:
        raise limits.past_limit(f"is larger than {MAX_FILE_BYTES // 2**20} MB")
    request = orjson.dumps(
        [ascii(filename).strip("'\""), mime_type, chunk_size, chunk_overlap, dict(answers or {}), as_questions]
    )
    async with _slots(asyncio.get_running_loop()):
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", f"{__name__}.child"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,  # a parser's complaints may quote the file
            env=_environment(),
            limit=_PIECE,
        )
        try:
            async with asyncio.timeout(limits.MAX_SECONDS):
                await _send(child, request, content)
                return await _receive(child)
        except TimeoutError:
            raise limits.past_limit("takes too long to read") from None
        finally:
            if child.returncode is None:
                child.kill()
            await child.communicate()


@lru_cache(maxsize=4)
def _slots(loop: "asyncio.AbstractEventLoop") -> "asyncio.Semaphore":
    import asyncio

    return asyncio.Semaphore(limits.MAX_AT_ONCE)


def _environment() -> dict[str, str]:
    """Only what finds the code: the gateway's own environment holds secrets."""
    kept = {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "PYTHONHOME") if name in os.environ}
    return {**kept, "PYTHONPATH": os.pathsep.join(sys.path)}


async def _send(child: "asyncio.subprocess.Process", request: bytes, content: bytes) -> None:
    assert child.stdin
    try:
        child.stdin.write(request + b"\n")
        for start in range(0, len(content), _PIECE):
            if child.stdin.is_closing():
                break
            child.stdin.write(content[start : start + _PIECE])
            await child.stdin.drain()
    except ConnectionError:
        pass  # the child's exit status tells why
    child.stdin.close()


async def _receive(child: "asyncio.subprocess.Process") -> Reading:
    """The result comes as small frames of JSON, so that other tasks run between them."""
    import asyncio

    assert child.stdout
    chunks: list[Chunk] = []
    skipped: list[ReaderNote] = []
    text: list[str] = []
    tables: list[TableReport] = []
    try:
        while True:
            size = int.from_bytes(await child.stdout.readexactly(4))
            kind, body = orjson.loads(await child.stdout.readexactly(size))
            if kind == "chunks":
                chunks += map(_chunk, body)
            elif kind == "skipped":
                skipped += map(ReaderNote.from_json, body)
            elif kind == "tables":
                tables += map(TableReport.from_json, body)
            elif kind == "text":
                text.append(body)
            else:
                await child.wait()
                if kind == "refusal":
                    raise (TooLarge if body["code"] == TooLarge.code else Refusal)(**body)
                return Reading(chunks, text="".join(text), skipped=skipped, tables=tables, **body)
            await asyncio.sleep(0)
    except asyncio.IncompleteReadError:
        status = await child.wait()
    if status == -signal.SIGXCPU:
        raise TimeoutError
    if status in (OUT_OF_MEMORY, -signal.SIGKILL):
        raise limits.past_limit("needs too much memory to read")
    raise limits.broken("the kind of file that it claims to be")


def _chunk(fields: dict[str, Any]) -> Chunk:
    if product := fields.get("product"):
        fields["product"] = Variant.from_json(product)
    return Chunk(**fields)
