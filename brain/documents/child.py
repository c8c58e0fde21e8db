"""The process that parses one file: a request line and the file come in, frames of JSON go out."""

import gc
import os
import resource
import sys
from collections.abc import Iterator
from contextlib import suppress

import orjson

from brain.documents import OUT_OF_MEMORY, limits
from brain.documents.content import Chunk
from brain.documents.formats import parse
from config.errors import Refusal


def _restrain() -> None:
    os.nice(5)
    for kind, limit in (
        (resource.RLIMIT_CPU, limits.MAX_CPU_SECONDS),
        (resource.RLIMIT_AS, limits.MAX_MEMORY_BYTES),
        (resource.RLIMIT_CORE, 0),
    ):
        with suppress(ValueError):  # the operator's own limit is lower
            resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))


def _frames() -> Iterator[tuple[str, object]]:
    filename, mime_type, size, overlap, answers, as_questions = orjson.loads(sys.stdin.buffer.readline())
    try:
        reading = parse(sys.stdin.buffer.read(), filename, mime_type, size, overlap, answers, as_questions=as_questions)
    except Refusal as refusal:
        yield "refusal", {"message": str(refusal), "code": refusal.code}
        return
    for start in range(0, len(reading.chunks), 100):
        yield "chunks", list(map(_fields, reading.chunks[start : start + 100]))
    for kind, whole, step in (
        ("tables", reading.tables, 100),
        ("skipped", [note.as_json() for note in reading.skipped], 1000),
        ("text", reading.text, 100_000),
    ):
        for start in range(0, len(whole), step):
            yield kind, whole[start : start + step]
    yield "end", {"mime_type": reading.mime_type, "title": reading.title}


def _fields(chunk: Chunk) -> Chunk | dict[str, object]:
    if chunk.product is None:
        return chunk
    place = {"headings": chunk.headings, "page": chunk.page, "row": chunk.row}
    return {"text": chunk.text, "kind": chunk.kind, "product": chunk.product.as_json(), **place}


def main() -> None:
    _restrain()
    gc.set_threshold(100_000)  # nearly all that is made is kept
    try:
        for frame in _frames():
            body = orjson.dumps(frame)
            sys.stdout.buffer.write(len(body).to_bytes(4) + body)
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    sys.stdout.buffer.flush()
    os._exit(0)  # freeing every object one by one would only keep the gateway waiting


if __name__ == "__main__":
    main()
