"""Chunks to and from their stored rows."""

from collections import Counter
from dataclasses import fields
from hashlib import blake2b
from uuid import UUID

import orjson

from brain.catalogue.variant import Variant
from brain.documents.content import Chunk
from brain.text.tokens import count_tokens
from brain.time_slices import time_sliced
from storage.db.database import Row
from storage.db.encoding import encode_jsonb, storable_text
from storage.knowledge.chunks import Staged

_IN_METADATA = [field.name for field in fields(Chunk) if field.name not in ("text", "start_char", "end_char")]


def chunk_of(row: Row) -> Chunk:
    metadata = orjson.loads(row["metadata"])
    if product := metadata.get("product"):
        metadata["product"] = Variant.from_json(product)
    return Chunk(row["content"], start_char=row["start_char"], end_char=row["end_char"], **metadata)


def staged(chunk_id: UUID, place: int, chunk: Chunk, original: str | None = None) -> Staged:
    metadata = {name: value for name in _IN_METADATA if (value := getattr(chunk, name))}
    if chunk.product:
        metadata["product"] = chunk.product.as_json()
    text, encoded = storable_text(chunk.text), encode_jsonb(metadata)[1:].decode()
    return Staged(chunk_id, place, text, count_tokens(text), chunk.start_char, chunk.end_char, encoded, original)


def staged_version(document_id: UUID, chunks: list[Chunk]) -> list[Staged]:
    """A chunk's id follows from its text, so it is the same in each version that leaves the text alone."""
    seen: Counter[str] = Counter()
    rows = []
    for place, chunk in enumerate(time_sliced(chunks)):
        seen[chunk.text] += 1
        identity = f"{seen[chunk.text]} {chunk.kind} {chunk.text}".encode(errors="replace")
        digest = blake2b(identity, digest_size=16, key=document_id.bytes).digest()
        rows.append(staged(UUID(bytes=digest, version=4), place, chunk))
    return rows
