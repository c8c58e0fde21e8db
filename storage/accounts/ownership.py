"""Which shop owns what."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from uuid import UUID

from storage.db.database import Connection, Queries

# The table behind each kind of id that a caller may name.
OWNED = {
    "assistant_id": "ai_assistants",
    "platform_id": "platforms",
    "conversation_id": "conversations",
    "contact_id": "contacts",
    "suggestion_id": "ai_suggestions",
    "user_id": "users",
    "invitation_id": "invitations",
    "key_id": "api_keys",
    "tag_id": "tags",
    "note_id": "conversation_notes",
    "template_id": "templates",
    "knowledge_base_id": "knowledge_bases",
    "document_id": "documents",
    "chunk_id": "document_chunks",
    "product_id": "products",
    "gap_id": "gaps",
    "evaluation_id": "evaluations",
    "webhook_id": "webhooks",
}


@dataclass(frozen=True, slots=True)
class ShopTable:
    """A module's table of shops' rows, with a `tenant_id` or an `assistant_id`. They go when their shop does.

    With a `tenant_id`, an id of its rows is checked wherever it is annotated: `order_id: Annotated[UUID, ORDERS]`.
    """

    name: str
    contact_column: str | None = None  # its rows are deleted when this contact is erased
    anonymise: Callable[[Connection, list[UUID]], Awaitable[None]] | None = None  # first, for rows that must stay
    age_column: str | None = None  # its rows are deleted once this is past the shop's retention
    is_exported: bool = True


async def owns(db: Queries, tenant_id: UUID, table: str, thing_id: UUID) -> bool:
    return bool(await db.fetchval(f"SELECT true FROM {table} WHERE id = $1 AND tenant_id = $2", thing_id, tenant_id))
