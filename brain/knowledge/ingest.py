"""A document's way in: stored, read, swapped for its old version in one step, then embedded."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from hashlib import sha256
from uuid import UUID, uuid4

from brain.documents import read_file
from brain.documents.content import Reading
from brain.knowledge.crawling import Fetch
from brain.knowledge.embedding import PricedEmbedder, Progress, embed_document
from brain.knowledge.incoming import Json, describe, link_fields, tidy_name
from brain.knowledge.next_version import next_version
from brain.knowledge.records import chunk_of, staged_variant, stored_text, stored_variant
from brain.knowledge.sources import Source, Text, read_page, read_site, require_room
from brain.llm.errors import ModelError
from brain.text.words import is_english, typed_words
from brain.time_slices import time_sliced
from config.errors import Conflict, Refusal
from storage import jobs
from storage.catalogue import answers, overlaps, repeated_counts
from storage.catalogue import products as stored_products
from storage.db.database import Connection, Database, Row
from storage.db.encoding import storable_text
from storage.files import FileStore
from storage.knowledge import bases, chunks, documents
from storage.knowledge.changes import announce, changing

log = logging.getLogger(__name__)

READ_JOB, EMBED_JOB = "read_document", "embed_document"
_EMBEDDING_PATIENCE = 60  # seconds; after that a document is ready, and its vectors follow
_RESCUE_SECONDS = 600  # how long a command that reads a document itself has, before a worker steps in
_CODED_NOTES = 200  # how many of a reading's notes are kept with their codes


@dataclass(frozen=True, slots=True)
class Added:
    document: Row
    unchanged: bool  # the assistant already had this content, as `document`


def _quietly(_: str) -> None:
    """Progress that nobody watches."""


class Ingest:
    def __init__(self, db: Database, files: FileStore, fetch: Fetch, embedder: PricedEmbedder | None) -> None:
        self._db, self._files, self._fetch, self._embedder = db, files, fetch, embedder

    async def add(self, tenant_id: UUID, assistant_id: UUID, source: Source, base: str | None = None) -> Added:
        """Store it for a worker to read. `base` names a knowledge base, which is made if it is new."""
        return await self._register(tenant_id, assistant_id, source, base, delay=0)

    async def add_now(
        self,
        tenant_id: UUID,
        assistant_id: UUID,
        source: Source,
        base: str | None = None,
        progress: Progress = _quietly,
    ) -> Added:
        """Store and read it in this process, whether or not a server runs. A failure is in the document's status."""
        added = await self._register(tenant_id, assistant_id, source, base, delay=_RESCUE_SECONDS)
        await self.process(added.document["id"], progress, patience=None)
        document = await documents.get(self._db, tenant_id, added.document["id"])
        return Added(document, document["status"] == "ready" and document["version"] == added.document["version"])

    async def read_again(self, document: Row) -> None:
        """Fetch a URL anew, or cut a stored file with its knowledge base's present settings."""
        async with changing(self._db, document["assistant_id"]) as connection:
            if not await self.expect_again(connection, document):
                raise Refusal("This document has no file or URL to be read from.")

    async def expect_again(self, connection: Connection, document: Row, *, by_caller: bool = False) -> bool:
        """Queues that in the caller's transaction; `by_caller`, for it to `process`. False if it has no source."""
        document = await documents.get(connection, document["tenant_id"], document["id"])
        source = document["incoming"] or document["source"]
        if document["source_url"]:
            source = (source or {"title": None}) | link_fields(document)
        if source:
            await self._expect(connection, document["tenant_id"], document["id"], source, _RESCUE_SECONDS * by_caller)
        return bool(source)

    async def delete(self, document: Row, first: Callable[[Connection], Awaitable[None]] | None = None) -> None:
        """`first` runs in the same transaction, and may refuse."""
        async with changing(self._db, document["assistant_id"]) as connection:
            if first:
                await first(connection)
            paths = await documents.delete_from(connection, document["knowledge_base_id"], document["id"])
            await announce(connection, document["assistant_id"])
        await self._discard(paths)

    async def delete_base(self, base: Row) -> None:
        await self._discard(await bases.delete(self._db, base))

    async def process(
        self, document_id: UUID, progress: Progress = _quietly, patience: float | None = _EMBEDDING_PATIENCE
    ) -> None:
        """Safe to repeat, and to run in two processes at once: only one of them publishes."""
        document = await documents.begin(self._db, document_id)
        if document is None:
            return
        if document["incoming"]:
            try:
                await self._publish(document, await self._read(document, progress))
            except Refusal as refusal:
                await self._drop_incoming(document, str(refusal), refusal.code)
        if self._embedder:
            try:
                async with asyncio.timeout(patience):
                    await embed_document(self._db, self._embedder, document_id, progress)
            except (ModelError, TimeoutError) as error:
                log.info("Document %s is searched by its words until it is embedded. %s", document_id, error)
                await self.embed_later(self._db, document)
        await documents.finish(self._db, document_id)

    async def give_up(self, document_id: UUID) -> None:
        if document := await documents.find(self._db, document_id):
            error = "The document could not be processed; the server's log says why."
            await self._drop_incoming(document, error, "internal")

    async def embed_later(self, db: Database | Connection, document: Row) -> None:
        if self._embedder:
            arguments = {"document_id": document["id"]}
            await jobs.enqueue(db, EMBED_JOB, document["tenant_id"], arguments, once=str(document["id"]))

    async def _register(
        self, tenant_id: UUID, assistant_id: UUID, source: Source, base: str | None, delay: int
    ) -> Added:
        name, incoming = await describe(self._files, tenant_id, source)
        key, digest = sha256(name.encode()).hexdigest(), incoming.get("content_hash")
        spare = [incoming.get("file_path")]
        try:
            async with changing(self._db, assistant_id) as connection:
                home = await bases.named(connection, tenant_id, assistant_id, base and tidy_name(base)[:255])
                known = await documents.by_key(connection, home["id"], key)
                if known is None and digest and (twin := await documents.by_content(connection, assistant_id, digest)):
                    await repeated_counts.note_upload(connection, twin)
                    return Added(twin, unchanged=True)
                waiting = known["incoming"] or {} if known else {}
                if known and digest and digest == waiting.get("content_hash"):
                    return Added(known, unchanged=True)
                title = (incoming["title"] or name)[:500]
                kind = incoming["source_type"]
                document_id = known["id"] if known else await documents.create(connection, home, kind, key, title)
                if unchanged := bool(known and digest and digest == known["content_hash"]):
                    assert known
                    await documents.settle(connection, document_id)
                    await repeated_counts.note_upload(connection, known)
                elif isinstance(source, Text) and not source.may_replace and known and (known["version"] or waiting):
                    raise Conflict(
                        f"“{known['title']}” is there already; send `replace` to replace it.", code="title_taken"
                    )
                else:
                    await self._expect(connection, tenant_id, document_id, incoming, delay)
                    spare = []
                document = await documents.get(connection, tenant_id, document_id)
            if known and waiting.get("file_path") != known["file_path"]:
                spare.append(waiting.get("file_path"))
            return Added(document, unchanged)
        finally:
            await self._discard(spare)

    async def _expect(
        self, connection: Connection, tenant_id: UUID, document_id: UUID, source: Json, delay: int
    ) -> None:
        await documents.expect(connection, document_id, source | {"ticket": uuid4().hex})
        await jobs.enqueue(connection, READ_JOB, tenant_id, {"document_id": document_id}, delay=delay)

    async def _read(self, document: Row, progress: Progress) -> Reading:
        source = document["incoming"]
        options = {name: document["settings"][name] for name in ("chunk_size", "chunk_overlap")}
        options["answers"] = await answers.of_assistant(self._db, document["assistant_id"])
        progress("reading")
        if source["source_type"] == "url":
            reading = await read_page(self._fetch, source["url"], options)
        elif source["source_type"] == "site":
            reading, unreached = await read_site(self._fetch, source["url"], source["page_limit"], options, progress)
            for row in await chunks.of_pages(self._db, document["id"], unreached):
                reading.chunks.append(kept := chunk_of(row))
                kept.product = kept.product and stored_variant(row).as_listed
                kept.start_char = kept.end_char = None
        else:
            try:
                content = await self._files.get(source["file_path"])
            except FileNotFoundError:
                raise Refusal("The uploaded file is missing from the file store; upload it again.") from None
            reading = await read_file(content, source["filename"], mime_type=source["mime_type"], **options)
        progress(f"indexing {len(reading.chunks):,} chunks")
        return reading

    async def _publish(self, document: Row, reading: Reading) -> None:
        source = document["incoming"]
        # A page's bytes differ on every visit, so it is known by what was read from it.
        digest = source.get("content_hash") or await asyncio.to_thread(
            _digest, (chunk.text for chunk in reading.chunks)
        )
        notes = [note.as_json() for note in reading.skipped[:_CODED_NOTES]]
        report = {"skipped": reading.skipped, "notes": notes, "tables": reading.tables}
        raw_content = await asyncio.to_thread(storable_text, reading.text)
        async with changing(self._db, document["assistant_id"]) as connection:
            served = await _if_still_incoming(connection, document)
            if served is None:
                return
            is_same = digest == served["content_hash"]
            if "url" in source and is_same:
                await documents.renew_report(connection, document["id"], report)
                await documents.settle(connection, document["id"])
                return
            if not is_same and "url" not in source:
                await _require_products_kept(connection, document, reading)
            require_room(await chunks.count_elsewhere(connection, document) + len(reading.chunks))
            rows, variants, removed, replaced = await next_version(
                connection, document, reading.chunks, is_same_file=is_same
            )
            if is_same:  # as after an answer about its columns: the owner may not yet have seen them
                replaced = (await documents.report(connection, document["id"]))["replaced_edits"] + replaced
            fields = source | {
                "title": (source["title"] or reading.title or source["url"])[:500],
                "mime_type": reading.mime_type[:100],
                "content_hash": digest,
                "language": _language(" ".join(stored_text(chunk)[:500] for chunk in reading.chunks[:10])),
                "metadata": {"source": source, "replaced_edits": replaced, "removed": removed, **report},
            }
            await chunks.store(connection, document, rows, only=True)
            await documents.serve(connection, document["id"], raw_content, fields)
            await stored_products.store(connection, document, map(staged_variant, variants))
            await stored_products.settle(connection, document["assistant_id"])
            await overlaps.refresh(connection, document)
            if not is_same:
                await repeated_counts.note_upload(connection, document)
            await announce(connection, document["assistant_id"])
        if served["file_path"] != source.get("file_path"):
            await self._discard([served["file_path"]])

    async def _drop_incoming(self, document: Row, error: str, code: str) -> None:
        async with changing(self._db, document["assistant_id"]) as connection:
            served = await _if_still_incoming(connection, document)
            if served is None:
                return
            await documents.settle(connection, document["id"], storable_text(error), code)
        if (path := (document["incoming"] or {}).get("file_path")) != served["file_path"]:
            await self._discard([path])

    async def _discard(self, paths: Iterable[str | None]) -> None:
        for path in filter(None, paths):
            await self._files.delete(path)


async def _require_products_kept(connection: Connection, document: Row, reading: Reading) -> None:
    """A price list that has lost its header would otherwise take every product, and its edits, with it."""
    is_asking = any(question.answer is None for table in reading.tables for question in table.questions)
    if is_asking or any(chunk.product for chunk in reading.chunks):
        return
    if await stored_products.any_of_document(connection, document["id"]):
        raise Refusal(
            "The new version has no product, so the old one stays. Check its header row, or delete the document first.",
            code="no_products",
        )


async def _if_still_incoming(connection: Connection, document: Row) -> Row | None:
    """The document as it is now, unless it is gone, a newer version has come, or another process was quicker."""
    now = await documents.find(connection, document["id"])
    return now if now and now["incoming"] == document["incoming"] else None


def _digest(texts: Iterable[str]) -> str:
    digest = sha256()
    for text in time_sliced(texts):
        digest.update(text.encode() + b"\0")
    return digest.hexdigest()


def _language(sample: str) -> str | None:
    if re.search("[ăđơư\u1ea0-\u1ef9]", sample):
        return "vi"
    return "en" if is_english(typed_words(sample)) else None
