"""What orders have drawn from the catalogue's counts."""

from uuid import UUID

from pydantic import BaseModel, Field

from config.assistant import Strict
from config.selling import Number
from gateway.services.access import require_owned, requires
from gateway.services.paging import Page, Paging
from storage.accounts.users import User
from storage.assistants import modules
from storage.catalogue import repeated_counts
from storage.db.database import Database, Queries, transaction
from storage.sale import stock


class StockLevel(BaseModel):
    id: UUID
    name: str
    variant: str | None
    sku: str | None
    counted: Number = Field(description="What the catalogue says.")
    reserved: Number
    sold: Number = Field(description="Since that count, less what came back.")
    available: Number


class Recount(Strict):
    product_ids: list[UUID] | None = Field(None, max_length=200, description="Left out: every product.")
    document_id: UUID | None = Field(None, description="Instead, the counts that its last upload repeated, as of then.")


@requires()
async def levels(db: Queries, user: User, assistant_id: UUID, paging: Paging) -> Page[StockLevel]:
    start = max(0, paging.place(int, 0))
    rows = await stock.levels(db, assistant_id, start, paging.limit + 1)
    return paging.page([StockLevel(**row) for row in rows], lambda _: start + paging.limit)


@requires("knowledge")
async def recount(db: Database, user: User, assistant_id: UUID, which: Recount) -> None:
    """Takes the catalogue's counts as true of now: for a shelf that was filled up to the same number again."""
    for product_id in which.product_ids or ():
        await require_owned(db, user, "product_id", product_id)
    if which.document_id:
        await require_owned(db, user, "document_id", which.document_id)
    async with transaction(db) as connection:
        if which.document_id:
            await repeated_counts.take_as_new(connection, assistant_id, which.document_id)
        if which.product_ids or not which.document_id:
            await stock.recount(connection, assistant_id, which.product_ids)
        await modules.touch(connection, assistant_id)
