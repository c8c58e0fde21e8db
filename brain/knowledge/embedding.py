"""Giving a document's chunks their vectors."""

import asyncio
from collections.abc import Callable
from itertools import islice
from uuid import UUID

from brain.documents.content import Chunk
from brain.knowledge.records import chunk_of
from brain.llm.client import ModelClient
from brain.llm.embeddings import BATCH_SECONDS, Embedder
from brain.llm.errors import Fault, ModelError
from brain.llm.usage import Usage, embedding_usage
from brain.text.words import spelled_in_place
from config.settings import Settings
from storage.assistants import usage
from storage.db.database import Database, Row
from storage.knowledge import chunks, documents, vectors
from storage.knowledge.changes import announce, changing
from storage.knowledge.vectors import Space

Progress = Callable[[str], None]

# Models with small vectors read only the start of a long text, some as little as 128 tokens.
_SMALL_DIMENSIONS = 768
_WINDOW, _STRIDE = 60, 40  # words
# The first batch is small and its deadline short, so that an API that hangs does not hold a document up.
_FIRST_CHUNKS, _FIRST_SECONDS = 4, 8


class PricedEmbedder(Embedder):
    def __init__(self, client: ModelClient, settings: Settings) -> None:
        super().__init__(client, settings)
        self._prices = settings.llm_prices

    def usage(self, tokens: int) -> Usage:
        return embedding_usage(self.model, tokens, self._prices)


def passages(chunk: Chunk, dimensions: int) -> list[str]:
    """The texts that stand for a chunk. It is as near to a question as the nearest of them."""
    text = chunk.answer or chunk.text
    words = text.split()
    windows = [text]
    if dimensions <= _SMALL_DIMENSIONS and len(words) > _WINDOW + _STRIDE // 2:
        starts = [*range(0, len(words) - _WINDOW - _STRIDE // 4, _STRIDE), len(words) - _WINDOW]
        windows = [" ".join(words[start : start + _WINDOW]) for start in starts]
    return [*map(spelled_in_place, chunk.questions), *windows]


async def embed_document(
    db: Database, embedder: PricedEmbedder, document_id: UUID, progress: Progress | None = None
) -> None:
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
            tokens = await _embed_chunks(db, embedder, space, rows, seconds)
            used = embedder.usage(tokens)
            await usage.add(db, [(document["tenant_id"], used.model, 1, used.input_tokens, 0, used.cost)])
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


async def _embed_chunks(db: Database, embedder: Embedder, space: Space, rows: list[Row], seconds: float) -> int:
    """Gives the tokens used."""
    texts = await asyncio.to_thread(lambda: [passages(chunk_of(row), space.dimensions) for row in rows])
    embedded = await embedder.embed([text for parts in texts for text in parts], seconds)
    if embedded.vectors.shape[1] != space.dimensions:
        raise ModelError(Fault.UNUSABLE)
    halves = (vector.tobytes() for vector in embedded.vectors.astype("<f2"))
    async with changing(db, space.assistant_id) as connection:
        await vectors.store(connection, space, rows, [list(islice(halves, len(parts))) for parts in texts])
    return embedded.tokens
