"""Chunks and variants to and from their stored rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import fields
from functools import lru_cache
from hashlib import blake2b
from uuid import UUID

import orjson

from brain.catalogue.describing import describe
from brain.catalogue.edits import StoredVariant
from brain.catalogue.variant import Variant
from brain.documents.content import Chunk
from brain.text.tokens import count_tokens
from config.folding import fold
from storage.catalogue.products import StagedVariant
from storage.db.database import Row
from storage.db.encoding import storable_text
from storage.knowledge.chunks import Staged

_IN_METADATA = [
    field.name for field in fields(Chunk) if field.name not in ("text", "start_char", "end_char", "product")
]
_MOST_DESCRIBED = 250  # variants that one passage follows
_LONGEST_WORDS = 640  # characters; more might not fit in an index entry
_IN_COLUMNS = ("name", "sku", "variant", "price", "stock", "image_url", "is_withdrawn")
_IN_DETAILS = [field.name for field in fields(Variant) if field.name not in _IN_COLUMNS]


def chunk_of(row: Row) -> Chunk:
    """A variant's text is always worked out from its fields, so that it can state no other price."""
    metadata = orjson.loads(row["metadata"])
    metadata["product"] = variant = variant_of(row) if row["key"] else None
    text = describe(variant) if variant else row["content"]
    return Chunk(text, start_char=row["start_char"], end_char=row["end_char"], **metadata)


def variant_of(row: Row) -> Variant:
    return Variant.from_json(orjson.loads(row["details"] or "{}") | {name: row[name] for name in _IN_COLUMNS})


def stored_variant(row: Row) -> StoredVariant:
    return StoredVariant(row["id"], row["key"], variant_of(row), orjson.loads(row["listed"] or "{}"))


def stored_text(chunk: Chunk) -> str:
    """Its vectors are made from this, and need not be made again for a new price or count."""
    return storable_text(describe(chunk.product, with_figures=False) if chunk.product else chunk.text)


def staged(chunk_id: UUID, place: int, chunk: Chunk, original: str | None = None) -> Staged:
    metadata = {name: value for name in _IN_METADATA if (value := getattr(chunk, name))}
    text = stored_text(chunk)
    tokens = 0 if chunk.product and chunk.product.is_withdrawn else count_tokens(text)
    return Staged(chunk_id, place, text, tokens, chunk.start_char, chunk.end_char, metadata, original)


def staged_variant(stored: StoredVariant) -> StagedVariant:
    variant = stored.variant
    texts = (variant.name, variant.sku, variant.variant, variant.category, variant.image_url)
    name, sku, label, category, image_url = [text and storable_text(text) for text in texts]
    return StagedVariant(
        *(stored.id, stored.key, name or "", sku, label, variant.price, variant.stock, image_url, variant.is_withdrawn),
        details=variant.as_json(_IN_DETAILS),
        listed=stored.listed or None,
        words=words_of(name, label, sku, category),
    )


def words_of(*texts: str | None) -> str:
    """A line break sorts before a space, which keeps the variants of one product together."""
    return "\n".join(map(_folded, filter(None, texts)))[:_LONGEST_WORDS]


@lru_cache(maxsize=1024)  # names, options and categories repeat
def _folded(text: str) -> str:
    return " ".join(fold(text).split())


def staged_version(document_id: UUID, chunks: list[Chunk], variants: Sequence[StoredVariant]) -> Iterator[Staged]:
    """A chunk's id follows from its text, so it is the same in each version that leaves the text alone.

    `variants` are what is stored for the chunks that are products, in their order.
    """
    seen, stored = Counter[str](), iter(variants)
    keys: dict[str, list[str]] = {chunk.describes: [] for chunk in chunks if chunk.describes}
    for variant, one in zip((chunk.product for chunk in chunks if chunk.product), variants, strict=True):
        if variant.name in keys and len(keys[variant.name]) < _MOST_DESCRIBED:
            keys[variant.name].append(one.key)
    for place, chunk in enumerate(chunks):
        chunk.variant_keys = keys.get(chunk.describes or "", [])
        if chunk.product:
            chunk_id, chunk.product = (one := next(stored)).id, one.variant
        else:
            seen[chunk.text] += 1
            identity = f"{seen[chunk.text]} {chunk.kind} {chunk.text}".encode(errors="replace")
            chunk_id = UUID(bytes=blake2b(identity, digest_size=16, key=document_id.bytes).digest(), version=4)
        yield staged(chunk_id, place, chunk)
