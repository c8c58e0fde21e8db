"""API keys for a shop's scripts."""

import secrets
from typing import Literal
from uuid import UUID

from pydantic import Field

from config.assistant import Strict
from config.errors import Conflict
from config.validation import Name
from storage.accounts import keys
from storage.accounts.users import User
from storage.db.database import Queries

MOST = 100


class NewKey(Strict):
    name: Name
    role: Literal["admin", "manager", "agent"] = Field("agent", description="What the key may do.")


async def create(db: Queries, by: User, new: NewKey) -> tuple[UUID, str]:
    """The key's id, and the key, which cannot be read again."""
    if len(await keys.of_tenant(db, by.tenant_id)) >= MOST:
        raise Conflict(f"A shop may have {MOST} keys; revoke one first.", code="too_many_keys")
    key = keys.PREFIX + secrets.token_urlsafe(32)
    return await keys.add(db, by.tenant_id, by.id, new.name, new.role, key), key
