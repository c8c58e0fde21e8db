"""What staff do with a conversation besides replying, and the upkeep of the inbox's search."""

from datetime import timedelta
from uuid import UUID

from adapters.events import Json
from config.errors import NotFound
from gateway.app import App
from gateway.services.learning.feedback import note_seen
from gateway.services.messages.parts import store_outbound_file
from storage.accounts import tenants, users
from storage.assistants import templates
from storage.db.database import Database, Queries
from storage.inbox import inbox

TYPING_LASTS = timedelta(seconds=6)
INDEXED_AFTER = timedelta(minutes=2)  # of quiet, so that a talk under way is not indexed again and again
INDEXED_AT_ONCE = 200


async def read(app: App, conversation_id: UUID, through_seq: int | None) -> None:
    await inbox.mark_read(app.db, conversation_id, through_seq)
    await note_seen(app, await inbox.open_suggestions(app.db, conversation_id))


async def assign(db: Database, tenant_id: UUID, conversation_id: UUID, user_id: UUID | None) -> None:
    if user_id and not ((user := await users.by_id(db, user_id)) and user.tenant_id == tenant_id):
        raise NotFound("There is no such user.")
    await inbox.assign(db, conversation_id, user_id)


async def template_image(app: App, template_id: UUID) -> tuple[Json, bytes]:
    try:
        if image := (await templates.get(app.db, template_id)).image:
            return image, await app.files.get(image["path"])
    except FileNotFoundError:
        pass
    raise NotFound("This template has no image.")


async def copy_of_template_image(app: App, tenant_id: UUID, template_id: UUID) -> Json:
    """A message's file is deleted with the message, so it gets its own."""
    await tenants.require_owned(app.db, tenant_id, "template_id", template_id)
    image, content = await template_image(app, template_id)
    return await store_outbound_file(app.files, tenant_id, content, image["filename"], image["mime_type"])


async def index_quiet_conversations(db: Queries, quiet: timedelta = INDEXED_AFTER) -> None:
    """Assistants take turns, so that one with a long past holds up no other."""
    behind = await inbox.unindexed_assistants(db)
    while behind:
        behind = [one for one in behind if await inbox.index_some(db, one, quiet, INDEXED_AT_ONCE) == INDEXED_AT_ONCE]
