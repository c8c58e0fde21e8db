"""What assistants know: the one way in for finding, adding and changing it."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any
from uuid import UUID

from brain.catalogue.variant import Variant
from brain.knowledge import editing, products
from brain.knowledge.crawling import Fetch
from brain.knowledge.embedding import PricedEmbedder
from brain.knowledge.hits import Findings
from brain.knowledge.index import LONGEST_QUESTION, Index, is_follow_up
from brain.knowledge.index_cache import IndexCache
from brain.knowledge.ingest import Ingest
from brain.knowledge.records import chunk_of
from brain.knowledge.vector_search import compact, fused
from brain.llm.client import embedding_client
from brain.llm.usage import Usage
from config.settings import Settings
from storage.catalogue import products as stored_products
from storage.db.database import Connection, Database
from storage.files import FileStore
from storage.knowledge import chunks, documents
from storage.knowledge.changes import announce, changing, current_version

_CONTEXT_EMBEDDED = 200  # characters


class Library:
    def __init__(self, db: Database, files: FileStore, settings: Settings, fetch: Fetch) -> None:
        self._db = db
        client = embedding_client(settings)
        self.embedder = PricedEmbedder(client, settings) if client else None
        self.indexes = IndexCache(db, settings, self.embedder.model if self.embedder else None)
        self.ingest = Ingest(db, files, fetch, self.embedder)

    async def close(self) -> None:
        await self.indexes.close()
        if self.embedder:
            await self.embedder.close()

    async def index(self, assistant_id: UUID, knowledge_version: int) -> Index:
        return (await self.indexes.get(assistant_id, knowledge_version)).index

    async def find(
        self,
        assistant_id: UUID,
        knowledge_version: int,
        questions: list[str],
        *,
        context: str = "",
        limit: int = 5,
        embed: bool = True,
    ) -> Findings:
        """`context` is what the conversation has been about. Within a burst, an earlier question takes its place."""
        cached = await self.indexes.get(assistant_id, knowledge_version)
        index, matches, texts = cached.index, [], []
        for question in questions:
            matches.append(index.match(question, context))
            if (context or len(questions) > 1) and is_follow_up(question[:LONGEST_QUESTION]):
                texts.append([context[-_CONTEXT_EMBEDDED:], question])
            else:
                texts.append([question])
                context = question
        scores, findings = [match.scores for match in matches], Findings([])
        if embed and self.embedder and any(map(str.strip, questions)):
            embedded = await self.embedder.questions([" ".join(map(index.restore_accents, parts)) for parts in texts])
            if embedded:
                findings.vector = self.embedder.model, compact(embedded.vectors[-1])
                findings.embedding_tokens = embedded.tokens
            if embedded and cached.vectors and cached.vectors.dimensions == embedded.vectors.shape[1]:
                for place, (match, vector) in enumerate(zip(matches, embedded.vectors, strict=True)):
                    if questions[place].strip():
                        scores[place] = fused(match, await cached.vectors.nearness(vector, match))
        findings.hits = [index.best(each, match.named, limit) for each, match in zip(scores, matches, strict=True)]
        return findings

    def usage(self, findings: Findings) -> list[Usage]:
        return [self.embedder.usage(findings.embedding_tokens)] if self.embedder and findings.embedding_tokens else []

    async def keep_warm(self, assistant_id: UUID) -> None:
        """After a change, rebuild an index that is in use, so that no customer has to wait for it."""
        if assistant_id in self.indexes:
            await self.indexes.get(assistant_id, await current_version(self._db, assistant_id))

    async def teach(
        self,
        assistant_id: UUID,
        tenant_id: UUID,
        question: str,
        answer: str,
        wordings: Sequence[str] = (),
        along_with: Callable[[Connection], Awaitable[None]] | None = None,
    ) -> UUID:
        """Adds an FAQ answer at once, in place of any other answer to that very question, or to its other wordings.

        Returns its chunk's id. `along_with` runs in the same transaction.
        """
        asked, index = [question, *wordings], await self.indexes.index_of_files(assistant_id)
        outdated = {
            hit.chunk_id: hit.document_id
            for wording in asked
            for hit in index.search(wording, limit=10)
            if hit.chunk.answer != answer.strip()
            and any(editing.is_same_question(wording, q) for q in hit.chunk.questions)
        }
        async with changing(self._db, assistant_id) as connection:
            document, chunk_id = await editing.teach(connection, tenant_id, assistant_id, asked, answer)
            await self.ingest.embed_later(connection, document)
            for entry_id, file_id in outdated.items():
                if file_id != document["id"]:
                    file = await documents.get(connection, tenant_id, file_id)
                    await editing.withdraw_questions(connection, file, entry_id, asked)
                    await self.ingest.embed_later(connection, file)
            if along_with:
                await along_with(connection)
            await announce(connection, assistant_id)
        return chunk_id

    async def edit(self, tenant_id: UUID, chunk_id: UUID, changes: dict[str, Any] | None) -> None:
        """Changes a chunk's fields or, given None, removes it. That lasts until its document changes the same thing."""
        chunk = await chunks.get(self._db, tenant_id, chunk_id)
        if chunk["key"]:
            given = {"is_withdrawn": True} if changes is None else editing.checked_changes(chunk_of(chunk), changes)
            await self.edit_product(tenant_id, chunk_id, given)
            return
        document = await documents.get(self._db, tenant_id, chunk["document_id"])
        async with changing(self._db, document["assistant_id"]) as connection:
            if changes is None:
                await editing.remove_chunk(connection, document, chunk_id)
            else:
                await editing.edit_chunk(connection, document, chunk_id, changes)
            await self.ingest.embed_later(connection, document)
            await announce(connection, document["assistant_id"])

    async def add_product(self, tenant_id: UUID, assistant_id: UUID, variant: Variant) -> UUID:
        async with changing(self._db, assistant_id) as connection:
            document, product_id = await products.add(connection, tenant_id, assistant_id, variant)
            await self.ingest.embed_later(connection, document)
            await announce(connection, assistant_id)
        return product_id

    async def edit_product(
        self,
        tenant_id: UUID,
        product_id: UUID,
        changes: dict[str, Any],
        along_with: Callable[[Connection], Awaitable[None]] | None = None,
    ) -> None:
        """`changes` are values of `Variant`'s fields. `along_with` runs after them, in the same transaction."""
        row = await stored_products.get(self._db, product_id)
        document = await documents.get(self._db, tenant_id, row["document_id"])
        async with changing(self._db, document["assistant_id"]) as connection:
            await products.edit(connection, document, product_id, changes)
            await self.ingest.embed_later(connection, document)
            if along_with:
                await along_with(connection)
            await announce(connection, document["assistant_id"])
