"""Knowledge bases."""

from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from brain.knowledge.library import Library
from config.assistant import Strict
from config.errors import Refusal
from config.validation import Name
from gateway.services.access import requires
from storage.accounts.users import User
from storage.db.database import Database, Queries, Row
from storage.knowledge import bases


class BaseChanges(Strict):
    name: Name | None = None
    description: str | None = Field(None, max_length=2000)
    type: str | None = Field(None, min_length=1, max_length=50, description="A label of your own, such as `faq`.")
    status: Literal["active", "inactive"] | None = Field(None, description="An inactive one is not searched.")
    chunk_size: int | None = Field(None, ge=50, le=2000, description="In tokens, for documents read from now on.")
    chunk_overlap: int | None = Field(None, ge=0)

    def columns(self, settings: dict[str, int]) -> dict[str, Any]:
        given = self.model_dump(exclude_none=True)
        settings = {name: given.pop(name, value) for name, value in settings.items()}
        if settings["chunk_overlap"] > settings["chunk_size"] // 2:
            raise Refusal("chunk_overlap: it may be at most half of chunk_size.")
        return given | {"settings": settings}


class NewBase(BaseChanges):
    name: Name


class KnowledgeBase(BaseModel):
    id: UUID
    name: str
    description: str | None
    type: str
    status: str
    chunk_size: int
    chunk_overlap: int
    document_count: int
    chunk_count: int
    total_tokens: int


def _base(row: Row) -> KnowledgeBase:
    return KnowledgeBase(**row, **row["settings"])


@requires()
async def listed(db: Queries, user: User, assistant_id: UUID) -> list[KnowledgeBase]:
    return list(map(_base, await bases.of_assistant(db, assistant_id)))


@requires()
async def get(db: Queries, user: User, knowledge_base_id: UUID) -> KnowledgeBase:
    return _base(await bases.get(db, user.tenant_id, knowledge_base_id))


@requires("knowledge")
async def create(db: Database, user: User, assistant_id: UUID, new: NewBase) -> KnowledgeBase:
    return _base(await bases.create(db, user.tenant_id, assistant_id, new.columns(bases.USUAL_SETTINGS)))


@requires("knowledge")
async def change(db: Database, user: User, knowledge_base_id: UUID, changes: BaseChanges) -> KnowledgeBase:
    base = await bases.get(db, user.tenant_id, knowledge_base_id)
    return _base(await bases.update(db, base, changes.columns(base["settings"])))


@requires("knowledge")
async def delete(db: Queries, library: Library, user: User, knowledge_base_id: UUID) -> None:
    await library.ingest.delete_base(await bases.get(db, user.tenant_id, knowledge_base_id))
