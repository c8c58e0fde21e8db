"""What the knowledge benchmarks share: a throw-away database, and a data folder's files."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import UUID, uuid4

from brain.knowledge.library import Library
from brain.knowledge.sources import Source
from config.settings import Settings
from gateway.infra.fetching import Fetcher
from storage.db.database import Database, Row, open_database
from storage.files import FileStore


@dataclass
class Bookcase:
    db: Database
    settings: Settings
    tenant_id: UUID

    async def assistant(self) -> UUID:
        assistant_id = uuid4()
        await self.db.execute(
            "INSERT INTO ai_assistants (id, tenant_id, name, slug) VALUES ($1, $2, $3, $3)",
            *(assistant_id, self.tenant_id, assistant_id.hex),
        )
        return assistant_id

    @asynccontextmanager
    async def library(self, **changes: Any) -> AsyncIterator[Library]:
        """With empty caches, as in a process that has just started."""
        settings, fetcher = self.settings.model_copy(update=changes), Fetcher(allow_private=False)
        library = Library(self.db, FileStore(settings), settings, fetcher.fetch)
        try:
            yield library
        finally:
            await library.close()
            await fetcher.close()

    async def add(self, library: Library, assistant_id: UUID, source: Source) -> Row:
        document = (await library.ingest.add_now(self.tenant_id, assistant_id, source)).document
        if document["status"] != "ready" or (library.embedder and not document["embedding_model"]):
            raise SystemExit(f"{document['title']}: {document['error_message'] or 'it could not be embedded'}")
        return document


@asynccontextmanager
async def bookcase() -> AsyncIterator[Bookcase]:
    with TemporaryDirectory() as home:
        # Built from defaults alone, so that the environment cannot point a benchmark at a real database.
        settings = Settings.model_construct(home=Path(home))
        async with open_database(settings) as db:
            tenant = await db.fetchval(
                "INSERT INTO tenants (name, email) VALUES ('Shop', 'a@example.com') RETURNING id"
            )
            yield Bookcase(db, settings, tenant)


def collection(folder: Path, name: str) -> tuple[list[dict[str, str]], list[dict[str, str]]]:
    """Passages `{id, text}` and questions `{question, passage_id}`."""

    def lines(part: str) -> list[dict[str, str]]:
        with (folder / f"{name}.{part}.jsonl").open(encoding="utf-8") as file:
            return [json.loads(line) for line in file if line.strip()]

    return lines("passages"), lines("questions")
