"""Tags on conversations."""

from typing import Annotated
from uuid import UUID

from pydantic import BaseModel, StringConstraints

from config.assistant import Strict
from gateway.services.access import requires
from storage.accounts.users import User
from storage.db.database import Queries
from storage.inbox import inbox


class Tag(BaseModel):
    id: UUID
    name: str


class NewTag(Strict):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=40)]


@requires()
async def listed(db: Queries, user: User) -> list[Tag]:
    return [Tag(**row) for row in await inbox.tags(db, user.tenant_id)]


@requires("knowledge")
async def delete(db: Queries, user: User, tag_id: UUID) -> None:
    await inbox.delete_tag(db, tag_id)


@requires()
async def add(db: Queries, user: User, conversation_id: UUID, new: NewTag) -> Tag:
    return Tag(**await inbox.add_tag(db, user.tenant_id, conversation_id, user.id, new.name))


@requires()
async def remove(db: Queries, user: User, conversation_id: UUID, tag_id: UUID) -> None:
    await inbox.untag(db, conversation_id, tag_id)
