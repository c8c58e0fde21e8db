"""The pack's two documents in the live assistant. As an item, one is its file and the edits made in place."""

import asyncio
from typing import Any
from uuid import UUID

from adapters.events import Json
from brain.catalogue.merging import key_of
from brain.catalogue.variant import Variant
from brain.documents.content import Chunk
from brain.documents.formats import parse
from brain.knowledge.library import Library
from brain.knowledge.next_version import next_version
from brain.knowledge.preserve_edits import Edit
from brain.knowledge.records import chunk_of, stored_variant, variant_of
from brain.knowledge.sources import File
from config.decoding import decode
from config.errors import Refusal
from storage.catalogue import products
from storage.db.database import Database, Row
from storage.files import FileStore
from storage.knowledge import chunks, documents

_EVERY = 2**31 - 1


class PackDocuments:
    def __init__(self, db: Database, files: FileStore, library: Library, tenant_id: UUID, assistant_id: UUID) -> None:
        self._db, self._files, self._library, self._tenant_id, self._id = db, files, library, tenant_id, assistant_id

    async def read(self, name: str) -> Json | None:
        if not ((document := await self._named(name)) and document["file_path"]):
            return None
        now = {str(row["id"]): chunk_of(row) for row in await chunks.of_document(self._db, document["id"])}
        edits = [
            {**edit, "chunk_id": None, "fields": edit["edited"] and _editable(now[edit["chunk_id"]])}
            for edit in await documents.edits(self._db, document["id"])
        ]
        for one in map(stored_variant, await products.edited(self._db, document["id"])):
            edits.append({"key": one.key, "fields": {name: one.variant.as_json().get(name) for name in one.listed}})
        return {"file": await self._text(document), "edits": edits}

    async def write(self, name: str, value: Json | None) -> None:
        """Edits in place outlast it, as they do any new version. Those that `value` lists are made again."""
        ingest = self._library.ingest
        if value is None:
            if old := await self._named(name):
                await ingest.delete(old)
            return
        document = (await ingest.add_now(self._tenant_id, self._id, File(name, value["file"].encode()))).document
        if document["error_message"]:
            if document["title"] == name and not document["file_path"]:
                await ingest.delete(document)
            raise Refusal(f"{name}: {document['error_message']}")
        rows = await chunks.of_document(self._db, document["id"]) if value["edits"] else []
        passages = {row["content"]: row for row in rows if not row["key"] and not row["original_content"]}
        for edit in value["edits"]:
            if "key" in edit or "price" in (edit["fields"] or {}):
                await self._edit_product(document, edit)
            elif row := passages.pop(edit["original"], None):
                await self._library.edit(self._tenant_id, row["id"], edit["fields"])

    async def overridden(self, name: str, text: str | None) -> list[Edit]:
        """Gives the edits in place that this file would override. With no file, that is all of them."""
        if not (document := await self._named(name)):
            return []
        read = await _read(name, text) if text else []
        return (await next_version(self._db, document, read, is_same_file=False)).replaced

    async def changed_products(self, name: str, text: str) -> dict[int, Variant]:
        """Gives, by row, those that the catalogue has otherwise than this file, or would once it is applied."""
        if not (document := await self._named(name)):
            return {}
        read = await _read(name, text)
        listed = [(chunk.row or 0, chunk.product) for chunk in read if chunk.product]
        stored = (await next_version(self._db, document, read, is_same_file=False)).variants
        now = {one.key: one.variant for one in stored}
        if document["file_path"] and text == await self._text(document):  # a newer list may have overtaken it
            now |= {row["key"]: variant_of(row) for row in await products.current(self._db, self._id, list(now))}
        return {row: now[one.key] for (row, was), one in zip(listed, stored, strict=True) if now[one.key] != was}

    async def _edit_product(self, document: Row, edit: Json) -> None:
        """What staff have set since is left alone."""
        key = edit.get("key") or key_of(Variant.from_json(edit["fields"]))  # format 1 stored no key
        for row in await products.current(self._db, self._id, [key]):
            stored = stored_variant(row)
            wanted = Variant.from_json(stored.variant.as_json() | edit["fields"])
            changes = {name: getattr(wanted, name) for name in edit["fields"] if name not in stored.listed}
            if changes and row["document_id"] == document["id"]:
                await self._library.edit_product(self._tenant_id, stored.id, changes)

    async def _named(self, name: str) -> Row | None:
        known = await documents.of_assistant(self._db, self._id, None, None, _EVERY)
        return next((row for row in known if row["source_type"] == "file" and row["title"] == name), None)

    async def _text(self, document: Row) -> str:
        return decode(await self._files.get(document["file_path"])) or ""


async def _read(name: str, text: str) -> list[Chunk]:
    return (await asyncio.to_thread(parse, text.encode(), name)).chunks


def _editable(chunk: Chunk) -> dict[str, Any]:
    if chunk.kind == "faq":
        return {"questions": chunk.questions, "answer": chunk.answer, "image_url": chunk.image_url}
    return {"text": chunk.text}
