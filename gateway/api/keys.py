"""API keys."""

from datetime import datetime
from uuid import UUID

from pydantic import BaseModel, Field

from gateway.services.accounts import keys, sessions
from gateway.web.routing import Call, Page, Paging, Routes, token_of
from storage.accounts import keys as stored

routes = Routes()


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


@routes.get("/keys", needs="settings")
async def list_keys(call: Call, query: Paging) -> Page[Key]:
    return query.slice([Key(**row) for row in await stored.of_tenant(call.app.db, call.user.tenant_id)])


@routes.post("/keys", needs="settings", status=201)
async def create(call: Call, body: keys.NewKey) -> IssuedKey:
    """It lasts until it is revoked, or its maker leaves or gets a new password. It never may do more than they."""
    async with sessions.granting(call.app.db, call.user, token_of(call.request), "settings") as (connection, user):
        key_id, key = await keys.create(connection, user, body)
    return IssuedKey(id=key_id, key=key)


@routes.delete("/keys/{key_id}", needs="settings")
async def revoke(call: Call, key_id: UUID) -> None:
    await stored.remove(call.app.db, key_id)
