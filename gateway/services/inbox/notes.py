"""Notes on conversations, which only staff see."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from pydantic import BaseModel, StringConstraints

from config.assistant import Strict
from config.errors import Forbidden
from gateway.services.access import requires
from storage.accounts.users import User
from storage.db.database import Queries
from storage.inbox import inbox


class NewNote(Strict):
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=5000)]


class Note(BaseModel):
    id: UUID
    user_id: UUID | None
    author: str | None
    text: str
    created_at: datetime


@requires()
async def listed(db: Queries, user: User, conversation_id: UUID) -> list[Note]:
    """Newest first."""
    return [Note(**row) for row in reversed(await inbox.notes(db, conversation_id))]


@requires()
async def add(db: Queries, user: User, conversation_id: UUID, new: NewNote) -> Note:
    return Note(**await inbox.add_note(db, conversation_id, user.id, new.text), author=user.name)


@requires()
async def delete(db: Queries, user: User, note_id: UUID) -> None:
    if not await inbox.delete_note(db, note_id, None if user.may("team") else user.id):
        raise Forbidden("You can delete only your own notes.")
