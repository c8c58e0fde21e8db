"""Applying Studio's pack to one assistant, which the caller names. Nothing in a pack is expanded, fetched or opened.

A pack is a flat set of items (`config KEY`, `document NAME`, `template NAME`, `selling shipping`), and so is what they
replace: putting that back is an apply like any other. None is an item that is absent.
"""

from dataclasses import asdict
from decimal import Decimal
from typing import Any
from uuid import UUID, uuid5

from adapters.events import Json
from brain.documents.content import Chunk
from brain.knowledge.library import Library
from brain.knowledge.records import chunk_of
from brain.knowledge.sources import File
from brain.studio.files import Files
from brain.studio.pack import DOCUMENTS, AssistantPack
from brain.studio.shipping import shipping_of
from brain.studio.spec import Spec
from config.decoding import decode
from config.errors import Refusal
from config.selling import Shipping
from gateway.services.assistants import assistants, selling
from storage.accounts.users import User
from storage.assistants import assistants as stored_assistants
from storage.assistants import templates
from storage.db.database import Database, Row
from storage.files import FileStore
from storage.knowledge import chunks, documents

SHIPPING = "selling shipping"
_EVERY = 2**31 - 1


def items_of(pack: AssistantPack, build: Files, spec: Spec) -> Json:
    items: Json = {f"config {key}": value for key, value in pack.config.items()}
    for path, name in DOCUMENTS.items():
        if pack.chunks[path]:
            items[f"document {name}"] = {"file": build[path], "edits": []}
    for one in pack.templates:
        items[f"template {one.name}"] = _fields(templates.ReplyTemplate(UUID(int=0), **one.model_dump()))
    if shipping := _rules(shipping_of(spec)):
        items[SHIPPING] = shipping
    return items


def _rules(shipping: Shipping) -> Json | None:
    return shipping.model_dump(mode="json", exclude_defaults=True) or None


def _fields(template: templates.ReplyTemplate) -> Json:
    return {name: value for name, value in template.settable.items() if value and name != "id"}


class Target:
    """The live assistant."""

    def __init__(self, db: Database, files: FileStore, library: Library, user: User, assistant_id: UUID) -> None:
        self._db, self._files, self._library, self._user, self._id = db, files, library, user, assistant_id

    async def read(self, keys: list[str]) -> Json:
        config = (await stored_assistants.get(self._db, self._id))["config"]
        own = {one.id: _fields(one) for one in await templates.for_assistant(self._db, self._id)}
        found: Json = {}
        for key in keys:
            kind, _, name = key.partition(" ")
            if kind == "config":
                found[key] = config.get(name)
            elif key == SHIPPING:
                found[key] = _rules((await selling.get(self._db, self._user, self._id)).shipping)
            elif kind == "document":
                found[key] = await self._read_document(name)
            else:
                found[key] = own.get(uuid5(self._id, name))
        return found

    async def write(self, items: Json) -> None:
        """Documents first, since they are the likeliest to fail."""
        named = [(key.partition(" ")[0], key.partition(" ")[2], value) for key, value in items.items()]
        for kind, name, value in named:
            if kind == "document":
                await self._write_document(name, value)
        for kind, name, value in named:
            if kind == "template":
                await self._write_template(name, value)
        if SHIPPING in items:
            await selling.change(self._db, self._user, self._id, {"shipping": items[SHIPPING]})
        if config := {name: value for kind, name, value in named if kind == "config"}:
            await assistants.update(self._db, self._user, self._id, assistants.AssistantChanges(config=config))

    async def _write_template(self, name: str, value: Json | None) -> None:
        template_id = uuid5(self._id, name)  # so one that the owner made is never touched, whatever its name
        if value is None:
            await templates.remove(self._db, template_id)
        elif any(one.id == template_id for one in await templates.for_assistant(self._db, self._id)):
            await templates.replace(self._db, templates.ReplyTemplate(template_id, **value))
        else:
            await templates.add(self._db, self._id, self._user.id, templates.ReplyTemplate(template_id, **value))

    async def _document(self, name: str) -> Row | None:
        known = await documents.of_assistant(self._db, self._id, None, None, _EVERY)
        return next((row for row in known if row["source_type"] == "file" and row["title"] == name), None)

    async def _read_document(self, name: str) -> Json | None:
        """Its file, and what staff have since changed or removed in place."""
        if not ((document := await self._document(name)) and document["file_path"]):
            return None
        now = {str(row["id"]): chunk_of(row) for row in await chunks.of_document(self._db, document["id"])}
        edits = [
            {**edit, "chunk_id": None, "fields": edit["edited"] and _editable(now[edit["chunk_id"]])}
            for edit in await documents.edits(self._db, document["id"])
        ]
        return {"file": decode(await self._files.get(document["file_path"])) or "", "edits": edits}

    async def _write_document(self, name: str, value: Json | None) -> None:
        library, live = self._library, await self._read_document(name)
        # The same file is not read again, and would keep its edits.
        if (value is None or (live and live["file"] == value["file"])) and (old := await self._document(name)):
            await library.ingest.delete(old)
        if value is None:
            return
        file = File(name, value["file"].encode())
        document = (await library.ingest.add_now(self._user.tenant_id, self._id, file)).document
        if document["error_message"]:
            if document["title"] == name and not document["file_path"]:
                await library.ingest.delete(document)
            raise Refusal(f"{name}: {document['error_message']}")
        rows = {row["content"]: row for row in await chunks.of_document(self._db, document["id"])}
        for edit in value["edits"]:
            if row := rows.pop(edit["original"], None):
                await library.edit(self._user.tenant_id, row["id"], edit["fields"] and _changes(row, edit["fields"]))


def _editable(chunk: Chunk) -> Json:
    if chunk.product:
        return {**asdict(chunk.product), "price": None if chunk.product.price is None else str(chunk.product.price)}
    if chunk.kind == "faq":
        return {"questions": chunk.questions, "answer": chunk.answer, "image_url": chunk.image_url}
    return {"text": chunk.text}


def _changes(row: Row, fields: Json) -> Json:
    read = _editable(chunk_of(row))
    changes: dict[str, Any] = {name: value for name, value in fields.items() if value != read[name]} or dict(fields)
    return changes | ({"price": Decimal(changes["price"])} if changes.get("price") else {})
