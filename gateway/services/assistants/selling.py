"""How an assistant sells: its currency, shipping fees and promotions."""

from typing import Any
from uuid import UUID

from config.selling import SELLING_MODULE, Selling
from config.validation import merged
from gateway.services.access import requires
from storage.accounts.users import User
from storage.assistants import modules
from storage.db.database import Database, Queries, transaction


@requires()
async def get(db: Queries, user: User, assistant_id: UUID) -> Selling:
    return Selling(**(await modules.of_assistant(db, assistant_id))[SELLING_MODULE]["config"])


@requires("knowledge")
async def change(db: Database, user: User, assistant_id: UUID, changes: dict[str, Any]) -> Selling:
    """Merged key by key; null puts a key back to its default."""
    async with transaction(db) as connection:
        await modules.touch(connection, assistant_id)
        config = merged(Selling, (await get(connection, user, assistant_id)).model_dump(), changes, "")
        await modules.configure(connection, assistant_id, SELLING_MODULE, config)
    return Selling(**config)
