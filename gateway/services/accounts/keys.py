"""API keys for a shop's scripts."""

import secrets
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from config.assistant import Strict
from config.errors import Conflict
from config.validation import Name
from gateway.services.access import requires
from gateway.services.accounts import sessions
from storage.accounts import keys
from storage.accounts.users import User
from storage.db.database import Database, Queries

MOST = 100


class NewKey(Strict):
    name: Name
    role: Literal["admin", "manager", "agent"] = Field("agent", description="What the key may do.")


class Key(BaseModel):
    id: UUID
    name: str
    role: str
    ending: str = Field(description="The key's last four characters.")
    created_by: str
    created_at: datetime
    last_used_at: datetime | None = Field(description="To the minute.")


class IssuedKey(BaseModel):
    id: UUID
    key: str = Field(description="Shown only now. Send it as `Authorization: Bearer KEY`.")


@requires("settings")
async def listed(db: Queries, user: User) -> list[Key]:
    return [Key(**row) for row in await keys.of_tenant(db, user.tenant_id)]


@requires("settings")
async def create(db: Database, user: User, token: str, new: NewKey) -> IssuedKey:
    key = keys.PREFIX + secrets.token_urlsafe(32)
    async with sessions.granting(db, user, token, "settings") as (connection, _):
        if len(await keys.of_tenant(connection, user.tenant_id)) >= MOST:
            raise Conflict(f"A shop may have {MOST} keys; revoke one first.", code="too_many_keys")
        return IssuedKey(id=await keys.add(connection, user.tenant_id, user.id, new.name, new.role, key), key=key)


@requires("settings")
async def revoke(db: Queries, user: User, key_id: UUID) -> None:
    await keys.remove(db, key_id)
