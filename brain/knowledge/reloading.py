"""An assistant's index as its knowledge is now, reading only the chunks that an earlier index lacks."""

import asyncio
from collections.abc import Iterator
from uuid import UUID

from brain.knowledge.hits import IndexEntry
from brain.knowledge.index import Index
from brain.knowledge.records import chunk_of
from brain.time_slices import time_sliced
from storage.db.database import Database, Row
from storage.knowledge import revisions


async def reloaded(db: Database, assistant_id: UUID, earlier: Index | None, *, accents: bool) -> Index:
    async with revisions.one_moment(db) as connection:
        documents = await revisions.searchable(connection, assistant_id)
        held, wanted = await asyncio.to_thread(_compare, documents, earlier or Index([], accents=False))
        rows = await revisions.contents(connection, wanted)
    return await asyncio.to_thread(Index, _entries(documents, held, rows), accents=accents, earlier=earlier)


def _listed(documents: list[Row]) -> Iterator[tuple[UUID, str, UUID, int]]:
    for document_id, title, chunk_ids, numbers in documents:
        for chunk_id, revision in zip(chunk_ids, numbers, strict=True):
            yield document_id, title, chunk_id, revision


def _compare(documents: list[Row], earlier: Index) -> tuple[list[IndexEntry | None], list[UUID]]:
    """For each chunk its entry, if that is up to date; and the ids of the others."""
    held, wanted = list[IndexEntry | None](), []
    for _, title, chunk_id, revision in time_sliced(_listed(documents)):
        place = earlier.places.get(chunk_id)
        entry = None if place is None else earlier.entries[place]
        if entry and (entry.chunk_id, entry.revision, entry.title) == (chunk_id, revision, title):
            held.append(entry)
        else:
            held.append(None)
            wanted.append(chunk_id)
    return held, wanted


def _entries(documents: list[Row], held: list[IndexEntry | None], rows: list[Row]) -> Iterator[IndexEntry]:
    fetched = {row["id"]: row for row in rows}
    for entry, (document_id, title, chunk_id, revision) in zip(held, _listed(documents), strict=True):
        yield entry or IndexEntry(
            chunk_id, document_id, title, chunk_of(row := fetched[chunk_id]), revision, row["key"] or ""
        )
