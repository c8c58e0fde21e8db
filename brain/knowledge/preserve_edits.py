"""Keeping staff's edits of passages and answers through a document's new version."""

import asyncio
from collections.abc import Iterable
from typing import Any, NamedTuple
from uuid import UUID

import orjson

from brain.time_slices import time_sliced
from storage.db.database import Queries, Row
from storage.knowledge import chunks, documents
from storage.knowledge.chunks import Staged

Edit = dict[str, Any]  # as `documents.edits` gives it


class PreservedEdits(NamedTuple):
    rows: Iterable[Staged]
    removed: list[Edit]
    replaced: list[Edit]  # edits of text that has itself changed


async def preserve_edits(db: Queries, document: Row, rows: Iterable[Staged]) -> PreservedEdits:
    """A chunk's id follows from the text that was read, so an edit holds for as long as that text does."""
    if not (edits := await documents.edits(db, document["id"])):
        return PreservedEdits(rows, [], [])
    rows = await asyncio.to_thread(list, time_sliced(rows))
    removed = [edit for edit in edits if edit["edited"] is None]
    gone = {UUID(edit["chunk_id"]) for edit in removed}
    changed = {UUID(edit["chunk_id"]): edit for edit in edits if edit["edited"] is not None}
    # A page that is down gives its chunks as they were stored, edits included.
    by_text = {edit["edited"]: chunk_id for chunk_id, edit in changed.items()}
    kept = []
    for row in rows:
        chunk_id = row.id if row.id in changed else by_text.get(row.content)
        if chunk_id and changed.pop(chunk_id, None):
            old = await chunks.get(db, document["tenant_id"], chunk_id)
            edited = {name: old[name] for name in ("id", "content", "token_count", "original_content")}
            kept.append(row._replace(metadata=orjson.loads(old["metadata"]), **edited))
        elif row.id not in gone:
            kept.append(row)
    # A site's page may be missing only for now; elsewhere, a removal ends with the text that it removed.
    present = {str(row.id) for row in rows}
    ended = [edit for edit in removed if edit["chunk_id"] not in present and document["source_type"] != "site"]
    return PreservedEdits(kept, [edit for edit in removed if edit not in ended], [*ended, *changed.values()])
