"""What a document's new version would store, once staff's edits are laid over it. Nothing is written here."""

from collections.abc import Iterable
from typing import NamedTuple

from brain.catalogue.edits import StoredVariant
from brain.documents.content import Chunk
from brain.knowledge import products
from brain.knowledge.preserve_edits import Edit, preserve_edits
from brain.knowledge.records import staged_version
from storage.db.database import Queries, Row
from storage.knowledge.chunks import Staged


class NextVersion(NamedTuple):
    rows: Iterable[Staged]  # good for one pass, since they are worked out as they are stored
    variants: list[StoredVariant]
    removed: list[Edit]  # removals that still hold
    replaced: list[Edit]  # edits that it overrides


async def next_version(db: Queries, document: Row, read: list[Chunk], *, is_same_file: bool) -> NextVersion:
    variants, overridden = await products.merged(db, document, read, is_same_file=is_same_file)
    rows, removed, replaced = await preserve_edits(db, document, staged_version(document["id"], read, variants))
    return NextVersion(rows, variants, removed, replaced + overridden)
