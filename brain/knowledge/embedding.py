"""Giving a document's chunks their vectors."""

import asyncio
from collections.abc import Callable
from itertools import islice
from uuid import UUID

from brain.knowledge.content import Chunk
from brain.knowledge.records import chunk_of
from brain.model.embeddings import BATCH_SECONDS, Embedder
from brain.model.errors import Fault, ModelError
from brain.words import spelled_in_place
from storage.database import Database, Row
from storage.knowledge import chunks, documents, vectors
from storage.knowledge.changes import announce, changing
from storage.knowledge.vectors import Space

Progress = Callable[[str], None]

# Models with small vectors read only the start of a long text, some as little as 128 tokens.
_SMALL_DIMENSIONS = 768
_WINDOW, _STRIDE = 60, 40  # words
# The first batch is small and its deadline short, so that an API that hangs does not hold a document up.
_FIRST_CHUNKS, _FIRST_SECONDS = 4, 8


def passages(chunk: Chunk, dimensions: int) -> list[str]:
    """The texts that stand for a chunk. It is as near to a question as the nearest of them."""
    text = chunk.answer or chunk.text
    words = text.split()
    windows = [text]
    if dimensions <= _SMALL_DIMENSIONS and len(words) > _WINDOW + _STRIDE // 2:
        starts = [*range(0, len(words) - _WINDOW - _STRIDE // 4, _STRIDE), len(words) - _WINDOW]
        windows = [" ".join(words[start : start + _WINDOW]) for start in starts]
    return [*map(spelled_in_place, chunk.questions), *windows]


async def embed_document(db: Database, embedder: Embedder, document_id: UUID, progress: Progress | None = None) -> None:
    """Embeds what has no vector of the present model. Raises `ModelError`, and keeps what was done until then."""
    document = await documents.find(db, document_id)
    if document is None or not document["version"]:
        return
    space = Space(document["assistant_id"], embedder.model, await embedder.probe())
    if (document["embedding_model"], document["embedding_dimensions"]) == (space.model, space.dimensions):
        return
    after, count, seconds = -1, _FIRST_CHUNKS, _FIRST_SECONDS
    while True:
        if rows := await chunks.without_vectors(db, document, space.model, space.dimensions, after, count):
            await _embed_chunks(db, embedder, space, rows, seconds)
            after, count, seconds = rows[-1]["chunk_index"], embedder.batch_size, BATCH_SECONDS
            if progress:
                progress(f"embedding {after + 1:,} of {document['chunk_count']:,}")
            continue
        async with changing(db, space.assistant_id) as connection:
            # An edit or a new version may have come meanwhile.
            if not await chunks.without_vectors(connection, document, space.model, space.dimensions, -1, 1):
                await vectors.mark_complete(connection, document_id, space)
                await announce(connection, space.assistant_id)
                return
        after = -1


async def _embed_chunks(db: Database, embedder: Embedder, space: Space, rows: list[Row], seconds: float) -> None:
    texts = await asyncio.to_thread(lambda: [passages(chunk_of(row), space.dimensions) for row in rows])
    embedded = await embedder.embed([text for parts in texts for text in parts], seconds)
    if embedded.vectors.shape[1] != space.dimensions:
        raise ModelError(Fault.UNUSABLE)
    halves = (vector.tobytes() for vector in embedded.vectors.astype("<f2"))
    async with changing(db, space.assistant_id) as connection:
        await vectors.store(connection, space, rows, [list(islice(halves, len(parts))) for parts in texts])
