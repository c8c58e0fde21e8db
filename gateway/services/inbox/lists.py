"""Finding conversations: the inbox's list and search, and keeping that search up to date."""

from datetime import datetime, timedelta
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from gateway.services.access import require_owned, requires
from gateway.services.inbox.conversations import Conversation, shown
from gateway.services.paging import NEWEST, Newest, Page, Paging
from storage.accounts.users import User
from storage.db.database import Database, Queries
from storage.inbox import conversations, inbox

INDEXED_AFTER = timedelta(minutes=2)  # of quiet, so that a talk under way is not indexed again and again
INDEXED_AT_ONCE = 200


class InboxFilter(Paging):
    view: Literal["open", "waiting", "mine", "unread", "closed"] = Field("open", description="`waiting`: for a person.")
    platform_id: UUID | None = None
    tag_id: UUID | None = None
    search: str = Field("", max_length=200, description="Looks in all conversations, whatever else is set; one page.")


class InboxItem(Conversation):
    found_seq: int | None = Field(None, description="In a search, the message that matched, unless the contact did.")
    found_text: str | None = None


class Counts(BaseModel):
    waiting: int
    mine: int


@requires()
async def by_activity(db: Queries, user: User, assistant_id: UUID, paging: Paging) -> Page[Conversation]:
    rows = await conversations.of_assistant(db, assistant_id, paging.place(Newest, NEWEST), paging.limit + 1)
    return paging.page(await shown(db, Conversation, rows), lambda item: (item.last_message_at, item.id))


@requires()
async def by_urgency(db: Database, user: User, assistant_id: UUID, query: InboxFilter) -> Page[InboxItem]:
    for kind in ("platform_id", "tag_id"):
        if getattr(query, kind):
            await require_owned(db, user, kind, getattr(query, kind))
    if text := query.search.strip():
        return Page(items=await shown(db, InboxItem, await inbox.search(db, assistant_id, text, query.limit)))
    wanted = inbox.ListFilter(
        status="closed" if query.view == "closed" else "open",
        waiting=query.view == "waiting",
        unread=query.view == "unread",
        assigned_to=user.id if query.view == "mine" else None,
        platform_id=query.platform_id,
        tag_id=query.tag_id,
    )
    before = query.place(tuple[int, datetime, UUID], (1000, *NEWEST))
    items = await shown(db, InboxItem, await inbox.listed(db, assistant_id, wanted, before, query.limit + 1))
    return query.page(items, lambda item: (item.urgency, item.last_message_at, item.id))


@requires()
async def counts(db: Queries, user: User, assistant_id: UUID) -> Counts:
    return Counts(**await inbox.counts(db, assistant_id, user.id))


@requires()
async def of_same_customer(db: Queries, user: User, conversation_id: UUID) -> list[Conversation]:
    return await shown(db, Conversation, await inbox.others_of_contact(db, conversation_id, 20))


@requires()
async def named(db: Queries, user: User, name: str) -> Conversation | None:
    """The one open conversation that a short name, or a customer's id on their platform, stands for."""
    found = await conversations.named(db, user.tenant_id, name)
    return (await shown(db, Conversation, found))[0] if len(found) == 1 else None


@requires()
async def with_staff(db: Queries, user: User, limit: int) -> list[tuple[Conversation, str]]:
    """Those that wait for a person or are paused, newest first, each with its customer's last words."""
    waiting = await shown(db, Conversation, await conversations.with_staff(db, user.tenant_id, limit))
    words = await conversations.last_words(db, [one.id for one in waiting])
    return [(one, words.get(one.id, "")) for one in waiting]


async def index_quiet_conversations(db: Queries, quiet: timedelta = INDEXED_AFTER) -> None:
    """Assistants take turns, so that one with a long past holds up no other."""
    behind = await inbox.unindexed_assistants(db)
    while behind:
        behind = [one for one in behind if await inbox.index_some(db, one, quiet, INDEXED_AT_ONCE) == INDEXED_AT_ONCE]
